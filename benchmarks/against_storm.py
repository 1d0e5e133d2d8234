"""verij beside the fastest of Storm's engines, on twins. Arguments pick the rows whose names contain them."""

import json
import math
import sys

from timing import ROOT, VERIJ, median, prepare, print_header, print_row, timed

_LIMIT = 1800
_SWITCHES = ["!light.vertical U<=20 light.vertical", "!light.vertical U<=30 light.vertical"]
# The model, its parameters, its twin, the twin's constants, Storm's engines with the likeliest winner first, and each
# property for verij and for Storm.
_ROWS = [
    (
        "examples/vanet/overtaking",
        {},
        "overtaking.prism",
        "CAR_SPEED=19,TRUCK_SPEED=11,TRUCK_STARTS=8,TRUCK_SPACING=8",
        ["hybrid", "sparse", "dd"],
        {
            "P=? [F crashed]": "P=? [F crashed]",
            'R{"seconds"}=? [F crashed]': 'R{"seconds"}=? [F crashed]',
            "R{car.position}=? [I=5]": 'R{"car_position"}=? [I=5]',
        },
    ),
    (
        "examples/vanet/vtl",
        {"CARS_PER_LANE": 2},
        "vtl.prism",
        "CARS_PER_LANE=2,MAX_TIMER=15,PROTOCOL=0,MISWIRED=true",
        ["sparse", "hybrid", "dd"],
        {
            **{f"P=? [{path}]": f"P=? [{path.replace('light.', '')}]" for path in _SWITCHES},
            "R{horizontal.waiting()}=? [I=100]": 'R{"horizontal_queue"}=? [I=100]',
            "R{vertical.waiting()}=? [I=100]": 'R{"vertical_queue"}=? [I=100]',
            'R{"crossings"}=? [C<=100]': 'R{"crossings"}=? [C<=100]',
            "R{light.vertical ? 0 : 1}=? [C<=100]": 'R{"horizontal_green"}=? [C<=100]',
        },
    ),
    (
        "tests/cases/herman",
        {"N": 15},
        "herman15.prism",
        "",
        ["hybrid", "sparse", "dd"],
        {'R{"rounds"}=? [F isStable()]': 'R{"rounds"}=? [F "stable"]'},
    ),
    (
        "tests/cases/kanban",
        {"CARDS": 5},
        "kanban.prism",
        "CARDS=5",
        ["hybrid", "sparse", "dd"],
        {'R{"admitted"}=? [S]': 'R{"admitted"}=? [S]'},
    ),
    (
        "tests/cases/consensus",
        {"N": 6, "K": 2},
        "consensus6.prism",
        "K=2",
        ["sparse", "hybrid", "dd"],
        {
            "P>=1 [F allDecided()]": 'P>=1 [F "decided"]',
            "Pmin=? [F allDecided(true)]": 'Pmin=? [F "heads"]',
            "Pmax=? [F disagree()]": 'Pmax=? [F "disagree"]',
            'R{"steps"}max=? [F allDecided()]': 'R{"steps"}max=? [F "decided"]',
            'R{"steps"}min=? [F allDecided()]': 'R{"steps"}min=? [F "decided"]',
        },
    ),
]


def fastest(twin, constants, engines, properties):
    """A later engine is stopped once it has taken as long as the best before it."""

    def command(engine):
        folder = ROOT / "benchmarks"
        return [sys.executable, folder / "storm.py", engine, folder / "twins" / twin, constants, *properties]

    best, winner = median(command(engines[0]), _LIMIT), engines[0]
    for engine in engines[1:]:
        other = timed(command(engine), best.seconds, may_fail=True)
        best, winner = (other, engine) if other and other.seconds < best.seconds else (best, winner)
    return best, winner


def compare(model, parameters, twin, constants, engines, properties):
    options = [*(f"-D{name}={value}" for name, value in parameters.items()), *(f"-p{each}" for each in properties)]
    ours = median([*VERIJ, "check", model, "--json", *options], _LIMIT)
    theirs, engine = fastest(twin, constants, engines, properties.values())
    found = json.loads(ours.output)
    for result, ends in zip(found["results"], json.loads(theirs.output.splitlines()[-1]), strict=True):
        own = [float(result.get(key, result.get("holds"))) for key in ("min", "max")]
        if not all(math.isclose(a, b, rel_tol=3e-6) for a, b in zip(own, ends, strict=True)):
            sys.exit(f"{result['formula']} is {own}, but {ends} in Storm")
    figures = [f"{each.seconds:.2f} s, {each.megabytes:,.0f} MB" for each in (ours, theirs)]
    return f"{found['states']:,}", *figures, engine, f"{theirs.seconds / ours.seconds:.1f}x"


if __name__ == "__main__":
    prepare()
    print_header("model", "states", "verij", "Storm", "its engine", "ratio")
    for row in _ROWS:
        name = " ".join([row[0].rpartition("/")[2], *(f"{key}={value}" for key, value in row[1].items())])
        if all(word in name for word in sys.argv[1:]):
            print_row(name, *compare(*row))
