"""examples/catmouse as automata for libFAUDES. Takes FLOORS and PAIRS, and prints the sizes of plant and supervisor."""

import sys
from functools import reduce
from itertools import product

from automata import automaton, parallel, supervise

ROOMS = 5
DOORS = {
    "cat": [(0, 1), (1, 2), (2, 0), (0, 3), (3, 4), (4, 0), (1, 3), (3, 1)],
    "mouse": [(0, 2), (2, 1), (1, 0), (0, 4), (4, 3), (3, 0)],
}
ALWAYS_OPEN = {("cat", 1, 3), ("cat", 3, 1)}


def moves(species, number, floors):
    """Each is a place, an event, the next place, and whether it can be prevented."""
    ways = [((f, a), (f, b)) for f in range(floors) for a, b in DOORS[species]]
    stairs = [((f, f % ROOMS), (f + 1, f % ROOMS)) for f in range(floors - 1)]
    return [
        (a, f"{species}{number}_{a[0]}_{a[1]}_{b[0]}_{b[1]}", b, (species, a[1], b[1]) not in ALWAYS_OPEN)
        for a, b in [*ways, *stairs, *((b, a) for a, b in stairs)]
    ]


def sizes(floors, pairs):
    places = list(product(range(floors), range(ROOMS)))
    homes = {"cat": (0, 2), "mouse": (floors - 1, 4)}
    animals = {species: [moves(species, number, floors) for number in range(pairs)] for species in homes}
    plant = reduce(
        parallel,
        [
            automaton(homes[species], [move[:3] for move in own], [move[1] for move in own])
            for species in homes
            for own in animals[species]
        ],
    )
    for own in (*animals["cat"], *animals["mouse"]):
        for _, event, _, is_controllable in own:
            if is_controllable:
                plant.SetControllable(event)

    def apart(cat, mouse):
        steps = [((a, at), event, (b, at)) for a, event, b, _ in cat for at in places if at not in (a, b)]
        steps += [((at, a), event, (at, b)) for a, event, b, _ in mouse for at in places if at not in (a, b)]
        return automaton((homes["cat"], homes["mouse"]), steps, [move[1] for move in (*cat, *mouse)])

    specification = reduce(parallel, [apart(*pair) for pair in product(animals["cat"], animals["mouse"])])
    return plant.Size(), supervise(plant, specification).Size()


if __name__ == "__main__":
    print(*sizes(*map(int, sys.argv[1:])))
