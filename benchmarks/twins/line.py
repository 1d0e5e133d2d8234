"""benchmarks/models/line as automata for libFAUDES. Takes MACHINES, and prints the sizes of plant and supervisor."""

import sys
from functools import reduce

from automata import automaton, parallel, supervise, widen

PLACES = 2


def machine(number, outcomes):
    steps = [("idle", f"start{number}", "working"), *(("working", each, "idle") for each in outcomes)]
    steps += [("working", f"break{number}", "down"), ("down", f"repair{number}", "idle")]
    return automaton("idle", steps, [event for _, event, _ in steps])


def buffer(puts, take):
    steps = [(parts, put, parts + 1) for parts in range(PLACES) for put in puts]
    steps += [(parts + 1, take, parts) for parts in range(PLACES)]
    return automaton(0, steps, [*puts, take])


def sizes(machines):
    tester = machines - 1
    plant = reduce(
        parallel, [*(machine(each, [f"finish{each}"]) for each in range(tester)), machine(tester, ["pass", "reject"])]
    )
    for each in range(machines):
        plant.SetControllable(f"start{each}")
    buffers = [buffer(["finish0", "reject"], "start1")]
    buffers += [buffer([f"finish{each}"], f"start{each + 1}") for each in range(1, tester)]
    return plant.Size(), supervise(plant, widen(reduce(parallel, buffers), plant)).Size()


if __name__ == "__main__":
    print(*sizes(*map(int, sys.argv[1:])))
