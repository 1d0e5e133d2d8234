"""The files that verij site reads and writes."""

import re
from xml.etree import ElementTree

import pytest
from commands import answer
from sites import convert, results, texts

SITE = texts("P.A\nC.B", {"tasks": "A,B,P"}, routes=[("P", "A", "s0_1,s0_2")], number_vehicles=1)


def _changed(name, old, new, files=SITE):
    assert old in files[name]
    return files | {name: files[name].replace(old, new, 1)}


def _model(folder, files):
    convert(folder, files)
    return (folder / "model" / "SiteModel.java").read_text()


@pytest.mark.parametrize(
    ("name", "old", "new", "code", "line", "words"),
    [
        ("environment", 'E="s0_1"', 'E="s0_9"', "unknown-id", 3, 'no segment has the id "s0_9"'),
        ("environment", 'id="s0_1"', 'id="s0_0"', "duplicate", 4, "first on line 3"),
        ("environment", ' y="1"', ' y="0"', "duplicate", 4, "same x and y"),
        ("environment", 'length="100"', '\n\nlength="1,5"', "site", 5, "not a number"),
        ("environment", 'length="100"', 'length="NaN"', "site", 3, "not a number"),
        ("environment", 'length="100"', 'length="1e999"', "site", 3, "out of range"),
        ("environment", 'length="100"', 'length="100" Length="5"', "duplicate", 3, "are the same"),
        ("environment", 'freespeed="10"', 'freespeed="0"', "site", 3, "out of range"),
        ("environment", 'capacity="1"', 'capacity="1.5"', "site", 3, "whole number"),
        ("environment", ' capacity="1"', "", "site", 3, "needs a value for capacity"),
        ("environment", "freespeed=", "slope='4' freespeed=", "site", 3, "no attribute slope"),
        ("environment", 'available="true"', 'available="ja"', "site", 3, "available is"),
        ("environment", "N,E,S,W", "N,O", "site", 3, "direction O"),
        ("environment", "</segments>", "...\n</segments>", "site", 9, "stray text"),
        ("environment", "</segments>", "</segment>", "xml", 9, "mismatched tag"),
        (
            "environment",
            "<environment>",
            '<?xml version="1.0" encoding="nonsense"?><environment>',
            "xml",
            1,
            "nonsense",
        ),
        ("topology", 'x="0"', 'x="7"', "site", 3, "no segment has this x and y"),
        ("topology", "ParkingStation", "Canteen", "site", 3, "not a type"),
        ("topology", 'loadTime="20"', 'loadTime="20" chargingTime="5"', "site", 4, "no effect"),
        ("topology", 'destination="A"', 'destination="Z"', "unknown-id", 9, '"Z"'),
        ("topology", "s0_1,s0_2", "s0_2", "unreachable", 9, 'from "s0_0" to "s0_2"'),
        ("topology", "s0_1,s0_2", "s0_1", "site", 9, "ends on"),
        ("topology", "<routes>", "<gates/><routes>", "site", 8, "<gates> does not belong"),
        ("configuration", "A,B,P", "A,Q,P", "unknown-id", 12, '"Q"'),
        ("configuration", "A,B,P", "A,A,P", "site", 12, "there already"),
        ("configuration", "A,B,P", "", "site", 12, "no tasks"),
        ("configuration", 'policy value="1"', 'policy value="4"', "unreachable", 12, 'no route from point "A"'),
        ("configuration", 'policy value="1"', 'policy value="5"', "site", 6, "no policy 5"),
        ("configuration", 'vehicles value="1"', 'vehicles value="5"', "site", 8, "lists 1"),
        ("configuration", "</system>", '<policy value="2"/></system>', "duplicate", 9, "given twice"),
        ("configuration", "</system>", '<obstacle_number value="2"/></system>', "site", 2, "obstacle_occurences"),
        ("configuration", 'leavingTime="0"', 'leavingTime="-1"', "site", 11, "out of range"),
    ],
)
def test_a_fault_is_reported_where_it_is(tmp_path, name, old, new, code, line, words):
    first = convert(tmp_path, _changed(name, old, new), status=2)["diagnostics"][0]
    assert (first["code"], first["file"], first["line"]) == (code, f"{name}.xml", line)
    assert words in first["message"]
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("obstruction", [{"available": "false"}, {"directions": "W"}])
def test_a_task_that_cannot_be_reached_is_refused(tmp_path, obstruction):
    files = texts("P.A", {"tasks": "A"}, segments={(0, 1): obstruction})
    assert convert(tmp_path, files, status=2)["diagnostics"][0]["code"] == "unreachable"


def test_machines_must_fit_where_they_start(tmp_path):
    files = texts("PA", {"tasks": "A"}, {"tasks": "A"}, segments={(0, 0): {"capacity": 1}})
    assert "holds 1" in convert(tmp_path, files, status=2)["diagnostics"][0]["message"]


def test_files_in_the_wrong_order_are_refused(tmp_path):
    files = SITE | {"topology": SITE["configuration"], "configuration": SITE["topology"]}
    assert "in that order" in convert(tmp_path, files, status=2)["diagnostics"][0]["help"]


@pytest.mark.parametrize("doctype", ['[<!ENTITY t "A,B,P">]', '[<!ENTITY t SYSTEM "tasks.txt">]', 'SYSTEM "site.dtd"'])
def test_entities_are_never_expanded(tmp_path, doctype):
    (tmp_path / "tasks.txt").write_text("A,B,P")
    files = _changed("configuration", "<configuration>", f"<!DOCTYPE configuration {doctype}>\n<configuration>")
    first = convert(tmp_path, _changed("configuration", ">A,B,P<", ">&t;<", files), status=2)["diagnostics"][0]
    assert (first["code"], first["line"]) == ("xml", 1)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f'<?xml version="1.0" encoding="windows-1252"?><!-- \xe5 -->{text}'.encode("cp1252"),
        lambda text: re.sub(r'(\w+)="(.*?)"', lambda found: f"{found[1].upper()} = '\n {found[2]} '", text),
        lambda text: text.replace("directions=", "direction=").replace("<poi ", "<POI ").replace(",", ", "),
        lambda text: text.replace('"100"', '"1.0E2"').replace("number_vehicles", "numberMachines"),
    ],
)
def test_other_ways_of_saving_give_the_same_model(tmp_path, save):
    assert _model(tmp_path, {name: save(text) for name, text in SITE.items()}) == _model(tmp_path, SITE)


def test_the_names_of_the_thesis_are_read(tmp_path):
    files = texts("0.2\n1.3", {"tasks": "2,3,0", "capacity": 100, "unloadTime": "0.1"}, directions=None)
    files = _changed("topology", 'type="LoadUnloadingPoint" loadTime="20"', 'type="Parking Station"', files)
    files["environment"] = re.sub(r'"s(\d)_', r'"seg___\1_', files["environment"])
    settings = {"number_vehicles": 1, "obstacle_occurences": 5, "obstacle_number": 4, "obstacle_max_time": 1000}
    more = "".join(f'<{name} value="{value}"/>' for name, value in (settings | {"obstacle_max_duration": 100}).items())
    model = _model(tmp_path, _changed("configuration", "</system>", f"{more}</system>", files))
    assert "OCCURRENCES = 5;" in model and "NUMBER = 4;" in model and "TICKS_PER_SECOND = 10;" in model
    assert "routes.add(0, seg_0_0, seg_0_1, seg_0_2);" in model


def test_names_stay_text(tmp_path, judge):
    name = "*/ \\u0022&quot;);&lt;script&gt;&amp;--&gt;\xe5"
    machines = [
        {"id": each, "type": name, "tasks": "A", "leavingTime": 50 * at}
        for at, each in enumerate([name, "s", "\u5c71"])
    ]
    files = texts("P.A", *machines, segments={(0, 2): {"capacity": 3}})
    files["environment"] = files["environment"].replace("s0_1", name).replace("s0_0", "class").replace("s0_2", "class!")
    files = _changed("topology", 'id="P"', 'id="&lt;b&gt;"', files)
    assert results(tmp_path, files)["noStarvation"]
    assert judge(tmp_path / "model", "SiteModel", 100).rejection is None
    text = '*/ \\u0022");<script>&-->\xe5'
    layout, picture = (ElementTree.parse(tmp_path / "model" / each) for each in ("vmap.xml", "site.svg"))
    assert layout.find("Machines/AH15").attrib == {"id": text, "type": text}
    assert {f"{text}: 100 m, 10 m/s", "<b>"} <= {each.text for each in picture.iter()}


def test_edges_and_missions_follow_the_segments(tmp_path):
    ring = {(0, 0): {"directions": "E"}, (0, 1): {"directions": "S", "freespeed": 4}, (1, 1): {"directions": "WN"}}
    convert(tmp_path, texts("PA\n B", {"tasks": "A,B,P", "speed": 8, "leavingTime": 3}, segments=ring))
    layout = ElementTree.parse(tmp_path / "model" / "vmap.xml")
    edges = [
        [edge.get(name) for name in ("speed", "length", "poiType", "waitTime")]
        + [f"{p.get('x')},{p.get('y')}" for p in edge]
        for edge in layout.iter("Edge")
    ]
    assert edges == [
        ["4", "100", "loading/unloading", "20", "50,50", "150,50"],
        ["10", "100", "loading/unloading", "20", "150,50", "150,150"],
        ["10", "141.421356", "parking", "0", "150,150", "50,50"],
    ]
    mission = layout.find("Machines/AH15/AhMission")
    assert (mission.get("waitTime"), layout.find(".//GraphicalField").get("range")) == ("3", "20")
    assert [list(each.attrib.values()) for each in mission] == [
        ["0", "4", "loading", "20"],
        ["1", "8", "unloading", "40"],
        ["2", "8", "parking", "0"],
    ]


def test_a_trace_names_machines_and_segments(tmp_path):
    convert(tmp_path, texts("P.A", {"tasks": "A"}))
    trace = answer("simulate", tmp_path / "model", "--steps", 1)["trace"]
    assert "asks for a segment" in str(trace["steps"][1]) and "seg_s0_1" in str(trace["states"][1]["machine0.segment"])


@pytest.mark.parametrize("name", ["SiteModel.java", "site.svg", "vmap.xml"])
@pytest.mark.parametrize("edit", [lambda text: text.replace("0", "1", 1), lambda text: f"{text}\n", lambda _: ""])
def test_an_edited_file_is_kept_and_nothing_is_written(tmp_path, name, edit):
    convert(tmp_path, SITE)
    folder = tmp_path / "model"
    (folder / name).write_text(edit((folder / name).read_text()))
    before = {path: path.read_bytes() for path in folder.iterdir()}
    refusal = convert(tmp_path, texts("PA", {"tasks": "A"}), status=2)["diagnostics"][0]
    assert name in refusal["message"] and {path: path.read_bytes() for path in folder.iterdir()} == before


def test_untouched_files_are_replaced_and_others_left(tmp_path):
    first = _model(tmp_path, SITE)
    (tmp_path / "model" / "notes.txt").write_text("mine")
    assert _model(tmp_path, texts("PA", {"tasks": "A"})) != first
    assert (tmp_path / "model" / "notes.txt").read_text() == "mine"


def test_a_charger_without_routes_is_noted(tmp_path):
    routes = [("P", "A", "s0_1"), ("A", "P", "s0_0")]
    assert "cannot charge" in convert(tmp_path, texts("PAC", {"tasks": "A,P"}, routes=routes, policy=4))["notes"]


def test_a_site_that_is_too_large_is_refused(tmp_path):
    assert (
        convert(tmp_path, texts(f"P{'.' * 1500}A", {"tasks": "A"}), status=3)["diagnostics"][0]["code"] == "site-limit"
    )
