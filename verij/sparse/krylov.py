"""Bi-CGSTAB (van der Vorst, SIAM J. Sci. Stat. Comput. 13(2), 1992). It proves nothing: callers check its results.

scipy's takes the right side as its shadow vector, and so breaks down where that is sparse, as here it mostly is.
"""

from collections.abc import Callable

import numpy as np

from verij.limits import watch
from verij.program.operators import Column

Operator = Callable[[Column], Column]
_PATIENCE = 60  # iterations without progress, besides as many as have brought it


def largest(values: Column) -> float:
    return float(max(values.max(initial=0), -values.min(initial=0)))


def _dot(a: Column, b: Column) -> np.float64:
    """Not by BLAS, whose threads cost more than they bring here, above all on a busy machine."""
    product: np.float64 = np.einsum("i,i", a, b)
    return product


def fixed_point(step: Operator, b: Column, tolerance: float, degree: int, is_enough: Callable[[int], bool]) -> Column:
    """Roughly the x = b + step(x). A higher degree is slower and surer: it tends to plain iteration.

    `is_enough` hears how many more steps have been taken, and may end the work early.
    """

    def spread(x: Column) -> Column:
        total = x.copy()
        for _ in range(degree - 1):
            x = 0.25 * x + 0.75 * step(x)  # lazy, so that a periodic chain settles
            total += x
        return total

    def left_side(x: Column) -> Column:
        x = x if degree == 1 else spread(x)
        result = step(x)
        return np.subtract(x, result, out=result)

    return spread(_solution(left_side, b, tolerance, lambda: is_enough(2 * degree)))


def _solution(left_side: Operator, b: Column, tolerance: float, is_enough: Callable[[], bool]) -> Column:
    size = largest(b)
    if not size > 0:
        return np.zeros(len(b))
    x, residual, scratch = np.zeros(len(b)), b / size, np.empty(len(b))
    shadow, direction = np.random.default_rng(0).random(len(b)), residual.copy()
    best, least, best_at = x.copy(), 1.0, 0
    rho = _dot(shadow, residual)

    def add(target: Column, factor: float, vector: Column) -> None:
        target += np.multiply(vector, factor, out=scratch)

    for turn in range(1, 2**31):
        watch().poll()
        image = left_side(direction)
        alpha = rho / _dot(shadow, image)
        add(x, alpha, direction)
        add(residual, -alpha, image)
        second = left_side(residual)
        omega = _dot(second, residual) / (_dot(second, second) or 1)
        add(x, omega, residual)
        add(residual, -omega, second)
        norm = largest(residual)
        if norm * size <= tolerance:
            return x * size
        if norm < least / 2:
            best[:], least, best_at = x, norm, turn
        if not np.isfinite(norm) or turn > 2 * best_at + _PATIENCE or is_enough():
            break
        previous, rho = rho, _dot(shadow, residual)
        add(direction, -omega, image)
        direction *= rho / previous * alpha / omega
        direction += residual
    return best * size
