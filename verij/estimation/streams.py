"""A stream of random numbers for each run, which depends on the seed and the run's number alone.

So a run is the same in any batch and on any worker. The generator is SplitMix64 (Steele, Lea and Flood, OOPSLA 2014).
"""

import hashlib

import numpy as np

from verij.program.operators import Column

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_ROUNDS = (np.uint64(30), np.uint64(0xBF58476D1CE4E5B9)), (np.uint64(27), np.uint64(0x94D049BB133111EB))


def _mixed(bits: Column) -> Column:
    for shift, factor in _ROUNDS:
        bits = bits >> shift ^ bits
        bits *= factor
    bits ^= bits >> np.uint64(31)
    return bits


def streams_of(seed: int, runs: range) -> Column:
    base = np.uint64(int.from_bytes(hashlib.sha256(str(seed).encode()).digest()[:8]))
    return _mixed(base + np.arange(runs.start, runs.stop, dtype=np.uint64) * _GOLDEN)


def uniform(streams: Column, rows: Column | slice) -> Column:
    """The next number of each of these streams, strictly between 0 and 1."""
    streams[rows] = advanced = streams[rows] + _GOLDEN
    return np.asarray(((_mixed(advanced) >> np.uint64(12)).view(np.int64) + 0.5) * 2.0**-52)


def normal(first: Column, second: Column) -> Column:
    """From two uniform numbers (Box and Muller, Annals of Mathematical Statistics 29(2), 1958)."""
    return np.asarray(np.sqrt(-2 * np.log(first)) * np.cos(2 * np.pi * second))
