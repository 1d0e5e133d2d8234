"""verij beside SPIN on models with the same state space. Arguments pick the rows whose names contain them."""

import json
import re
import sys
import tempfile

from timing import ROOT, VERIJ, median, prepare, print_header, print_row

_LIMIT = 3600
# The options of spin, gcc and pan with which the search is complete, and stores just the model's states.
_HIGHWAY = "", "-DSAFETY -DNOREDUCE"
_PHILOSOPHERS = "-o2", "-DSAFETY -DNOREDUCE -DBFS", "-E -w25"
_HAZARD = "-o1 -o2 -o3", "-DNOREDUCE -DNOCLAIM", "-m1000000"
# The model, its twin, the parameters, and those options.
_ROWS = [
    ("examples/highway", "highway.pml", {"LANES": 2, "LENGTH": 6}, (*_HIGHWAY, "-E -m1000000 -w22")),
    ("examples/highway", "highway.pml", {"LANES": 2, "LENGTH": 8}, (*_HIGHWAY, "-E -m10000000 -w26")),
    ("tests/cases/philosophers", "philosophers.pml", {"N": 10}, _PHILOSOPHERS),
    ("tests/cases/philosophers", "philosophers.pml", {"N": 12}, _PHILOSOPHERS),
    ("tests/cases/hazard", "hazard.pml", {"VEHICLES": 5}, _HAZARD),
    ("examples/vanet/hazard", "hazard-links.pml", {"VEHICLES": 5}, _HAZARD),
]


def stored_states(output):
    """pan prints eight digits, so a larger count has an exponent."""
    return float(re.search(r"([\d.e+]+) states, stored", output)[1])


def compare(model, twin, parameters, options):
    defines = [f"-D{name}={value}" for name, value in parameters.items()]
    ours = median([*VERIJ, "states", model, "--json", *defines], _LIMIT)
    spin, gcc, pan = options
    script = f'spin {" ".join(defines)} {spin} -a "$0" && gcc -O2 {gcc} -w -o pan pan.c && ./pan {pan}'
    with tempfile.TemporaryDirectory() as folder:
        theirs = median(["sh", "-c", script, ROOT / "benchmarks" / "twins" / twin], _LIMIT, folder)
    states = json.loads(ours.output)["states"]
    if "too small" in theirs.output or stored_states(theirs.output) != float(f"{states:.8g}"):
        sys.exit(f"SPIN does not find the same {states} states:\n{theirs.output}")
    figures = [f"{each.seconds:.2f} s, {each.megabytes:,.0f} MB" for each in (ours, theirs)]
    return f"{states:,}", *figures, f"{theirs.seconds / ours.seconds:.1f}x"


if __name__ == "__main__":
    prepare()
    print_header("model", "states", "verij", "SPIN", "ratio")
    for row in _ROWS:
        name = " ".join([row[1].removesuffix(".pml"), *(f"{key}={value}" for key, value in row[2].items())])
        if all(word in name for word in sys.argv[1:]):
            print_row(name, *compare(*row))
