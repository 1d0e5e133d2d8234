"""Runs a program on one execution at a time, as Python code that is generated when a node is first reached."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from verij.limits import watch
from verij.program.build import may_overflow
from verij.program.expressions import TRUE, Expr, Slot, blank, postorder
from verij.program.graph import Assign, Branch, Choose, Node, Note, Program, Repeat, State
from verij.program.operators import DOUBLE, RUNTIME, scalar_source
from verij.space import endless_loop

# By `Program.index`, with doubles as their bits, and last the number of turns that loops have taken.
Values = list[Any]
_MAX_INLINED = 24  # nodes in one function: more would compile code that few runs reach


def blank_state(program: Program) -> State:
    return tuple(0 if slot.sort is DOUBLE else blank(slot).value for slot in program.state)


class Runner:
    def __init__(self, program: Program, is_measuring: bool = False) -> None:
        self.program, self.nodes = program, program.nodes
        self.seen: dict[Slot, set[int]] = {}  # when measuring, the values assigned
        self._is_measuring = is_measuring
        self._spare = [0] * (len(program.index) - len(program.state) + 1)
        self._entries = Counter(successor for node in program.nodes for successor in node.next)
        self._blocks: list[Callable[[Values], int] | None] = [
            self._compiled_later(index) if isinstance(node, Assign | Branch) else None
            for index, node in enumerate(program.nodes)
        ]
        self._functions: dict[Expr | Node, Callable[[Values], Any]] = {}
        self._names = dict(RUNTIME)

    def values_of(self, state: State) -> Values:
        return [*state, *self._spare]

    def state_of(self, values: Values) -> State:
        return tuple(values[: len(self.program.state)])

    def run(self, index: int, values: Values) -> int:
        """Goes on to the next choice, note or end, changing `values`."""
        blocks = self._blocks
        while True:
            while block := blocks[index]:
                index = block(values)
            node = self.nodes[index]
            if not isinstance(node, Repeat):
                return index
            values[-1] += 1
            if not values[-1] & 1023 or values[-1] > watch().limits.iterations:
                watch().poll()
                if values[-1] > watch().limits.iterations:
                    raise endless_loop(node)
            index = node.next[0]

    def options(self, node: Choose, values: Values) -> Sequence[int]:
        if node not in self._functions:
            lines, (low, high) = self._lines([node.low, node.high])
            self._functions[node] = self._function([*lines, f"return range({low}, {high} + 1)"])
        found: range = self._functions[node](values)
        if node.possible is TRUE:
            return found
        return [value for value in found if self.value(node.possible, self.taking(node, values, value))]

    def taking(self, node: Choose, values: Values, value: int) -> Values:
        values = values.copy()
        values[self.program.index[node.slot]] = value
        if self._is_measuring:
            self.seen.setdefault(node.slot, set()).add(value)
        return values

    def value(self, expr: Expr, values: Values) -> Any:
        if expr not in self._functions:
            lines, (result,) = self._lines([expr])
            self._functions[expr] = self._function([*lines, f"return {result}"])
        return self._functions[expr](values)

    def executions(self, state: State, passed: set[Node]) -> Iterator[tuple[Node, Values]]:
        """Each end that the state's executions reach, and each choice before it is made. Lines go into `passed`."""
        stack = [(0, self.values_of(state))]
        while stack:
            index, values = stack.pop()
            node = self.nodes[self.run(index, values)]
            if isinstance(node, Choose):
                yield node, values
                stack += [(node.next[0], self.taking(node, values, value)) for value in self.options(node, values)]
            elif isinstance(node, Note):
                if node.kind == "line" and self.value(node.condition, values):
                    passed.add(node)
                stack.append((node.next[0], values))
            else:
                yield node, values

    def _compiled_later(self, index: int) -> Callable[[Values], int]:
        def compile_and_run(values: Values) -> int:
            watch().poll()
            block = self._blocks[index] = self._function(self._block(index, [_MAX_INLINED]))
            return int(block(values))

        return compile_and_run

    def _function(self, lines: list[str]) -> Callable[[Values], Any]:
        exec("def function(v):\n " + "\n ".join(lines), self._names)  # the text holds only our names and numbers
        function: Callable[[Values], Any] = self._names.pop("function")
        return function

    def _block(self, index: int, budget: list[int]) -> list[str]:
        node = self.nodes[index]
        budget[0] -= 1

        def onward(successor: int) -> list[str]:
            is_own = budget[0] > 0 and self._entries[successor] == 1 and self._blocks[successor]
            return self._block(successor, budget) if is_own else [f"return {successor}"]

        lines, names = self._lines(node.reads())
        if isinstance(node, Assign):
            for slot, name in zip(node.values, names, strict=True):
                lines.append(
                    f"v[{self.program.index[slot]}] = " + (f"to_bits({name})" if slot.sort is DOUBLE else name)
                )
                if self._is_measuring and slot.has_open_range:
                    lines.append(f"{self._named(self.seen.setdefault(slot, set()).add)}({name})")
            return lines + onward(node.next[0])
        assert isinstance(node, Branch)
        if len(node.keys) != 1:
            table = self._named(dict(zip(node.keys, node.next, strict=False)))
            return [*lines, f"return {table}.get({names[0]}, {node.next[-1]})"]
        test = names[0] if node.keys[0] is True else f"{names[0]} == {node.keys[0]}"
        return [*lines, f"if {test}:", *(f" {line}" for line in onward(node.next[0])), *onward(node.next[1])]

    def _named(self, thing: object) -> str:
        self._names[name := f"k{len(self._names)}"] = thing
        return name

    def _lines(self, roots: list[Expr]) -> tuple[list[str], list[str]]:
        """Statements that compute the expressions, and the names of the results."""
        lines: list[str] = []
        names: dict[Expr, str] = {}
        for expr in postorder(roots):
            if expr.is_const:
                names[expr] = self._named(expr.value) if expr.sort is DOUBLE else f"({expr.value})"
            elif expr.op == "narrow":
                names[expr] = names[expr.args[0]]
            else:
                source = self._source(expr, [names[arg] for arg in expr.args])
                names[expr] = f"t{len(lines)}"
                lines.append(f"{names[expr]} = {source}")
        return lines, [names[root] for root in roots]

    def _source(self, expr: Expr, args: list[str]) -> str:
        if isinstance(expr, Slot):
            read = f"v[{self.program.index[expr]}]"
            return f"from_bits({read})" if expr.sort is DOUBLE else read
        match expr.op:
            case "ite":
                return f"{args[1]} if {args[0]} else {args[2]}"
            case "tally":
                return f"sum(({', '.join(args)},))"
            case "case":
                places = self._named({key: place for place, key in enumerate(expr.value)})
                return f"({', '.join(args[1:])})[{places}.get({args[0]}, -1)]"
        return scalar_source(expr.op, expr.args[0].sort, args, may_overflow(expr))
