"""A supervisor: the supervised states and their ranks, over field paths. What it allows follows from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from verij.diagrams.portable import SIGN, Diagram, Plan, StoredRanks
from verij.errors import Refusal, stale
from verij.limits import watch
from verij.model import Model
from verij.program import build
from verij.program.expressions import Expr, const
from verij.program.operators import DOUBLE, REF, from_bits
from verij.space import Ranks, Space
from verij.strategies.paths import Observer, Path, pooled_classes, slot_paths, target_name


@dataclass
class Column:
    """One value of a state, as a number. What does not exist in a state counts as 0."""

    path: Path
    width: int  # bits from this one up all equal the sign
    is_signed: bool
    values: list[str] | None = None  # for a reference or a double, the number is a place in this list


@dataclass
class Supervisor:
    model: str
    fingerprint: str
    parameters: dict[str, str]
    goal: dict[str, str]
    states: int
    shared_classes: list[str]  # whose objects are numbered, since several paths may lead to one
    columns: list[Column]
    tests: list[tuple[int, int]]  # for each variable of the diagram, a column and a bit of it; -1 for its sign
    diagram: Diagram
    rank_bits: list[Diagram]  # the least significant first; all ranks are 0 unless the goal is to reach something
    greatest_rank: int
    is_partial: bool = False  # whether some initial states are left out
    is_environments: bool = False  # the opponent's strategy has the same form, but is never written to a file
    traps: Sequence[int] = ()  # its ranks in which it wins by waiting
    plans: Sequence[Plan] | None = None  # if it is a scheduler, which makes every free choice


def supervisor_of(model: Model, goal: dict[str, str], space: Space[Any], ranks: Ranks[Any]) -> Supervisor:
    watch().begin("storing the strategy")
    coded, shape = space.coded(ranks.states, ranks.bits), model.compilation().shape
    paths, homes = slot_paths(shape)
    columns = []
    for slot, coding in coded.codings.items():
        names = [target_name(shape, homes, cell, paths[slot]) for cell in sorted(slot.targets)]
        values = (
            names
            if slot.sort is REF
            else [from_bits(each).hex() for each in coding.doubles]
            if slot.sort is DOUBLE
            else None
        )
        columns.append(Column(paths[slot], coding.width, coding.is_signed, values))
    places = {slot: place for place, slot in enumerate(coded.codings)}
    tests = [(places[slot], -1 if bit == SIGN else bit) for slot, bit in coded.variables]
    return Supervisor(
        model.name,
        model.fingerprint,
        model.checked.parameter_values(),
        goal,
        space.count(ranks.states),
        pooled_classes(model),
        columns,
        tests,
        coded.diagram,
        list(coded.parts),
        ranks.greatest,
        is_partial=bool(space.initial - ranks.states),
    )


def require_same_model(model: Model, supervisor: Supervisor) -> None:
    if (supervisor.model, supervisor.fingerprint) != (model.name, model.fingerprint):
        what = (
            "the model's source has changed since"
            if supervisor.model == model.name
            else f"it is for {supervisor.model}"
        )
        raise stale(f"the controller does not fit this model: {what}")
    now = model.checked.parameter_values()
    changed = {name: value for name, value in supervisor.parameters.items() if now.get(name) != value}
    if changed:
        differences = ", ".join(f"{name} = {value} (now {now.get(name)})" for name, value in changed.items())
        remedy = "give the same -D options as when it was made, or make it again"
        raise Refusal("stale-controller", f"the controller was made for other parameters: {differences}", remedy=remedy)


def supervised_set(model: Model, supervisor: Supervisor) -> StoredRanks:
    """In terms of the model's present compilation."""
    require_same_model(model, supervisor)
    observer = Observer(model, supervisor.shared_classes)
    numbers, fits = [], []
    for column in supervisor.columns:
        number, is_listed = observer.number(column.path, column.values)
        low, high = -(1 << column.width) * column.is_signed, (1 << column.width) - 1
        numbers.append(number)
        fits += [
            is_listed,
            build.at_most(const(number.sort, low), number),
            build.at_most(number, const(number.sort, high)),
        ]
    tests = [_bit(numbers[column], bit) for column, bit in supervisor.tests]
    ranks = supervisor.rank_bits, supervisor.greatest_rank
    players = supervisor.is_environments, supervisor.is_partial
    return StoredRanks(supervisor.diagram, tests, build.all_of(reversed(fits)), *ranks, *players, supervisor.plans)


def _bit(number: Expr, bit: int) -> Expr:
    zero, one = const(number.sort, 0), const(number.sort, 1)
    if bit < 0:
        return build.less(number, zero)
    return build.equal(build.apply("and", build.apply("shr", number, const(number.sort, bit)), one), one)
