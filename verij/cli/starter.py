"""verij new."""

import re
import shlex
from pathlib import Path

import click

_TEMPLATE = """\
import verij.*;

/** A tank that fills with rain, and a valve that can drain it. */
@Property(name = "neverOverflows", formula = "AG level <= CAPACITY")
@Property(name = "canEmpty", formula = "AG EF level == 0")
@Objective(safe = "level <= CAPACITY")
public class {name} {{
    static final int CAPACITY = 5;

    private int level;

    /** One step. verij follows every way in which it can end. */
    void transition() {{
        level += VeriJ.random("rain", 0, 2);
        if (level >= CAPACITY || opensValve()) {{
            level = Math.max(level - 3, 0);
        }}
    }}

    @Controller
    private boolean opensValve() {{
        return VeriJ.NDChoice("open the valve");
    }}
}}
"""
_TAKEN = {"VeriJ", "Property", "Objective", "Controller", "Math", "Object", "String"}


def write_starter(folder: Path) -> None:
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", folder.resolve().name))
    name = f"Model{name}" if not name.isidentifier() or name in _TAKEN else name
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise click.UsageError(f"{folder} exists already; give a name that is not in use")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.java").write_text(_TEMPLATE.format(name=name), encoding="utf-8")
    except OSError as error:
        raise click.UsageError(f"cannot write into {folder}: {error.strerror}") from None
    click.echo(f"wrote {folder / name}.java\nnext: verij check {shlex.quote(str(folder))}")
