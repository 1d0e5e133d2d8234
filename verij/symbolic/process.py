"""A process whose sets are BDDs, and whose vectors and probabilities are multi-terminal diagrams."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

from verij.diagrams.cudd import Bdd
from verij.diagrams.mtbdd import Algebra, Mtbdd
from verij.markov import iteration
from verij.markov.bounds import Bounds
from verij.markov.process import Equations, Key, Lumped, Part, Reward
from verij.program.expressions import Slot
from verij.program.graph import Choose, Chooser, Program
from verij.program.operators import DOUBLE, REF, from_bits
from verij.program.passes import bare
from verij.program.weights import weighed
from verij.space import Move
from verij.symbolic import words
from verij.symbolic.expectation import Expectations, before
from verij.symbolic.graphs import Product, SymbolicGraph
from verij.symbolic.machine import Machine, Pass, Sets
from verij.symbolic.relation import Relation
from verij.symbolic.space import SymbolicSpace, live_sets


class Steps:
    """Those of the model. Sets and values may depend on an automaton's bits too."""

    def __init__(self, space: SymbolicSpace, step: Program, rewards: Sequence[str], is_continuous: bool) -> None:
        self.space, self.rewards, self.is_continuous, self._step = space, rewards, is_continuous, step
        self.algebra = Algebra(space.encoding.manager)

    @cached_property
    def expectations(self) -> Expectations:
        program, space = weighed(self._step, self.rewards), self.space
        return Expectations(self.algebra, space.encoding, program, space.states, self.is_continuous)

    @cached_property
    def rates(self) -> Mtbdd:
        return self.algebra.where(self.space.states, self.expectations.masses.get(0, 0), 0)

    @cached_property
    def moving(self) -> Bdd:
        return self.algebra.below(0, self.rates) if self.is_continuous else self.space.states - self.space.deadlocks

    @cached_property
    def _game(self) -> tuple[Machine, Pass, Sets]:
        """The scheduler plays the controller's part, and chance that of the environment."""
        step = bare(self._step)
        nodes = [
            replace(n, chooser=Chooser.CONTROLLER) if isinstance(n, Choose) and not n.is_chance else n
            for n in step.nodes
        ]
        machine = Machine(self.space.encoding, replace(step, nodes=tuple(nodes)), is_game=True)
        for _ in range(3):  # a machine merges its stages once it has been used enough
            result = machine.run(self.space.states, keeps_sets=True)
        return machine, result, live_sets(machine, result)

    def cornered(self, targets: Bdd) -> Bdd:
        machine, result, live = self._game
        return self._or_staying(machine.backward(result, {machine.done: targets}, live), targets)

    def safely(self, inside: Bdd) -> Callable[[Bdd], Bdd]:
        """Gives the states from which a step that surely stays inside may lead to some targets."""
        machine, result, live = self._game
        losing, safe = machine.backward(result, {machine.done: ~inside}, live), Pass(result.clusters, True)
        safe.arrived = {
            index: where - losing[index] if index in losing else where for index, where in result.arrived.items()
        }
        safe.left = result.left
        return lambda targets: self._or_staying(
            machine.backward(safe, {machine.done: targets & inside}), targets & inside
        )

    def _or_staying(self, sets: Sets, targets: Bdd) -> Bdd:
        return (self.space.states & sets.get(0, targets.manager.false)) | (self.space.deadlocks & targets)


class SymbolicProcess:
    def __init__(self, steps: Steps, graph: SymbolicGraph, has_choices: bool, moves: Relation | None = None) -> None:
        self.graph, self.has_choices, self.is_continuous = graph, has_choices, steps.is_continuous
        self._steps, self._algebra, self._moves = steps, steps.algebra, moves
        self._bits = graph.encoding.bits(graph.slots)
        self.recent: list[tuple[Key[Bdd, Mtbdd], Any]] = []

    @property
    def rates(self) -> Mtbdd:
        return self._steps.rates

    @property
    def rounding(self) -> float:
        return self._steps.expectations.rounding

    def error_after(self, steps: int, source: object) -> float:
        return steps * self.rounding

    def may_underflow(self, steps: int) -> bool:
        return steps > 0

    def _leaving(self, states: Bdd) -> Bdd:
        """From a set over the automaton's next phase."""
        return self.graph.states & (self._moves.preimage(states) if self._moves else states)

    def cornered(self, targets: Bdd) -> Bdd:
        return self._leaving(self._steps.cornered(targets))

    def unavoidable(self, targets: Bdd, within: Bdd) -> Bdd:
        while new := (self.cornered(targets) & within) - targets:
            targets |= new
        return targets

    def ensurable(self, targets: Bdd, within: Bdd) -> Bdd:
        able = within | targets
        while True:
            step, found = self._steps.safely(able), targets
            while new := (self._leaving(step(found)) & able) - found:
                found |= new
            if found == able:
                return found
            able = found

    def product(self, moves: Sequence[Move[Bdd]], starts: Bdd) -> SymbolicProcess:
        graph: Product = self.graph.product(moves, starts)
        return SymbolicProcess(self._steps, graph, self.has_choices, graph.moves)

    def lumped(self, sets: Sequence[Bdd], values: Mtbdd | None) -> Lumped[Bdd, Mtbdd]:
        return Lumped(self)

    def narrowed(self, states: Bdd) -> Lumped[Bdd, Mtbdd]:
        return Lumped(self)

    def at_start(self, values: Mtbdd) -> Mtbdd:
        return self._algebra.summed(
            self.where(self.graph.initial, values, 0), self.graph.encoding.bits(self.graph.slots[-1:])
        )

    def constant(self, value: float) -> Mtbdd:
        return self._algebra.of(value)

    def where(self, states: Bdd, inside: Mtbdd | float, outside: Mtbdd | float) -> Mtbdd:
        return self._algebra.where(states, inside, outside)

    def least(self, a: Mtbdd, b: Mtbdd) -> Mtbdd:
        return self._algebra.best(a, b, False)

    def greatest(self, a: Mtbdd, b: Mtbdd) -> Mtbdd:
        return self._algebra.best(a, b, True)

    def below(self, a: Mtbdd | float, b: Mtbdd | float) -> Bdd:
        return self.graph.states & self._algebra.below(a, b)

    def span(self, values: Mtbdd, states: Bdd) -> tuple[float, float]:
        algebra = self._algebra
        low, high = (
            algebra.number(algebra.best_over(self.where(states, values, worst), self._bits, worst < 0))
            for worst in (math.inf, -math.inf)
        )
        return low, high

    def total(self, values: Mtbdd, states: Bdd) -> float:
        return self._algebra.number(self._algebra.summed(self.where(states, values, 0), self._bits))

    def distinct(self, states: Bdd) -> Bdd:
        return states

    def lowest(self, states: Bdd, slot: Slot) -> Bdd:
        encoding = self.graph.encoding
        if slot.sort is DOUBLE:
            codable = sorted(encoding.doubles[: encoding.coding(slot).span[1] + 1], key=from_bits)
            return next(found for bits in codable if (found := states & encoding.having([(slot, bits)])))
        code = words.extreme(encoding.word(slot), states, False)
        return states & encoding.having([(slot, sorted(slot.targets)[code] if slot.sort is REF else code)])

    def quantity(self, program: Program, within: Bdd) -> Mtbdd:
        self._steps.space.satisfying(program, within)  # raises if it throws
        observer = Expectations(self._algebra, self.graph.encoding, program, within, False)
        return self.where(within, observer.expected(self.constant(0), True, lambda amounts: amounts[0]), 0)

    def has_loss(self, name: str) -> bool:
        steps = self._steps
        return any(self._algebra.below(each, 0) for each in steps.expectations.rewards(steps.rewards.index(name)))

    def stepper(self, is_max: bool, name: str | None = None, part: Part = Part.NET) -> Callable[[Mtbdd], Mtbdd]:
        steps, algebra, (gain, loss) = self._steps, self._algebra, part.value

        def earned(amounts: Sequence[Mtbdd]) -> Mtbdd:
            amount = amounts[steps.rewards.index(name)]
            return algebra.best(amount, 0, True) * gain - algebra.best(amount, 0, False) * loss

        def step(values: Mtbdd) -> Mtbdd:
            after = steps.expectations.expected(values, is_max, None if name is None else earned)
            return self._arriving(
                after / self.where(steps.moving, steps.rates, 1) if self.is_continuous else after, values
            )

        return step

    def best_successor(self, values: Mtbdd, is_max: bool) -> Mtbdd:
        return self._arriving(self._steps.expectations.expected(values, is_max, ignores_odds=True), values)

    def _arriving(self, after: Mtbdd, values: Mtbdd) -> Mtbdd:
        after = self.where(self._steps.moving, after, values)
        return self.where(self.graph.states, before(self._algebra, self._moves, after) if self._moves else after, 0)

    def lazy_stepper(self, staying: Mtbdd, jumping: Mtbdd) -> Callable[[Mtbdd], Mtbdd]:
        jump = self.stepper(True)
        return lambda values: staying * values + jumping * jump(values)

    def forecast(self, start: Bdd, steps: int) -> None:
        return None

    def solve(self, equations: Equations[Bdd, Mtbdd], precision: float) -> Bounds[Mtbdd]:
        return iteration.solution(self, equations, precision)

    def average(self, reward: Reward[Mtbdd], is_max: bool, precision: float) -> Bounds[Mtbdd]:
        return iteration.average(self, self.best_successor, reward, precision)
