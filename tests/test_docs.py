"""The manual runs as it is written.

On each page, a block opened with ```java title=PATH is written to that file, and the commands of each ```console block
must print what follows them, where `...` stands for any text. The commands that take minutes are in ```sh blocks, and
run at a smaller size. Its ```python blocks run as one program.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from commands import ROOT

_PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted((ROOT / "examples").rglob("*.md"))]
_BLOCK = re.compile(r"^```(\w+)(?: title=(\S+))?\n(.*?)^```$", re.M | re.S)
_SIZES = {"0.1:0.002 --runs 500": "0.1:0.2 --runs 50", "record.sh logs": "record.sh logs 0:0 0.6"}
_SMALLER = re.compile("|".join(map(re.escape, _SIZES)))


def _name(page):
    return str(page.relative_to(ROOT))


def _matches(expected, output):
    pattern = ".*".join(re.escape(part.strip()) for part in re.split(r"(?<!\.)\.\.\.(?!\.)", expected))
    return re.fullmatch(pattern, "\n".join(line.rstrip() for line in output.strip().splitlines()), re.S)


@pytest.mark.parametrize(
    "page", [each for each in _PAGES if re.search("```(console|python)", each.read_text())], ids=_name
)
def test_commands_print_what_the_page_says(page, tmp_path, request, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for folder in ("examples", "stdlib"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, title, text in _BLOCK.findall(page.read_text()):
        if title:
            (tmp_path / title).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / title).write_text(text)
        elif language == "python":
            exec(compile(text, _name(page), "exec"), names)
        for command in re.findall(r"^(?:verij|sh) .*", text, re.M) if language == "sh" else ():
            if "--scheduler" not in command:  # a cluster has a test of its own
                smaller = _SMALLER.sub(lambda found: _SIZES[found[0]], command)
                ran = subprocess.run(
                    smaller, shell=True, cwd=tmp_path, env=environment, capture_output=True, timeout=200
                )
                assert ran.returncode in (0, 1) and not ran.stderr, f"$ {smaller}\n{ran.stderr.decode()}"
        for entry in re.split(r"^\$ ", text, flags=re.M)[1:] if language == "console" else ():
            command, expected = re.split(r"(?<!\\)\n", entry, maxsplit=1)
            if command.startswith("java"):
                request.getfixturevalue("java")
            ran = subprocess.run(
                f"exec 2>&1; {command}", shell=True, cwd=tmp_path, env=environment, capture_output=True, timeout=200
            )
            assert _matches(expected, ran.stdout.decode()), f"$ {command}\n{ran.stdout.decode()}"


def test_the_comparison_notices_a_difference():
    assert _matches("a\n...\nd", "a\nb\nc\nd\n") and not _matches("a\n...\nd", "a\nb\nc\n")


@pytest.mark.parametrize("page", _PAGES, ids=_name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([\w-]*)\)", _BLOCK.sub("", page.read_text())):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", linked.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in titles]


def test_every_diagnostic_code_is_listed():
    sources = "".join(path.read_text() for path in (ROOT / "verij").rglob("*.py"))
    codes = set(re.findall(r'(?:Refusal|LimitReached|Interrupted)\(\s*"([a-z-]+)"', sources))
    assert codes - set(re.findall(r"`([a-z-]+)`", (ROOT / "docs" / "commands.md").read_text())) == set()
