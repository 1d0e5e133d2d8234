"""Compares verij with a JVM that runs every execution of a model."""

import subprocess
from collections import namedtuple
from pathlib import Path

from verij.analyses.errors import error_trace
from verij.engines import explore
from verij.errors import Source
from verij.explicit.scalar import Runner
from verij.limits import Limits, watching
from verij.logic.reading import read_condition
from verij.model import Model
from verij.program.graph import Fail
from verij.program.operators import to_bits
from verij.program.values import Composite, Constant, Primitive, Same, Snapshot, member_path
from verij.syntax.sources import STDLIB

Judgement = namedtuple("Judgement", "states errors deadlocks rejection")


def compile_java(target, *sources):
    files = [*STDLIB.rglob("*.java"), *sources]
    subprocess.run(["javac", "-encoding", "UTF-8", "-d", target, *files], check=True, timeout=120)


class Judge:
    def __init__(self, folder):
        compile_java(folder, Path(__file__).parent / "jvm" / "Judge.java")
        command = ["java", "-XX:-OmitStackTraceInFastThrow", "-XX:TieredStopAtLevel=1", "-cp", folder, "Judge"]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8")

    def close(self):
        self._process.communicate(timeout=30)

    def __call__(self, folder, name, limit):
        print(folder, name, limit, sep="\t", file=self._process.stdin, flush=True)
        states, errors, deadlocks, rejection = {}, set(), set(), None
        while (line := self._process.stdout.readline().rstrip("\n")) != "end":
            assert line, "the JVM has ended"
            kind, *parts = line.split("\t")
            if kind == "state":
                states[parts[1]] = int(parts[0])
            elif kind == "error":
                errors.add((int(parts[0]), parts[1], int(parts[2]), parts[3]))
            elif kind == "deadlock":
                deadlocks.add(parts[0])
            else:
                rejection = parts[0]
        return Judgement(states, errors, deadlocks, rejection)


def _entries(value, path):
    match value:
        case Composite():
            yield from [f"{path}:{'[]' if value.is_sequence else value.class_name}"] if path else []
            for key, member in value.members.items():
                yield from _entries(member, member_path(path, key))
        case Primitive(value=float()):
            yield f"{path}={to_bits(value.value)}d"
        case Primitive():
            yield f"{path}={str(value.value).lower()}"
        case Same():
            yield f"{path}=@{value.path}"
        case _:
            yield f"{path}={value.name if isinstance(value, Constant) else 'null' if value is None else value}"


def state_text(model, state):
    compilation = model.compilation()
    return " ".join(sorted(_entries(Snapshot(compilation.shape, compilation.step, state).root, "")))


def members(space, states):
    while states:
        yield (state := space.pick(states))
        states -= space.only(state)


def assert_agrees(folder, judgement, engine, seconds=120):
    """The same states, errors and deadlocks, going on past errors; and a shortest trace to the first error."""
    with watching(Limits(seconds=seconds)):
        model = Model(folder)
        anywhere = read_condition(model.checked, Source("test", "true"))
        first = min((depth for depth, *_ in judgement.errors), default=None)
        if first != -1:
            model.attempt(
                lambda: _assert_same_graph(model, judgement, explore(model, engine, model.condition(anywhere)))
            )
        trace = model.attempt(lambda: error_trace(explore(model, engine)))
        found = trace and (len(trace.steps) - 1, trace.error.exception, trace.error.at.line)
        assert found in ({error[:3] for error in judgement.errors if error[0] == first} or {None})


def _assert_same_graph(model, judgement, explored):
    space = explored.space
    texts = {state: state_text(model, state) for state in members(space, space.states)}
    assert sorted(texts.values()) == sorted(judgement.states)
    assert {texts[state] for state in members(space, space.deadlocks)} == judgement.deadlocks
    assert space.count(space.initial) == list(judgement.states.values()).count(0)
    runner = Runner(model.compilation().step)
    errors = {
        (node.exception, node.at.line, text)
        for state, text in texts.items()
        for node, _ in runner.executions(state, set())
        if isinstance(node, Fail)
    }
    assert errors == {error[1:] for error in judgement.errors}
