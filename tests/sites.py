"""Writes small sites as AdaptiveFlow's files, and runs them."""

import json

from click.testing import CliRunner
from commands import run

from verij.cli.main import verij

COMPASS = {
    "N": (-1, 0),
    "NE": (-1, 1),
    "E": (0, 1),
    "ES": (1, 1),
    "S": (1, 0),
    "SW": (1, -1),
    "W": (0, -1),
    "WN": (-1, -1),
}
FILES = ("environment", "topology", "configuration")
_TYPES = {
    "P": 'type="ParkingStation"',
    "C": 'type="ChargingStation" chargingTime="50"',
    "L": 'type="LoadUnloadingPoint" loadTime="20"',
}


def _attributes(values):
    return " ".join(f'{name}="{value}"' for name, value in values.items() if value is not None)


def texts(picture, *machines, segments=None, routes=(), directions="N,E,S,W", **settings):
    """A segment is `.`, or a point named by its letter: P parking, C charging, any other loading and unloading.

    Segments take 10 s and 100 units of fuel. A machine is its attributes, with `tasks`. One element is on each line.
    """
    cells = {(x, y): sign for x, row in enumerate(picture.split("\n")) for y, sign in enumerate(row) if sign != " "}
    lines = []
    for (x, y), sign in cells.items():
        near = {name: f"s{x + a}_{y + b}" if (x + a, y + b) in cells else "null" for name, (a, b) in COMPASS.items()}
        values = {"id": f"s{x}_{y}", **near, "available": "true", "x": x, "y": y, "directions": directions}
        values |= {"capacity": len(machines) if sign == "P" else 1, "length": 100, "freespeed": 10}
        lines.append(f"<segment {_attributes(values | (segments or {}).get((x, y), {}))}/>")
    environment = ["<environment>", "<segments>", *lines, "</segments>", "</environment>"]
    points = [
        f'<poi id="{sign}" x="{x}" y="{y}" {_TYPES.get(sign, _TYPES["L"])}/>'
        for (x, y), sign in cells.items()
        if sign != "."
    ]
    paths = [f'<route origin="{a}" destination="{b}" path="{path}"/>' for a, b, path in routes]
    topology = ["<topology>", "<POIs>", *points, "</POIs>", "<routes>", *paths, "</routes>", "</topology>"]
    system = {
        "resending_period": 15,
        "safe_distance": 20,
        "battery_limit": 0,
        "policy": 1,
        "max_attempts": 1,
    } | settings
    configuration = ["<configuration>", "<system>", *(f'<{name} value="{value}"/>' for name, value in system.items())]
    configuration += ["</system>", "<machines>"]
    for index, machine in enumerate(machines):
        values = {"id": index, "type": "hauler", "leavingTime": 0, "fuelCapacity": 7000, "fuelConsumption": 1}
        values |= {"speed": 20, "emission": 6, "capacity": 15, "unloadTime": 40} | machine | {"tasks": None}
        configuration += [f"<machine {_attributes(values)}>", f"<tasks>{machine['tasks']}</tasks>", "</machine>"]
    configuration += ["</machines>", "</configuration>"]
    return {name: "\n".join(each) for name, each in zip(FILES, (environment, topology, configuration), strict=True)}


def convert(folder, files, status=0):
    """Into folder/model. Returns what the command prints as JSON."""
    for name, text in files.items():
        (folder / f"{name}.xml").write_bytes(text if isinstance(text, bytes) else text.encode())
    arguments = ["site", *(str(folder / f"{name}.xml") for name in FILES), "-o", str(folder / "model"), "--json"]
    result = CliRunner().invoke(verij, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) | {"notes": result.stderr}


def results(folder, files, *options):
    """Each verdict or value by its name."""
    convert(folder, files)
    found = json.loads(run("check", folder / "model", "--json", "--engine", "explicit", *options).stdout)
    return {each["name"]: each.get("holds", each.get("value")) for each in found["results"]}
