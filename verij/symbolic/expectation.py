"""Takes values backward through a step, stage by stage: sums at chance, and the best at a free choice."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property

from verij.diagrams.cudd import Bdd
from verij.diagrams.mtbdd import Algebra, Mtbdd
from verij.limits import watch
from verij.markov.process import not_finite
from verij.program import build
from verij.program.expressions import FALSE, TRUE, Slot, const
from verij.program.graph import Assign, Choose, Chooser, Done, Node, Note, Program
from verij.program.operators import BOOL, DOUBLE
from verij.program.passes import assemble
from verij.symbolic.amounts import Amounts
from verij.symbolic.encoding import NEXT, Encoding
from verij.symbolic.machine import Machine
from verij.symbolic.relation import Relation
from verij.symbolic.space import live_sets

Earned = Callable[[Sequence[Mtbdd]], Mtbdd]  # what counts of a note's amounts
_SPARE_BITS = 9


def before(algebra: Algebra, relation: Relation, values: Mtbdd, is_max: bool | None = None) -> Mtbdd:
    """The sum of the values where the relation leads, or the best of them."""
    hidden, values = [bit + NEXT for bit in relation.written], algebra.renamed(values, relation.backward)
    if is_max is None:
        return algebra.summed(algebra.where(relation.formula, values, 0), hidden)
    return algebra.best_over(algebra.where(relation.formula, values, -math.inf if is_max else math.inf), hidden, is_max)


class Expectations:
    """Of a program from `verij.program.weights.weighed`, or of an observer."""

    def __init__(
        self, algebra: Algebra, encoding: Encoding, program: Program, states: Bdd, is_continuous: bool
    ) -> None:
        self._algebra, self._is_continuous = algebra, is_continuous
        self._machine = Machine(encoding, program := _with_weight_notes(program, is_continuous))
        result = self._machine.run(states, keeps_sets=True, in_detail=True)
        live, false = live_sets(self._machine, result), encoding.manager.false
        self._edges: dict[int, list[tuple[int, Relation]]] = {}
        self._amounts: dict[int, list[Mtbdd]] = {}
        self.live = {index: where for index, where in live.items() if where and index in result.graph}
        for index in sorted(self.live, reverse=True):
            node = program.nodes[index]
            self._edges[index] = [
                (target, relation.within(live[index] & live.get(target, false).renamed(relation.backward)))
                for target, relation in result.graph[index]
            ]
            if isinstance(node, Note):
                amounts = Amounts(algebra, encoding, live[index], program.live(index))
                self._amounts[index] = [
                    algebra.where(live[index], amounts.of(each), 0) for each in node.numbers if each.sort is DOUBLE
                ]
                if program.has(Choose) and not all(
                    live[index] <= amounts.finite(each) for each in self._amounts[index]
                ):
                    raise not_finite(f"this {node.kind}", node.at)
        self._has_loops = any(0 <= target <= source for source, edges in self._edges.items() for target, _ in edges)
        costs = {self._machine.done: 0}
        for index, edges in self._edges.items():
            own = 2 ** (_SPARE_BITS + 1) if isinstance(program.nodes[index], Choose) else 8
            costs[index] = own + max([costs.get(target, 0) for target, _ in edges], default=0)
        self._cost = sum(costs.values()) if self._has_loops else costs.get(0, 0)
        self.rounding = 0.0  # relative, of a step; a loop in it counts as often as a pass has had to repeat
        self._pass(algebra.of(1), True, None, False)

    def rewards(self, place: int) -> list[Mtbdd]:
        nodes = self._machine.program.nodes
        return [each[place] for index, each in self._amounts.items() if getattr(nodes[index], "kind", "") == "reward"]

    @cached_property
    def masses(self) -> dict[int, Mtbdd]:
        """From each node on, the sum of the weights; in continuous time, that is a rate."""
        return self._pass(self._algebra.of(1), True, None, False)

    def expected(self, values: Mtbdd, is_max: bool, earned: Earned | None = None, ignores_odds: bool = False) -> Mtbdd:
        """It is 0 in a deadlock. If it ignores the odds, it takes the best of chance too."""
        return self._pass(values, is_max, earned, ignores_odds).get(0) or self._algebra.of(0)

    def _pass(self, values: Mtbdd, is_max: bool, earned: Earned | None, ignores_odds: bool) -> dict[int, Mtbdd]:
        algebra, nodes, found = self._algebra, self._machine.program.nodes, {self._machine.done: values}
        changed, turns = True, 0
        while changed:
            changed, turns = False, turns + 1
            for index, edges in self._edges.items():
                watch().poll()
                node, value = nodes[index], algebra.of(0)
                picks = isinstance(node, Choose) and (ignores_odds or not node.is_chance)
                for target, relation in edges:
                    if target in found:
                        value += before(algebra, relation, found[target], is_max if picks else None)
                if picks:
                    value = algebra.where(self.live[index], value, 0)
                elif isinstance(node, Choose):
                    value = _rounded(value)
                elif isinstance(node, Note) and node.kind == "weight" and not ignores_odds:
                    value *= self._amounts[index][0]
                elif isinstance(node, Note) and node.kind == "reward" and earned:
                    value += earned(self._amounts[index]) * (self.masses[index] if self._is_continuous else 1)
                changed |= self._has_loops and (index not in found or found[index].node != value.node)
                found[index] = value
        self.rounding = max(self.rounding, turns * self._cost * 2.0**-52)
        return found


def _rounded(values: Mtbdd) -> Mtbdd:
    """By Veltkamp's splitting. Sums of the same terms in another order must be one terminal, or diagrams explode."""
    scaled: Mtbdd = values * (2**_SPARE_BITS + 1)
    return scaled - (scaled - values)


def _with_weight_notes(program: Program, is_continuous: bool) -> Program:
    """A note after each chance choice has its weight. In continuous time, an execution without a race weighs 0."""
    raced = Slot("raced", object(), BOOL)
    nodes: dict[int, Node] = dict(enumerate(program.nodes))
    at = next((node.at for node in program.nodes if isinstance(node, Choose)), None)

    def added(node: Node) -> int:
        nodes[place := len(nodes)] = node
        return place

    for index, node in enumerate(program.nodes):
        if isinstance(node, Choose) and node.weight:
            onward = added(Assign(node.next, {raced: TRUE})) if node.chooser is Chooser.RACE else node.next[0]
            # The value is among the numbers so that it stays live: outcomes that are alike must still be added up.
            note = Note((onward,), "weight", TRUE, (), (node.weight, node.slot), node.at)
            nodes[index] = replace(node, next=(added(note),), weight=None)
        elif isinstance(node, Done) and is_continuous and at:
            nodes[index] = Note(
                (added(node),), "weight", TRUE, (), (build.ite(raced, const(DOUBLE, 1), const(DOUBLE, 0)),), at
            )
    return assemble(nodes, added(Assign((0,), {raced: FALSE})), program.state)
