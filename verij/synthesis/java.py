"""A supervisor as a Java class.

The class runs the model's step on plain numbers, so that at each choice it knows the point that the state and the
earlier choices have led to. What is allowed at a point is then one walk down a decision diagram.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from string import Template

import numpy as np

from verij.diagrams.portable import TRUE_NODE, CodedSet
from verij.model import Model
from verij.program.expressions import TRUE, Slot, blank
from verij.program.graph import Assign, Branch, Choose, Chooser, Program
from verij.program.operators import BOOL, DOUBLE, REF, Column
from verij.program.shape import NULL_CELL
from verij.space import Decisions
from verij.strategies.supervisor import Supervisor
from verij.synthesis.java_code import comment, statements, stored, string_literal, too_large
from verij.synthesis.vocabulary import Field, Vocabulary

HEADER = "// A supervisor, written by verij synth. Change the model and run that again, instead of editing this."
_MAX_METHODS, _MAX_FIELDS = 15_000, 2_000
_CASES = 512  # in one switch
_LINE, _LINES = 100, 500  # characters of data, and lines in one string constant
_BASE, _FIRST_DIGIT = 28, ord("#")


def java_source(model: Model, supervisor: Supervisor, decisions: Decisions, name: str) -> str:
    shape, program = model.compilation().shape, decisions.step
    fields = Vocabulary(shape).fields
    if len(program.nodes) > _MAX_METHODS or len(fields) > _MAX_FIELDS:
        raise too_large()
    names = [_given_names(each.names or {}, shape.strings) for each in fields]
    diagrams = _Diagrams(program)
    sources, roots = diagrams.add(decisions.sources), {at: diagrams.add(each) for at, each in decisions.tables.items()}
    codings = [decisions.sources.codings[slot] for slot in program.state]
    lists = [diagrams.list_of(slot, decisions.sources) for slot in program.state]
    data = [
        *_rows([list(each) for each in names]),
        *_rows([sorted(each) for each in diagrams.lists]),
        *_rows([sorted(range(len(each)), key=each.__getitem__) for each in diagrams.lists]),
        *map(_row, (lists, [each.span[0] for each in codings], [each.span[1] for each in codings])),
        _row([number for variable in diagrams.variables for number in variable]),
        _row(np.concatenate(diagrams.nodes).ravel()),
        np.array([sources]),
        _row([number for number, each in enumerate(fields) if each.value.sort is DOUBLE]),
    ]
    return Template(Path(__file__).with_name("Supervisor.java.txt").read_text()).substitute(
        header="\n".join(_header(model, supervisor)),
        name=name,
        constants="\n".join(_constants(fields, names)),
        paths=", ".join(string_literal(each.name) for each in fields),
        names=", ".join(f"{{{', '.join(map(string_literal, each.values()))}}}" for each in names),
        slots=len(program.index),
        code="\n".join(f"    {line}".rstrip() for line in (*_loader(program, fields), *_nodes(program, roots))),
        data=_literals(_digits(np.concatenate(data))),
    )


def _given_names(names: dict[int, str], strings: dict[int, str]) -> dict[int, str | None]:
    """A string is given without quotes, unless something else that the field can hold goes by that name."""
    quoted = {cell: None if cell == NULL_CELL else text for cell, text in names.items()}
    bare = {cell: strings.get(cell, text) for cell, text in quoted.items()}
    return bare if len(set(bare.values())) == len(bare) else quoted


def _header(model: Model, supervisor: Supervisor) -> Iterator[str]:
    yield HEADER
    yield comment(f"model: {model.name}, with fingerprint {supervisor.fingerprint}")
    yield from (comment(f"{part}: {text}") for part, text in supervisor.goal.items())
    yield from (comment(f"{name} = {value}") for name, value in supervisor.parameters.items())
    outermost = model.checked.symbol
    while outermost.outer:
        outermost = outermost.outer
    if package := outermost.qualified_name.rpartition(".")[0]:
        yield f"package {string_literal(package)[1:-1]};"
    yield ""


def _constants(fields: Sequence[Field], names: Sequence[dict[int, str | None]]) -> Iterator[str]:
    used: set[str] = set()
    for number, (field, own) in enumerate(zip(fields, names, strict=True)):
        words = re.findall("[A-Za-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", field.name.replace("#", "shared ")))
        name = "_".join(words if words and words[0][0].isalpha() else ["field", *words]).upper()
        while name in used:
            name += "_"
        used.add(name)
        kind = " | ".join(each or "null" for each in own.values()) or field.value.sort.value
        yield f"    public static final int {name} = {number}; {comment(f'{field.name}: {kind}')}"


def _method(name: str, lines: Iterable[str], result: str = "int") -> list[str]:
    return [f"private {result} {name} {{", *(f"    {line}" for line in lines), "}", ""]


def _loader(program: Program, fields: Sequence[Field]) -> Iterator[str]:
    """An owner comes before what it holds, so whether a field exists is known when its turn comes."""
    for number, field in enumerate(fields):
        lines, (exists,) = statements([field.exists], program.index)
        given, value = f"fields[{number}]", field.value
        if isinstance(value, Slot):
            absent = 0 if value.sort is DOUBLE else int(blank(value).value)
            lines.append(
                f"v[{program.index[value]}] = {given if field.exists is TRUE else f'{exists} ? {given} : {absent}'};"
            )
            lines.append("return true;")
        else:
            flags = [program.index[flag] for flag in value.args if isinstance(flag, Slot)]
            lines += [f"v[{slot}] = {exists} && {given} > {place} ? 1 : 0;" for place, slot in enumerate(flags)]
            lines.append(f"return !{exists} || {given} >= 0 && {given} <= {len(flags)};")
        yield from _method(f"load{number}()", lines, "boolean")
    loads = [f"fits &= load{number}();" for number in range(len(fields))]
    yield from _method("load()", ["boolean fits = true;", *loads, "return fits;"], "boolean")


def _nodes(program: Program, roots: dict[int, int]) -> Iterator[str]:
    """The test of a chance choice's outcome is one more node, numbered after the program's own."""
    bodies = {}
    for place, node in enumerate(program.nodes):
        if isinstance(node, Choose) and node.slot.sort is not DOUBLE:
            is_ours = node.chooser is Chooser.CONTROLLER
            table = roots.get(place, 0) if is_ours else 0 if node.possible is TRUE else len(program.nodes) + place
            lines, (low, high) = statements([node.low, node.high], program.index)
            arguments = program.index[node.slot], low, high, str(is_ours).lower(), table, node.next[0]
            bodies[place] = [*lines, f"return ask({', '.join(map(str, arguments))});"]
            if table and not is_ours:
                lines, (possible,) = statements([node.possible], program.index)
                bodies[table] = [*lines, f"return {possible} ? 1 : 0;"]
        elif node.next and not isinstance(node, Choose):
            bodies[place] = _body(program, place)
    groups = sorted({place // _CASES for place in bodies})
    yield from _method(
        "node(int node)", _switch(f"node / {_CASES}", {each: f"nodes{each}(node)" for each in groups}, "ended")
    )
    for group in groups:
        calls = {place: f"node{place}()" for place in sorted(bodies) if place // _CASES == group}
        yield from _method(f"nodes{group}(int node)", _switch("node", calls, "ended"))
    for place, lines in bodies.items():
        yield from _method(f"node{place}()", lines)


def _body(program: Program, place: int) -> list[str]:
    node = program.nodes[place]
    if isinstance(node, Assign):
        lines, names = statements(node.reads(), program.index)
        lines += [
            f"v[{program.index[slot]}] = {stored(slot, name)};" for slot, name in zip(node.values, names, strict=True)
        ]
        return [*lines, f"return {node.next[0]};"]
    if not isinstance(node, Branch):
        return [f"return {node.next[0]};"]
    lines, (selector,) = statements([node.selector], program.index)
    selector = stored(node.selector, selector) if node.selector.sort is BOOL else selector
    tests = [f"if (key == {int(key)}L) return {onward};" for key, onward in zip(node.keys, node.next, strict=False)]
    return [*lines, f"long key = {selector};", *tests, f"return {node.next[-1]};"]


def _switch(selector: str, cases: dict[int, str], otherwise: str) -> list[str]:
    lines = [f"    case {key}: return {result};" for key, result in cases.items()]
    return [f"switch ({selector}) {{", *lines, f"    default: return {otherwise};", "}"]


class _Diagrams:
    """All in one table. A successor that is no leaf is given by how far back it lies, plus one."""

    def __init__(self, program: Program) -> None:
        self._index, self._count = program.index, 0
        self.lists: dict[tuple[int, ...], int] = {}
        self.variables: dict[tuple[int, int, int], int] = {}
        self.nodes: list[Column] = []

    def list_of(self, slot: Slot, coded: CodedSet) -> int:
        if slot.sort not in (REF, DOUBLE):
            return -1
        values = tuple(sorted(slot.targets) if slot.sort is REF else coded.codings[slot].doubles)
        return self.lists.setdefault(values, len(self.lists))

    def add(self, coded: CodedSet) -> int:
        """Returns its root."""
        variables = [(self._index[slot], bit, self.list_of(slot, coded)) for slot, bit in coded.variables]
        numbers = np.array([self.variables.setdefault(each, len(self.variables)) for each in variables], np.int64)
        nodes, root = coded.diagram.nodes, coded.diagram.root
        steps = np.where(nodes[:, 1:] > TRUE_NODE, np.arange(3, len(nodes) + 3)[:, None] - nodes[:, 1:], nodes[:, 1:])
        self.nodes.append(np.column_stack((numbers[nodes[:, 0]], steps)))
        self._count += len(nodes)
        return root + self._count - len(nodes) if root > TRUE_NODE else root


def _row(numbers: Sequence[int] | Column) -> Column:
    return np.concatenate(([len(numbers)], np.array(numbers, np.int64)))


def _rows(rows: Sequence[Sequence[int]]) -> list[Column]:
    return [np.array([len(rows)]), *map(_row, rows)]


def _digits(numbers: Column) -> str:
    """Each number modulo 2^64, the most significant digit first. All digits but its last are from a second alphabet."""

    def spelt(number: int) -> str:
        number, digit = divmod(number % 2**64, _BASE)
        text = chr(_FIRST_DIGIT + digit)
        while number:
            number, digit = divmod(number, _BASE)
            text = chr(_FIRST_DIGIT + _BASE + digit) + text
        return text

    distinct, places = np.unique(numbers, return_inverse=True)
    return "".join(np.array([spelt(each) for each in distinct.tolist()], object)[places])


def _literals(text: str) -> str:
    lines = [f'"{text[start : start + _LINE]}"' for start in range(0, len(text), _LINE)]
    indent = " " * 12
    return ",\n".join(indent + f"\n{indent}+ ".join(lines[at : at + _LINES]) for at in range(0, len(lines), _LINES))
