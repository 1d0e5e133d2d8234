"""Java's primitive operators: the one table behind constant folding and both engines.

Every operator is total. Where Java throws (division by zero), the compiler tests first, and the value here is unused.
A `float` is a double that the operator "float" has rounded.
"""

import math
import struct
from collections.abc import Callable
from enum import Enum
from functools import cache
from threading import get_ident
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Column = NDArray[Any]


class Sort(Enum):
    BOOL = "boolean"
    INT = "int"
    LONG = "long"
    DOUBLE = "double"
    REF = "reference"  # the number of a heap cell; 0 is null

    __hash__ = object.__hash__  # Enum's own is written in Python, and sorts are hashed constantly


BOOL, INT, LONG, DOUBLE, REF = Sort
WIDTH = {INT: 32, LONG: 64}
DTYPE: dict[Sort, Any] = {BOOL: np.bool_, INT: np.int32, LONG: np.int64, DOUBLE: np.float64, REF: np.int32}
_NAN_BITS = 0x7FF8000000000000
_TABLE_BITS, _SCRAMBLER = 16, 0x2545F4914F6CDD1D


class Operator(NamedTuple):
    result: Sort
    scalar: str  # Python source over {0} and {1}, which stand for plain names
    batch: Callable[..., Any]
    wraps: bool = False  # whether `scalar` may leave the range of the result


def wrapped(source: str, width: int) -> str:
    return f"((({source}) + {2 ** (width - 1)} & {2**width - 1}) - {2 ** (width - 1)})"


def to_bits(value: float) -> int:
    """As `Double.doubleToLongBits`: how a state holds a double."""
    return int(struct.unpack("<q", struct.pack("<d", value))[0]) if value == value else _NAN_BITS


def from_bits(bits: int) -> float:
    return float(struct.unpack("<d", struct.pack("<q", bits))[0])


def column_bits(values: Column) -> Column:
    return np.where(values != values, _NAN_BITS, np.asarray(values).view(np.int64))


def _quotient(a: int, b: int) -> int:
    return 0 if b == 0 else a // b if (a < 0) == (b < 0) else -(-a // b)


def _remainder(a: int, b: int) -> int:
    return a - b * _quotient(a, b) if b else 0


def _batch_quotient(a: Column, b: Column) -> Column:
    return np.asarray(a // b if _is_natural_by_constant(a, b) else (a - np.fmod(a, b)) // b)


def _batch_remainder(a: Column, b: Column) -> Column:
    return np.asarray(a - a // b * b if _is_natural_by_constant(a, b) else np.fmod(a, b))


def _is_natural_by_constant(a: Column, b: Column) -> bool:
    """Then rounding down is right, which numpy does with vector instructions."""
    return bool(a.size > 1000 and not b.ndim and b > 0 and a.min() >= 0)


def _divide(a: float, b: float) -> float:
    return a / b if b else a * math.copysign(math.inf, b)


def _truncate(value: float, width: int) -> int:
    limit: int = 2 ** (width - 1)
    return 0 if value != value else limit - 1 if value >= limit else -limit if value <= -limit else int(value)


def _batch_truncate(sort: Sort) -> Callable[[Column], Column]:
    limit = 2 ** (WIDTH[sort] - 1)

    def truncate(values: Column) -> Column:
        if (fits := np.abs(values) < limit).all():
            return values.astype(DTYPE[sort])
        whole = np.where(fits, values, 0).astype(DTYPE[sort])
        return np.where(values >= limit, limit - 1, np.where(values <= -limit, -limit, whole))

    return truncate


def _round_to_float(value: float) -> float:
    try:
        return float(struct.unpack("<f", struct.pack("<f", value))[0])
    except OverflowError:
        return math.copysign(math.inf, value)


def _like_numpy(function: np.ufunc) -> Callable[..., float]:
    """For functions that IEEE 754 defines exactly, so that numpy's answer is Java's."""

    def apply(*values: float) -> float:
        with np.errstate(all="ignore"):
            return float(function(*values))

    return apply


def _extreme(function: np.ufunc, of_equals: np.ufunc) -> Callable[[Any, Any], Any]:
    """Java's min or max: NaN wins, as in numpy, and -0.0 is below 0.0."""

    def extreme(a: Any, b: Any) -> Any:
        found = function(a, b)
        if found.all():
            return found
        return np.where(
            a == b, of_equals(*(np.asarray(each).view(np.int64) for each in (a, b))).view(np.float64), found
        )

    return extreme


_minimum, _maximum = _extreme(np.minimum, np.bitwise_or), _extreme(np.maximum, np.bitwise_and)


def _library_function(name: str, special: np.ufunc) -> tuple[Callable[..., float], Callable[..., Column]]:
    """Both forms call the C library: numpy's vector code can differ from it in the last place."""
    function, beyond_domain = getattr(math, name), _like_numpy(special)

    def scalar(*values: float) -> float:
        if name == "pow" and (values[1] != values[1] or (abs(values[0]) == 1 and math.isinf(values[1]))):
            return math.nan  # C says 1
        try:
            return float(function(*values))
        except ValueError, OverflowError:
            return beyond_domain(*values)

    def batch(*columns: Column) -> Column:
        whole = np.broadcast_arrays(*columns)
        lists = [each.reshape(-1).tolist() for each in whole]
        try:
            return np.fromiter(map(function, *lists, strict=True), np.float64, len(lists[0])).reshape(whole[0].shape)
        except ValueError, OverflowError:
            return np.array(list(map(scalar, *lists, strict=True))).reshape(whole[0].shape)

    return scalar, _power if name == "pow" else _remembering(batch) if special.nin == 1 else batch


def _power(base: Column, exponent: Column) -> Column:
    found = np.float_power(base, exponent)  # which, unlike numpy's power, always calls the C library
    if np.isfinite(exponent).all():
        return np.asarray(found)
    return np.where((exponent != exponent) | ((np.abs(base) == 1) & np.isinf(exponent)), np.nan, found)


def _remembering(function: Callable[[Column], Column]) -> Callable[[Column], Column]:
    """Models ask about the same few numbers again and again. Each has one place in a table, by its hash."""

    @cache
    def table(thread: int) -> tuple[Column, Column]:
        return np.zeros(2**_TABLE_BITS, np.int64), np.full(2**_TABLE_BITS, function(np.zeros(())))

    def remembered(values: Column) -> Column:
        if not values.ndim:
            return function(values)
        (keys, results), bits = table(get_ident()), values.view(np.int64)
        places = (bits ^ bits >> 31) * _SCRAMBLER >> 64 - _TABLE_BITS
        found, new = results.take(places), np.flatnonzero(keys.take(places) != bits)
        if len(new):
            keys[places[new]] = bits[new]
            found[new] = function(values[new])
            kept = new[keys.take(places[new]) == bits[new]]
            results[places[kept]] = found[kept]
        return found

    return remembered


# What `Operator.scalar` may call.
RUNTIME: dict[str, Any] = {
    "quotient": _quotient,
    "remainder": _remainder,
    "divide": _divide,
    "truncate": _truncate,
    "round_to_float": _round_to_float,
    "long_to_float": lambda value: float(np.int64(value).astype(np.float32)),
    "to_bits": to_bits,
    "from_bits": from_bits,
    "minimum": lambda a, b: float(_minimum(a, b)),
    **{name: _like_numpy(getattr(np, name)) for name in ("fmod", "floor", "ceil", "rint", "sqrt")},
}


def _converter(*dtypes: Any) -> Callable[[Column], Column]:
    def convert(values: Column) -> Column:
        for dtype in dtypes:
            values = values.astype(dtype)
        return values

    return convert


def _integer_operators(sort: Sort) -> dict[str, Operator]:
    width, dtype = WIDTH[sort], DTYPE[sort]
    unsigned = np.uint32 if sort is INT else np.uint64
    distance = f"({{1}} & {width - 1})"
    return {
        "add": Operator(sort, "{0} + {1}", np.add, wraps=True),
        "sub": Operator(sort, "{0} - {1}", np.subtract, wraps=True),
        "mul": Operator(sort, "{0} * {1}", np.multiply, wraps=True),
        "div": Operator(sort, "quotient({0}, {1})", _batch_quotient, wraps=True),
        "rem": Operator(sort, "{0} % {1} if {0} >= 0 < {1} else remainder({0}, {1})", _batch_remainder),
        "and": Operator(sort, "{0} & {1}", np.bitwise_and),
        "or": Operator(sort, "{0} | {1}", np.bitwise_or),
        "xor": Operator(sort, "{0} ^ {1}", np.bitwise_xor),
        "shl": Operator(sort, f"{{0}} << {distance}", lambda a, b: a << (b & width - 1), wraps=True),
        "shr": Operator(sort, f"{{0}} >> {distance}", lambda a, b: a >> (b & width - 1)),
        "ushr": Operator(
            sort,
            f"({{0}} & {2**width - 1}) >> {distance}",
            lambda a, b: (a.astype(unsigned) >> (b & width - 1).astype(unsigned)).astype(dtype),
            wraps=True,
        ),
        "min": Operator(sort, "{0} if {0} < {1} else {1}", np.minimum),
        "max": Operator(sort, "{0} if {0} > {1} else {1}", np.maximum),
        "lt": Operator(BOOL, "{0} < {1}", np.less),
        "double": Operator(DOUBLE, "float({0})", _converter(np.float64)),
        "float": Operator(DOUBLE, "long_to_float({0})", _converter(np.float32, np.float64)),
    }


def _double_operators() -> dict[str, Operator]:
    table = {
        "add": Operator(DOUBLE, "{0} + {1}", np.add),
        "sub": Operator(DOUBLE, "{0} - {1}", np.subtract),
        "mul": Operator(DOUBLE, "{0} * {1}", np.multiply),
        "div": Operator(DOUBLE, "divide({0}, {1})", np.divide),
        "rem": Operator(DOUBLE, "fmod({0}, {1})", np.fmod),
        "neg": Operator(DOUBLE, "-{0}", np.negative),
        "abs": Operator(DOUBLE, "abs({0})", np.abs),
        "min": Operator(DOUBLE, "{0} if {0} < {1} else {1} if {1} < {0} else minimum({0}, {1})", _minimum),
        "max": Operator(DOUBLE, "{0} if {0} > {1} else {1} if {1} > {0} else -minimum(-{0}, -{1})", _maximum),
        "lt": Operator(BOOL, "{0} < {1}", np.less),
        "le": Operator(BOOL, "{0} <= {1}", np.less_equal),
        "int": Operator(INT, "truncate({0}, 32)", _batch_truncate(INT)),
        "long": Operator(LONG, "truncate({0}, 64)", _batch_truncate(LONG)),
        "float": Operator(DOUBLE, "round_to_float({0})", _converter(np.float32, np.float64)),
        "doubleToLongBits": Operator(LONG, "to_bits({0})", column_bits),
    }
    for name in ("floor", "ceil", "rint", "sqrt"):
        table[name] = Operator(DOUBLE, f"{name}({{0}})", getattr(np, name))
    unary = ("exp", "expm1", "log", "log10", "log1p", "cbrt", "sin", "cos", "tan", "sinh", "cosh", "tanh")
    for name in (*unary, "asin", "acos", "atan", "pow", "atan2", "hypot"):
        special = getattr(np, name)
        RUNTIME[name], batch = _library_function(name, special)
        table[name] = Operator(DOUBLE, f"{name}({{0}}, {{1}})" if special.nin == 2 else f"{name}({{0}})", batch)
    return table


_BY_SORT: dict[Sort, dict[str, Operator]] = {
    BOOL: {
        "not": Operator(BOOL, "not {0}", np.logical_not),
        "and": Operator(BOOL, "{0} and {1}", np.logical_and),
        "or": Operator(BOOL, "{0} or {1}", np.logical_or),
    },
    INT: _integer_operators(INT)
    | {
        "byte": Operator(INT, wrapped("{0}", 8), _converter(np.int8, np.int32)),
        "short": Operator(INT, wrapped("{0}", 16), _converter(np.int16, np.int32)),
        "char": Operator(INT, "{0} & 65535", _converter(np.uint16, np.int32)),
        "long": Operator(LONG, "{0}", _converter(np.int64)),
    },
    LONG: _integer_operators(LONG) | {"int": Operator(INT, "{0}", _converter(np.int32), wraps=True)},
    DOUBLE: _double_operators(),
    REF: {},
}
# By name and the sort of the operands.
OPERATORS = {
    (name, sort): operator
    for sort, table in _BY_SORT.items()
    for name, operator in (table | {"eq": Operator(BOOL, "{0} == {1}", np.equal)}).items()
}


def scalar_source(name: str, sort: Sort, operands: list[str], may_overflow: bool = True) -> str:
    operator = OPERATORS[name, sort]
    source = operator.scalar.format(*operands)
    return wrapped(source, WIDTH[operator.result]) if operator.wraps and may_overflow else source


@cache
def scalar_function(name: str, sort: Sort) -> Callable[..., Any]:
    function: Callable[..., Any] = eval(f"lambda a, b=None: {scalar_source(name, sort, ['a', 'b'])}", RUNTIME)
    return function
