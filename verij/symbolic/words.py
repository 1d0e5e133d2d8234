"""Integers as vectors of diagrams: two's complement, least significant bit first, the last bit repeating for ever."""

from verij.diagrams.cudd import Bdd, Manager

Word = list[Bdd]


def constant(manager: Manager, value: int) -> Word:
    width = (~value if value < 0 else value).bit_length() + 1
    return [manager.true if value >> bit & 1 else manager.false for bit in range(width)]


def extended(word: Word, width: int) -> Word:
    return word + [word[-1]] * (width - len(word))


def wrapped(word: Word, width: int) -> Word:
    word = word[:width]
    while len(word) > 1 and word[-1].node == word[-2].node:
        word.pop()
    return word


def _aligned(a: Word, b: Word, spare: int = 0) -> list[tuple[Bdd, Bdd]]:
    width = max(len(a), len(b)) + spare
    return list(zip(extended(a, width), extended(b, width), strict=True))


def choose(condition: Bdd, then: Word, otherwise: Word) -> Word:
    bits = [condition.ite(x, y) for x, y in _aligned(then, otherwise)]
    return wrapped(bits, len(bits))


def equal(a: Word, b: Word) -> Bdd:
    same = a[0].manager.true
    for x, y in _aligned(a, b):
        same -= x ^ y
    return same


def less(a: Word, b: Word) -> Bdd:
    *low, (sign_a, sign_b) = _aligned(a, b)
    is_less = a[0].manager.false
    for x, y in low:
        is_less = (x ^ y).ite(y, is_less)
    return (sign_a ^ sign_b).ite(sign_a, is_less)


def add(a: Word, b: Word, width: int, carry: Bdd | None = None) -> Word:
    carry = a[0].manager.false if carry is None else carry
    total = []
    for x, y in _aligned(a, b, spare=1)[:width]:
        differs = x ^ y
        total.append(differs ^ carry)
        carry = differs.ite(carry, x)
    return wrapped(total, width)


def subtract(a: Word, b: Word, width: int) -> Word:
    return add(a, [~bit for bit in b], width, a[0].manager.true)


def multiply(a: Word, b: Word, width: int) -> Word:
    false = a[0].manager.false
    if sum(map(bool, a)) < sum(map(bool, b)):
        a, b = b, a
    product = [false]
    for place, bit in enumerate(b):
        if bit:
            row = [false] * place + [bit & each for each in a]
            product = (subtract if place == len(b) - 1 else add)(product, row, width)
    return product


def _negated_if(condition: Bdd, word: Word, width: int) -> Word:
    return add([bit ^ condition for bit in word], [condition.manager.false], width, condition) if condition else word


def divide(a: Word, b: Word, width: int) -> tuple[Word, Word]:
    """Quotient and remainder, truncating as Java does; both are zero for a divisor of zero. By restoring division."""
    false = a[0].manager.false
    dividend, divisor = _negated_if(a[-1], a, width + 1), _negated_if(b[-1], b, width + 1)
    quotient, remainder = [false], [false]
    for bit in reversed(dividend[:-1]):
        remainder = [bit, *remainder]
        fits = ~less(remainder, divisor)
        remainder = choose(fits, subtract(remainder, divisor, width + 2), remainder)
        quotient.insert(0, fits)
    is_zero = equal(b, [false])
    signed = _negated_if(a[-1] ^ b[-1], quotient, width + 1), _negated_if(a[-1], remainder, width + 1)
    return choose(is_zero, [false], wrapped(signed[0], width)), choose(is_zero, [false], wrapped(signed[1], width))


def shift(name: str, word: Word, distance: Word, width: int) -> Word:
    false = word[0].manager.false
    if name == "ushr":
        word = [*extended(word, width), false]
    for place, bit in enumerate(extended(distance, 6)[: width.bit_length() - 1]):
        if bit:
            moved = ([false] * 2**place + word)[:width] if name == "shl" else word[2**place :] or word[-1:]
            word = choose(bit, moved, word)
    return wrapped(word, width)


def operate(name: str, a: Word, b: Word, width: int) -> Word:
    match name:
        case "add":
            return add(a, b, width)
        case "sub":
            return subtract(a, b, width)
        case "mul":
            return multiply(a, b, width)
        case "div" | "rem":
            return divide(a, b, width)[name == "rem"]
        case "min":
            return choose(less(a, b), a, b)
        case "max":
            return choose(less(a, b), b, a)
        case "and" | "or" | "xor":
            return wrapped(
                [x & y if name == "and" else x | y if name == "or" else x ^ y for x, y in _aligned(a, b)], width
            )
    return shift(name, a, b, width)


def convert(name: str, word: Word) -> Word:
    if name == "char":
        return wrapped([*extended(word, 16)[:16], word[0].manager.false], 17)
    return wrapped(word, {"byte": 8, "short": 16, "int": 32, "long": 64}[name])


def extreme(word: Word, within: Bdd, is_greatest: bool) -> int:
    """The least or greatest value that the word takes in a set that is not empty."""
    value = 0
    for place, bit in reversed(list(enumerate(word))):
        is_sign = place == len(word) - 1
        prefers_one = is_greatest != is_sign
        preferred = within & bit if prefers_one else within - bit
        within = preferred or within
        if prefers_one == bool(preferred):
            value += -(1 << place) if is_sign else 1 << place
    return value
