"""Orders the state's slots so that those which depend on each other are near.

Chains are joined along the strongest ties first, as procedures are by Pettis and Hansen (PLDI 1990). The order of
declaration stays unless the result is clearly narrower, by the measure of Berman (IEEE Trans. CAD 10, 1991).
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby
from statistics import median

from verij.program.expressions import Slot, slots_of
from verij.program.graph import Assign, Branch, Choose, Program

_MAX_TIED = 12  # blocks; what touches more says little about any two
_GUARDS = 4  # the latest conditions on the way to an assignment, which it is taken to depend on
_CLEARLY = 0.6
_HUB_DEGREE, _HUB_FACTOR = 6, 2

Ties = dict[int, dict[int, float]]


def arranged(step: Program) -> list[Slot]:
    blocks = [list(slots) for _, slots in groupby(step.state, key=lambda slot: slot.structure)]
    ties = _ties(step, {slot: number for number, block in enumerate(blocks) for slot in block})
    usual = median([len(each) for each in ties.values()] or [0])
    hubs = [block for block in sorted(ties) if len(ties[block]) >= max(_HUB_DEGREE, _HUB_FACTOR * usual)]
    declared = sorted(set(range(len(blocks))).difference(hubs))
    local = {a: {b: weight for b, weight in ties[a].items() if b not in hubs} for a in declared} if hubs else ties
    joined = _joined(declared, local)
    order: Sequence[int] = range(len(blocks))
    margin = _CLEARLY
    candidate = _joined(order, ties) if len(hubs) > 1 else order  # a pipeline's buffers only look like hubs
    if _width(joined, local) < _CLEARLY * _width(declared, local):
        order, margin = [*hubs, *joined], 1
    if _width(candidate, ties) < margin * _width(order, ties):
        order = candidate
    return [slot for block in order for slot in blocks[block]]


def _ties(step: Program, block_of: dict[Slot, int]) -> Ties:
    ties: Ties = defaultdict(dict)
    for group in dict.fromkeys(_dependencies(step, block_of)):
        for a, b in combinations(sorted(group), 2) if len(group) <= _MAX_TIED else ():
            ties[a][b] = ties[b][a] = ties[a].get(b, 0) + 1 / (len(group) - 1)
    return ties


def _dependencies(step: Program, block_of: dict[Slot, int]) -> Iterator[frozenset[int]]:
    """For each assignment, the blocks of its target, of what it reads and of its guards."""
    sources = {slot: frozenset([block]) for slot, block in block_of.items()}
    guards: dict[int, list[tuple[int, int, frozenset[int]]]] = {0: []}

    def read(slots: frozenset[Slot]) -> frozenset[int]:
        return frozenset().union(*[sources.get(slot, ()) for slot in slots])

    for index, node in enumerate(step.nodes):
        before = guards.pop(index, [])
        tested = read(slots_of(node.selector)) if isinstance(node, Branch) else frozenset()
        for successor in node.next:
            after = [*before, (index, successor, tested)][-_GUARDS:] if tested else before
            guards[successor] = [each for each in after if each in guards.get(successor, after)]
        if isinstance(node, Choose):
            found = read(slots_of(*node.reads()))
            sources[node.slot] = found if len(found) <= 2 else frozenset()
        for slot, value in node.values.items() if isinstance(node, Assign) else ():
            found = read(slots_of(value))
            if slot in block_of:
                yield sources[slot] | found
                yield sources[slot].union(found, *[blocks for _, _, blocks in before])
            elif len(found := found.union(sources.get(slot, ()))) <= _MAX_TIED:
                sources[slot] = found
        if isinstance(node, Assign):
            yield frozenset(block_of[slot] for slot in node.values if slot in block_of)


def _joined(blocks: Sequence[int], ties: Ties) -> list[int]:
    totals = {block: sum(ties[block].values()) for block in blocks}
    pairs = [(weight / (totals[a] * totals[b]) ** 0.5, a, b) for a in blocks for b, weight in ties[a].items() if a < b]
    chains = {block: deque([block]) for block in blocks}
    places = dict.fromkeys(blocks, 0)
    for _, a, b in sorted(pairs, key=lambda pair: (-round(pair[0], 9), *pair[1:])):
        long, short = sorted((chains[a], chains[b]), key=len, reverse=True)
        if long is short:
            continue
        links = [
            (each, other, weight) for each in short for other, weight in ties[each].items() if chains[other] is long
        ]
        ways = [
            {each: end + side * offset for offset, each in enumerate(members, 1)}
            for end, side in ((places[long[-1]], 1), (places[long[0]], -1))
            for members in (short, reversed(short))
        ]
        best = min(ways, key=lambda way: sum(weight * abs(way[each] - places[other]) for each, other, weight in links))
        (long.extend if best in ways[:2] else long.extendleft)(best)
        places.update(best)
        chains.update(dict.fromkeys(best, long))
    distinct = {id(chains[block]): chains[block] for block in blocks}.values()
    return [block for chain in distinct for block in (chain if chain[0] <= chain[-1] else reversed(chain))]


def _width(order: Sequence[int], ties: Ties) -> int:
    """Summed over all cuts, the blocks above the cut that are tied to one below it."""
    places = {block: place for place, block in enumerate(order)}
    return sum(max([places[other] for other in ties[block]] + [place]) - place for block, place in places.items())
