"""The highway at sizes that no explicit search finishes."""

import json

from timing import VERIJ, median, prepare, print_header, print_row

_ROWS = [
    ("highway", "states", "LENGTH=12"),
    ("highway", "states", "LENGTH=16"),
    ("highway", "states", "LENGTH=20"),
    ("highway", "states", "LENGTH=6 LANES=3"),
    ("highway", "states", "LENGTH=10 MAX_SPEED=3"),
    ("highway", "states", "LENGTH=8 MIN_DELAY=1"),
    ("highway", "check", "LENGTH=10"),
    ("highway", "synth", "LENGTH=8"),
    ("highway", "synth", "LENGTH=10"),
    ("highway", "synth", "LENGTH=12"),
    ("highway", "synth", "LENGTH=14"),
    ("highway-variants/absolute", "states", "LENGTH=12"),
    ("highway-variants/absolute", "synth", "LENGTH=10"),
    ("highway-variants/array", "states", "LENGTH=12"),
    ("highway-variants/array", "synth", "LENGTH=10"),
]

if __name__ == "__main__":
    prepare()
    print_header("model", "command", "parameters", "states", "time", "memory")
    for model, command, parameters in _ROWS:
        run = median(
            [*VERIJ, command, f"examples/{model}", "--json", *(f"-D{each}" for each in parameters.split())], 900
        )
        result = json.loads(run.output)
        states = result.get("supervised_states") or result["states"]
        print_row(model, command, parameters, f"{states:,}", f"{run.seconds:.1f} s", f"{run.megabytes:,.0f} MB")
