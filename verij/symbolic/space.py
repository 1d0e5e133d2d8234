"""The symbolic engine's answers. Backward passes stay inside the sets that arrive at each stage."""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce

import numpy as np

from verij.diagrams.cudd import Bdd
from verij.diagrams.portable import CodedSet, StoredRanks
from verij.explicit.scalar import blank_state
from verij.program.expressions import Expr, Slot, slots_of
from verij.program.graph import Choose, Chooser, Node, Program, State
from verij.program.operators import DOUBLE, from_bits
from verij.space import Decisions, Force, Ranks, Region
from verij.symbolic import words
from verij.symbolic.clusters import Graph
from verij.symbolic.evaluation import Evaluation
from verij.symbolic.graphs import Labelled, Link, SymbolicGraph
from verij.symbolic.machine import Machine, Pass, Sets, Supervision
from verij.symbolic.regions import Regions
from verij.symbolic.steering import Budget, steered_pass


def live_sets(machine: Machine, result: Pass) -> Sets:
    """At each node, what has some way on that is not dropped."""
    ends = machine.failing(result)
    if not machine.has_dropped:
        return result.arrived | ends
    return machine.backward(result, ends | {machine.done: machine.outcome(result)})


def torn_states(machine: Machine, result: Pass) -> Sets:
    """At each chance choice, where some outcomes are dropped and others are not."""
    nodes, false = machine.program.nodes, machine.encoding.manager.false
    tearable = [index for index in result.arrived if nodes[index] in machine.program.tearable]
    live = live_sets(machine, result) if tearable else {}
    torn = {}
    for index in tearable:
        losing = [
            edge.relation.preimage(~live.get(edge.target, false)) for edge in result.graph[index] if edge.target >= 0
        ]
        torn[index] = live[index] & reduce(Bdd.__or__, losing, false)
    return {index: where for index, where in torn.items() if where}


class SymbolicSpace(SymbolicGraph):
    _links_suffice = True

    def __init__(
        self,
        start: Machine,
        step: Machine,
        regions: Regions,
        initial: Bdd,
        states: Bdd,
        expanded: Bdd,
        closing: tuple[SymbolicSpace, Bdd | Budget] | None = None,
    ) -> None:
        """For a closed loop, `closing` is the open space, and the winning states or the ranks."""
        super().__init__(step.encoding, step.encoding.state)
        self.initial, self.states = initial, states
        self._start, self._step, self._regions = start, step, regions
        self._expanded, self._closing = expanded, closing
        self._under = closing[0]._supervision(closing[1]) if closing else None
        self._last_losing: tuple[Bdd, Sets] | None = None
        self._steerings: dict[Budget, Supervision] = {}
        self._other_forms: dict[tuple[Slot, ...], SymbolicSpace] = {}

    @cached_property
    def _pass(self) -> Pass:
        if self._step.is_game:
            self._step.expect_many_passes()
        return self._step.run(self._expanded, keeps_sets=True, under=self._under)

    @cached_property
    def _live(self) -> Sets:
        return live_sets(self._step, self._pass)

    @cached_property
    def deadlocks(self) -> Bdd:
        if self._closing:
            return self._closing[0].deadlocks & self.states
        if not self._step.has_dropped:
            return self.encoding.manager.false
        return self._expanded - self._live.get(0, self.encoding.manager.false)

    @property
    def failing(self) -> Bdd:
        return self._entering(self._step.backward(self._pass, self._errors))

    def satisfying(self, region: Region, within: Bdd) -> Bdd:
        return self._regions.inside(region, within)

    def _entering(self, sets: Sets) -> Bdd:
        return self._expanded & sets.get(0, self.encoding.manager.false)

    def pre(self, targets: Bdd) -> Bdd:
        return self._moves_into(targets) | (self.deadlocks & targets)

    def post(self, sources: Bdd) -> Bdd:
        return self._moves_from(sources) | (self.deadlocks & sources)

    def _moves_into(self, targets: Bdd) -> Bdd:
        return self._entering(self._step.backward(self._pass, {self._step.done: targets}))

    def _moves_from(self, sources: Bdd) -> Bdd:
        return self._step.outcome(self._step.run(sources & self._expanded, under=self._under))

    @cached_property
    def links(self) -> list[Link]:
        step, allowed = self._step, self._under.allowed if self._under else {}

        def link(graph: Graph) -> Link:
            return Link(
                lambda sources: step.after(graph, sources & self._expanded, allowed),
                lambda targets: step.before(graph, targets, allowed) & self._expanded,
            )

        return [link(graph) for graph in (self._under.along if self._under else self._pass).links]

    @cached_property
    def _errors(self) -> Sets:
        return self._step.failing(self._pass) | torn_states(self._step, self._pass)

    def _losing(self, targets: Bdd) -> Sets:
        if self._last_losing is None or self._last_losing[0] != targets:
            self._last_losing = (
                targets,
                self._step.backward(self._pass, self._errors | {self._step.done: targets}, self._live),
            )
        return self._last_losing[1]

    def _forced(self, targets: Bdd, force: Force) -> Bdd:
        if force is Force.CONTROLLER:
            return self._expanded - self.deadlocks - self._entering(self._losing(self.states - targets))
        return self._entering(self._losing(targets)) if force is Force.ENVIRONMENT else super()._forced(targets, force)

    def ranked(self, known: Ranks[Bdd], within: Bdd, force: Force, is_enough: Callable[[Bdd], bool]) -> Ranks[Bdd]:
        while not is_enough(known.states) and (new := (self._forced(known.states, force) & within) - known.states):
            known = known.followed_by(new)
        return known

    def _stepping_back(self, sources: Bdd) -> Callable[[Bdd], Bdd]:
        result = self._step.run(sources & self._expanded, keeps_sets=True, under=self._under)
        return lambda targets: self._step.backward(result, {self._step.done: targets})[0]

    def _beyond(self, budget: Budget, result: Pass, live: Sets) -> tuple[Sets, Sets]:
        """At each node, where the distance is more than the budget, and where it is at least the budget."""
        step, ends = self._step, self._step.outcome(result)
        errors = step.failing(result) | torn_states(step, result)
        finite_errors = {index: where - budget.is_infinite for index, where in errors.items()}
        return (
            step.backward(result, finite_errors | {step.done: ends & budget.exceeded}, live),
            step.backward(result, errors | {step.done: ends & budget.used_up}, live),
        )

    def decisions(self, strategy: StoredRanks, sources: Bdd) -> Decisions:
        program, false = self._step.program, self.encoding.manager.false
        inside = self.satisfying(strategy, self.states)
        bits = [self.satisfying(each, inside) for each in strategy.bit_sets()]
        budget = Budget(self.encoding, Ranks(inside, bits, strategy.greatest))
        result = self._step.run(sources, keeps_sets=True, in_detail=True)
        live = live_sets(self._step, result)
        exceeded, used_up = self._beyond(budget, result, live)
        tables = {}
        for index, arrived in result.arrived.items():
            if isinstance(node := program.nodes[index], Choose) and node.chooser is Chooser.CONTROLLER:
                distance = (used_up[index] & budget.is_valid) - exceeded[index] - budget.is_infinite
                affordable = live.get(node.next[0], false) - exceeded.get(node.next[0], false)
                allowed = distance.and_exists(affordable, budget.bits).restricted(arrived)
                tables[index] = self._coded([*program.live(index), node.slot], allowed, ())
        return Decisions(program, self.coded(sources), tables)

    def _supervision(self, winning: Bdd | Budget) -> Supervision:
        if isinstance(budget := winning, Budget):
            if budget not in self._steerings:
                self._steerings[budget] = Supervision(
                    steered_pass(self._pass, budget, self._live, *self._beyond(budget, self._pass, self._live)), {}
                )
            return self._steerings[budget]
        assert isinstance(winning, Bdd)
        losing = self._losing(self.states - winning)
        deciding = [index for index, player in self._pass.players.items() if player is Chooser.CONTROLLER]
        entered = {edge.target for index in deciding for edge in self._pass.graph.get(index, ())}
        allowed = {index: self._live[index] - losing[index] for index in entered & self._live.keys() if index >= 0}
        return Supervision(self._pass, allowed | {self._step.done: winning})

    def supervised(self, winning: Bdd, starts: Bdd) -> SymbolicSpace:
        def closed(states: Bdd) -> SymbolicSpace:
            return SymbolicSpace(self._start, self._step, self._regions, starts, states, states, (self, winning))

        whole = closed(winning)
        return whole if starts == winning else closed(whole.closure(starts, winning, is_forward=True))

    def steered(self, ranks: Ranks[Bdd]) -> SymbolicSpace:
        def closed(states: Bdd) -> SymbolicSpace:
            expanded = states & self._expanded
            return SymbolicSpace(self._start, self._step, self._regions, initial, states, expanded, (self, budget))

        initial, budget = self.initial & ranks.states, Budget(self.encoding, ranks)
        return closed(closed(self.states).closure(initial, self.states, is_forward=True))

    def _with_step(self, step: Program) -> SymbolicSpace:
        if step.labels not in self._other_forms:
            closing = (self._closing[0]._with_step(step), self._closing[1]) if self._closing else None
            machine = closing[0]._step if closing else self._step.for_program(step)
            other = SymbolicSpace(
                self._start, machine, self._regions, self.initial, self.states, self._expanded, closing
            )
            self._other_forms[step.labels] = other
        return self._other_forms[step.labels]

    def labelled(self, step: Program) -> Labelled:
        other = self._with_step(step)
        return Labelled(self, step.labels, self.deadlocks, Link(other._moves_from, other._moves_into), other.links)

    def coded(self, states: Bdd, parts: Sequence[Bdd] = ()) -> CodedSet:
        return self._coded(self.encoding.state, states, parts)

    def _coded(self, slots: Sequence[Slot], states: Bdd, parts: Sequence[Bdd]) -> CodedSet:
        encoding = self.encoding
        variables = encoding.ordered_bits(slots)
        names = [encoding.variables(slot)[bit] for slot, bit in variables]
        doubles = {slot: encoding.doubles[: encoding.coding(slot).span[1] + 1] for slot in slots if slot.sort is DOUBLE}
        codings = {slot: encoding.coding(slot)._replace(doubles=doubles.get(slot, ())) for slot in slots}
        simpler = [each.restricted(states) for each in parts]
        return CodedSet(states.portable(names), variables, codings, [each.portable(names) for each in simpler])

    def extremes(self, states: Bdd, value: Expr, where: Expr) -> tuple[float, float] | None:
        encoding, evaluation = self.encoding, Evaluation(self.encoding)
        values = encoding.project(states & evaluation.truth(where), slots_of(value), encoding.state)
        if not values:
            return None
        if not (isinstance(slot := value, Slot) and slot.sort is DOUBLE):
            return words.extreme(evaluation.word(value), values, False), words.extreme(
                evaluation.word(value), values, True
            )
        codable = encoding.doubles[: encoding.coding(slot).span[1] + 1]
        reached = np.array([from_bits(bits) for bits in codable if values.meets(encoding.having([(slot, bits)]))])
        return reached.min().item(), reached.max().item()

    def choices(self, source: State | None, target: State | Node, step: Program) -> list[int | None] | None:
        if source is not None and self._closing and isinstance(self._closing[1], Budget):
            return None  # the best moves are known by edges of the clustered graph only
        if step.labels != self._step.program.labels and source is not None:
            return self._other_forms[step.labels].choices(source, target, step)
        machine, encoding = self._start if source is None else self._step, self.encoding
        program, false = machine.program, encoding.manager.false
        first = self.only(blank_state(program) if source is None else source)
        result = machine.run(first, keeps_sets=True, under=None if source is None else self._under, in_detail=True)
        end = program.nodes.index(target) if isinstance(target, Node) else machine.done
        goal = torn_states(machine, result)[end] if isinstance(target, Choose) else encoding.manager.true
        onward = machine.backward(
            result, {end: goal if isinstance(target, Node) else encoding.only(target, self.slots + program.labels)}
        )
        index, here = 0, result.arrived[0]
        chosen: list[int | None] = []
        while index != end:
            node = program.nodes[index]
            steps = [
                (each.target, each.relation.image(here) & onward.get(each.target, false))
                for each in result.graph[index]
            ]
            index, here = next(step for step in steps if step[1])
            if isinstance(node, Choose) and node.slot in program.temporaries[index]:
                chosen.append(value := encoding.value(node.slot, here.least()))
                here &= encoding.having([(node.slot, value)])
            elif isinstance(node, Choose):
                chosen.append(None)
        return chosen
