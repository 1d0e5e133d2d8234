"""The syntax of formulas: Java's expression grammar, with connectives and temporal operators outside any call."""

from collections.abc import Callable

from javalang import tokenizer

from verij.errors import Position, Refusal, Source, did_you_mean
from verij.frozen import frozen
from verij.syntax import nodes
from verij.syntax.expressions import PRECEDENCE
from verij.syntax.parser import JavaParser
from verij.syntax.tokens import literal, tokenize

_PREFIXES = frozenset({"AG", "EG", "AF", "EF", "AX", "EX", "G", "F", "X", "Y", "O", "H"})
_INFIXES = frozenset({"U", "W", "R", "since"})
_QUERIES = frozenset(letter + direction for letter in "PRS" for direction in ("", "min", "max"))
_RELATIONS = ("<", "<=", ">", ">=")
FILTERS = (
    "min",
    "max",
    "avg",
    "sum",
    "count",
    "first",
    "range",
    "forall",
    "exists",
    "state",
    "argmin",
    "argmax",
    "print",
)
_SYMBOLS = {("[", "]"): "G", ("<", ">"): "F"}
_AFTER_A_NAME = frozenset(
    {"", ")", "]", ",", ".", "==", "=", "!=", ">", "*", "/", "%", "&&", "||", "&", "|", "?", ":", "->", *_INFIXES}
)
# `|` joins `||`, so that `a && b | c` reads as the connectives do. Among integer operators its rank is unchanged.
_LEVELS = {name: level + 2 for name, level in PRECEDENCE.items()} | {"<=>": 1, "=>": 2, "->": 2, "|": 3}
_LEVELS["="] = _LEVELS["=="]


@frozen
class Logical(nodes.Expression):
    """What Java does not have."""


@frozen
class Temporal(Logical):
    operator: str  # a path quantifier or a path operator
    operands: tuple[nodes.Expression, ...]
    low: nodes.Expression | None = None
    high: nodes.Expression | None = None


@frozen
class Keyword(Logical):
    name: str  # or a variable of the mu-calculus
    event: nodes.Expression | None = None


@frozen
class Modality(Logical):
    is_dual: bool  # a box
    operand: nodes.Expression
    events: tuple[nodes.Expression, ...]
    is_without: bool


@frozen
class Binder(Logical):
    is_dual: bool  # nu
    operand: nodes.Expression
    name: str


@frozen
class Query(Logical):
    letter: str  # P, R or S
    is_max: bool | None
    reward: nodes.Expression | None
    relation: str  # "=" for a number
    threshold: nodes.Expression | None
    operator: str  # for R: F, I, C or S
    operand: nodes.Expression | None  # a formula, or a time


@frozen
class Filtering(Logical):
    operator: str
    operand: nodes.Expression
    states: nodes.Expression | None


@frozen
class Connective(nodes.Binary):
    """Also holds how it is written."""

    written: str = ""
    premise: str = ""  # of an implication


def parse_formula(source: Source) -> nodes.Expression:
    parser = _FormulaParser(source, tokenize(source))
    formula = parser.expression()
    parser.finish()
    return formula


def operands(syntax: nodes.Expression) -> tuple[nodes.Expression, ...]:
    """Those in which a formula can stand."""
    match syntax:
        case Temporal():
            return syntax.operands
        case nodes.Parenthesised():
            return (syntax.inner,)
        case nodes.Unary() | nodes.Cast() | nodes.InstanceOf() | Modality() | Binder():
            return (syntax.operand,)
        case nodes.Binary():
            return syntax.left, syntax.right
        case nodes.Conditional():
            return syntax.condition, syntax.then, syntax.otherwise
    return ()


def contains(syntax: nodes.Expression, kinds: type | tuple[type, ...]) -> bool:
    return isinstance(syntax, kinds) or any([contains(each, kinds) for each in operands(syntax)])  # noqa: C419


def has_implication(syntax: nodes.Expression) -> bool:
    return bool(isinstance(syntax, Connective) and syntax.premise) or any(map(has_implication, operands(syntax)))


class _FormulaParser(JavaParser):
    _is_java = False
    _variables: tuple[str, ...] = ()
    _operand_start: Position  # of the innermost chain of binary operators

    def binary(self, least: int = 1) -> nodes.Expression:
        outer, self._operand_start = getattr(self, "_operand_start", self.here()), self.here()
        result = super().binary(least)
        self._operand_start = outer
        return result

    def _as_java[T](self, rule: Callable[[], T]) -> T:
        was_java, self._is_java = self._is_java, True
        result = rule()
        self._is_java = was_java
        return result

    def arguments(self) -> tuple[nodes.Expression, ...]:
        return self._as_java(super().arguments)

    def subscript(self) -> nodes.Expression:
        return self._as_java(super().subscript)

    def cases(self, yields: bool) -> tuple[nodes.Case, ...]:
        return self._as_java(lambda: JavaParser.cases(self, yields))

    def expression(self) -> nodes.Expression:
        if self._is_java:
            return super().expression()
        left, at = self.conditional(), self.here()
        if self.peek() in tokenizer.Operator.ASSIGNMENT:
            raise Refusal("side-effect", "a formula must not change the state", at, "compare with == instead")
        if self.peek() not in _INFIXES:
            return left
        operator, bounds = self.advance(), self._bounds()
        return Temporal(at, operator, (left, self.expression()), *bounds)

    def infix_operator(self) -> tuple[str, int]:
        if not self._is_java and self.peek() in ("=", "<=") and self.peek(1) == ">" and self.touches_next():
            return self.peek() + ">", 2
        if not self._is_java and (self.peek(), self.peek(1)) == ("<", "->"):
            return "<=>", 2
        return super().infix_operator()

    def precedence(self, operator: str) -> int:
        return super().precedence(operator) if self._is_java else _LEVELS.get(operator, 0)

    def combine(self, at: Position, operator: str, left: nodes.Expression, right: nodes.Expression) -> nodes.Expression:
        if self._is_java or operator not in ("=>", "->", "<=>", "&&", "||", "&", "|"):
            return nodes.Binary(at, "==" if operator == "=" else operator, left, right)
        if operator == "<=>":
            return Connective(
                at, "==", nodes.Unary(left.at, "!", left), nodes.Unary(right.at, "!", right), written=operator
            )
        if operator not in ("=>", "->"):
            return Connective(at, operator, left, right, len(operator) == 1, operator)
        premise = self.source.text[_offset(self._operand_start) : _offset(at)].strip()
        following, width = self.infix_operator()
        if following in ("=>", "->"):  # implication groups to the right
            next_at, start = self.here(), self._operand_start
            self.tokens.marker += width
            self._operand_start = at._replace(column=at.column + len(operator))
            right = self.combine(next_at, following, right, self.binary(_LEVELS[following] + 1))
            self._operand_start = start
        return Connective(at, "||", nodes.Unary(left.at, "!", left), right, written=operator, premise=premise)

    def at_cast(self) -> bool:
        return super().at_cast() and (self._is_java or self.peek(self.after_brackets()) not in _INFIXES)

    def at_binding(self) -> bool:
        return self.is_name() and (self._is_java or self.peek() not in _INFIXES)

    def unary(self) -> nodes.Expression:
        at, first = self.here(), self.peek()
        if self._is_java:
            return super().unary()
        if self._at_query():
            return self._query(at)
        if (first, self.peek(1)) == ("filter", "("):
            return self._filter(at)
        if first in ("A", "E") and self.peek(1) == "[":
            self.advance()
            self.accept("[")
            path = self.expression()
            self.accept("]")
            return Temporal(at, first, (path,))
        if first in ("init", "deadlock", *self._variables) and self.peek(1) not in ("(", ".", "["):
            return Keyword(at, self.advance())
        if (first, self.peek(1)) == ("happened", "("):
            return Keyword(at, self.advance(), self._as_java(self.parenthesised))
        if first in ("mu", "nu") and self.is_name(1) and self.peek(2) == ".":
            return self._binder(at)
        if self._at_modality():
            return self._modality(at)
        if symbol := _SYMBOLS.get((first, self.peek(1))):
            self.tokens.marker += 2
            return self._prefixed(at, symbol)
        if first in _PREFIXES and self._has_operand():
            return self._prefixed(at, self.advance())
        return super().unary()

    def _has_operand(self) -> bool:
        """Whether the name ahead is an operator, and not a field as in `H <= 5 && ...`."""
        start, self.tokens.marker = self.tokens.marker, self.tokens.marker + 1
        if self.peek() in ("<=", ">=") and self.infix_operator()[0] != "<=>":
            self._bounds()
        is_compared = self.peek() == "<" and self.peek(1) != ">" and not self._at_modality()
        has_operand = not (self.peek() in _AFTER_A_NAME or self.infix_operator()[0] == "<=>" or is_compared)
        has_operand |= self._at_modality()
        self.tokens.marker = start
        return has_operand

    def _at_modality(self) -> bool:
        following = self.peek(2) if self.peek(1) == "-" else self.peek(1)
        is_any = (self.peek(), self.peek(1)) == ("<", "->") or (self.peek(), self.peek(1), self.peek(2)) == tuple("[-]")
        return is_any or (self.peek() in ("<", "[") and following.startswith('"'))

    def _modality(self, at: Position) -> Modality:
        is_box, events = self.advance() == "[", []
        is_without = self.try_accept("-")
        while self.peek().startswith('"'):
            events.append(self.primary())
            self.try_accept(",")
        self.accept("]" if is_box else ">" if events else "->")
        start, operand = self.here(), self.conditional()
        self._refuse_ambiguity(operand, at, start, is_modal=True)
        return Modality(at, is_box, operand, tuple(events), is_without)

    def _binder(self, at: Position) -> Binder:
        is_greatest, name, outer = self.advance() == "nu", self.name(), self._variables
        self.accept(".")
        self._variables = (*outer, name)
        body, self._variables = self.conditional(), outer
        return Binder(at, is_greatest, body, name)

    def _at_query(self) -> bool:
        """And not at a field, as in `P >= 3 && ...`."""
        if self.peek() not in _QUERIES or self.peek(1) not in ("{", "=", *_RELATIONS):
            return False
        if self.peek(1) in ("{", "="):
            return self.peek(1) == "{" or self.peek(2) == "?"
        start, self.tokens.marker = self.tokens.marker, self.tokens.marker + 2
        try:
            self._bound()
            return self.peek() == "["
        except Refusal:
            return False
        finally:
            self.tokens.marker = start

    def _query(self, at: Position) -> Query:
        name, reward, threshold = self.advance(), None, None
        if name[0] == "R" and not self.try_accept("{"):
            remedy = 'write R{"name"} for a reward of steps, or R{expression} for one of states'
            raise Refusal("logic", "R needs to know which reward is meant", at, remedy)
        if name[0] == "R":
            reward = self._as_java(self.expression)
            self.accept("}")
            name += self.advance() if name == "R" and self.peek() in ("min", "max") else ""
        if self.peek() in _RELATIONS:
            relation, threshold = self.advance(), self._bound()
        else:
            relation = "="
            self.accept("=")
            self.accept("?")
        self.accept("[")
        operator, operand = self._reward_path() if reward else ("", self.expression())
        self.accept("]")
        return Query(
            at, name[0], name[1:] == "max" if name[1:] else None, reward, relation, threshold, operator, operand
        )

    def _reward_path(self) -> tuple[str, nodes.Expression | None]:
        form = self.peek(), self.peek(1)
        if form in (("I", "="), ("C", "<=")):
            self.tokens.marker += 2
            return form[0], self._as_java(self.expression)
        if form == ("S", "]"):
            return self.advance(), None
        if form[0] != "F" or form[1] in ("<=", ">=", "["):
            remedy = "write [F condition], [I=time], [C<=time] or [S]"
            raise Refusal("logic", "this is not a way to gather a reward", self.here(), remedy)
        return self.advance(), self.expression()

    def _filter(self, at: Position) -> Filtering:
        self.tokens.marker += 2
        if self.peek() not in FILTERS:
            remedy = did_you_mean(self.peek(), FILTERS, f"the filters are {', '.join(FILTERS)}")
            raise Refusal("logic", f"there is no filter {self.peek()}", self.here(), remedy)
        operator = self.advance()
        self.accept(",")
        operand = self.expression()
        states = self.expression() if self.try_accept(",") else None
        self.accept(")")
        return Filtering(at, operator, operand, states)

    def _prefixed(self, at: Position, operator: str) -> nodes.Expression:
        bounds = (None, None) if operator[-1] in "XY" else self._bounds()
        start = self.here()
        operand = self.conditional()
        self._refuse_ambiguity(operand, at, start)
        path = Temporal(at, operator[-1], (operand,), *bounds)
        return Temporal(at, operator[0], (path,)) if len(operator) == 2 else path

    def _refuse_ambiguity(
        self, operand: nodes.Expression, operator: Position, start: Position, is_modal: bool = False
    ) -> None:
        while isinstance(operand, Connective):
            if is_modal or contains(operand.right, (Temporal, Modality, Binder)):
                text, places = self.source.text, (operator, start, operand.at, self.here())
                first, second, middle, end = (_offset(each) for each in places)
                inside = f"{text[first:second].strip()} ({text[second:end].strip()})"
                outside = f"({text[first:middle].strip()}) {text[middle:end].strip()}"
                raise Refusal(
                    "ambiguous-formula", "tools disagree on how this groups", operand.at, f"write {inside} or {outside}"
                )
            operand = (
                operand.left.operand
                if isinstance(operand.left, nodes.Unary) and operand.written in ("=>", "->", "<=>")
                else operand.left
            )

    def _bounds(self) -> tuple[nodes.Expression | None, nodes.Expression | None]:
        if self.try_accept("<="):
            return None, self._bound()
        if self.try_accept(">="):
            return self._bound(), None
        if self.peek() != "[" or self.peek(1) == "]" or self._at_modality():
            return None, None
        at, limits = self.here(), self._as_java(lambda: self.bracketed("[", self.expression, "]"))
        if len(limits) != 2:
            raise Refusal(
                "syntax",
                "an interval has two ends",
                at,
                "write [from, to]; for a field with this name, put this. first",
            )
        return limits[0], limits[1]

    def _bound(self, operators: tuple[str, ...] = ("+", "-")) -> nodes.Expression:
        """Arithmetic without calls or casts, so that it is clear where the operand starts."""
        part = self._bound_factor if "*" in operators else lambda: self._bound(("*", "/", "%"))
        left = part()
        while self.peek() in operators:
            left = nodes.Binary(self.here(), self.advance(), left, part())
        return left

    def _bound_factor(self) -> nodes.Expression:
        at = self.here()
        if self.peek() == "(":
            return self._as_java(self.parenthesised)
        if self.try_accept("-"):
            return nodes.Unary(at, "-", self._bound_factor())
        if isinstance(self.tokens.look(), tokenizer.Literal):
            return literal(self.advance(), at)
        found: nodes.Expression = nodes.Name(at, self.name())
        while self.try_accept("."):
            found = nodes.Select(at, found, self.name())
        return found


def _offset(at: Position) -> int:
    return sum(len(line) + 1 for line in at.source.text.split("\n")[: at.line - 1]) + at.column - 1
