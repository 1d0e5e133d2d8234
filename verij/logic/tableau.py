"""A generalised Büchi automaton for a path formula (Gerth, Peled, Vardi and Wolper, PSTV 1995).

A phase is what the run still owes. Guards are sets of the model's states, so a move that no state allows is never made.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from verij.errors import LimitReached
from verij.limits import watch
from verij.logic.formulas import TRUE, And, Formula, Next, Not, Until, negated, subformulas
from verij.space import Move, StateSet

MAX_PHASES = 20_000


class Duty(NamedTuple):
    formula: Formula
    truth: bool
    low: int = 0  # what is left of an until's bounds
    high: int | None = None


# Ways to satisfy a formula from here on, each a set of duties.
Owed = frozenset[frozenset[Duty]]


class _Phase(NamedTuple):
    duties: frozenset[Duty]
    postponed: frozenset[Formula]  # the unbounded untils that the last state has left open


class Automaton[S: StateSet](NamedTuple):
    moves: list[Move[S]]
    accepting: list[list[int]]  # a run must be in a phase of each list infinitely often
    recurring: list[S]  # and in each of these sets
    satisfied: int | None  # the phase in which nothing is owed


def duty_of(formula: Formula, truth: bool) -> Duty:
    if isinstance(formula, Not):
        return duty_of(formula.operand, not truth)
    return Duty(formula, truth, formula.low, formula.high) if isinstance(formula, Until) else Duty(formula, truth)


def too_many_phases() -> LimitReached:
    message = f"this formula needs an automaton of more than {MAX_PHASES:,} states"
    return LimitReached("formula-limit", message, remedy="lower its bounds, split it, or count the steps in the model")


def automaton[S: StateSet](path: Formula, everywhere: S, states: Callable[[Formula], S]) -> Automaton[S]:
    """`states` evaluates state formulas."""
    conjuncts = list(_conjuncts(path))
    recurring = {each: goal for each in conjuncts if (goal := _recurring(each))}
    first = _Phase(frozenset(duty_of(each, True) for each in conjuncts if each not in recurring), frozenset())
    rank = _ranking(path)

    def onward(phase: _Phase) -> dict[_Phase, S]:
        expansions = _expansions(sorted(phase.duties, key=rank), everywhere, states)
        return _united((target, guard) for guard, target in expansions)

    moves, phases = _numbered(first, onward)
    numbers = {phase: number for number, phase in enumerate(phases)}
    postponed = {until for phase in phases for until in phase.postponed}
    untils = [each for each in subformulas(path) if each in postponed]
    accepting = [[number for phase, number in numbers.items() if until not in phase.postponed] for until in untils]
    satisfied = None if recurring else numbers.get(_Phase(frozenset(), frozenset()))
    return Automaton(moves, accepting, [states(goal) for goal in recurring.values()], satisfied)


def deterministic[S: StateSet](
    path: Formula, everywhere: S, states: Callable[[Formula], S]
) -> tuple[list[Move[S]], list[Owed]]:
    """By the subset construction: each state has one move, and a phase tells all that the rest of the run owes."""
    return _numbered(owed_at_first(path), lambda phase: owed_next(path, phase, everywhere, states))


def owed_at_first(path: Formula) -> Owed:
    return frozenset([frozenset([duty_of(path, True)])])


def owed_next[S: StateSet](path: Formula, phase: Owed, everywhere: S, states: Callable[[Formula], S]) -> dict[Owed, S]:
    """What the rest of a run owes, by the state that it leaves."""
    rank = _ranking(path)
    guards: dict[Owed, S] = {frozenset(): everywhere}
    for duties in sorted([sorted(each, key=rank) for each in phase], key=lambda each: list(map(rank, each))):
        for guard, later in _expansions(duties, everywhere, states):
            meeting = [(_or(owed, later.duties), where & guard) for owed, where in guards.items()]
            guards = _united([*meeting, *((owed, where - guard) for owed, where in guards.items())])
    return guards


def _united[S: StateSet, P](guards: Iterable[tuple[P, S]]) -> dict[P, S]:
    found: dict[P, S] = {}
    for target, guard in guards:
        if guard:
            found[target] = found[target] | guard if target in found else guard
    return found


def _numbered[S: StateSet, P](first: P, onward: Callable[[P], dict[P, S]]) -> tuple[list[Move[S]], list[P]]:
    numbers, phases, moves = {first: 0}, [first], []
    for source, phase in enumerate(phases):
        for target, guard in onward(phase).items():
            if target not in numbers:
                numbers[target] = len(phases)
                phases.append(target)
            moves.append(Move(source, guard, numbers[target]))
        if len(phases) > MAX_PHASES:
            raise too_many_phases()
    return moves, phases


def _or(owed: Owed, way: frozenset[Duty]) -> Owed:
    """Without the ways that ask more than another."""

    def asks_more(a: frozenset[Duty], b: frozenset[Duty]) -> bool:
        return _strongest(a | b) == a

    if any(asks_more(way, other) for other in owed):
        return owed
    return frozenset([way, *(other for other in owed if not asks_more(other, way))])


def _ranking(path: Formula) -> Callable[[Duty], tuple[int, bool, int, int]]:
    """For the same numbering in every run."""
    ranks = {each: place for place, each in enumerate(subformulas(path))}
    return lambda duty: (ranks[duty.formula], duty.truth, duty.low, duty.high or 0)


def _conjuncts(path: Formula) -> Iterator[Formula]:
    if isinstance(path, And) and not path.is_state_formula:
        yield from (each for part in path.parts for each in _conjuncts(part))
    else:
        yield path


def eventual_goal(path: Formula) -> Formula | None:
    """For `F goal`."""
    is_plain = isinstance(path, Until) and path.left is TRUE and not path.low and path.high is None
    return path.parts[1] if is_plain else None


def _recurring(path: Formula) -> Formula | None:
    """For `G F goal`, which as a fairness condition costs no phases."""
    never = eventual_goal(negated(path))
    goal = never and eventual_goal(negated(never))
    return goal if goal and goal.is_state_formula else None


def _expansions[S: StateSet](
    duties: list[Duty], everywhere: S, states: Callable[[Formula], S]
) -> Iterator[tuple[S, _Phase]]:
    """The ways to divide the duties between the present state and the rest of the run."""
    nothing: frozenset[Duty] = frozenset()
    stack = [(tuple(duties), nothing, everywhere, _Phase(nothing, frozenset()))]
    while stack:
        watch().poll()
        waiting, done, guard, later = stack.pop()
        if not waiting:
            yield guard, later._replace(duties=_strongest(later.duties))
            continue
        duty, waiting = waiting[0], waiting[1:]
        if duty in done:
            stack.append((waiting, done, guard, later))
        elif duty.formula.is_state_formula:
            if guard := guard & states(duty.formula) if duty.truth else guard - states(duty.formula):
                stack.append((waiting, done | {duty}, guard, later))
        elif duty._replace(truth=not duty.truth) not in done:
            for now, then in _ways(duty):
                is_put_off = then == [duty] and duty.truth and isinstance(duty.formula, Until)
                onward = _Phase(later.duties.union(then), later.postponed.union([duty.formula] * is_put_off))
                stack.append(((*now, *waiting), done | {duty}, guard, onward))


def _ways(duty: Duty) -> list[tuple[list[Duty], list[Duty]]]:
    """What each way to meet a duty asks of now, and of the next state."""
    formula, truth, low, high = duty
    if isinstance(formula, Next):
        return [([], [duty_of(formula.operand, truth)])]
    left, right = formula.parts

    def unless(part: Formula, value: bool) -> list[Duty]:
        """Keeps two ways apart where that costs nothing."""
        return [duty_of(part, not value)] if part.is_state_formula else []

    if isinstance(formula, And) and truth:
        return [([duty_of(left, True), duty_of(right, True)], [])]
    if isinstance(formula, And):
        first, second = (right, left) if right.is_state_formula else (left, right)
        return [([duty_of(first, False)], []), ([*unless(first, False), duty_of(second, False)], [])]
    rest = [Duty(formula, truth, max(low - 1, 0), high and high - 1)]
    due = [] if low else [duty_of(right, truth)]
    if high == 0:
        return [(due, [])]
    if truth:
        waiting = ([duty_of(left, True), *([] if low else unless(right, True))], rest)
        return [waiting] if low else [(due, []), waiting]
    return [([*due, duty_of(left, False)], []), ([*due, *unless(left, False)], rest)]


def _strongest(duties: Iterable[Duty]) -> frozenset[Duty]:
    """Of the deadlines for one until only the nearest matters, and of those for its negation only the farthest."""
    kept: dict[tuple[Formula, bool, int], Duty] = {}
    for duty in sorted(duties, key=lambda each: (each.high or 0) * (-1 if each.truth else 1)):
        kept[duty[:3]] = duty
    return frozenset(kept.values())
