"""Multi-terminal diagrams: CUDD's ADDs (Bahar and others, ICCAD 1993), in the manager of the BDDs."""

import ctypes
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any

from verij.diagrams.cudd import Bdd, Manager
from verij.limits import watch

_POINTER, _DOUBLE = ctypes.c_void_p, ctypes.c_double
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "SetEpsilon": (None, _POINTER, _DOUBLE),
    "RecursiveDeref": (None, _POINTER, _POINTER),
    "addConst": (_POINTER, _POINTER, _DOUBLE),
    "addIthVar": (_POINTER, _POINTER, ctypes.c_int),
    "addApply": (_POINTER,) * 5,
    "addIte": (_POINTER,) * 5,
    "addExistAbstract": (_POINTER,) * 4,
    "addPermute": (_POINTER,) * 4,
    "Cofactor": (_POINTER,) * 4,
    "IsConstant": (ctypes.c_int, _POINTER),
    "V": (_DOUBLE, _POINTER),
}


@cache
def _functions(handle: ctypes.CDLL) -> dict[str, Any]:
    found = {name: getattr(handle, f"Cudd_{name}") for name in _SIGNATURES}
    for name, (result, *arguments) in _SIGNATURES.items():
        found[name].restype, found[name].argtypes = result, arguments
    operators = ("Plus", "Minus", "Times", "Divide", "Minimum", "Maximum", "OneZeroMaximum")
    return found | {name: ctypes.cast(getattr(handle, f"Cudd_add{name}"), _POINTER) for name in operators}


class Mtbdd:
    """A double for each assignment. Unlike in IEEE arithmetic, 0 * Infinity, 0 / 0 and Infinity - Infinity are 0."""

    __slots__ = ("algebra", "node")

    def __init__(self, algebra: Algebra, node: int) -> None:
        self.algebra, self.node = algebra, node

    def __del__(self) -> None:
        self.algebra.released.append(self.node)

    def __add__(self, other: Mtbdd | float) -> Mtbdd:
        return self.algebra.apply("Plus", self, other)

    def __sub__(self, other: Mtbdd | float) -> Mtbdd:
        return self.algebra.apply("Minus", self, other)

    def __mul__(self, other: Mtbdd | float) -> Mtbdd:
        return self.algebra.apply("Times", self, other)

    def __truediv__(self, other: Mtbdd | float) -> Mtbdd:
        return self.algebra.apply("Divide", self, other)


class Algebra:
    def __init__(self, manager: Manager) -> None:
        self.manager, self._cudd = manager, _functions(manager.cudd.handle)
        self._cudd["SetEpsilon"](manager.pointer, 0)  # or it rounds small numbers to 0
        self.released: list[int] = []
        self._indicators: dict[Bdd, Mtbdd] = {}

    def _call(self, name: str, *arguments: object) -> Mtbdd:
        manager = self.manager
        node = self._cudd[name](manager.pointer, *arguments)
        if not node:
            manager.keep(None)  # raises whatever has stopped it
        manager.cudd.Ref(node)
        while self.released:
            self._cudd["RecursiveDeref"](manager.pointer, self.released.pop())
        return Mtbdd(self, node)

    def of(self, value: Mtbdd | float) -> Mtbdd:
        return value if isinstance(value, Mtbdd) else self._call("addConst", float(value))

    def apply(self, operator: str, a: Mtbdd | float, b: Mtbdd | float) -> Mtbdd:
        a, b = self.of(a), self.of(b)
        return self._call("addApply", self._cudd[operator], a.node, b.node)

    def best(self, a: Mtbdd | float, b: Mtbdd | float, is_max: bool) -> Mtbdd:
        return self.apply("Maximum" if is_max else "Minimum", a, b)

    def where(self, condition: Bdd, then: Mtbdd | float, otherwise: Mtbdd | float) -> Mtbdd:
        test, then, otherwise = self.indicator(condition), self.of(then), self.of(otherwise)
        return self._call("addIte", test.node, then.node, otherwise.node)

    def indicator(self, condition: Bdd) -> Mtbdd:
        """Remembered, since CUDD's own conversion is not in the library."""
        if condition not in self._indicators:

            def node(variable: int, high: Mtbdd, low: Mtbdd) -> Mtbdd:
                test = self._call("addIthVar", variable)
                return self._call("addIte", test.node, high.node, low.node)

            ends = {self.manager.zero: self.of(0), self.manager.zero ^ 1: self.of(1)}
            self._indicators[condition] = self._rebuilt(condition.node, ends, node)
        return self._indicators[condition]

    def below(self, a: Mtbdd | float, b: Mtbdd | float) -> Bdd:
        flags, manager = self.apply("OneZeroMaximum", b, a), self.manager
        zero, one = self.of(0), self.of(1)
        ends = {zero.node: manager.false, one.node: manager.true}
        found: Bdd = self._rebuilt(
            flags.node, ends, lambda variable, high, low: manager.variables[variable].ite(high, low)
        )
        return found

    def _rebuilt(self, root: int, made: dict[int, Any], make: Callable[[int, Any, Any], Any]) -> Any:
        cudd, poll = self.manager.cudd, watch().poll

        def visit(node: int) -> Any:
            if node not in made:
                poll()
                made[node] = make(
                    cudd.NodeReadIndex(node), visit(cudd.T(node) ^ node & 1), visit(cudd.E(node) ^ node & 1)
                )
            return made[node]

        return visit(root)

    def summed(self, values: Mtbdd, variables: Iterable[int]) -> Mtbdd:
        cube = self.indicator(self.manager.cube(variables))
        return self._call("addExistAbstract", values.node, cube.node)

    def best_over(self, values: Mtbdd, variables: Iterable[int], is_max: bool) -> Mtbdd:
        for variable in sorted(variables, key=self.manager.level):
            test = self.manager.variables[variable]
            low, high = (self._call("Cofactor", values.node, each.node) for each in (~test, test))
            values = self.best(low, high, is_max)
        return values

    def renamed(self, values: Mtbdd, names: Mapping[int, int]) -> Mtbdd:
        if not names:
            return values
        permutation = (ctypes.c_int * len(self.manager.variables))(*range(len(self.manager.variables)))
        for old, new in names.items():
            permutation[old] = new
        return self._call("addPermute", values.node, permutation)

    def number(self, values: Mtbdd) -> float:
        assert self._cudd["IsConstant"](values.node)
        return float(self._cudd["V"](values.node))
