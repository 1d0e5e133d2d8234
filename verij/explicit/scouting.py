"""Widens a search whose layers are many and narrow, as with clocks, where each layer costs numpy's overhead.

A random run goes far ahead and leaves some of its states behind. They are reachable, and the search goes on from all.
"""

from itertools import islice

from verij.explicit.probe import Probe
from verij.explicit.store import StateStore
from verij.space import Task

_NARROW = range(4, 1000)  # states in a layer; below that, the run would be most of the search
_PATIENCE = 64  # narrow layers in a row
_STRIDE = 32  # steps from one state that is left behind to the next
_FIRST_LENGTH, _MAX_LENGTH = 32, 1024  # in strides
_MAX_KNOWN = 6  # in a row, which show that the run has stopped getting further


class Scout:
    def __init__(self, task: Task, store: StateStore) -> None:
        self._task, self._store = task, store
        self._probe: Probe | None = None
        self._narrow_layers, self._patience, self._length = 0, _PATIENCE, _FIRST_LENGTH
        self.steps = 0  # no state that it has added is deeper than this and the layers so far

    def after_layer(self, width: int) -> None:
        self._narrow_layers = self._narrow_layers + 1 if width in _NARROW else 0
        if self._narrow_layers < self._patience:
            return
        task, store = self._task, self._store
        self._probe = self._probe or Probe(
            task.start, task.step, task.within, task.goes_past_errors, is_measuring=False
        )
        run, before, known = self._probe.onward(store.state(len(store) - 1)), len(store), 0
        for state in islice(run, _STRIDE, _STRIDE * self._length + 1, _STRIDE):
            count = len(store)
            known, self.steps = 0 if store.number(state) == count else known + 1, self.steps + _STRIDE
            if known == _MAX_KNOWN:
                break
        has_paid = 2 * (len(store) - before) > self._length
        self._length = min(4 * self._length, _MAX_LENGTH) if has_paid else self._length
        self._narrow_layers, self._patience = 0, _PATIENCE // 8 if has_paid else 4 * self._patience
