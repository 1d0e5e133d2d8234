"""Files as people save them give the same result as clean ones, and files that verij writes are whole."""

import json
import os

import pytest
from commands import CASES, answer, refusal

from verij.files import write_json

_CLEAN = """import verij.*;
// a lift
public class Lift {
    int floor;
    void transition() {
        floor += VeriJ.random("up", 0, 1);
        assert floor < 3;
    }
}
"""
_MAIN = """public static void main(String[] args) throws Exception {
    try (var in = new java.util.Scanner(System.in)) { Thread.sleep(in.nextInt()); } catch (RuntimeException e) { }
    verij.runtime.Simulator.run(Lift.class, args); } }
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("Lift.java", "\ufeff" + _CLEAN),
        ("Lift.java", _CLEAN.replace("\n", "\r\n")),
        ("Lift.java", _CLEAN.replace("\n", "\r")),
        ("Lift.java", _CLEAN.replace("    ", "\t").rstrip()),
        ("Lift.java", _CLEAN.replace("floor", "étage").replace("a lift", "montée \u2028 ✓")),
        ("Lift.java", _CLEAN.rstrip()[:-1] + _MAIN),
        ("my models/org/site/Lift.java", _CLEAN.replace("import", "package org.site; import")),
        ("src/main/java/Lift.java", _CLEAN),
    ],
    ids=["byte-order mark", "CRLF", "CR", "tabs", "accents", "main", "package and spaces", "Maven"],
)
def test_the_same_error_on_the_same_line(tmp_path, name, text):
    ignored = ["src/test/java/LiftTest.java"] if name.startswith("src") else [".history/Lift.java", "module-info.java"]
    for path, content in ((name, text), *((each, "not a model") for each in ignored)):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_bytes(content.encode())
    error = answer("check", tmp_path, status=1)["error"]
    assert (error["file"], error["line"], len(error["trace"]["states"])) == ("Lift.java", 7, 3)


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_is_named_as_the_cause(tmp_path, encoding):
    (tmp_path / "Lift.java").write_bytes(_CLEAN.replace("a lift", "montée").encode(encoding))
    assert refusal("states", tmp_path)["help"] == "save the file as UTF-8"


def test_a_missing_model_suggests_its_neighbour():
    assert refusal("states", CASES / "java-aliasin")["help"] == "did you mean java-aliasing?"


@pytest.mark.parametrize("target", ["missing/c.json", ".", "Pump.java"])
def test_an_unusable_output_is_refused_before_the_work(tmp_path, target):
    assert refusal("synth", tmp_path / "no model", "-o", tmp_path / target)["code"] == "file"


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    write_json(tmp_path / "out.json", [1])
    monkeypatch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(28, "No space left on device")))
    with pytest.raises(Exception, match="No space left"):
        write_json(tmp_path / "out.json", [2])
    assert [json.loads(each.read_text()) for each in tmp_path.iterdir()] == [[1]]
