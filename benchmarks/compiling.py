"""How compiling grows with the size of a model. `simulate --steps 0` reads, checks and compiles it, and little else."""

import tempfile
from pathlib import Path

from timing import VERIJ, median, prepare, print_header, print_row

_PART = """    static class Part{0} {{
        int level;
        boolean open;

        void act(int pressure) {{
            if (open && level < pressure % 4) {{
                level++;
            }} else if (level > 0) {{
                level = Math.max(level - 2, 0);
            }}
            open = VeriJ.NDChoice("open part {0}") && level != {0} % 3;
        }}

        boolean isFull() {{
            return level >= 3;
        }}
    }}

    final Part{0} part{0} = new Part{0}();
"""


def _lines(count):
    parts = range(count // 20)
    calls = "".join(f"        part{each}.act(part{max(each - 1, 0)}.level + 1);\n" for each in parts)
    return "".join(map(_PART.format, parts)) + f"    void transition() {{\n{calls}    }}"


def _cells(count):
    return f"""int[] cells = new int[{count}];
        void transition() {{
            for (int i = 1; i < cells.length; i++) if (cells[i - 1] > cells[i]) cells[i]++;
            cells[VeriJ.random(0, cells.length - 1)] = 2;
        }}"""


def _objects(count):
    return f"""static class Node {{ Node next; boolean busy; void act() {{ if (!next.busy) busy = !busy; }} }}
        final Node[] ring = new Node[{count}];
        M() {{
            for (int i = 0; i < ring.length; i++) ring[i] = new Node();
            for (int i = 0; i < ring.length; i++) ring[i].next = ring[(i + 1) % ring.length];
        }}
        void transition() {{ VeriJ.choose(ring).act(); }}"""


_ROWS = [
    ("lines", _lines, (20, 500, 5000)),
    ("array elements", _cells, (100, 1000, 10_000)),
    ("objects", _objects, (100, 1000, 10_000)),
]

if __name__ == "__main__":
    prepare()
    print_header("model", "time", "memory")
    with tempfile.TemporaryDirectory() as folder:
        for unit, members, counts in _ROWS:
            for count in counts:
                (Path(folder) / "M.java").write_text(f"import verij.*;\npublic class M {{\n{members(count)}\n}}\n")
                run = median([*VERIJ, "simulate", folder, "--steps", 0], 600)
                print_row(f"{count:,} {unit}", f"{run.seconds:.2f} s", f"{run.megabytes:,.0f} MB")
