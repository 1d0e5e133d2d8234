"""Expressions parse to the trees that javac gives them."""

import random
import subprocess

import pytest
from commands import ROOT

from verij.errors import Refusal, Source
from verij.syntax import nodes
from verij.syntax.parser import parse_expression

_KINDS = {
    "+": "PLUS", "-": "MINUS", "*": "MULTIPLY", "/": "DIVIDE", "%": "REMAINDER", "&": "AND", "|": "OR", "^": "XOR",
    "<<": "LEFT_SHIFT", ">>": "RIGHT_SHIFT", ">>>": "UNSIGNED_RIGHT_SHIFT", "&&": "CONDITIONAL_AND",
    "||": "CONDITIONAL_OR", "<": "LESS_THAN", ">": "GREATER_THAN", "<=": "LESS_THAN_EQUAL",
    ">=": "GREATER_THAN_EQUAL", "==": "EQUAL_TO", "!=": "NOT_EQUAL_TO",
}  # fmt: skip
_UNARY = {"+": "UNARY_PLUS", "-": "UNARY_MINUS", "!": "LOGICAL_COMPLEMENT", "~": "BITWISE_COMPLEMENT"}


def _expression(chance, depth):
    if depth == 0:
        return chance.choice(["a", "b", "N", "1", "25", "this.x", "true"])
    a, b, c = (_expression(chance, chance.randrange(depth)) for _ in range(3))
    binary, type_ = chance.choice(list(_KINDS)), chance.choice(["int", "Car", "a.B", "int[]", "List<Car>"])
    return chance.choice(
        [
            *[f"({a})", f"{a} {binary} {b}", f"({a}) {binary} ({b})", f"{chance.choice('+-!~')} {a}"] * 3,
            f"({type_}) {a}",
            f"{a} ? {b} : {c}",
            f"({a}).f",
            f"({a})[{b}]",
            f"a.m({a}, {b})",
            f"({a}).m({b}).g",
            f"({a})++",
            f"--({a})",
            f"(a {chance.choice(['=', '+=', '>>>=', '&='])} {a})",
            f"({a} instanceof Car)",
            f"m(x -> {a}, (x, y) -> {b}, this::m)",
            f"new Car({a}).f",
        ]
    )


def _type_text(name):
    arguments = f"<{', '.join(map(_type_text, name.arguments))}>" if name.arguments else ""
    return name.name + arguments + "[]" * name.dimensions


def _text(tree):
    def node(head, *parts):
        return f"({' '.join([head, *map(_text, parts)])})"

    match tree:
        case nodes.Literal():
            return str(tree.value).lower()
        case nodes.Parenthesised():
            return node("()", tree.inner)
        case nodes.Unary():
            return node(_UNARY[tree.operator], tree.operand)
        case nodes.Increment():
            return node(
                f"{'POST' if tree.is_postfix else 'PRE'}FIX_{'IN' if tree.operator == '+' else 'DE'}CREMENT",
                tree.operand,
            )
        case nodes.Binary():
            return node(_KINDS[tree.operator], tree.left, tree.right)
        case nodes.Assignment():
            return node(f"{_KINDS[tree.operator]}_ASSIGNMENT" if tree.operator else "=", tree.target, tree.value)
        case nodes.Conditional():
            return node("?", tree.condition, tree.then, tree.otherwise)
        case nodes.Cast() | nodes.InstanceOf():
            return node(f"{type(tree).__name__.lower()} {_type_text(tree.type)}", tree.operand)
        case nodes.Index():
            return node("[]", tree.array, tree.index)
        case nodes.Select():
            return node(f".{tree.name}", tree.target)
        case nodes.MethodReference():
            return node(f"::{tree.name}", tree.target)
        case nodes.Lambda():
            return node(f"lambda {len(tree.parameters)}", tree.body)
        case nodes.New():
            return node(f"new {_type_text(tree.type)}", *tree.arguments)
        case nodes.Call():
            return node(f"call {node(f'.{tree.name}', tree.target) if tree.target else tree.name}", *tree.arguments)
    return "this" if isinstance(tree, nodes.This) else tree.name


def _parsed(text):
    try:
        return _text(parse_expression(Source("test", text)))
    except Refusal:
        return "error"


def test_random_expressions_have_javacs_trees(java):
    chance = random.Random(1)
    texts = [_expression(chance, 4) for _ in range(3000)]
    command = ["java", ROOT / "tests" / "jvm" / "Trees.java"]
    trees = subprocess.run(command, input="\n".join(texts), capture_output=True, text=True, check=True, timeout=200)
    expected = dict(zip(texts, trees.stdout.splitlines(), strict=True))
    assert list(expected.values()).count("error") < len(expected) / 10
    assert {text: _parsed(text) for text in texts} == expected


@pytest.mark.parametrize(
    ("text", "type_", "value"),
    [
        ("0xFFFFFFFF", "int", -1),
        ("017", "int", 15),
        ("0b1_01", "int", 5),
        ("0x7fff_ffff_ffffL", "long", 2**47 - 1),
        ("1e-3", "double", 0.001),
        (".5f", "float", 0.5),
        ("010.5", "double", 10.5),
        ("0x1p3", "double", 8.0),
        ("0xfd", "int", 253),
        ("1.00000005960464478f", "float", 1 + 2**-23),  # just above a tie, which a double would round onto
        (r"'\101'", "char", 65),
        (r"'\u00e9'", "char", 233),
        (r'"a\s\"\\"', "String", 'a "\\'),
    ],
)
def test_literal(text, type_, value):
    literal = parse_expression(Source("test", text))
    assert (literal.type, literal.value) == (type_, value)


@pytest.mark.parametrize(
    "text", ["09", "2147483648", "1_", "0x", "'ab'", "''", "a > > 2", "1e999", '"a\nb"', "1.5L", "(a"]
)
def test_invalid_java_is_refused(text):
    assert _parsed(text) == "error"
