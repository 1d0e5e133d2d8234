"""A process whose states are listed: vectors are arrays, and steps a sparse matrix."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array, diags_array

from verij.explicit.graphs import ExplicitExtension, ExplicitGraph
from verij.explicit.matrix import Steps
from verij.explicit.store import StateStore
from verij.explicit.weighing import Weighing, WeighingRunner
from verij.limits import watch
from verij.markov.bounds import TINY, Bounds
from verij.markov.process import Equations, Forecast, Key, Lumped, Part, Reward
from verij.program.expressions import Slot
from verij.program.graph import Program, State
from verij.program.operators import Column
from verij.space import Move, RegionFails, raise_if_unanswerable
from verij.sparse import equations as solving
from verij.sparse.equations import Earnings, padded
from verij.sparse.exactness import is_exact
from verij.sparse.graphs import Mask, StepGraph
from verij.sparse.lumping import Lumping
from verij.sparse.products import product_of, rearranged
from verij.sparse.structure import Structure
from verij.sparse.transitions import UNIT, Transitions

MANY_ENTRIES = 50_000


class ListedProcess:
    """`origins` has the number in the store of each state."""

    def __init__(
        self, store: StateStore, origins: Column, steps: Callable[[], Steps], has_choices: bool, is_continuous: bool
    ) -> None:
        self.graph: ExplicitGraph  # set by whoever makes the process, since it asks the process for its steps
        self.store, self.origins, self._steps = store, origins, steps
        self.has_choices, self.is_continuous = has_choices, is_continuous
        self._starts = origins[:0]  # of a product, where each state of its base starts
        self._forecast: tuple[int, int, Column, Column] | None = None
        self._lumped: tuple[list[Column], Lumped[Mask, Column]] | None = None
        self.recent: list[tuple[Key[Mask, Column], Any]] = []

    @cached_property
    def steps(self) -> Steps:
        return self._steps()

    @property
    def transitions(self) -> Transitions:
        return self.steps.transitions

    @cached_property
    def structure(self) -> Structure:
        return Structure(self.transitions)

    @property
    def rates(self) -> Column:
        assert self.steps.rates is not None
        return self.steps.rates

    @property
    def rounding(self) -> float:
        return self.transitions.rounding

    def error_after(self, steps: int, source: Column | str | None) -> float:
        gain, loss = self.steps.rewards[source] if isinstance(source, str) else (source, None)
        numbers = np.concatenate([np.ones(1), *(each for each in (gain, loss) if each is not None)])
        return 0 if not steps or is_exact(self.transitions, steps, numbers) else steps * (self.rounding + 2 * UNIT)

    def may_underflow(self, steps: int) -> bool:
        return bool(self.transitions.matrix.data.min() ** (steps * len(self.transitions.layers)) < TINY)

    def cornered(self, targets: Mask) -> Mask:
        flags = targets.flags * 1.0
        return Mask(self._pattern.step(flags, is_max=False) > 0)

    @cached_property
    def _pattern(self) -> Transitions:
        """With every probability 1, so that none underflows."""
        of = self.transitions
        return Transitions(of.matrix.sign(), of.starts, of.layers, of.exits, 0)

    def vertices(self, states: Mask, inside: bool) -> Column:
        return padded(self.transitions, states.flags, inside)

    def unavoidable(self, targets: Mask, within: Mask) -> Mask:
        found, _ = self.structure.attracted(self.vertices(targets, False), self.vertices(within, True), needs_all=True)
        return Mask(found[: len(self.origins)])

    def ensurable(self, targets: Mask, within: Mask) -> Mask:
        return Mask(
            self.structure.ensurable(self.vertices(targets, False), self.vertices(within, True))[: len(self.origins)]
        )

    def product(self, moves: Sequence[Move[Mask]], starts: Mask) -> ListedProcess:
        onward = np.zeros((1 + max(move.target for move in moves), len(self.origins)), np.int32)
        for source, guard, target in moves:
            onward[source, guard.flags] = target
        transitions, rows, states, phases = product_of(self.transitions, onward, starts.numbers)
        return self.extended(self.steps, transitions, rows, states, [phases], starts.numbers)

    def extended(
        self,
        steps: Steps,
        transitions: Transitions,
        rows: Column,
        states: Column,
        memory: Sequence[Column],
        starts: Column,
    ) -> ListedProcess:
        """Its states copy these of ours, first those where it starts, and its rows copy those of `steps`."""
        rewards = {name: each.of(rows) for name, each in steps.rewards.items()}
        own = Steps(transitions, rewards, None if steps.rates is None else steps.rates[states])
        process = ListedProcess(self.store, self.origins[states], lambda: own, self.has_choices, self.is_continuous)
        process.graph = ExplicitExtension(self.graph, process.structure.graph, np.arange(len(starts)), states, memory)
        process._starts = np.zeros(len(self.origins), np.intp)
        process._starts[starts] = np.arange(len(starts))
        return process

    def remembering(self, steps: Steps, states: Column, labels: Sequence[Column]) -> ListedProcess:
        """From steps that lead to pairs of a state and labels, of which the first are the initial ones."""
        return self.extended(steps, *rearranged(steps.transitions, states), states, labels, self.graph.initial.numbers)

    def lumped(self, sets: Sequence[Mask], values: Column | None) -> Lumped[Mask, Column]:
        """Only with choices, since looking for classes takes as long as solving most chains."""
        kept = [*(each.flags for each in sets), *([] if values is None else [values])]
        if not (self.has_choices and self.transitions.matrix.nnz > MANY_ENTRIES):
            return Lumped(self)
        if not (
            self._lumped
            and len(self._lumped[0]) == len(kept)
            and all(map(np.array_equal, self._lumped[0], kept, strict=True))
        ):
            self._lumped = kept, self._lumped_keeping(kept)
        return self._lumped[1]

    def _lumped_keeping(self, kept: list[Column]) -> Lumped[Mask, Column]:
        if not (found := self._lumping.keeping(kept)):
            return Lumped(self)
        classes, examples = found.classes[: len(self.origins)], found.examples[: found.transitions.states]
        small = self.extended(self.steps, found.transitions, found.rows, examples, (), examples[:0])
        return Lumped(
            small,
            lambda states: small.graph.mask(classes[states.flags]),
            lambda states: Mask(states.flags[classes]),
            lambda values: values[examples],
            lambda values: values[classes],
        )

    @cached_property
    def _lumping(self) -> Lumping:
        return Lumping(
            self.transitions, [each for pair in self.steps.rewards.values() for each in pair if each is not None]
        )

    def narrowed(self, states: Mask) -> Lumped[Mask, Column]:
        if 2 * len(numbers := states.numbers) > len(self.origins):
            return Lumped(self)
        few = ListedProcess(self.store, self.origins[numbers], self._steps, self.has_choices, self.is_continuous)
        few.graph = ListedStates(few, Mask(np.ones(len(numbers), np.bool_)))

        def widened(values: Column) -> Column:
            found = self.constant(0)
            found[numbers] = values
            return found

        return Lumped(
            few, lambda some: Mask(some.flags[numbers]), of_classes=lambda each: each[numbers], of_members=widened
        )

    def at_start(self, values: Column) -> Column:
        return values[self._starts]

    def constant(self, value: float) -> Column:
        return np.full(len(self.origins), value, np.float64)

    def where(self, states: Mask, inside: Column | float, outside: Column | float) -> Column:
        return np.where(states.flags, inside, outside).astype(np.float64, copy=False)

    def least(self, a: Column, b: Column) -> Column:
        return np.asarray(np.minimum(a, b))

    def greatest(self, a: Column, b: Column) -> Column:
        return np.asarray(np.maximum(a, b))

    def below(self, a: Column | float, b: Column | float) -> Mask:
        return Mask(np.asarray(a < b))

    def span(self, values: Column, states: Mask) -> tuple[float, float]:
        some = values[states.flags]
        return float(some.min()), float(some.max())

    def total(self, values: Column, states: Mask) -> float:
        return float(values[states.flags].sum())

    def distinct(self, states: Mask) -> Mask:
        if not isinstance(self.graph, ExplicitExtension):
            return states
        return self.graph.mask(states.numbers[np.unique(self.origins[states.flags], return_index=True)[1]])

    def lowest(self, states: Mask, slot: Slot) -> Mask:
        numbers = states.numbers
        values = self.store.column(slot, self.origins[numbers])
        return self.graph.mask(numbers[~(values > values.min())])

    def quantity(self, program: Program, within: Mask) -> Column:
        values, numbers, done = self.constant(0), within.numbers, 0
        for batch, run in self.store.runs(WeighingRunner(program, 1), self.origins[numbers], adds=False):
            assert isinstance(run, Weighing)
            raise_if_unanswerable([node for node, _ in run.stops])
            if run.stops:
                raise RegionFails(program, self.store.state(int(batch[min(rows.min() for _, rows in run.stops)])))
            for each in run.arrivals:
                values[numbers[done + each.rows]] = each.carried[1]
            done += len(batch)
        return values

    def has_loss(self, name: str) -> bool:
        return self.steps.rewards[name].loss is not None

    def stepper(self, is_max: bool, name: str | None = None, part: Part = Part.NET) -> Callable[[Column], Column]:
        gain, loss = (None, None) if name is None else self.steps.rewards[name]
        earned = gain if gain is None else gain * part.value[0] + (0 if loss is None else loss * part.value[1])
        return lambda values: self.transitions.step(values, is_max, earned)

    def lazy_stepper(self, staying: Column, jumping: Column) -> Callable[[Column], Column]:
        of = self.transitions
        if of.vertices > of.states:
            return lambda values: staying * values + jumping * of.step(values)
        watch().reserve(30 * of.matrix.nnz)
        scaled = csr_array(
            (of.matrix.data * of.of_entries(jumping), of.matrix.indices, of.matrix.indptr), of.matrix.shape
        )
        return replace(of, matrix=scaled + diags_array(staying, format="csr")).step

    def forecast(self, start: Mask, steps: int) -> Forecast[Column] | None:
        """Goes on from the last one, so that queries about one time, or ever later ones, share the work."""
        if self.has_choices or self.graph.count(start) != 1:
            return None
        number = int(start.flags.argmax())
        if not (self._forecast and self._forecast[0] == number and self._forecast[1] <= steps):
            self._forecast = number, 0, start.flags * 1.0, self.constant(0)
        _, done, mass, visits = self._forecast
        visits = visits.copy()
        for _ in range(done, steps):
            visits += mass
            mass = self.transitions.push(mass)
        self._forecast = number, steps, mass, visits
        return Forecast(mass, visits, (steps + 64) * (self.rounding + self._most_entering * UNIT))

    @cached_property
    def _most_entering(self) -> int:
        return int(np.bincount(self.transitions.matrix.indices).max()) * len(self.transitions.layers)

    def earnings(self, reward: Reward[Column] | None) -> Earnings:
        of = self.transitions
        if reward and reward.name is not None:
            return self.steps.rewards[reward.name]
        amounts = self.constant(0) if reward is None or reward.amounts is None else reward.amounts
        return Earnings.split(padded(of, amounts, 0)[of.owners])

    def solve(self, equations: Equations[Mask, Column], precision: float) -> Bounds[Column]:
        of, unknown, (gain, loss) = self.transitions, equations.unknown, self.earnings(equations.reward)
        if equations.known is not None:
            gain = gain + of.matrix @ padded(of, equations.known, 0)
        with np.errstate(all="ignore"):
            if of.starts is None:
                return solving.chain_total(of, unknown.flags, Earnings(gain, loss), precision)
            vertices, usable = self.vertices(unknown, True), None
            if equations.forbidden:
                lost, risky = self.structure.attracted(
                    self.vertices(equations.forbidden, False), vertices, needs_all=True
                )
                vertices, usable = vertices & ~lost, ~risky
            best = equations.is_max, equations.can_linger
            return solving.best_total(of, vertices, usable, Earnings(gain, loss), *best, precision)

    def average(self, reward: Reward[Column], is_max: bool, precision: float) -> Bounds[Column]:
        with np.errstate(all="ignore"):
            if self.transitions.starts is not None:
                return solving.best_average(self.transitions, self.earnings(reward), is_max, precision)
            time = np.where(self.rates > 0, 1 / self.rates, 1) if self.is_continuous else self.constant(1)
            reward = reward if reward.amounts is None else reward._replace(amounts=reward.amounts * time)
            return solving.chain_average(self.transitions, self.earnings(reward), time, precision)


class ListedStates(ExplicitGraph):
    """The graph of a process that extends no other."""

    def __init__(self, process: ListedProcess, initial: Mask) -> None:
        self._process, self.initial = process, initial
        self.states = Mask(np.ones(len(process.origins), np.bool_))

    @property
    def steps(self) -> StepGraph:
        return self._process.structure.graph

    def state(self, number: int) -> State:
        return self._process.store.state(number)

    def only(self, state: State) -> Mask:
        return self.mask(self._process.store.number(state))
