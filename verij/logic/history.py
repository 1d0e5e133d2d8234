"""Past operators become atoms: each gets an automaton that runs beside the model and remembers enough."""

from collections.abc import Iterable
from typing import cast

from verij.logic.formulas import Formula, Guess, Previous, Since, subformulas
from verij.logic.labeller import Labeller
from verij.logic.tableau import MAX_PHASES, too_many_phases
from verij.space import Extension, Move, StateSet


def with_history[S: StateSet](labeller: Labeller[S], formulas: Iterable[Formula]) -> Labeller[S]:
    for formula in formulas:
        for part in subformulas(formula):
            if isinstance(part, Previous | Since | Guess):
                labeller = _remembering(labeller, part)
    return labeller


def _remembering[S: StateSet](labeller: Labeller[S], past: Previous | Since | Guess) -> Labeller[S]:
    graph, everywhere = labeller.graph, labeller.graph.states
    operands = [labeller.states(part) for part in past.parts]
    if isinstance(past, Since):
        moves = _ages(everywhere, operands[0], operands[1], past.high)
    else:
        guards = (everywhere - operands[0], operands[0]) if operands else (everywhere, everywhere)
        moves = [Move(source, guard, target) for source in (0, 1) for target, guard in enumerate(guards)]
    process = labeller.numerics.process.product(moves, graph.initial) if labeller.numerics else None
    product = cast(Extension[S], process.graph) if process else graph.product(moves, graph.initial)
    holding = product.states - product.remembering([0])
    if isinstance(past, Since):
        holding = (holding & product.lifted(operands[0])) | product.lifted(operands[1])
    return labeller.extended(product, lambda leaf: holding if leaf is past else None, process)


def _ages[S: StateSet](everywhere: S, left: S, right: S, high: int | None) -> list[Move[S]]:
    """The phase is how many steps ago `right` held, or 0 if that no longer counts."""
    if high is not None and high > MAX_PHASES:
        raise too_many_phases()
    lasting, broken, last = left - right, everywhere - left - right, 1 if high is None else high
    moves = []
    for age in range(last + 1):
        older = age if high is None or not age else (age + 1) % (last + 1)
        moves += [Move(age, right, min(last, 1)), Move(age, lasting, older), Move(age, broken, 0)]
    return moves
