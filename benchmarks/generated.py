"""Inputs too large to keep. Each function writes one of the given size into a folder, and returns its path."""

import math
import random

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


def _model(members):
    def write(folder, count):
        file = folder / "M.java"
        file.write_text(f"import verij.*;\npublic class M {{\n{members(count)}\n}}\n")
        return file

    return write


@_model
def lines(count):
    parts = range(count // 20)
    calls = "".join(f"        part{each}.act(part{max(each - 1, 0)}.level + 1);\n" for each in parts)
    return "".join(map(_PART.format, parts)) + f"    void transition() {{\n{calls}    }}"


@_model
def cells(count):
    return f"""int[] cells = new int[{count}];
        void transition() {{
            for (int i = 1; i < cells.length; i++) if (cells[i - 1] > cells[i]) cells[i]++;
            cells[VeriJ.random(0, cells.length - 1)] = 2;
        }}"""


@_model
def objects(count):
    return f"""static class Node {{ Node next; boolean busy; void act() {{ if (!next.busy) busy = !busy; }} }}
        final Node[] ring = new Node[{count}];
        M() {{
            for (int i = 0; i < ring.length; i++) ring[i] = new Node();
            for (int i = 0; i < ring.length; i++) ring[i].next = ring[(i + 1) % ring.length];
        }}
        void transition() {{ VeriJ.choose(ring).act(); }}"""


def log(folder, count):
    """Ten rows a second from a car that follows another. Only the last one is too near, so all must be read."""
    file, noise = folder / "drive.csv", random.Random(1)
    with file.open("w") as rows:
        rows.write("time,speed,gap,braking\n")
        for row in range(count):
            speed = 20 + 5 * math.sin(row / 300) + noise.uniform(-0.2, 0.2)
            gap = 25 + 12 * math.sin(row / 70) + noise.uniform(-0.5, 0.5)
            gap = gap if row < count - 1 else 4
            rows.write(f"{row / 10:.1f},{speed:.2f},{gap:.2f},{int(gap < 16)}\n")
    return file
