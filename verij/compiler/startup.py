"""Initialises the classes and runs the model's constructor.

Java initialises a class at its first use; verij initialises all before the constructor. The two agree unless an
initialiser changes another class, or reads something that changes, and those are refused. The model class is
initialised first on a JVM too, so whatever it sets off is exempt.
"""

from verij.checker import tree
from verij.checker.symbols import ClassSymbol, Field
from verij.compiler.cells import MODEL, Location
from verij.compiler.executor import Unreachable
from verij.compiler.guesses import Recompile
from verij.compiler.natives import NativeExecutor
from verij.errors import Position, Refusal
from verij.program.graph import Fail
from verij.program.shape import STATIC_CELL
from verij.program.text import render, text_expressions


class Statics:
    """What the initialisation of the classes leaves for the code that runs later."""

    def __init__(self) -> None:
        self.initialised: set[ClassSymbol] = set()
        self.readers: dict[Location, ClassSymbol] = {}  # places that must not change, and whose initialiser read them
        self.is_complete = False


class ModelExecutor(NativeExecutor):
    statics: Statics
    _initialising: tuple[ClassSymbol, ...] = ()

    def use_class(self, symbol: ClassSymbol) -> None:
        if symbol in self.statics.initialised:
            return
        fields = [each for each in symbol.fields.values() if each.is_static and not self.model.checker.constant(each)]
        if fields and self.statics.is_complete:
            self.guesses.library_statics[symbol] = None
            raise Recompile
        self.statics.initialised.add(symbol)
        for field in fields:
            self.cells.static_fields.append(field)
            self.flow.put(self.path, (STATIC_CELL, field), self.default(field))
        if symbol.parents:
            self.use_class(symbol.parents[0].symbol)
        if not self.statics.is_complete and (fields or not symbol.is_library) and symbol.kind != "lambda":
            outer, self._initialising = self._initialising, (*self._initialising, symbol)
            self._births.append((len(self.cells), symbol))
            self.resume(self.invoke(symbol.initialiser(is_static=True), [], None, symbol.syntax.at))
            self._initialising = outer
            self._births += [(len(self.cells), outer[-1])] if outer else []

    def keep_statics_fixed(self, location: Location) -> None:
        if reader := self.statics.readers.get(location):
            raise _order_dependent(reader, "reads something that changes here", self.statement_at)

    def construct(self) -> None:
        self.statics = Statics()
        self._births: list[tuple[int, ClassSymbol]] = []  # from which cell on whose initialiser created them
        self.forbidding_choices = "a static initialiser"
        try:
            self.use_class(self.model.symbol)
            self.memory.on_load, self.memory.on_store = self._check_load, self._check_store
            for symbol in (*self.model.checker.classes, *self.model.named_enums, *self.guesses.library_statics):
                self.use_class(symbol)
        except Unreachable:
            failure = next((each for each in self.flow.nodes.values() if isinstance(each, Fail)), None)
            message = f"a static initialiser {f'throws {failure.exception}' if failure else 'cannot finish'}"
            if failure and failure.message and all(each.is_const for each in text_expressions(failure.message)):
                message += f" ({render(failure.message, lambda each: each.value)})"
            at = failure.at if failure else self.statement_at
            raise Refusal("initialiser", message, at, "check the parameters' values") from None
        self.statics.is_complete = True
        self.memory.on_load, self.memory.on_store = None, self.keep_statics_fixed
        self.forbidding_choices = ""
        symbol = self.model.symbol
        creation = tree.New(symbol.syntax.at, symbol.this_type, symbol, (), self.model.constructor, ())
        made = self.value(creation)
        self.flow.put(self.path, (STATIC_CELL, MODEL), made)

    def _owner_of(self, location: Location) -> ClassSymbol | None:
        cell, key = location
        if cell == STATIC_CELL and isinstance(key, Field):
            return key.owner
        return next((symbol for first, symbol in reversed(self._births) if cell >= first), None) if cell > 0 else None

    def _check_load(self, location: Location) -> None:
        owner = self._owner_of(location)
        if owner and self._initialising and owner is not (reader := self._initialising[-1]):
            if location[0] == STATIC_CELL and owner in self._initialising:
                raise _order_dependent(reader, f"and that of {owner.name} need each other", self.statement_at)
            self.statics.readers[location] = reader

    def _check_store(self, location: Location) -> None:
        owner = self._owner_of(location)
        if owner and owner is not self._initialising[-1]:
            raise _order_dependent(self._initialising[-1], f"changes what belongs to {owner.name}", self.statement_at)
        self.keep_statics_fixed(location)


def _order_dependent(symbol: ClassSymbol, how: str, at: Position) -> Refusal:
    message = f"the static initialiser of {symbol.name} {how}, so its effect depends on when it runs"
    return Refusal("initialiser", message, at, "move that work into the model's constructor")
