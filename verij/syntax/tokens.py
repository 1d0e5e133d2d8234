"""javalang's tokens with usable errors, and the values of literals."""

import math
import re
import struct
from fractions import Fraction
from typing import Any, NoReturn

from javalang import tokenizer

from verij.errors import LimitReached, Position, Refusal, Source, unsupported
from verij.limits import watch
from verij.syntax.nodes import Literal

Token = Any  # javalang has no type annotations

MAX_NESTING = 500
_CLOSER = {"(": ")", "[": "]", "{": "}"}
_ESCAPES = {"b": "\b", "t": "\t", "n": "\n", "f": "\f", "r": "\r", "s": " ", '"': '"', "'": "'", "\\": "\\"}
_QUOTED = re.compile(r"""(["'])(?:\\[btnfrs"'\\0-7]|(?!\1)[^\\\n])*\1""")
_DIGITS = r"[0-9](?:[0-9_]*[0-9])?"
_NUMBER = re.compile(
    r"0[xX][0-9a-fA-F_]*\.?[0-9a-fA-F_]*[pP][+-]?[0-9]+[fFdD]?|0[xXbB][0-9a-fA-F_]*[lL]?"
    rf"|{_DIGITS}[lL]|(?:{_DIGITS}(?:\.(?:{_DIGITS})?)?|\.{_DIGITS})(?:[eE][+-]?{_DIGITS})?[fFdD]?"
)


class _Tokenizer(tokenizer.JavaTokenizer):  # type: ignore[misc]
    def __init__(self, source: Source) -> None:
        super().__init__(source.text + "\n")
        self.source = source

    def here(self) -> Position:
        return Position(self.source, self.current_line, self.i - self.start_of_line)

    def error(self, message: str, char: str | None = None) -> NoReturn:
        if message == "Invalid unicode escape":
            found = re.search(r"\\u+(?![0-9a-fA-Fu]{4})", self.source.text)
            before = self.source.text[: found.start() if found else 0]
            at = Position(self.source, before.count("\n") + 1, len(before) - before.rfind("\n"))
            raise Refusal("syntax", "\\u needs four hexadecimal digits, even in a comment", at, "double the backslash")
        if message == "Could not process token":
            remedy = f"remove it (U+{ord(self.data[self.i]):04X}), or type a plain ASCII character in its place"
            raise Refusal("syntax", f"Java has no use for the character {char!r}", self.here(), remedy)
        raise Refusal("syntax", message.lower(), self.here(), "close it with */")

    def read_string(self) -> None:
        if self.data.startswith('"""', self.i):
            raise unsupported("a text block", self.here(), 'write an ordinary "string"')
        found = _QUOTED.match(self.data, self.i)
        if not found:
            remedy = "close it on the same line, and write a backslash as \\\\"
            raise Refusal("syntax", "this quoted text is not closed, or has an unknown escape", self.here(), remedy)
        self.j = found.end()

    def read_decimal_float_or_integer(self) -> Any:
        found = _NUMBER.match(self.data, self.i)
        if not found:
            raise Refusal("syntax", "this number is malformed", self.here(), "use the digits 0 to 9")
        self.j = found.end()
        return tokenizer.DecimalInteger

    def read_integer_or_float(self, first: str, second: str) -> Any:
        return self.read_decimal_float_or_integer()


def tokenize(source: Source) -> list[Token]:
    """The tokens of a source; the last is an end marker with a position."""
    tokens = []
    poll = watch().poll
    for token in _Tokenizer(source).tokenize():
        tokens.append(token)
        poll()
    line, column = tokens[-1].position if tokens else (1, 1)
    tokens.append(tokenizer.EndOfInput("", tokenizer.Position(line, column + (len(tokens[-1].value) if tokens else 0))))
    return tokens


def match_brackets(source: Source, tokens: list[Token]) -> dict[int, int]:
    """The index of each opening bracket's partner, as far as the brackets match."""
    partners: dict[int, int] = {}
    unclosed: list[int] = []
    for index, token in enumerate(tokens):
        if token.value in _CLOSER:
            unclosed.append(index)
            if len(unclosed) > MAX_NESTING:
                message = f"brackets nest more than {MAX_NESTING} deep"
                at = Position(source, *token.position)
                raise LimitReached("nesting-limit", message, at, "move the inner part into a method or a variable")
        elif unclosed and token.value == _CLOSER[tokens[unclosed[-1]].value]:
            partners[unclosed.pop()] = index
    return partners


def literal(text: str, at: Position, is_negated: bool = False) -> Literal:
    """`is_negated` admits the one magnitude that only fits behind a minus sign."""
    if text in ("true", "false"):
        return Literal(at, "boolean", text == "true")
    if text == "null":
        return Literal(at, "null", None)
    if text[0] in "\"'":
        return _quoted(text, at)
    digits = text.lower().replace("_", "")
    is_real = "p" in digits if digits.startswith("0x") else not digits.startswith("0b") and re.search("[.efd]", digits)
    try:
        if text.rstrip("lL").endswith("_") or text.lower().startswith(("0x_", "0b_")):
            raise ValueError(text)
        return _real(digits, at) if is_real else _integer(digits, at, is_negated)
    except ValueError:
        remedy = "a whole number that starts with 0 is octal: drop the zero" if re.match("0[0-9]", digits) else ""
        raise Refusal("syntax", f"{text[:40]} is not a Java number", at, remedy or "check its digits") from None


def _quoted(text: str, at: Position) -> Literal:
    value = re.sub(r"\\([0-3][0-7]{2}|[0-7]{1,2}|.)", lambda m: _ESCAPES.get(m[1]) or chr(int(m[1], 8)), text[1:-1])
    if text[0] == '"':
        return Literal(at, "String", value)
    if len(value) != 1 or ord(value) > 0xFFFF:
        raise Refusal("syntax", "a char holds exactly one character", at, 'write a string in "double quotes"')
    return Literal(at, "char", ord(value))


def _integer(digits: str, at: Position, is_negated: bool) -> Literal:
    kind, bits = ("long", 64) if digits.endswith("l") else ("int", 32)
    digits = digits.removesuffix("l")
    base = {"0x": 16, "0b": 2}.get(digits[:2], 8 if digits[0] == "0" and len(digits) > 1 else 10)
    value = int(digits, base)
    if value >= (2 ** (bits - 1) + is_negated if base == 10 else 2**bits):
        remedy = "add the suffix L" if kind == "int" else "use a double"
        raise Refusal("syntax", f"this number is too large for {kind}", at, remedy)
    return Literal(at, kind, value - 2**bits if value >= 2 ** (bits - 1) else value)


def _real(digits: str, at: Position) -> Literal:
    kind = "float" if digits.endswith("f") else "double"
    digits = digits.rstrip("fd")
    is_hexadecimal = digits.startswith("0x")
    try:
        value = float.fromhex(digits) if is_hexadecimal else float(digits)
        if kind == "float" and 0 < value < math.inf:
            value = _nearest_float(Fraction(value if is_hexadecimal else digits))
    except OverflowError:
        value = math.inf
    mantissa = digits[2:].partition("p")[0] if is_hexadecimal else digits.partition("e")[0]
    if value == math.inf or (value == 0 and mantissa.strip("0.")):
        raise Refusal("syntax", f"this number is out of the range of {kind}", at, "use a smaller exponent")
    return Literal(at, kind, value)


def _nearest_float(exact: Fraction) -> float:
    """Rounds once; going through a double would round twice."""
    spacing = Fraction(2) ** max(math.frexp(exact)[1] - 24, -149)
    return float(struct.unpack("<f", struct.pack("<f", float(round(exact / spacing) * spacing)))[0])
