"""Pushes sets of states through a program, stage by stage."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from verij.diagrams.cudd import Bdd
from verij.limits import watch
from verij.program.expressions import Slot
from verij.program.graph import Choose, Chooser, Done, Drop, Fail, Node, Note, Program, Repeat, written
from verij.space import endless_loop, raise_if_unanswerable
from verij.symbolic import words
from verij.symbolic.chaining import links_of
from verij.symbolic.clusters import Graph, clustered, united
from verij.symbolic.encoding import Encoding
from verij.symbolic.relation import Relation
from verij.symbolic.stages import Edge, Stage, is_end
from verij.symbolic.tables import Table

# In a clustered graph, all errors are one end, and so is everything that needs a closer look.
FAILED, ALARM = -1, -2
_FIRST_PRICE = 3000  # of clustering, in nodes of the sets that could have gone through the stages instead
_PASS_OVERHEAD = 100
_DETAIL_COST = 8
_MANY_ROWS = 1000
_WIDE = 16  # ways on from one node

Sets = dict[int, Bdd]


class Clusters(NamedTuple):
    graph: Graph
    players: Mapping[int, Chooser]
    links: Sequence[Graph]  # for chaining; they leave out whatever sets off an alarm


class Pass:
    """What a forward pass has met."""

    def __init__(self, clusters: Clusters, keeps_sets: bool) -> None:
        self.clusters, self.keeps_sets = clusters, keeps_sets
        self.graph, self.players, self.links = clusters
        self.arrived: Sets = {}  # at each node
        self.left: dict[Relation, Bdd] = {}  # by each edge
        self.ends: set[int] = set()  # those reached
        self._used: dict[Relation, Relation] = {}

    def preimage(self, source: int, edge: Edge, after: Bdd) -> Bdd:
        """Within what has arrived. Outside it the sets are often far larger, above all when bits change places."""
        relation = edge.relation
        if relation not in self.left:
            return self.arrived[source] & relation.formula & after if edge.target in self.ends else after.manager.false
        if relation not in self._used:
            self._used[relation] = relation.within(self.arrived[source])
        return self._used[relation].preimage(after & self.left[relation] if relation.copies else after)


class Supervision(NamedTuple):
    """The sets that executions must stay in, at nodes of the graph of a pass that covers them all."""

    along: Pass
    allowed: Sets


class Machine:
    def __init__(
        self,
        encoding: Encoding,
        program: Program,
        on_widening: Callable[[Mapping[Slot, Bdd]], None] | None = None,
        is_game: bool = False,
    ) -> None:
        """`on_widening` hears what new bits of state slots are in older sets."""
        self.encoding, self.program = encoding, program
        self.done = next(
            (index for index, node in enumerate(program.nodes) if isinstance(node, Done)), len(program.nodes)
        )
        self.passed: set[Node] = set()
        self.has_dropped = isinstance(program.nodes[0], Drop)  # whether any execution so far has been dropped
        self._on_widening, self.is_game = on_widening, is_game
        self._stages: dict[int, Stage] = {}
        self._tables: dict[object, Table] = {}
        self._clusters: Clusters | None = None
        is_wide = any(len(node.next) > _WIDE for node in program.nodes)
        self._rent, self._price = is_wide * _FIRST_PRICE, _FIRST_PRICE
        self._families: defaultdict[object, list[Slot]] = defaultdict(list)
        for slot in program.index:
            self._families[slot.family].append(slot)
        self._players = {
            index: Chooser.CONTROLLER if node.chooser is Chooser.CONTROLLER else Chooser.ENVIRONMENT
            for index, node in enumerate(program.nodes)
            if isinstance(node, Choose) and is_game
        }
        encoding.order.admit(program)

    def for_program(self, program: Program) -> Machine:
        """For a form of the program that gives the state's slots the same values, so that they need no more bits."""

        def on_widening(slots: Mapping[Slot, Bdd]) -> None:
            raise AssertionError(f"{next(iter(slots)).name} has outgrown the explored states")

        other = Machine(self.encoding, program, on_widening, self.is_game)
        other.has_dropped = self.has_dropped
        for label in program.labels:
            self.encoding.widen(label, label.low, label.high)
        return other

    def run(
        self, states: Bdd, keeps_sets: bool = False, under: Supervision | None = None, in_detail: bool = False
    ) -> Pass:
        """In detail, each node of the program is one of the graph."""
        entering = {0: states.exists(self._stale)}
        if under and not in_detail:
            self._forward(result := Pass(under.along.clusters, keeps_sets), entering, under.allowed)
            return result
        self._rent += 0 if self._clusters else states.size + _PASS_OVERHEAD
        while not in_detail and (self._clusters or self._rent > self._price):
            self._clusters = self._clusters or self._cluster()
            alarming = self._forward(result := Pass(self._clusters, keeps_sets), dict(entering), {})
            if not alarming:
                return result
            self._clusters, self._rent, self._price = None, 0, 2 * self._price
            if not self._tables and _DETAIL_COST * states.size > self._price:
                # Following only the executions that do something new is cheaper than following all.
                self._in_detail(alarming, False, {}, entering)
                self._rent = self._price + 1
        return self._in_detail(entering, keeps_sets, under.allowed if under else {}, {})

    def expect_many_passes(self) -> None:
        """Makes the next pass cluster the stages, however little they have been used."""
        self._rent = self._price + 1

    def _in_detail(self, waiting: Sets, keeps_sets: bool, allowed: Sets, others: Sets) -> Pass:
        """`others` are kept up to date if slots get more bits."""
        result = Pass(Clusters({}, self._players, ()), keeps_sets)

        def prepare(index: int) -> None:
            result.graph[index] = self._prepared(index, waiting, [waiting, result.arrived, others]).edges

        self._forward(result, waiting, allowed, prepare)
        raise_if_unanswerable([self.program.nodes[end] for end in sorted(result.ends)])
        return result

    @property
    def tabulated(self) -> list[Node]:
        """The nodes that have been too large for a relation, if listing their inputs has become costly."""
        rows = {each: table.rows for each, table in self._tables.items() if isinstance(each, Node)}
        return list(rows) if max(rows.values(), default=0) > _MANY_ROWS else []

    @property
    def links(self) -> Sequence[Graph]:
        return self._clusters.links if self._clusters else ()

    def after(self, link: Graph, states: Bdd, allowed: Sets) -> Bdd:
        self._forward(result := Pass(Clusters(link, {}, ()), False), {0: states.exists(self._stale)}, allowed)
        return self.outcome(result)

    def before(self, link: Graph, states: Bdd, allowed: Sets) -> Bdd:
        found, manager = {self.done: states}, self.encoding.manager
        for node in sorted(link, reverse=True):
            parts = [edge.relation.preimage(found[edge.target]) for edge in link[node]]
            found[node] = reduce(Bdd.__or__, parts, manager.false) & allowed.get(node, manager.true)
        return found[0]

    @property
    def _stale(self) -> Bdd:
        return self.encoding.manager.cube(self.encoding.bits(self.program.stale[0]))

    def outcome(self, result: Pass) -> Bdd:
        return result.arrived.get(self.done, self.encoding.manager.false)

    def _forward(
        self, result: Pass, waiting: Sets, allowed: Sets, prepare: Callable[[int], None] | None = None
    ) -> Sets:
        """Stops at an alarm, and returns what has set it off."""
        nodes, poll = self.program.nodes, watch().poll
        queue, turns = list(waiting), 0
        while queue:
            poll()
            index = heapq.heappop(queue)
            if index in allowed:
                waiting[index] &= allowed[index]
            if prepare and index != self.done and not is_end(self.program, index):
                prepare(index)
            here = waiting.pop(index)
            if result.keeps_sets or index == self.done:
                result.arrived[index] = here | result.arrived.get(index, here)
            if here and is_end(self.program, index):  # only the first node can be one
                result.ends.add(index)
            if isinstance(node := nodes[index], Repeat) and (turns := turns + 1) > watch().limits.iterations:
                raise endless_loop(node)
            for target, relation in result.graph.get(index, ()):
                if target < 0 or is_end(self.program, target):
                    if target not in result.ends and here.meets(relation.formula):
                        result.ends.add(target)
                        if target == ALARM:
                            return {index: here & relation.formula}
                elif image := relation.image(here):
                    if result.keeps_sets:
                        result.left[relation] = image | result.left.get(relation, image)
                    if target not in waiting:
                        heapq.heappush(queue, target)
                    waiting[target] = image | waiting.get(target, image)
        return {}

    def backward(self, result: Pass, targets: Sets, live: Sets | None = None) -> Sets:
        """At each node, what has arrived there and can go on to the targets.

        Given the `live` sets, a controller's node counts only what cannot go on to anything else.
        """
        false = self.encoding.manager.false
        found = dict(targets)
        has_loops = any(0 <= edge.target <= source for source, edges in result.graph.items() for edge in edges)

        def before(index: int, sets: Callable[[int], Bdd]) -> Bdd:
            parts = [
                result.preimage(index, edge, after) for edge in result.graph[index] if (after := sets(edge.target))
            ]
            return reduce(Bdd.__or__, parts, false)

        changed = True
        while changed:
            changed = False
            for index in sorted(result.graph.keys() & result.arrived.keys(), reverse=True):
                watch().poll()
                if live is None or result.players.get(index) is not Chooser.CONTROLLER:
                    new = before(index, lambda target: found.get(target, false))
                else:
                    new = live[index] - before(index, lambda target: live.get(target, false) - found.get(target, false))
                new |= targets.get(index, false)
                changed |= has_loops and new != found.get(index)
                found[index] = new
        return found

    def failing(self, result: Pass) -> Sets:
        """Targets for `backward`: the errors."""
        true = self.encoding.manager.true
        return {end: true for end in result.ends if end == FAILED or isinstance(self.program.nodes[end], Fail)}

    def _stage(self, index: int) -> Stage:
        if index not in self._stages:
            self._stages[index] = Stage(self.encoding, self.program, index, self._tables)
        return self._stages[index]

    def _prepared(self, index: int, waiting: Sets, sets: list[Sets]) -> Stage:
        """The node's stage, after giving it the table entries and the bits that the waiting set needs."""
        encoding, node = self.encoding, self.program.nodes[index]
        while True:
            stage, here = self._stage(index), waiting[index]
            if table := next((each for each in stage.tables if not here <= each.known), None):
                needed = encoding.project(here, table.inputs, self.program.live(index))
                if table is self._tables.get(node) and not self.program.has(Repeat):  # a loop comes back to it
                    self._forget_if_outdated(table, needed)
                table.learn(needed - table.known)
                self._stages = {number: each for number, each in self._stages.items() if table not in each.tables}
            elif overflow := next((each for each in stage.overflows if here.meets(each.where)), None):
                where = encoding.project(here & overflow.where, stage.slots, self.program.live(index))
                ends = [
                    words.extreme(word, where, is_greatest) for word in overflow.values for is_greatest in (False, True)
                ]
                with encoding.manager.deadline(math.inf):  # half done, it would leave the sets inconsistent
                    self._widen(overflow.slot, min(ends), max(ends), sets)
            else:
                if isinstance(node, Choose) or (isinstance(node, Note) and here.meets(stage.noted)):
                    self.passed.add(node)
                self.has_dropped = self.has_dropped or here.meets(stage.dropped)
                return stage

    def _forget_if_outdated(self, table: Table, needed: Bdd) -> None:
        """Where inputs seldom come again, as with clocks, each layer would otherwise pay for all earlier rows."""
        bits = len(self.encoding.bits(table.inputs))
        rows = needed.count(bits)
        if 2 * (needed & table.known).count(bits) < rows and table.known.count(bits) > 2 * rows:
            table.known = self.encoding.manager.false
            table.words = {output: [table.known] for output in table.words}

    def _widen(self, slot: Slot, low: int, high: int, sets: list[Sets]) -> None:
        true, program = self.encoding.manager.true, self.program
        extensions = {each: self.encoding.widen(each, low, high) for each in self._families[slot.family]}
        for by_node in sets:
            for index in by_node:
                by_node[index] &= reduce(
                    Bdd.__and__, [same for each, same in extensions.items() if program.is_live(each, index)], true
                )
        self.extend(extensions)
        of_state = {each: same for each, same in extensions.items() if each in program.state_index}
        if of_state and self._on_widening:
            self._on_widening(of_state)

    def extend(self, extensions: Mapping[Slot, Bdd]) -> None:
        """Takes note that these slots have more bits."""
        self._stages = {index: each for index, each in self._stages.items() if each.slots.isdisjoint(extensions)}
        self._clusters = None
        for table in self._tables.values():
            for slot in table.inputs & extensions.keys():
                table.known &= extensions[slot]

    def _cluster(self) -> Clusters:
        nodes, true = self.program.nodes, self.encoding.manager.true
        choosers = {node.chooser for node in self.passed if isinstance(node, Choose)}
        graph: Graph = {}
        stack = [0]
        while stack:
            watch().poll()
            index = stack.pop()
            if index in graph or index == self.done or is_end(self.program, index):
                continue
            node, stage = nodes[index], self._stage(index)
            is_news = isinstance(node, Choose) and node.chooser not in choosers
            alarm = true if is_news else stage.alarm
            alarm |= stage.noted if node not in self.passed else alarm
            alarm |= stage.dropped if not self.has_dropped else alarm
            graph[index] = [Edge(ALARM, Relation(alarm))] if alarm else []
            for target, relation in stage.edges:
                graph[index].append(
                    Edge(
                        (FAILED if isinstance(nodes[target], Fail) else ALARM)
                        if is_end(self.program, target)
                        else target,
                        relation,
                    )
                )
                stack.append(target)
        tearable = [index for index in graph if nodes[index] in self.program.tearable]
        kept = {
            0,
            *tearable,
            *(nodes[index].next[0] for index in tearable),
            *(i for i in graph if isinstance(nodes[i], Repeat)),
        }
        players = dict(self._players)
        manager, is_interleaved = self.encoding.manager, _chooses_first(self.program)
        graph = clustered(manager, graph, kept, players, is_interleaved)
        if not is_interleaved:
            return Clusters(graph, players, [])
        links = links_of(manager, graph)
        if self.is_game:  # within a link, it matters who chooses only where a supervisor steps in
            entered = {e.target for node in graph if players.get(node) is Chooser.CONTROLLER for e in graph[node]}
            links = [clustered(manager, link, kept | entered, {}, False) for link in links]
        return Clusters(united(manager, graph), players, links)


def _chooses_first(program: Program) -> bool:
    """Whether it makes a choice before it changes the state."""
    for node in program.nodes:
        if isinstance(node, Choose) or any(slot in program.state_index for slot in written(node)):
            return isinstance(node, Choose)
    return False
