"""verij beside libFAUDES on cat and mouse, building the automata included. Arguments pick rows by their names."""

import json
import sys

from timing import ROOT, VERIJ, median, prepare, print_header, print_row

_LIMIT = 3600
_ROWS = [(3, 2), (5, 2), (2, 3)]  # floors, and pairs of animals


def compare(floors, pairs):
    ours = median([*VERIJ, "synth", "examples/catmouse", "--json", f"-DFLOORS={floors}", f"-DPAIRS={pairs}"], _LIMIT)
    theirs = median([sys.executable, ROOT / "benchmarks" / "twins" / "catmouse.py", floors, pairs], _LIMIT)
    plant, supervised = map(int, theirs.output.splitlines()[-1].split())
    if json.loads(ours.output)["supervised_states"] != supervised:
        sys.exit(f"libFAUDES finds {supervised} supervised states, and verij does not:\n{ours.output}")
    figures = [f"{each.seconds:.2f} s, {each.megabytes:,.0f} MB" for each in (ours, theirs)]
    return f"{plant:,}", f"{supervised:,}", *figures, f"{theirs.seconds / ours.seconds:.1f}x"


if __name__ == "__main__":
    prepare()
    print_header("model", "plant states", "supervised states", "verij", "libFAUDES", "ratio")
    for row in _ROWS:
        name = "catmouse FLOORS={} PAIRS={}".format(*row)
        if all(word in name for word in sys.argv[1:]):
            print_row(name, *compare(*row))
