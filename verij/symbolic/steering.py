"""Edges that keep only the controller's best moves.

A budget, in variables above all others, stands for a bound on the rank in which the step ends. Images leave it as it
is, so one backward pass plays the game for every budget at once.
"""

from verij.diagrams.cudd import Bdd
from verij.program.expressions import Slot
from verij.program.graph import Chooser
from verij.program.operators import INT
from verij.space import Ranks
from verij.symbolic.encoding import Encoding
from verij.symbolic.machine import Clusters, Pass, Sets
from verij.symbolic.relation import Relation
from verij.symbolic.stages import Edge


class Budget:
    """Its greatest value is infinity, which any end of a step is within."""

    def __init__(self, encoding: Encoding, ranks: Ranks[Bdd]) -> None:
        infinity, false = ranks.greatest + 1, encoding.manager.false
        slot = Slot("budget", object(), INT, (0, infinity))
        encoding.add_on_top(slot)
        self.bits = encoding.manager.cube(encoding.bits([slot]))
        self.is_infinite = encoding.having([(slot, infinity)])
        above, at_least, self.is_valid = false, ~false, ~false
        for place, bit in enumerate(encoding.word(slot)[:-1]):
            of_rank = ranks.bits[place] if place < len(ranks.bits) else false
            above, at_least = (bit.ite(of_rank & lower, of_rank | lower) for lower in (above, at_least))
            self.is_valid = ~bit | self.is_valid if infinity >> place & 1 else self.is_valid - bit
        self.exceeded = (above | ~ranks.states) - self.is_infinite  # by the rank of a state
        self.used_up = at_least | ~ranks.states


class _BestMoves(Relation):
    def __init__(self, move: Relation, distance: Bdd, affordable: Bdd, budget: Bdd) -> None:
        """`distance` gives each source its budget, and `affordable` holds the targets that are within a budget."""
        super().__init__(move.formula, move.written, move.copies, move.consumed)
        self._distance, self._affordable, self._budget = distance, affordable, budget

    def image(self, before: Bdd) -> Bdd:
        return super().image(before & self._distance).and_exists(self._affordable, self._budget)

    def preimage(self, after: Bdd) -> Bdd:
        return super().preimage(after & self._affordable).and_exists(self._distance, self._budget)

    def within(self, before: Bdd) -> Relation:
        return _BestMoves(super().within(before), self._distance, self._affordable, self._budget)


def steered_pass(covering: Pass, budget: Budget, live: Sets, exceeded: Sets, used_up: Sets) -> Pass:
    """Where the distance is more than the budget, and where it is at least the budget, are given for each node."""
    false, graph = budget.bits.manager.false, dict(covering.graph)
    for index in graph.keys() & covering.arrived.keys():
        if covering.players.get(index) is Chooser.CONTROLLER:
            distance = (used_up[index] & budget.is_valid) - exceeded[index]
            hopeless = distance.and_exists(budget.is_infinite, budget.bits)
            graph[index] = [
                Edge(target, Relation(move.formula & hopeless))
                if target < 0 or target in covering.ends
                else Edge(
                    target,
                    _BestMoves(move, distance, live.get(target, false) - exceeded.get(target, false), budget.bits),
                )
                for target, move in graph[index]
            ]
    return Pass(Clusters(graph, covering.players, ()), keeps_sets=False)
