"""Evaluates expressions in Java's order, and makes its run-time exceptions explicit."""

from collections.abc import Callable
from typing import Any

from verij.checker import tree, types
from verij.checker.symbols import Field
from verij.checker.types import ArrayType, ClassType, Type
from verij.compiler.calls import CallExecutor
from verij.compiler.cells import SIZE, Cell, Location, is_plain, is_sequence, zero
from verij.compiler.paths import Path
from verij.errors import Position
from verij.program import build
from verij.program.expressions import FALSE, TRUE, Expr, const
from verij.program.graph import Refuse
from verij.program.operators import DOUBLE
from verij.program.shape import STATIC_CELL
from verij.program.text import Shown

MAX_ARRAY_LENGTH = 100_000
_STATICS = build.reference(STATIC_CELL)


class ExpressionExecutor(CallExecutor):
    def value(self, expression: tree.Expression) -> Expr:
        return _RULES[type(expression)](self, expression)

    def test(self, condition: tree.Expression) -> tuple[list[Path], list[Path]]:
        """The paths on which the condition is true, and those on which it is false."""
        match condition:
            case tree.Operation(name="not"):
                return self.test(condition.operands[0])[::-1]
            case tree.Conditional():
                outcome: tuple[list[Path], list[Path]] = [], []
                for paths, arm in zip(
                    self.test(condition.condition), (condition.then, condition.otherwise), strict=True
                ):
                    if isinstance(arm, tree.Constant):
                        outcome[arm.value is FALSE].extend(paths)
                    else:
                        self.on_each(self.gather(paths, completely=True), lambda: self._sort(arm, outcome))  # noqa: B023
                return outcome
            case tree.Call():
                return self._test_call(condition)
        return self.split(self.value(condition))

    def _test_call(self, call: tree.Call) -> tuple[list[Path], list[Path]]:
        """Paths that have parted for good go on by their own result, without meeting to share a slot for it."""
        height, result = self.held, self.hold()
        paths = self.call(call, result)
        if len({path.cursor for path in paths}) == 1:
            paths = self.gather(paths, completely=True)
        if_true, if_false = [], []
        for path in paths:
            self.memory.path = path
            value = self.fetch(result)
            path.forget(result)
            holding, failing = self.split(value)
            if_true += holding
            if_false += failing
        self.held = height
        return if_true, if_false

    def _sort(self, condition: tree.Expression, outcome: tuple[list[Path], list[Path]]) -> list[Path]:
        for found, paths in zip(outcome, self.test(condition), strict=True):
            found.extend(paths)
        return []

    def _result(self, produce: Callable[[Location], list[Path]]) -> Expr:
        height = self.held
        result = self.hold()
        self.resume(produce(result))
        value = self.fetch(result)
        self.let_go([self.path], height)
        return value

    def _conditional(self, node: tree.Conditional) -> Expr:
        def produce(result: Location) -> list[Path]:
            def arm(expression: tree.Expression) -> list[Path]:
                value = self.value(expression)
                self.flow.put(self.path, result, value)
                return [self.path]

            if_true, if_false = self.test(node.condition)
            paths = self.on_each(self.gather(if_true, completely=True), lambda: arm(node.then))
            return paths + self.on_each(self.gather(if_false, completely=True), lambda: arm(node.otherwise))

        return self._result(produce)

    def _call(self, node: tree.Call) -> Expr:
        return self._result(lambda result: self.call(node, result))

    def _valued(self, node: tree.Valued) -> Expr:
        return self._result(lambda result: self.labelled(node.label, node.body, [self.path], result))

    def _constant(self, node: tree.Constant) -> Expr:
        return self.cells.string(node.value) if isinstance(node.value, str) else node.value

    def _read(self, node: tree.Read) -> Expr:
        return self.memory.load((-self.depth, node.local)) or zero(node.type)

    def _sequence(self, node: tree.Sequence) -> Expr:
        self.value(node.first)
        return self.value(node.then)

    def _operation(self, node: tree.Operation) -> Expr:
        operands = self.values(node.operands)
        if node.name in ("div", "rem") and operands[1].sort is not DOUBLE:
            self.fail_if(
                build.equal(operands[1], const(operands[1].sort, 0)), "ArithmeticException", ("/ by zero",), node.at
            )
        return build.apply(node.name, *operands)

    # Fields and elements

    def _owner(self, node: tree.FieldRead, target: Expr | None) -> Expr:
        if target is None:
            self.use_class(node.field.owner)
            return _STATICS
        is_box = node.field.owner.is_library and node.field.name == "value"
        return self.non_null(target, "value to unbox" if is_box else f"field {node.field.name}", node.at)

    def _field_read(self, node: tree.FieldRead) -> Expr:
        owner = self._owner(node, self.value(node.target) if node.target else None)
        return self.memory.read(owner, node.field) or zero(node.type)

    def _checked_array(self, array: Expr, index: Expr, at: Position) -> Expr:
        array = self.non_null(array, "elements", at)
        self.check_index(index, self.memory.size(array), "ArrayIndexOutOfBoundsException", at)
        return array

    def _element_read(self, node: tree.ElementRead) -> Expr:
        array, index = self.values((node.array, node.index))
        return self.memory.element(self._checked_array(array, index, node.at), index) or zero(node.type)

    def _assign(self, node: tree.Assign) -> Expr:
        place, height = node.place, self.held
        parts = (place.array, place.index) if isinstance(place, tree.ElementRead) else (getattr(place, "target", None),)
        held = [self.hold(self.value(part)) for part in parts if part]
        if node.old:
            self.flow.put(self.path, self.variable(node.old), self._access(place, held, None))
        result = value = self.value(node.value)
        if node.old:
            result = self.fetch(self.variable(node.old)) if node.yields_old else value
            self.path.forget(self.variable(node.old))
        self._access(place, held, value)
        self.let_go([self.path], height)
        return result

    def _access(self, place: tree.Place, held: list[Location], new: Expr | None) -> Expr:
        """Reads the place, or writes it if there is a new value."""
        memory, parts = self.memory, [self.fetch(each) for each in held]
        if isinstance(place, tree.Read):
            if new:
                self.flow.put(self.path, self.variable(place.local), new)
            return new or self._read(place)
        if isinstance(place, tree.FieldRead):
            owner = self._owner(place, parts[0] if parts else None)
            if new:
                memory.write(owner, place.field, new)
            return new or memory.read(owner, place.field) or zero(place.type)
        array, index = self._checked_array(parts[0], parts[1], place.at), parts[1]
        if new:
            self.check_store(array, new, place.at)
            memory.set_element(array, index, new)
        return new or memory.element(array, index) or zero(place.type)

    def check_store(self, array: Expr, value: Expr, at: Position, condition: Expr = TRUE) -> None:
        for cell in sorted(array.targets) if value.targets else ():
            type_ = self.cells[cell].type
            assert isinstance(type_, ArrayType)
            if wrong := value.targets - self.cells.instances(value, type_.element) - {0}:
                is_wrong = build.all_of(
                    (condition, build.equal(array, build.reference(cell)), build.is_among(value, wrong))
                )
                self.fail_if(is_wrong, "ArrayStoreException", (f"the array is a {type_}",), at)

    # Objects

    def _new(self, node: tree.New) -> Expr:
        self.use_class(node.symbol)
        height = self.held
        presets = [self.hold(self.value(value)) for _, value in node.presets]
        arguments = [self.hold(self.value(each)) for each in node.arguments]
        type_ = ClassType(node.symbol)
        fields: dict[object, Expr] = {field: self.default(field) for field in node.symbol.instance_fields}
        fields.update({field: self.fetch(held) for (field, _), held in zip(node.presets, presets, strict=True)})
        if is_sequence(type_):
            fields[SIZE] = build.integer(0)
        made = self.hold(self.memory.allocate(Cell(type_, self.here(node.at)), fields))
        if node.constructor:
            self.resume(self.invoke(node.constructor, [made, *arguments], None, node.at))
        reference = self.fetch(made)
        self.let_go([self.path], height)
        return reference

    def default(self, field: Field) -> Expr:
        constant = self.model.checker.constant(field)
        return self._constant(constant) if constant else zero(field.type)

    def _array_literal(self, node: tree.ArrayLiteral) -> Expr:
        self.largest = max(self.largest, len(node.elements))
        return self.memory.new_array(node.array_type, build.integer(len(node.elements)), self.values(node.elements))

    def _new_array(self, node: tree.NewArray) -> Expr:
        lengths = self.values(node.lengths)
        for length in lengths:
            self.fail_if(
                build.less(length, build.integer(0)), "NegativeArraySizeException", (Shown(length, "int"),), node.at
            )
        return self._nested_array(node.array_type, [self._bounded(length, node) for length in lengths], node.at)

    def _bounded(self, length: Expr, node: tree.NewArray) -> Expr:
        bound = length.high
        if not length.is_const and bound > max(self.guesses.bounds[node], self.largest):
            bound = max(self.guesses.bounds[node], length.low)
            self.outgrow_if(build.less(build.integer(bound), length), "length", node, node.at)
        self.largest = max(self.largest, bound)
        return build.apply("min", build.apply("max", length, build.integer(0)), build.integer(bound))

    def _nested_array(self, type_: Type, lengths: list[Expr], at: Position, outer: int = 1) -> Expr:
        assert isinstance(type_, ArrayType)
        length, *inner = lengths
        if outer * length.high > MAX_ARRAY_LENGTH:
            self.outgrow_if(TRUE, "array", MAX_ARRAY_LENGTH, at)
        rows = [
            self._nested_array(type_.element, inner, at, outer * length.high)
            for _ in range(length.high if inner else 0)
        ]
        return self.memory.new_array(type_, length, rows)

    def _cast(self, node: tree.Cast) -> Expr:
        value = self.value(node.operand)
        allowed = self.cells.instances(value, types.erasure(node.type)) | {0}
        if not value.targets <= allowed:
            message = (f"the object is not of type {types.erasure(node.type)}",)
            self.fail_if(build.not_(build.is_among(value, allowed)), "ClassCastException", message, node.at)
        return build.narrow(value, allowed)

    def _instance_of(self, node: tree.InstanceOf) -> Expr:
        value = self.value(node.operand)
        matching = self.cells.instances(value, node.tested)
        if node.binding and matching:
            self.declare(node.binding, build.narrow(value, matching))
        return build.is_among(value, matching)

    def _builtin(self, node: tree.Builtin) -> Expr:
        operands = self.values(node.operands)
        if node.name == "join":
            return self.memory.joined([(value, each.type) for value, each in zip(operands, node.operands, strict=True)])
        if node.name == "same":
            return self._same(operands[0], operands[1], node.at)
        array = self.non_null(operands[0], node.name, node.at)
        if node.name == "length":
            return self.memory.size(array)
        return build.case(array, {cell: self._clone(cell) for cell in sorted(array.targets)})

    def _clone(self, cell: int) -> Expr:
        members = {key: value for key in self.memory.keys(cell) if (value := self.memory.load((cell, key)))}
        return self.memory.allocate(Cell(self.cells[cell].type), members)

    def _same(self, a: Expr, b: Expr, at: Position) -> Expr:
        kinds = [{self.cells[cell].type for cell in each.targets if is_plain(self.cells[cell].type)} for each in (a, b)]
        for type_ in sorted(kinds[0] & kinds[1], key=types.qualified_name):
            are_both = build.all_of(build.is_among(each, self.cells.instances(each, type_)) for each in (a, b))
            what = f"== on two values of {type_}, whose result depends on their identity,"
            self.end_if(are_both, lambda: Refuse((), self.here(at), what, "compare them with equals"))  # noqa: B023
        return build.equal(a, b)


_RULES: dict[type, Callable[[Any, Any], Expr]] = {
    tree.Constant: ExpressionExecutor._constant,
    tree.Read: ExpressionExecutor._read,
    tree.FieldRead: ExpressionExecutor._field_read,
    tree.ElementRead: ExpressionExecutor._element_read,
    tree.Assign: ExpressionExecutor._assign,
    tree.Operation: ExpressionExecutor._operation,
    tree.Conditional: ExpressionExecutor._conditional,
    tree.Builtin: ExpressionExecutor._builtin,
    tree.Call: ExpressionExecutor._call,
    tree.New: ExpressionExecutor._new,
    tree.NewArray: ExpressionExecutor._new_array,
    tree.ArrayLiteral: ExpressionExecutor._array_literal,
    tree.Cast: ExpressionExecutor._cast,
    tree.InstanceOf: ExpressionExecutor._instance_of,
    tree.Valued: ExpressionExecutor._valued,
    tree.Sequence: ExpressionExecutor._sequence,
}
