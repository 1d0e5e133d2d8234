"""Binary decision diagrams on the CUDD that is compiled into `dd.cudd`.

The library is called through ctypes. dd's own wrapper offers no way to stop an operation or bound its size, rebuilds
every cube from names, counts in floating point, and takes 0.2 s to import.
"""

import ctypes
import importlib.machinery
import importlib.util
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np

from verij.diagrams.portable import FALSE_NODE, TRUE_NODE, Diagram
from verij.errors import LimitReached, OutOfTime, Overtaken
from verij.limits import watch

_POINTER, _INT, _SIZE = ctypes.c_void_p, ctypes.c_int, ctypes.c_size_t
_CALLBACK = ctypes.CFUNCTYPE(_INT, _POINTER)
_SIGNATURES: dict[str, tuple[Any, ...]] = {
    "Init": (_POINTER, _INT, _INT, _INT, _INT, _SIZE),
    "Quit": (None, _POINTER),
    "Ref": (None, _POINTER),
    "IterDerefBdd": (None, _POINTER, _POINTER),
    "ReadOne": (_POINTER, _POINTER),
    "bddNewVarAtLevel": (_POINTER, _POINTER, _INT),
    "bddAnd": (_POINTER,) * 4,
    "bddXor": (_POINTER,) * 4,
    "bddIte": (_POINTER,) * 5,
    "bddAndAbstract": (_POINTER,) * 5,
    "bddExistAbstract": (_POINTER,) * 4,
    "bddRestrict": (_POINTER,) * 4,
    "bddPermute": (_POINTER,) * 4,
    "bddComputeCube": (_POINTER, _POINTER, _POINTER, _POINTER, _INT),
    "bddLeq": (_INT, _POINTER, _POINTER, _POINTER),
    "DagSize": (_INT, _POINTER),
    "T": (_POINTER, _POINTER),
    "E": (_POINTER, _POINTER),
    "NodeReadIndex": (_INT, _POINTER),
    "ReadPerm": (_INT, _POINTER, _INT),
    "ApaCountMinterm": (_POINTER, _POINTER, _POINTER, _INT, _POINTER),
    "FreeApaNumber": (None, _POINTER),
    "ReadKeys": (ctypes.c_uint, _POINTER),
    "ReadDead": (ctypes.c_uint, _POINTER),
    "SetMaxLive": (None, _POINTER, ctypes.c_uint),
    "SetMaxMemory": (_SIZE, _POINTER, _SIZE),
    "SetMaxCacheHard": (None, _POINTER, ctypes.c_uint),
    "SetLooseUpTo": (None, _POINTER, ctypes.c_uint),
    "ReadErrorCode": (_INT, _POINTER),
    "ClearErrorCode": (None, _POINTER),
    "RegisterTerminationCallback": (None, _POINTER, _CALLBACK, _POINTER),
    "RegisterOutOfMemoryCallback": (_POINTER, _POINTER, _POINTER),
}
_TOO_MANY_NODES, _TERMINATED = 2, 5
_NO_LIMIT = 2**32 - 1
_SECONDS_A_NODE = 2e-6  # CUDD counts nodes only when it needs new memory, so a limit on them alone can come late

REMEDY = "it comes with verij on x86-64 Linux; elsewhere, see docs/install.md"


class TooLarge(Exception):
    """An operation needed more nodes than `Manager.limited` allows."""


class _Library:
    def __init__(self, path: str) -> None:
        self.handle = ctypes.CDLL(path)
        for name, (result, *arguments) in _SIGNATURES.items():
            function = getattr(self.handle, f"Cudd_{name}")
            function.restype, function.argtypes = result, arguments
            setattr(self, name, function)


@cache
def _library() -> Any:
    """The build of dd's makers where verij's wheel has it, or else one that the user made."""
    packages = filter(None, map(importlib.util.find_spec, ("verij_cudd", "dd")))
    folders = [folder for package in packages for folder in package.submodule_search_locations or ()]
    found = importlib.machinery.PathFinder.find_spec("cudd", folders)
    try:
        return _Library(found.origin) if found and found.origin else None
    except OSError, AttributeError:
        return None


def is_available() -> bool:
    return _library() is not None


class Bdd:
    """True unless it is the empty set."""

    __slots__ = ("manager", "node", "owner")

    def __init__(self, manager: Manager, node: int, owner: object = None) -> None:
        """Holds a reference to the node, unless an `owner` does."""
        self.manager, self.node, self.owner = manager, node, owner

    def __del__(self) -> None:
        if self.owner is None:
            self.manager.released.append(self.node)  # not released here: a collection may run inside a CUDD call

    def __bool__(self) -> bool:
        return self.node != self.manager.zero

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bdd) and self.node == other.node

    def __hash__(self) -> int:
        return self.node

    def __invert__(self) -> Bdd:
        return Bdd(self.manager, self.node ^ 1, self.owner if isinstance(self.owner, Bdd) else self)

    def _conjunction(self, a: int, b: int, flip: int) -> Bdd:
        manager = self.manager
        return manager.keep(manager.cudd.bddAnd(manager.pointer, a, b), flip)

    def __and__(self, other: Bdd) -> Bdd:
        if self.node | 1 == self.manager.zero:
            return other if self else self
        if other.node | 1 == self.manager.zero:
            return self if other else other
        return self._conjunction(self.node, other.node, 0)

    def __or__(self, other: Bdd) -> Bdd:
        if self.node | 1 == self.manager.zero:
            return self if self else other
        if other.node | 1 == self.manager.zero:
            return other if other else self
        return self._conjunction(self.node ^ 1, other.node ^ 1, 1)

    def __sub__(self, other: Bdd) -> Bdd:
        return self._conjunction(self.node, other.node ^ 1, 0) if other else self

    def __xor__(self, other: Bdd) -> Bdd:
        manager = self.manager
        if self.node | 1 == manager.zero:
            return ~other if self else other
        if other.node | 1 == manager.zero:
            return ~self if other else self
        return manager.keep(manager.cudd.bddXor(manager.pointer, self.node, other.node))

    def __le__(self, other: Bdd) -> bool:
        return bool(self.manager.cudd.bddLeq(self.manager.pointer, self.node, other.node))

    def meets(self, other: Bdd) -> bool:
        return not self.manager.cudd.bddLeq(self.manager.pointer, self.node, other.node ^ 1)

    def ite(self, then: Bdd, otherwise: Bdd) -> Bdd:
        manager = self.manager
        if self.node | 1 == manager.zero or then.node == otherwise.node:
            return then if self else otherwise
        return manager.keep(manager.cudd.bddIte(manager.pointer, self.node, then.node, otherwise.node))

    def exists(self, cube: Bdd) -> Bdd:
        manager = self.manager
        return manager.keep(manager.cudd.bddExistAbstract(manager.pointer, self.node, cube.node))

    def and_exists(self, other: Bdd, cube: Bdd) -> Bdd:
        manager = self.manager
        return manager.keep(manager.cudd.bddAndAbstract(manager.pointer, self.node, other.node, cube.node))

    def restricted(self, care: Bdd) -> Bdd:
        """Equal to this within `care`, and usually smaller (Coudert and Madre, ICCAD 1990)."""
        manager = self.manager
        return manager.keep(manager.cudd.bddRestrict(manager.pointer, self.node, care.node))

    def renamed(self, names: Mapping[int, int]) -> Bdd:
        manager = self.manager
        if not names or self.node | 1 == manager.zero:
            return self
        permutation = manager.identity
        for old, new in names.items():
            permutation[old] = new
        node = manager.cudd.bddPermute(manager.pointer, self.node, permutation)
        for old in names:
            permutation[old] = old
        return manager.keep(node)

    @property
    def size(self) -> int:
        return int(self.manager.cudd.DagSize(self.node))

    def count(self, variables: int) -> int:
        """Exactly, over this many variables, which include all that it depends on."""
        cudd, digits = self.manager.cudd, _INT()
        number = cudd.ApaCountMinterm(self.manager.pointer, self.node, variables, ctypes.byref(digits))
        if not number:
            raise watch().out_of_memory()
        words = np.frombuffer(ctypes.string_at(number, 4 * digits.value), np.uint32)
        cudd.FreeApaNumber(number)
        return int.from_bytes(words.astype(">u4").tobytes())

    def least(self) -> set[int]:
        """The variables that are true in its first member."""
        cudd, node, true = self.manager.cudd, self.node, set()
        while node | 1 != self.manager.zero:
            low = cudd.E(node) ^ node & 1
            if low == self.manager.zero:
                true.add(cudd.NodeReadIndex(node))
            node = cudd.T(node) ^ node & 1 if low == self.manager.zero else low
        return true

    def portable(self, variables: Sequence[int]) -> Diagram:
        """Its variable i stands for `variables[i]`."""
        cudd, poll = self.manager.cudd, watch().poll
        place = {variable: index for index, variable in enumerate(variables)}
        numbers = {self.manager.zero: FALSE_NODE, self.manager.zero ^ 1: TRUE_NODE}
        rows: list[int] = []

        def visit(node: int) -> int:
            low, high = cudd.E(node) ^ node & 1, cudd.T(node) ^ node & 1
            row = (
                place[cudd.NodeReadIndex(node)],
                *[numbers[each] if each in numbers else visit(each) for each in (low, high)],
            )
            rows.extend(row)
            numbers[node] = number = len(numbers)
            if not number & 4095:
                poll()
            return number

        root = numbers[self.node] if self.node in numbers else visit(self.node)
        return Diagram(np.array(rows, np.int64).reshape(-1, 3), root)


class _Stopper:
    """What CUDD asks, now and then, whether to give up."""

    def __init__(self) -> None:
        self.deadline = self.patience = float("inf")
        self.reason: Exception | None = None
        self.is_off = False

    def __call__(self, _: object) -> bool:
        if self.is_off:
            return False
        try:
            watch().poll()
        except (LimitReached, Overtaken) as reason:
            self.reason = reason
            return True
        now = time.monotonic()
        self.reason = OutOfTime() if now > self.deadline else TooLarge() if now > self.patience else None
        return self.reason is not None


class Manager:
    """Variables keep the order that they are given: dynamic reordering is off."""

    def __init__(self) -> None:
        self.cudd = cudd = _library()
        memory = watch().memory
        self.pointer: int = cudd.Init(0, 0, 64, 2**14, 2**24)
        if not self.pointer:
            raise watch().out_of_memory()
        cudd.SetMaxMemory(self.pointer, memory)
        cudd.SetMaxCacheHard(self.pointer, min(memory // 256, 2**22))
        cudd.SetLooseUpTo(self.pointer, 2**17)
        cudd.RegisterOutOfMemoryCallback(self.pointer, cudd.handle.Cudd_OutOfMemSilent)
        self._stopper = _Stopper()
        self._callback = _CALLBACK(self._stopper)
        cudd.RegisterTerminationCallback(self.pointer, self._callback, None)
        self.released: list[int] = []
        self.zero: int = cudd.ReadOne(self.pointer) ^ 1
        self.false, self.true = Bdd(self, self.zero, owner=True), Bdd(self, self.zero ^ 1, owner=True)
        self.variables: list[Bdd] = []
        self.identity: Any = (_INT * 0)()

    def __del__(self) -> None:
        if self.pointer:
            self.cudd.Quit(self.pointer)

    def keep(self, node: int | None, flip: int = 0) -> Bdd:
        cudd = self.cudd
        if not node:
            code = cudd.ReadErrorCode(self.pointer)
            cudd.ClearErrorCode(self.pointer)
            if code == _TERMINATED and self._stopper.reason:
                raise self._stopper.reason
            raise TooLarge if code == _TOO_MANY_NODES else watch().out_of_memory()
        cudd.Ref(node)
        while self.released:
            cudd.IterDerefBdd(self.pointer, self.released.pop())
        return Bdd(self, node ^ flip)

    def poll(self) -> None:
        """For long runs of small operations, during which CUDD does not ask."""
        if self._stopper(None) and self._stopper.reason:
            raise self._stopper.reason

    def new_variable(self, level: int) -> int:
        self._stopper.is_off = True  # the bits of a slot come all or not at all
        node = self.cudd.bddNewVarAtLevel(self.pointer, level)
        self._stopper.is_off = False
        if not node:
            raise watch().out_of_memory()
        self.variables.append(Bdd(self, node, owner=True))
        if len(self.variables) > len(self.identity):
            self.identity = (_INT * (2 * len(self.variables)))(*range(2 * len(self.variables)))
        return len(self.variables) - 1

    def level(self, variable: int) -> int:
        return int(self.cudd.ReadPerm(self.pointer, variable))

    def cube(self, variables: Iterable[int], false: Iterable[int] = ()) -> Bdd:
        phases = dict.fromkeys(variables, 1) | dict.fromkeys(false, 0)
        if not phases:
            return self.true
        ordered = sorted(phases, key=self.level)
        nodes = (_POINTER * len(ordered))(*[self.variables[each].node for each in ordered])
        values = (_INT * len(ordered))(*[phases[each] for each in ordered])
        return self.keep(self.cudd.bddComputeCube(self.pointer, nodes, values, len(ordered)))

    def load(self, diagram: Diagram, tests: Sequence[Bdd]) -> Bdd:
        """The diagram with `tests[i]` for its variable i."""
        made = [self.false, self.true]
        for variable, low, high in diagram.nodes.tolist():
            made.append(tests[variable].ite(made[high], made[low]))
        return made[diagram.root]

    @contextmanager
    def limited(self, nodes: int) -> Iterator[None]:
        """Operations inside raise `TooLarge` once they hold roughly this many new nodes, or have had time to."""
        self.cudd.SetMaxLive(self.pointer, self.cudd.ReadKeys(self.pointer) - self.cudd.ReadDead(self.pointer) + nodes)
        self._stopper.patience = time.monotonic() + nodes * _SECONDS_A_NODE
        try:
            yield
        finally:
            self._stopper.patience = float("inf")
            self.cudd.SetMaxLive(self.pointer, _NO_LIMIT)

    @contextmanager
    def deadline(self, until: float) -> Iterator[None]:
        outer, self._stopper.deadline = self._stopper.deadline, until
        try:
            yield
        finally:
            self._stopper.deadline = outer
