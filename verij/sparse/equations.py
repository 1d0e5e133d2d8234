"""Brings a process's equations into the form that the solvers need."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from verij.markov.bounds import Bounds, difference
from verij.markov.process import negative_cycle
from verij.program.operators import Column
from verij.sparse.averages import chain_averages, decision_averages
from verij.sparse.chains import Chain, is_within
from verij.sparse.decisions import optimal
from verij.sparse.exactness import snapped
from verij.sparse.structure import Structure, components
from verij.sparse.sweeping import swept
from verij.sparse.transitions import Transitions

FEW_VERTICES = 500  # for which policy iteration is quick, and gives narrower bounds


class Earnings(NamedTuple):
    """For each row; neither is negative."""

    gain: Column
    loss: Column | None

    def of(self, rows: Column) -> Earnings:
        return Earnings(self.gain[rows], None if self.loss is None else self.loss[rows])

    @property
    def net(self) -> Column:
        return self.gain if self.loss is None else self.gain - self.loss

    @staticmethod
    def split(amounts: Column) -> Earnings:
        return Earnings(np.maximum(amounts, 0), np.maximum(-amounts, 0) if (amounts < 0).any() else None)


def padded(transitions: Transitions, of_states: Column, inside: float) -> Column:
    """With this value for the vertices inside steps."""
    extra = transitions.vertices - transitions.states
    return np.concatenate((of_states, np.full(extra, inside, of_states.dtype))) if extra else of_states


def chain_total(chain: Transitions, unknown: Column, earnings: Earnings, precision: float) -> Bounds[Column]:
    """Until the unknown states are left."""
    gain, loss = (None if each is None else _of_steps(chain, each)[unknown] for each in earnings)
    assert gain is not None
    system = chain.restricted(padded(chain, unknown, True))[0]
    found = snapped(
        system, padded(system, Earnings(gain, loss).net, 0), True, Chain(system).signed(gain, loss, precision)
    )
    return _taken(found, np.maximum(np.cumsum(unknown) - 1, 0))


def best_total(
    process: Transitions,
    vertices: Column,
    usable: Column | None,
    earnings: Earnings,
    is_max: bool,
    can_linger: bool,
    precision: float,
) -> Bounds[Column]:
    """Until the vertices are left. An end component that earns nothing becomes one vertex (de Alfaro, 1997)."""
    system, rows = process.restricted(vertices, usable)
    earnings, places = earnings.of(rows), np.maximum(np.cumsum(vertices[: process.states]) - 1, 0)
    is_large = system.vertices > FEW_VERTICES and earnings.loss is None
    if is_large and (found := swept(system, earnings.gain, is_max, precision)):
        return _taken(snapped(system, earnings.gain, is_max, found), places)
    if can_linger:
        structure, is_free = Structure(system), earnings.gain == 0
        if earnings.loss is not None:
            if earnings.loss[structure.end_components(np.ones(system.rows, np.bool_))[1]].any():
                raise negative_cycle()
            is_free &= earnings.loss == 0
        classes, inside = structure.end_components(is_free)
        if inside.any():
            system, rows = system.merged(classes, np.flatnonzero(~inside))
            earnings, places = earnings.of(rows), classes[places]
    found = optimal(system, *earnings, is_max, precision)
    return _taken(snapped(system.unlayered(), earnings.net, is_max, found), places)


def chain_average(chain: Transitions, earnings: Earnings, time: Column, precision: float) -> Bounds[Column]:
    gain, loss = (None if each is None else _of_steps(chain, each) for each in earnings)
    assert gain is not None
    classes = components(chain.matrix)
    is_left = np.zeros(int(classes.max()) + 1, np.bool_)
    if classes.any():
        sources = chain.of_entries(classes)
        is_left[sources[sources != classes[chain.matrix.indices]]] = True
    is_bottom = ~is_left[classes]
    recurrent, bottom = is_bottom[: chain.states], chain.restricted(is_bottom)[0]
    classes = (np.cumsum(~is_left) - 1)[classes[: chain.states][recurrent]]

    def average(reward: Column) -> Bounds[Column]:
        low, high, _ = chain_averages(bottom, classes, reward[recurrent], time[recurrent], precision / 2)
        if is_within(overall := Bounds(low.min(keepdims=True), high.max(keepdims=True)), precision):
            return _taken(overall, np.zeros(chain.states, np.intp))
        ends = np.zeros((2, chain.states))
        ends[:, recurrent] = low[classes], high[classes]
        if not recurrent.all():
            before = Chain(chain.restricted(padded(chain, ~recurrent, True))[0])
            for side, end in enumerate(ends):
                end[~recurrent] = before.bounds(chain.step(end)[~recurrent], precision / 4)[:2][side]
        return Bounds(*ends)

    return average(gain) if loss is None else difference(average(gain), average(loss))


def best_average(process: Transitions, earnings: Earnings, is_max: bool, precision: float) -> Bounds[Column]:
    """The best of each end component, then the best way to those (Ashok and others, CAV 2017)."""
    structure = Structure(process)
    classes, inside = structure.end_components(np.ones(process.rows, np.bool_))
    is_member = np.bincount(process.owners[inside], minlength=process.vertices) > 0
    system, rows = process.restricted(is_member, inside)
    names, numbers = np.unique(classes[is_member][: system.states], return_inverse=True)
    gain, loss = earnings.of(rows)
    low, high, _ = decision_averages(system, numbers, earnings.of(rows).net, is_max, precision / 2)
    if loss is None:
        low = np.maximum(low, 0)
        if not is_max:
            high[np.isin(names, classes[process.owners[structure.end_components(earnings.gain == 0)[1]]])] = 0
    # One row of each component is kept, to stand for staying there.
    staying = rows[np.unique(classes[process.owners[rows]], return_index=True)[1]]
    merged, kept = process.merged(classes, np.sort(np.concatenate((np.flatnonzero(~inside), staying))))
    stays = inside[kept]
    merged.matrix.data[merged.of_entries(stays)] = 0
    merged.matrix.eliminate_zeros()
    merged, ends = replace(merged, exits=stays * 1.0), []
    for side, values in enumerate((low, high)):
        earned = np.zeros(merged.rows)
        earned[stays] = values
        ends.append(optimal(merged, *Earnings.split(earned), is_max, precision / 4)[:2][side])
    size = None if loss is None else np.full(merged.vertices, (gain + loss).max())
    return _taken(Bounds(ends[0], ends[1], size), classes[: process.states])


def _of_steps(chain: Transitions, earned: Column) -> Column:
    return earned if chain.vertices == chain.states else chain.step(np.zeros(chain.states), earned=earned)


def _taken(found: Bounds[Column], places: Column) -> Bounds[Column]:
    return found.mapped(lambda each: each[places])
