"""Definite assignment and missing returns (JLS 14.22 and 16)."""

from collections import defaultdict

from verij.checker import tree
from verij.checker.conversions import constant_value
from verij.checker.symbols import Local
from verij.errors import Position, Refusal
from verij.program.expressions import FALSE, TRUE

Unassigned = frozenset[Local] | None  # None where control cannot be


def check_flow(routine: tree.Routine, needs_result: bool, at: Position) -> None:
    if _Flow().statement(routine.body, frozenset()) is not None and needs_result:
        raise Refusal(
            "missing-return", "this can end without returning a value", at, "add a return or a throw at its end"
        )


def completes(statement: tree.Statement) -> bool:
    return _Flow().statement(statement, frozenset()) is not None


def _join(*ways: Unassigned) -> Unassigned:
    open_ways = [way for way in ways if way is not None]
    return frozenset().union(*open_ways) if open_ways else None


class _Flow:
    def __init__(self) -> None:
        self._jumps: defaultdict[tree.Label, list[Unassigned]] = defaultdict(list)

    def statement(self, statement: tree.Statement | None, before: Unassigned) -> Unassigned:
        if before is None:
            return None
        match statement:
            case tree.Block():
                for each in statement.statements:
                    before = self.statement(each, before)
                declared = {each.local for each in statement.statements if isinstance(each, tree.Declare)}
                return before and before - declared
            case tree.Declare():
                after = self.expression(statement.value, before | {statement.local})
                return after - {statement.local} if after and statement.value else after
            case tree.Evaluate():
                return self.expression(statement.expression, before)
            case tree.If():
                if_true, if_false = self.condition(statement.condition, before)
                return _join(self.statement(statement.then, if_true), self.statement(statement.otherwise, if_false))
            case tree.Loop() if statement.tests_first:
                if_true, if_false = self.condition(statement.condition, before)
                self.statement(statement.update, self.statement(statement.body, if_true))
                return if_false
            case tree.Loop():
                return self.condition(statement.condition, self.statement(statement.body, before))[1]
            case tree.ForEach():
                before = self.expression(statement.collection, before)
                self.statement(statement.body, before)
            case tree.Labelled():
                return _join(self.statement(statement.body, before), *self._jumps[statement.label])
            case tree.Jump():
                self._jumps[statement.label].append(
                    self.expression(statement.value.expression if statement.value else None, before)
                )
                return None
            case tree.Throw():
                self.expression(statement.exception, before)
                return None
            case tree.Switch():
                selected, falling = self.expression(statement.selector, before), None
                for arm in statement.arms:
                    falling = self.statement(arm.body, _join(selected, falling))
                return falling if statement.is_exhaustive else _join(falling, selected)
        return before

    def condition(self, expression: tree.Expression, before: Unassigned) -> tuple[Unassigned, Unassigned]:
        """After the expression, when it is true and when it is false."""
        match expression:
            case tree.Operation(name="not"):
                return self.condition(expression.operands[0], before)[::-1]
            case tree.Conditional():
                if_true, if_false = self.condition(expression.condition, before)
                then, otherwise = (
                    self.condition(expression.then, if_true),
                    self.condition(expression.otherwise, if_false),
                )
                return _join(then[0], otherwise[0]), _join(then[1], otherwise[1])
        after, value = self.expression(expression, before), constant_value(expression)
        return None if value is FALSE else after, None if value is TRUE else after

    def expression(self, expression: tree.Expression | None, before: Unassigned) -> Unassigned:
        if before is None:
            return None
        match expression:
            case tree.Read() if expression.local in before:
                message = f"{expression.local.name} may not have a value here"
                raise Refusal("unassigned", message, expression.at, "give it one where it is declared")
            case tree.Assign(place=tree.Read(local=local), old=None):
                after = self.expression(expression.value, before)
                return after and after - {local}
            case tree.Conditional():
                return _join(*self.condition(expression, before))
            case tree.Valued():
                return _join(self.statement(expression.body, before), *self._jumps[expression.label])
        for operand in _operands(expression):
            before = self.expression(operand, before)
        return before


def _operands(expression: tree.Expression | None) -> tuple[tree.Expression | None, ...]:
    match expression:
        case tree.FieldRead():
            return (expression.target,)
        case tree.ElementRead():
            return expression.array, expression.index
        case tree.Assign():
            return expression.place, expression.value
        case tree.Operation() | tree.Builtin():
            return expression.operands
        case tree.Call():
            return expression.receiver, *expression.arguments
        case tree.New():
            return *(value for _, value in expression.presets), *expression.arguments
        case tree.NewArray():
            return expression.lengths
        case tree.ArrayLiteral():
            return expression.elements
        case tree.Cast() | tree.InstanceOf():
            return (expression.operand,)
        case tree.Sequence():
            return expression.first, expression.then
    return ()
