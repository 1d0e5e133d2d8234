"""Random small models. Each has one statement a line, so that a JVM and verij must name the same line for an error."""

import random

_VALUES = {
    "int": "0 1 -1 2 3 7 -8 31 32 100 65536 Integer.MAX_VALUE Integer.MIN_VALUE 0x7F 017",
    "long": "0L 1L -1L 5L 63L 4294967296L Long.MAX_VALUE Long.MIN_VALUE 9007199254740993L",
    "double": "0.0 -0.0 0.5 -1.5 2.5 1e10 1e19 0.1 Double.NaN Double.POSITIVE_INFINITY Double.MIN_VALUE",
    "float": "0f 0.1f -2.5f 16777217f 1e30f Float.NaN",
    "byte": "(byte)0 (byte)127 (byte)-128 (byte)3",
    "short": "(short)1 (short)32767 (short)-32768",
    "char": "'a' (char)0 (char)65535",
}
_WHOLE = ("int", "long", "byte", "short", "char")


def random_model(seed):
    chance = random.Random(seed)
    return (_Arithmetic if seed % 4 == 0 else _Objects)(chance).text()


class _Arithmetic:
    """Operators, casts and Math, on values at the edges of their types."""

    def __init__(self, chance):
        self.pick, self.chance = chance.choice, chance
        self.variables = {name: self.pick(list(_VALUES)) for name in "abc"}

    def number(self, depth, whole=False):
        pick = self.pick
        kinds = _WHOLE if whole else tuple(_VALUES)
        usable = [name for name, kind in self.variables.items() if kind in kinds]
        if depth == 0:
            return pick(usable) if usable and self.chance.random() < 0.7 else pick(_VALUES[pick(kinds)].split())

        def sub(whole=whole):
            return self.number(self.chance.randrange(depth), whole)

        forms = [
            lambda: f"({sub()} {pick('+-*')} {sub()})",
            lambda: f"({sub()} {pick('+-*/%')} {sub()})",
            lambda: f"({sub(True)} {pick(['&', '|', '^', '<<', '>>', '>>>'])} {sub(True)})",
            lambda: f"(({pick(kinds)}) {sub(False)})",
            lambda: f"({pick('-+')} {sub()})",
            lambda: f"(~{sub(True)})",
            lambda: f"({self.truth(depth - 1)} ? {sub()} : {sub()})",
            lambda: f"Math.{pick(['min', 'max'])}({sub()}, {sub()})",
            lambda: f"Math.{pick(['floorDiv', 'floorMod', 'addExact', 'subtractExact'])}({sub(True)}, {sub(True)})",
            lambda: f"Math.abs({sub()})",
            lambda: f"Math.round({sub(False)})",
            lambda: f"Double.compare({sub(False)}, {sub(False)})",
            lambda: f"Long.{pick(['signum', 'bitCount', 'numberOfTrailingZeros', 'highestOneBit'])}({sub(True)})",
        ]
        if usable:
            forms += [
                lambda: f"({pick(usable)} {pick('+-*')}= {sub(False)})",
                lambda: f"({pick(usable)}{pick(['++', '--'])})",
            ]
        if not whole:
            forms += [lambda: f"Math.{pick(['floor', 'ceil', 'rint', 'sqrt', 'signum'])}({sub()})"]
        return pick(forms)()

    def truth(self, depth):
        if depth and self.chance.random() < 0.4:
            return f"({self.truth(depth - 1)} {self.pick(['&&', '||', '&', '|', '^', '=='])} !{self.truth(depth - 1)})"
        return f"({self.number(depth)} {self.pick(['<', '<=', '>', '>=', '==', '!='])} {self.number(depth)})"

    def text(self):
        lines = ["import verij.*;", "public class M {", "int op; long whole; double real;"]
        lines += [f"{kind} {name};" for name, kind in self.variables.items()]
        lines += ["M() {"]
        for name, kind in self.variables.items():
            first, second, third = (self.pick(_VALUES[kind].split()) for _ in range(3))
            lines.append(f"{name} = VeriJ.NDChoice() ? {first} : VeriJ.NDChoice() ? {second} : {third};")
        lines += ["}", "void transition() {", "if (op != 0) return;", "op = VeriJ.random(1, 6);"]
        for op in range(1, 7):
            whole = self.chance.random() < 0.6
            lines.append(f"if (op == {op}) {'whole' if whole else 'real'} = {self.number(3, whole)};")
        return "\n".join([*lines, "}", "}"])


_CLASSES = """\
import java.util.*;
import java.util.function.*;
import verij.*;
public class M {
enum Mode { A, B { int weight() { return 2; } }, C; int weight() { return ordinal(); } }
interface Shape { default int size() { return 1; } }
record Dot(int x, Mode mode) implements Shape { }
record Pair(int x, Shape rest) implements Shape { public int size() { return rest == null ? x : rest.size() + 1; } }
static class Node { int v; Node next; Node(int v) { this.v = v; } int get() { return v; } void bump() { v++; } }
static class Big extends Node { int[] own = {1, 2}; Big(int v) { super(v); }
int get() { return own[v & 1] + super.get(); }
void bump() { own[0] = v; } }
static int counter;
int steps;"""
_FIELDS = {
    "x": "int x;",
    "y": "int y = 2;",
    "flag": "boolean flag;",
    "mode": "Mode mode = Mode.A;",
    "cells": "int[] cells = {0, 1, 2};",
    "spare": "int[] spare = new int[3];",
    "head": "Node head = new Node(1);",
    "other": "Node other;",
    "fixed": "final Node[] fixed = {new Node(0), new Big(1)};",
    "slots": "Node[] slots = new Node[3];",
    "nodes": "final List<Node> nodes = new ArrayList<>(List.of(new Node(2)));",
    "ints": "List<Integer> ints = new ArrayList<>(List.of(1, 0));",
    "queue": "final ArrayDeque<Shape> queue = new ArrayDeque<>();",
    "shape": "Shape shape = new Dot(0, Mode.C);",
    "name": 'String name = "a";',
}


class _Objects:
    """Statements, calls, lists and aliasing. A step counter keeps the model finite."""

    def __init__(self, chance):
        self.chance, self.pick = chance, chance.choice
        self.fields = {"x", "y", "flag", *chance.sample(sorted(_FIELDS), chance.randint(2, 6))}
        self.locals = {"int": [], "Node": []}
        self.assignable, self.loops, self.methods = [], [], []
        self.names = self.choices = 0
        self.result = None
        self.in_lambda = False

    def form(self, *forms):
        """Each form is a function, or a field that it needs and a function."""
        usable = [
            each[1] if isinstance(each, tuple) else each for each in forms if callable(each) or each[0] in self.fields
        ]
        return self.pick(usable)()

    def fresh(self):
        self.names += 1
        return f"n{self.names}"

    def may_choose(self):
        self.choices += 1
        return self.choices <= 4 and not self.loops and not self.in_lambda

    def index(self, size):
        return self.number(1) if self.chance.random() < 0.08 else f"Math.floorMod({self.number(1)}, {size})"

    def number(self, depth):
        leaves = ["x", "y", "0", "1", "2", "3", "steps", "counter", *self.locals["int"] * 3]
        if depth <= 0:
            return self.pick(leaves)

        def sub():
            return self.number(depth - 1)

        return self.form(
            lambda: self.pick(leaves),
            lambda: f"({sub()} {self.pick('+-*&|^')} {sub()})",
            lambda: f"({sub()} {self.pick('/%')} {self.pick(['2', '3', sub()])})",
            lambda: f"({self.truth(depth - 1)} ? {sub()} : {sub()})",
            lambda: f"{self.pick(['x', 'y', 'counter'])}{self.pick(['++', '--'])}",
            lambda: f"VeriJ.random(0, {self.pick(['1', '2', '(x & 1) + 1'])})" if self.may_choose() else sub(),
            lambda: f"{self.pick(self.methods)}({sub()})" if self.methods else sub(),
            lambda: f"sum({sub()} & 3)",
            lambda: f"{self.node(depth - 1, safe=True)}.{self.pick(['v', 'get()'])}",
            lambda: f"length({self.node(depth - 1)})",
            lambda: (
                f"(switch ({sub()}) {{ case 0, 2 -> {sub()}; case 1 -> {{ yield 0 + {sub()}; }} default -> {sub()}; }})"
            ),
            ("mode", lambda: self.pick(["mode.ordinal()", "mode.weight()"])),
            ("cells", lambda: f"cells[{self.index(3)}]"),
            ("spare", lambda: f"spare[{self.index('spare.length')}]"),
            (
                "ints",
                lambda: self.pick(
                    [
                        "ints.size()",
                        f"ints.indexOf({sub()})",
                        f"(ints.isEmpty() ? 0 : ints.get({self.index('ints.size()')}))",
                    ]
                ),
            ),
            (
                "nodes",
                lambda: self.pick(
                    ["nodes.size()", f"nodes.indexOf({self.node(0)})", self.over("count", "nodes", "Node")]
                ),
            ),
            ("queue", lambda: "(queue.isEmpty() ? 0 : queue.peekLast().size())"),
            ("shape", lambda: f"(shape instanceof Dot {(dot := self.fresh())} ? {dot}.x() : shape.size())"),
            ("name", lambda: "name.length()"),
        )

    def over(self, quantifier, collection, kind):
        name = self.fresh()
        test = f"{name}{'.get()' if kind == 'Node' else ''} > {self.pick(['x', '0', '1'])}"
        return f"VeriJ.{quantifier}({name} -> {test}, {collection})"

    def truth(self, depth):
        if depth <= 0:
            return self.pick(["flag", "!flag", f"{self.number(0)} {self.pick(['<', '==', '>='])} {self.number(0)}"])
        return self.form(
            lambda: f"{self.number(depth)} {self.pick(['<', '==', '!=', '>'])} {self.number(depth - 1)}",
            lambda: f"({self.truth(depth - 1)} {self.pick(['&&', '||'])} {self.truth(depth - 1)})",
            lambda: "VeriJ.NDChoice()" if self.may_choose() else "flag",
            lambda: "VeriJ.NDChoice()" if self.may_choose() else "x > 0",
            lambda: f"{self.node(depth - 1)} {self.pick(['==', '!='])} {self.node(depth - 1)}",
            lambda: f"{self.node(depth - 1)} instanceof Big",
            ("mode", lambda: f"mode == Mode.{self.pick('ABC')}"),
            ("ints", lambda: self.pick([f"ints.contains({self.number(0)})", self.over("exists", "ints", "int")])),
            ("nodes", lambda: self.over("forall", "nodes", "Node")),
            ("queue", lambda: f"queue.contains({self.shape()})"),
            ("shape", lambda: f"shape.equals({self.shape()})"),
            ("name", lambda: 'name.equals("b")'),
        )

    def shape(self):
        return self.form(
            lambda: f"new Dot({self.number(0)}, Mode.{self.pick('AB')})",
            lambda: f"new Pair({self.number(0)}, null)",
            ("shape", lambda: self.pick(["shape", "new Pair(1, shape)"])),
        )

    def node(self, depth, safe=False):
        found = self.form(
            lambda: f"((Node) new {self.pick(['Node', 'Node', 'Big'])}({self.number(0)}))",
            lambda: self.pick(self.locals["Node"] or ["new Node(0)"]),
            lambda: f"{self.node(depth - 1, safe=True)}.next" if depth > 0 else "((Node) null)",
            ("head", lambda: "head"),
            ("head", lambda: "head"),
            ("other", lambda: "other"),
            ("fixed", lambda: f"fixed[{self.number(0)} & 1]"),
            ("slots", lambda: f"slots[Math.floorMod({self.number(0)}, 3)]"),
            (
                "nodes",
                lambda: (
                    f"(nodes.isEmpty() ? null : nodes.{self.pick(['get', 'get', 'remove'])}"
                    f"(Math.floorMod({self.number(0)}, nodes.size())))"
                ),
            ),
            ("nodes", lambda: "VeriJ.choose(nodes)" if self.may_choose() else "new Node(3)"),
        )
        return f"orNew({found})" if safe and self.chance.random() < 0.9 else found

    def simple(self):
        pick, number, node = self.pick, self.number, self.node
        return self.form(
            lambda: f"{pick(['x', 'y', 'counter', *self.assignable])} {pick(['=', '=', '+=', '^='])} {number(2)};",
            lambda: f"flag = {self.truth(2)};",
            lambda: f"{node(1, safe=True)}.v = {number(1)};",
            lambda: f"{node(1, safe=True)}.next = {node(1)};",
            lambda: f"{node(1, safe=True)}.bump();",
            lambda: pick(
                [f"VeriJ.assume({self.truth(1)} || x < 2);", f"assert {self.truth(1)} || y < 4;", "x++;", "y--;"]
            ),
            ("mode", lambda: f"mode = Mode.values()[{self.index(3)}];"),
            (
                "cells",
                lambda: pick(
                    [
                        f"cells[{self.index(3)}] {pick(['=', '+='])} {number(1)};",
                        "cells = cells.clone();",
                        f"Arrays.fill(cells, {number(0)});",
                    ]
                ),
            ),
            (
                "spare",
                lambda: pick(
                    [
                        f"spare = new int[1 + ({number(1)} & 1)];",
                        f"spare[0] = {number(1)};",
                        f"spare = {'cells' if 'cells' in self.fields else 'spare'};",
                    ]
                ),
            ),
            ("head", lambda: f"head = {node(1)};"),
            ("head", lambda: f"head = link(new Node({number(0)}), head);"),
            ("other", lambda: f"other = {node(1)};"),
            (
                "slots",
                lambda: pick(
                    [
                        f"slots[{self.index(3)}] = {node(1)};",
                        "System.arraycopy(slots, 0, slots, 1, 2);",
                        "slots[0] = null;",
                    ]
                ),
            ),
            (
                "nodes",
                lambda: f"nodes.add({pick(['', '0, ', self.index('nodes.size() + 1') + ', '])}{node(1, safe=True)});",
            ),
            (
                "nodes",
                lambda: pick(
                    [
                        f"nodes.remove({node(0)});",
                        "nodes.removeIf(n -> n.v > x);",
                        "nodes.sort(Comparator.comparingInt(Node::get));",
                        "nodes.forEach(Node::bump);",
                        "nodes.clear();",
                    ]
                ),
            ),
            (
                "ints",
                lambda: pick(
                    [
                        f"ints.add({number(1)});",
                        f"ints.add(0, {number(1)});",
                        f"ints.remove(Integer.valueOf({number(0)}));",
                        f"if (!ints.isEmpty()) ints.set({self.index('ints.size()')}, {number(0)});",
                    ]
                ),
            ),
            (
                "ints",
                lambda: pick(
                    [
                        "ints.sort(null);",
                        "ints.removeIf(i -> i == y);",
                        "ints.replaceAll(i -> i + x);",
                        "ints = new ArrayList<>(ints);",
                        "ints.addAll(List.of(x, 2));",
                        "ints.remove(0);",
                    ]
                ),
            ),
            (
                "queue",
                lambda: pick(
                    [
                        f"queue.add({self.shape()});",
                        f"queue.push({self.shape()});",
                        "queue.poll();",
                        "queue.pollLast();",
                        f"queue.remove({self.shape()});",
                    ]
                ),
            ),
            ("shape", lambda: f"shape = {self.shape()};"),
            ("name", lambda: f'name = {self.truth(0)} ? "b" : "a" + flag;'),
        )

    def block(self, depth, count=None, **added):
        saved = {kind: list(names) for kind, names in self.locals.items()}, list(self.assignable)
        for kind, name in added.items():
            self.locals[kind].append(name)
        lines = [line for _ in range(count or self.chance.randint(1, 2)) for line in self.statement(depth)]
        self.locals, self.assignable = saved
        return lines

    def loop(self, head, depth, tail="}", **added):
        self.loops.append(label := self.fresh())
        body = self.block(depth - 1, **added)
        self.loops.pop()
        return [f"{label}: {head} {{", *body, tail]

    def statement(self, depth):
        if depth <= 0 or self.chance.random() < 0.45:
            return [self.simple()]
        name, pick = self.fresh(), self.pick

        def declare(kind, value):
            self.locals[kind].append(name)
            self.assignable += [name] if kind == "int" else []
            return [f"{kind} {name} = {value};"]

        def jump():
            jumps = [f"{word} {label};" for label in self.loops for word in ("break", "continue")]
            return [f"if ({self.truth(1)}) {pick([*jumps, f'return {self.number(1)};' if self.result else 'return;'])}"]

        def switch():
            lines = [f"switch ({self.number(1)}) {{"]
            for label in self.chance.sample(
                ["case 0:", "case 1:", "case 2: case -1:", "case 3:", "case 4:", "default:"], self.chance.randint(2, 6)
            ):
                lines += [f"{label} {{", *self.block(depth - 1, 1), pick(["}", "} break;", "} break;"])]
            return [*lines, "}"]

        def actions():
            lines = [f"List<Runnable> {name} = new ArrayList<>();"]
            for _ in range(2):
                condition = self.truth(0)
                saved = self.locals, self.assignable, self.in_lambda
                self.locals, self.assignable, self.in_lambda = {"int": [], "Node": []}, [], True
                lines.append(f"if ({condition}) {name}.add(() -> {{ {self.simple()} }});")
                self.locals, self.assignable, self.in_lambda = saved
            return [*lines, f"VeriJ.choose({name}).run();" if self.may_choose() else f"{name}.forEach(Runnable::run);"]

        return self.form(
            lambda: declare("int", self.number(2)),
            lambda: declare("Node", self.node(1, safe=True)),
            lambda: [f"if ({self.truth(2)}) {{", *self.block(depth - 1), "}"],
            lambda: [f"if ({self.truth(2)}) {{", *self.block(depth - 1), "} else {", *self.block(depth - 1), "}"],
            jump,
            jump,
            switch,
            actions,
            lambda: self.loop(f"for (int {name} = 0; {name} < 2; {name}++)", depth, int=name),
            lambda: self.loop(f"for (int {name} = {self.number(1)} % 4; {name} > 0; {name}--)", depth, int=name),
            lambda: [
                f"int {name} = {self.number(0)} & 15;",
                *self.loop("do", depth, f"}} while (({name} /= 2) > 0);", int=name),
            ],
            ("cells", lambda: self.loop(f"for (int {name} : cells)", depth, int=name)),
            ("ints", lambda: self.loop(f"for (int {name} : ints)", depth, int=name)),
            ("nodes", lambda: self.loop(f"for (Node {name} : nodes)", depth, Node=name)),
            (
                "slots",
                lambda: [
                    f"for (int {name} = {self.index(3)}; {name} > 0; {name}--) slots[{name}] = slots[{name} - 1];",
                    f"slots[0] = {self.node(0)};",
                ],
            ),
        )

    def text(self):
        lines = [_CLASSES, *(_FIELDS[name] for name in sorted(self.fields))]
        lines += [
            "static Node orNew(Node n) { return n == null ? new Node(0) : n; }",
            "static Node link(Node n, Node rest) { n.next = rest; return n; }",
            "static int sum(int n) { return n == 0 ? 0 : n + sum(n - 1); }",
            "static int length(Node n) { int k = 0; for (; n != null && k < 4; n = n.next) k++; return k; }",
        ]
        for name in ("f", "g")[: self.chance.randint(0, 2)]:
            self.result, self.choices = "int", 3
            lines += [f"int {name}(int p) {{", *self.block(2, int="p"), f"return {self.number(1)};", "}"]
            self.methods.append(name)
        self.result, self.choices = None, 2
        lines += ["M() {", *(self.block(1, 1) if self.chance.random() < 0.3 else []), "}"]
        self.choices = 0
        lines += ["void transition() {", f"if (steps == {self.chance.randint(2, 4)}) return;", "steps++;"]
        lines += ["switch (VeriJ.random(0, 2)) {"]
        for label in ("case 0", "case 1", "default"):
            lines += [f"{label} -> {{", *self.block(2), "}"]
        return "\n".join([*lines, "}", *self.block(2, 1), "}", "}"])
