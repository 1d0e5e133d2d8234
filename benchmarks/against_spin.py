"""verij beside SPIN on models with the same state space. Arguments pick the rows whose names contain them."""

import json
import re
import sys
import tempfile

from timing import ROOT, VERIJ, median, prepare, print_header, print_row

_LIMIT = 3600
# The model, its twin, the parameters, and the options with which SPIN's search is complete.
_ROWS = [
    ("examples/highway", "highway.pml", {"LANES": 2, "LENGTH": 6}, "-m1000000 -w22"),
    ("examples/highway", "highway.pml", {"LANES": 2, "LENGTH": 8}, "-m10000000 -w26"),
]


def compare(model, twin, parameters, search):
    defines = [f"-D{name}={value}" for name, value in parameters.items()]
    ours = median([*VERIJ, "states", model, "--json", *defines], _LIMIT)
    script = f'spin {" ".join(defines)} -a "$0" && gcc -O2 -DSAFETY -DNOREDUCE -w -o pan pan.c && ./pan -E {search}'
    with tempfile.TemporaryDirectory() as folder:
        theirs = median(["sh", "-c", script, ROOT / "benchmarks" / "twins" / twin], _LIMIT, folder)
    states = json.loads(ours.output)["states"]
    if "too small" in theirs.output or int(re.search(r"(\d+) states, stored", theirs.output)[1]) != states:
        sys.exit(f"SPIN does not find the same {states} states:\n{theirs.output}")
    figures = [f"{each.seconds:.2f} s, {each.megabytes:,.0f} MB" for each in (ours, theirs)]
    return f"{states:,}", *figures, f"{theirs.seconds / ours.seconds:.1f}x"


if __name__ == "__main__":
    prepare()
    print_header("model", "states", "verij", "SPIN", "ratio")
    for row in _ROWS:
        name = " ".join([row[0].rpartition("/")[2], *(f"{key}={value}" for key, value in row[2].items())])
        if all(word in name for word in sys.argv[1:]):
            print_row(name, *compare(*row))
