"""Puts the weighed steps of all states together as a matrix."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from verij.errors import stale
from verij.explicit.batch import MAX_ROWS
from verij.explicit.store import StateStore
from verij.explicit.table import RowTable
from verij.explicit.weighing import Entries, Weighing, WeighingRunner
from verij.forking import Forked, can_fork
from verij.limits import watch
from verij.markov.process import not_finite
from verij.program.graph import Choose, Chooser, Program
from verij.program.operators import Column
from verij.sparse.equations import Earnings
from verij.sparse.transitions import UNIT, Matrix, Transitions

FAR = np.iinfo(np.int32).max  # the rank of a state that has none
_ERROR = FAR  # as the target of an entry
_FEW_STATES, _MANY_STATES = 2**15, 2**16
_MOST_ROWS = 2**23
_LEAST = np.finfo(np.float64).tiny  # an outcome stays possible, however unlikely


class Trail(NamedTuple):
    """The values chosen from the start of a step up to a free choice."""

    state: int
    values: tuple[int, ...]


class Steps(NamedTuple):
    transitions: Transitions
    rewards: dict[str, Earnings]
    rates: Column | None
    trails: list[Trail | None] | None = None  # for each row, unless it makes no free choice


class _Block(NamedTuple):
    """The rows of one batch's vertices at one depth."""

    matrix: Matrix  # an inner vertex is the complement of its number in order of arrival
    counts: Column  # of each vertex's rows
    columns: list[Column]  # for each row: its total weight, then what it gains and loses of each reward
    trails: list[Trail | None]


_Share = tuple[dict[int, list[_Block]], list[Column], int, int]


class Builder:
    def __init__(
        self,
        store: StateStore,
        count: int,
        step: Program,
        rewards: Sequence[str],
        is_continuous: bool,
        ranks: Column | None = None,
        keeps_trails: bool = False,
        follows: Callable[[Trail], bool] | None = None,
    ) -> None:
        """The states are the first `count` in the store. Their ranks limit the controller, as `Space` tells.

        `follows` tells which trails a scheduler takes.
        """
        self._store, self._step, self._rewards, self._is_continuous = store, step, rewards, is_continuous
        self._ranks, self._keeps_trails, self._count = ranks, keeps_trails or follows is not None, count
        self._follows = follows
        self.pairs = RowTable(1 + len(step.labels))  # of a state and labels, which are the targets if there are labels
        self._blocks: defaultdict[int, list[_Block]] = defaultdict(list)
        self._depths: list[Column] = []  # of the inner vertices
        self._inner = self._longest = self._turns = self._done = 0

    def built(self) -> Steps:
        with watch().meanwhile("building the matrix", lambda: f"{self._done:,} of {self._count:,} states"):
            self._take_all()
            return self._assembled()

    def _take_all(self) -> None:
        """Where batches share nothing, a second process takes half of the states that are left."""
        count = self._count
        runner = WeighingRunner(self._step, len(self._rewards), self._ranks is not None, self._keeps_trails)
        runner.max_rows = _MOST_ROWS
        first = count if count <= _FEW_STATES else _FEW_STATES // 8
        size = self._take(runner, range(first), first)
        middle = count if count < _MANY_STATES or size > count // 8 or self._step.labels else (first + count) // 2
        other = (
            Forked(partial(self._share, runner, range(middle, count), size)) if middle < count and can_fork() else None
        )
        self._take(runner, range(first, middle), size)
        if other:
            self._adopt(*other.result())
        else:
            self._take(runner, range(middle, count), size)

    def _share(self, runner: WeighingRunner, states: range, size: int) -> _Share:
        self._blocks, self._depths, self._inner = defaultdict(list), [], 0
        self._take(runner, states, size)
        return self._blocks, self._depths, self._longest, self._turns

    def _adopt(self, blocks: dict[int, list[_Block]], depths: list[Column], longest: int, turns: int) -> None:
        for depth, some in blocks.items():
            for block in some if depths else ():
                block.matrix.indices[block.matrix.indices < 0] -= self._inner
            self._blocks[depth] += some
        self._depths += depths
        self._inner += sum(map(len, depths))
        self._longest, self._turns = max(self._longest, longest), max(self._turns, turns)

    def _take(self, runner: WeighingRunner, states: range, size: int) -> int:
        """Gives the size for the next batch."""
        while states:
            batch, states = np.arange(states.start, min(states.start + size, states.stop)), states[size:]
            run = self._store.run(runner, partial(self._store.words, batch))
            assert isinstance(run, Weighing)
            self._add(batch, run)
            self._done += len(batch)
            # Only the steps of one batch can share vertices, so where they do, a large one saves much.
            shares = sum(len(each.rows) for each in run.passages) > 1.2 * (run.vertices - run.count) > 4 * run.count
            size = 16 * size if shares else max(min(MAX_ROWS * size // max(run.rows, 1) * 3 // 4, _FEW_STATES), 1)
        return size

    def _add(self, batch: Column, run: Weighing) -> None:
        owners, depths = run.owners, np.concatenate(run.depths)
        entries = self._entries(run)
        groups = _by_depth(depths[owners[entries.rows]]) if run.passages else {0: np.arange(len(entries.rows))}
        trails = _trails(batch, run) if self._keeps_trails else []
        if self._follows:
            is_taken = np.array([each is None or self._follows(each) for each in trails])[entries.rows]
            groups = {depth: group[is_taken[group]] for depth, group in groups.items()}
        if self._step.can_drop or self._ranks is not None or self._follows:
            groups = self._pruned(run, entries, groups)
        numbers = np.zeros(run.vertices, np.int32)
        for depth in sorted({0, *groups}, reverse=True):
            picked = groups.get(depth, batch[:0])
            some = entries if len(picked) == len(entries.rows) else _taken(entries, picked)
            if depth == 0:
                some = self._with_loops(batch, run, some)
            targets = some.targets
            if targets.max(initial=0) >= self._count:
                raise stale("the model leaves the controller's states")
            if self._step.labels:
                arrives = targets >= 0
                targets[arrives] = self.pairs.add([each[arrives].astype(np.int64) for each in (targets, *some.labels)])
            if run.passages:
                targets = np.where(targets < 0, numbers[np.maximum(~targets, 0)], targets)
            vertices, block = self._block(run, some._replace(targets=targets), trails)
            self._blocks[depth].append(block)
            if depth:
                numbers[vertices] = ~np.arange(self._inner, self._inner + len(vertices))
                self._depths.append(np.full(len(vertices), depth, np.int32))
                self._inner += len(vertices)
        self._turns = max(self._turns, run.turns)

    def _entries(self, run: Weighing) -> Entries:
        """A target inside the step is the complement of its vertex."""
        nothing = [np.array(0.0)] * (1 + len(self._rewards))
        parts = [
            Entries(np.zeros(0, np.int32), np.zeros(0, np.int32), nothing),
            *run.arrivals,
            *(each._replace(targets=~each.targets) for each in run.passages),
            *(Entries(rows, np.full(len(rows), _ERROR, np.int32), nothing) for _, rows in run.stops),
        ]
        return _joined(parts, len(self._step.labels))

    def _pruned(self, run: Weighing, entries: Entries, groups: dict[int, Column]) -> dict[int, Column]:
        """Without what is dropped, and what the supervisor forbids."""
        owners, inner = run.owners[entries.rows], np.maximum(~entries.targets, 0)
        is_live = np.zeros(run.vertices, np.bool_)
        for depth in sorted(groups, reverse=True):
            groups[depth] = kept = groups[depth][(entries.targets[groups[depth]] >= 0) | is_live[inner[groups[depth]]]]
            is_live[owners[kept]] = True
        if self._ranks is not None:
            self._supervise(run, entries, groups, is_live, self._ranks)
        is_reached = np.arange(run.vertices) < run.count
        for depth in sorted(groups) if run.passages else ():
            groups[depth] = kept = groups[depth][is_reached[owners[groups[depth]]]]
            is_reached[inner[kept]] = True
        return groups

    def _supervise(
        self, run: Weighing, entries: Entries, groups: dict[int, Column], is_live: Column, ranks: Column
    ) -> None:
        owners, inner = run.owners[entries.rows], np.maximum(~entries.targets, 0)
        is_ours, of_rows = np.zeros(run.vertices, np.bool_), np.full(run.row_count, -1)
        for rows in run.controlled_rows:
            is_ours[run.owners[rows]] = True
        for each in run.outcomes:
            of_rows[each.rows[~is_live[each.targets]]] = FAR
        ranks, distances = np.append(ranks, FAR), np.where(is_ours, FAR, -1)
        for depth in sorted(groups, reverse=True):
            rows, targets, vertices = (each[groups[depth]] for each in (entries.rows, entries.targets, owners))
            onward = np.where(targets < 0, distances[inner[groups[depth]]], ranks[np.clip(targets, 0, self._count)])
            np.maximum.at(of_rows, rows, onward)
            ours = is_ours[vertices]
            np.minimum.at(distances, vertices[ours], of_rows[rows[ours]])
            np.maximum.at(distances, vertices[~ours], of_rows[rows[~ours]])
            groups[depth] = groups[depth][~ours | (of_rows[rows] == distances[vertices])]

    def _with_loops(self, batch: Column, run: Weighing, entries: Entries) -> Entries:
        """A deadlock repeats. So does a state without a race, whose rate is 0."""
        if self._is_continuous:
            has_raced = entries.carried[0] < 0
            entries = entries if has_raced.all() else _taken(entries, np.flatnonzero(has_raced))
        elif not self._step.can_drop:
            return entries
        is_stuck = np.ones(run.count, np.bool_)
        is_stuck[run.owners[entries.rows]] = False
        stuck = np.flatnonzero(is_stuck).astype(np.int32)
        carried = [np.array(0.0 if self._is_continuous else 1.0), *[np.array(0.0)] * len(self._rewards)]
        loops = Entries(stuck, batch[stuck].astype(np.int32), carried)
        return _joined([entries, loops], len(self._step.labels)) if len(stuck) else entries

    def _block(self, run: Weighing, entries: Entries, trails: list[Trail | None]) -> tuple[Column, _Block]:
        lengths = np.bincount(entries.rows, minlength=run.row_count)
        rows = np.flatnonzero(lengths)
        rows = rows[np.argsort(run.owners[rows], kind="stable")]
        places = np.empty(run.row_count, np.int32)
        places[rows] = np.arange(len(rows))
        places, (weights, *earned) = places[entries.rows], entries.carried
        weights = np.abs(weights)
        totals = np.bincount(places, weights, len(rows))
        if self._is_continuous:
            weights = np.where(totals[places] > 0, weights / np.maximum(totals[places], _LEAST), 1)
        if not (np.isfinite(totals).all() and (self._is_continuous or np.allclose(totals, 1))):
            raise not_finite("a sum of weights")
        columns = [totals if self._is_continuous else totals[:0]]
        for name, amounts in zip(self._rewards, earned, strict=True):
            if not np.isfinite(amounts).all():
                raise not_finite(f'the reward "{name}"')
            columns += [np.bincount(places, weights * np.maximum(sign * amounts, 0), len(rows)) for sign in (1, -1)]
        # scipy sorts the entries by row; it must not see that some targets are negative.
        matrix = csr_array((np.maximum(weights, _LEAST), (places, entries.targets + self._inner)), (len(rows), FAR))
        matrix.indices -= self._inner
        self._longest = max(self._longest, int(lengths.max(initial=0)))
        counts = np.bincount(run.owners[rows])
        vertices = np.flatnonzero(counts)
        return vertices, _Block(
            matrix, counts[vertices], columns, [trails[row] for row in rows.tolist()] if trails else []
        )

    def _assembled(self) -> Steps:
        """With labels, the first layer has the rows of the states, but the targets below it are pairs."""
        blocks = [block for depth in sorted(self._blocks) for block in self._blocks[depth]]
        sizes = [sum(len(block.counts) for block in self._blocks[depth]) for depth in sorted(self._blocks)]
        self._blocks.clear()
        first = self.pairs.count if self._step.labels else self._count
        names = np.empty(self._inner, np.int32)
        names[np.argsort(np.concatenate([names[:0], *self._depths]), kind="stable")] = np.arange(self._inner) + first
        counts = np.concatenate([block.counts for block in blocks])
        columns = [np.concatenate(each) for each in zip(*(block.columns for block in blocks), strict=True)]
        trails = [trail for block in blocks for trail in block.trails] if self._keeps_trails else None
        pointers = np.concatenate([[0], *(np.diff(block.matrix.indptr) for block in blocks)]).cumsum()
        if pointers[-1] > FAR:
            raise watch().out_of_memory()
        data, indices, end = np.empty(pointers[-1]), np.empty(pointers[-1], np.int32), pointers[-1]
        while blocks:  # each is freed once it is copied
            part = blocks.pop().matrix
            inside = np.flatnonzero(part.indices < 0)
            part.indices[inside] = names[~part.indices[inside]]
            data[end - part.nnz : end], indices[end - part.nnz : end], end = part.data, part.indices, end - part.nnz
        matrix = csr_array((data, indices, pointers.astype(np.int32)), (len(pointers) - 1, first + self._inner))
        starts = None if (counts == 1).all() else np.concatenate(([0], np.cumsum(counts)))
        layers = tuple(dict.fromkeys(np.cumsum(sizes).tolist()))
        transitions = Transitions(matrix, starts, layers, np.broadcast_to(0.0, matrix.shape[0]), self._error())
        rewards = {
            name: Earnings(gain, loss if loss.any() else None)
            for name, gain, loss in zip(self._rewards, columns[1::2], columns[2::2], strict=True)
        }
        return Steps(transitions, rewards, columns[0] if self._is_continuous else None, trails)

    def _error(self) -> float:
        """Each choice on the way adds up its weights, divides and multiplies; a row is added up three times."""
        nodes, most = self._step.nodes, [0] * len(self._step.nodes)
        for index, node in reversed(list(enumerate(nodes))):
            is_weighed = isinstance(node, Choose) and node.chooser in (Chooser.CHANCE, Chooser.RACE)
            most[index] = 3 * is_weighed + max([most[each] for each in node.next], default=0)
        return UNIT * (most[0] * (1 + self._turns) + 3 * self._longest + 4)


def _by_depth(depths: Column) -> dict[int, Column]:
    groups = np.split(np.argsort(depths, kind="stable"), np.cumsum(np.bincount(depths))[:-1])
    return {depth: group for depth, group in enumerate(groups) if len(group)}


def _taken(entries: Entries, picked: Column) -> Entries:
    rows, targets, carried, labels = entries
    return Entries(rows[picked], targets[picked], [each[picked] for each in carried], [each[picked] for each in labels])


def _joined(parts: list[Entries], labels: int) -> Entries:
    """A part without labels gets zeros."""

    def column(values: list[Column | int]) -> Column:
        return np.concatenate([np.broadcast_to(each, len(part.rows)) for each, part in zip(values, parts, strict=True)])

    return Entries(
        np.concatenate([part.rows for part in parts]),
        np.concatenate([part.targets for part in parts]),
        [column([part.carried[place] for part in parts]) for place in range(len(parts[0].carried))],
        [column([part.labels[place] if part.labels else 0 for part in parts]) for place in range(labels)],
    )


def _trails(batch: Column, run: Weighing) -> list[Trail | None]:
    trails = dict(enumerate(Trail(state, ()) for state in batch.tolist()))
    found: list[Trail | None] = [None] * run.row_count
    for rows, parents, values, is_free in run.descents:
        added = [()] * len(rows) if values is None else [(value,) for value in values.tolist()]
        for row, parent, value in zip(rows.tolist(), parents.tolist(), added, strict=True):
            trails[row] = Trail(trails[parent].state, trails[parent].values + value)
            found[row] = trails[row] if is_free else None
    return found
