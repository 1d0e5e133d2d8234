"""Names, field accesses, method calls and `new`: finding the member that is meant (JLS 6.5)."""

from dataclasses import replace

from verij.checker import tree, types
from verij.checker.calls import CallChecker, Candidate, candidate
from verij.checker.context import AlreadyReported
from verij.checker.symbols import CONSTRUCTOR, ClassSymbol, Field, Local, Method
from verij.checker.types import ArrayType, ClassType, Type
from verij.errors import Position, Refusal, did_you_mean, unsupported
from verij.syntax import nodes
from verij.syntax.expressions import dotted_name

_INSTEAD = {
    "random": "use VeriJ.random, VeriJ.flip or VeriJ.uniform",
    "stream": "use a loop, or VeriJ.exists, forall and count",
    "iterator": "use a for-each loop, an index or removeIf",
    "asList": "use List.of",
    "getClass": "test with instanceof",
    "hashCode": "compare with equals; nothing in the subset needs a hash",
    "currentTimeMillis": "keep the time in a field",
    "nanoTime": "keep the time in a field",
    "exit": "return from transition() without changing anything",
}


class MemberChecker(CallChecker):
    def classify(self, syntax: nodes.Expression) -> tree.Expression | ClassSymbol:
        found = self._classified(syntax)
        if found is not None:
            return found
        dotted = dotted_name(syntax)
        parts = dotted.split(".")
        # Blame the first part, unless the name starts with a package.
        blamed = dotted if parts[0] in ("java", "javax", "verij") else parts[0]
        while isinstance(syntax, nodes.Select):
            syntax = syntax.target
        visible = [name for level in self.levels() for name in (*level.locals, *_field_names(level.symbol))]
        raise self.names.unknown(blamed, syntax.at, "variable or class", tuple(visible))

    def _classified(self, syntax: nodes.Expression) -> tree.Expression | ClassSymbol | None:
        """None for what can only be a package."""
        if isinstance(syntax, nodes.Name):
            found = self._variable(syntax) or self.names.find(syntax.name)
            if found is None and self.is_formula:
                found = self.names.table.find(f"verij.{syntax.name}")
            return found if isinstance(found, tree.Expression | ClassSymbol) else None
        if not isinstance(syntax, nodes.Select):
            return self.expression(syntax)
        if isinstance(syntax.target, nodes.Super):
            return self._select(self._super(syntax.target), syntax)
        target = self._classified(syntax.target)
        if target is None:
            return self.names.table.top_level(dotted_name(syntax))
        if isinstance(target, ClassSymbol) and not target.find_field(syntax.name) and target.find_nested(syntax.name):
            return target.find_nested(syntax.name)
        return self._select(target, syntax)

    def _variable(self, syntax: nodes.Name) -> tree.Expression | None:
        name, at = syntax.name, syntax.at
        for depth, level in enumerate(self.levels()):
            if name in level.locals:
                return self.read_local(level.locals[name], at)
            field = None if level.symbol.kind == "lambda" else level.symbol.find_field(name)
            if field and (field.owner is level.symbol or not field.is_private):
                constant = self.shared.constant(field)
                target = None if field.is_static or constant else self.instance(depth, at, name)
                return self._field(target, field, at)
        imported = [field for owner in self.names.static_imports(name) if (field := owner.find_field(name))]
        return self._field(None, imported[0], at) if imported else None

    def _select(self, target: tree.Expression | ClassSymbol, syntax: nodes.Select) -> tree.Expression:
        name, at = syntax.name, syntax.at
        owner = ClassType(target) if isinstance(target, ClassSymbol) else target.type
        if isinstance(target, tree.Expression) and isinstance(owner, ArrayType) and name == "length":
            return tree.Builtin(at, types.INT, "length", (target,))
        symbols = [each.symbol for each in types.supertypes(owner)]
        field = next((each.fields[name] for each in symbols if name in each.fields), None)
        if field is None:
            known = ["length"] if isinstance(owner, ArrayType) else _field_names(symbols[0]) if symbols else []
            is_method = any(name in each.methods for each in symbols)
            remedy = f"call it: {name}()" if is_method else did_you_mean(name, known, "see its declaration")
            raise Refusal("unknown-member", f"{owner} has no field {name}", at, remedy)
        self._require_access(field, at)
        if isinstance(target, ClassSymbol) and not field.is_static:
            raise Refusal("static-context", f"{field} belongs to an object, not to the class", at, "name the object")
        return self._field(None if isinstance(target, ClassSymbol) else target, field, at)

    def _field(self, target: tree.Expression | None, field: Field, at: Position) -> tree.Expression:
        constant = self.shared.constant(field)
        if constant and target is None:
            return replace(constant, at=at)
        if target is None or field.is_static:
            read = replace(constant, at=at) if constant else tree.FieldRead(at, field.type, None, field)
            return tree.Sequence(at, field.type, target, read) if target else read
        view = types.as_super(target.type, field.owner)
        read = tree.FieldRead(at, types.substitute(field.type, types.bindings_of(view) if view else {}), target, field)
        return tree.Sequence(at, field.type, read, constant) if constant else self.as_declared(read, field.type)

    def _require_access(self, member: Field | Method, at: Position) -> None:
        if not self.can_access(member):
            remedy = "use its public methods" if member.owner.is_library else "remove private, or add a method there"
            raise Refusal("access", f"{member} is private to {member.owner.name}", at, remedy)

    def this(self, syntax: nodes.This | nodes.Super) -> tree.Expression:
        wanted = self.names.find_dotted(syntax.qualifier) if syntax.qualifier else None
        for depth, level in enumerate(self.levels()):
            if level.symbol is wanted if syntax.qualifier else level.symbol.kind != "lambda":
                return self.instance(depth, syntax.at, "this")
        raise Refusal(
            "unknown-name", f"this code is not inside {syntax.qualifier}", syntax.at, "name an enclosing class"
        )

    def _super(self, syntax: nodes.Super) -> tree.Expression:
        wanted = self.names.find_dotted(syntax.qualifier) if syntax.qualifier else None
        is_interface = isinstance(wanted, ClassSymbol) and wanted.kind == "interface"
        this = self.this(nodes.This(syntax.at) if is_interface else syntax)
        assert isinstance(this.type, ClassType)
        parents = [each for each in this.type.symbol.parents if each.symbol is wanted or not is_interface]
        if not parents:
            raise Refusal(
                "inheritance", f"{this.type} does not implement {syntax.qualifier}", syntax.at, "name one it does"
            )
        return replace(this, type=parents[0])

    def call(self, syntax: nodes.Call, expected: Type | None) -> tree.Expression:
        name, at = syntax.name, syntax.at
        if name in ("this", "super"):
            raise Refusal("syntax", f"{name}(...) must be the first statement of a constructor", at, "move it there")
        receiver: tree.Expression | None = None
        depth = None
        if syntax.target is None:
            depth, owner, methods = self._visible_methods(name, at)
        else:
            target = (
                self._super(syntax.target) if isinstance(syntax.target, nodes.Super) else self.classify(syntax.target)
            )
            receiver = None if isinstance(target, ClassSymbol) else target
            owner = ClassType(target) if isinstance(target, ClassSymbol) else target.type
            if receiver and isinstance(owner, ArrayType) and name == "clone" and not syntax.arguments:
                return tree.Builtin(at, owner, "clone", (receiver,))
            methods = self._methods_of(owner, name, at)
        options = [candidate(method, owner) for method in methods]
        if syntax.type_arguments:
            given = [self.names.resolve(each) for each in syntax.type_arguments]
            options = [_instantiated(option, given) for option in options]
        found = self.invoke(options, syntax.arguments, at, expected)
        method = found.method
        if method.is_static:
            call = self.as_declared(tree.Call(at, found.result, method, None, found.arguments), method.result)
            return tree.Sequence(at, call.type, receiver, call) if receiver else call
        if depth is not None:
            receiver = self.instance(depth, at, f"{name}()")
        if receiver is None:
            raise Refusal("static-context", f"{name}() belongs to an object, not to the class", at, "name the object")
        is_virtual = not (method.is_private or isinstance(syntax.target, nodes.Super))
        if method.is_abstract and not is_virtual:
            raise Refusal("inheritance", f"{method} is abstract in {owner}", at, "remove the call")
        return self.as_declared(
            tree.Call(at, found.result, method, receiver, found.arguments, is_virtual), method.result
        )

    def _visible_methods(self, name: str, at: Position) -> tuple[int | None, Type | None, list[Method]]:
        levels = [(depth, level.symbol) for depth, level in enumerate(self.levels()) if level.symbol.kind != "lambda"]
        for depth, symbol in levels:
            methods = [each for each in symbol.find_methods(name) if each.owner is symbol or not each.is_private]
            if methods:
                return depth, symbol.this_type, methods
        verij = self.library("verij.VeriJ").symbol
        for owner in (*self.names.static_imports(name), *([verij] if self.is_formula else [])):
            if methods := [each for each in owner.find_methods(name) if each.is_static]:
                return None, None, methods
        known = [each for _, symbol in levels for owner in symbol.ancestors for each in owner.methods]
        remedy = f"write VeriJ.{name}" if name in verij.methods else did_you_mean(name, known, "declare it")
        raise Refusal("unknown-member", f"there is no method named {name}", at, remedy)

    def _methods_of(self, owner: Type, name: str, at: Position) -> list[Method]:
        if not types.is_reference(owner) or owner is types.NULL:
            raise Refusal("type", f"{owner} has no methods", at, "use an operator or a static method")
        bounds = owner.bounds if isinstance(owner, types.TypeVariable) else [owner]
        classes = [each for each in map(types.upper_bound, bounds) if isinstance(each, ClassType)]
        symbols = [each.symbol for each in classes or [self.library(types.OBJECT)]]
        methods = next(filter(None, (symbol.find_methods(name) for symbol in symbols)), [])
        if accessible := [each for each in methods if self.can_access(each)]:
            return accessible
        if methods and not methods[0].owner.is_library:
            self._require_access(methods[0], at)
        known = [n for each in symbols[0].ancestors for n, same in each.methods.items() if self.can_access(same[0])]
        if name in _INSTEAD or symbols[0].qualified_name.startswith("java."):
            remedy = _INSTEAD.get(name) or did_you_mean(
                name, known, "docs/language.md lists the methods that verij knows"
            )
            raise unsupported(f"the method {name} of {owner}", at, remedy)
        raise Refusal("unknown-member", f"{owner} has no method {name}", at, did_you_mean(name, known, "declare it"))

    def constructor_call(
        self, owner: ClassType, arguments: tuple[nodes.Expression, ...], at: Position
    ) -> tree.Expression:
        """`this(...)` or `super(...)`."""
        found = self.invoke([candidate(each, owner) for each in owner.symbol.constructors], arguments, at)
        return tree.Call(at, types.VOID, found.method, tree.Read(at, owner, self.symbol.this), found.arguments)

    def creation(self, syntax: nodes.New, expected: Type | None, is_enum_constant: bool = False) -> tree.New:
        at = syntax.at
        outer = syntax.outer and self.expression(syntax.outer)
        inner = outer.type.symbol.find_nested(syntax.type.name) if outer and isinstance(outer.type, ClassType) else None
        created = ClassType(inner) if inner else self.names.resolve(syntax.type)
        if not isinstance(created, ClassType) or (created.symbol.kind == "enum" and not is_enum_constant):
            raise Refusal("type", f"{created} cannot be created with new", at, "name a class")
        symbol = created.symbol
        if symbol.is_abstract and syntax.body is None:
            remedy = "write new ArrayList<>() or new ArrayDeque<>()" if symbol.is_library else "create a subclass of it"
            raise Refusal("type", f"{symbol.name} is abstract", at, remedy)
        constructors = (self.library(types.OBJECT).symbol if symbol.kind == "interface" else symbol).constructors
        if not any(map(self.can_access, constructors)):
            self._require_access(constructors[0], at)
        options = [
            Candidate(each, types.bindings_of(created), each.type_parameters, created)
            if created.arguments
            else Candidate(each, {}, each.type_parameters + symbol.type_parameters, symbol.this_type)
            for each in filter(self.can_access, constructors)
        ]
        found = self.invoke(options, syntax.arguments, at, expected)
        assert isinstance(found.result, ClassType)
        if outer and symbol.outer_field:
            presets = [(symbol.outer_field, self.non_null(outer))]
        else:
            presets = self.hidden_values(symbol, at)
        if syntax.body is None:
            return tree.New(at, found.result, symbol, tuple(presets), found.method, found.arguments)
        anonymous = self._anonymous(syntax, found.result, found.method)
        presets += self.hidden_values(anonymous, at)
        return tree.New(at, anonymous.this_type, anonymous, tuple(presets), anonymous.constructors[0], found.arguments)

    def _anonymous(self, syntax: nodes.New, parent: ClassType, inherited: Method) -> ClassSymbol:
        at = syntax.at
        is_enum = parent.symbol.kind == "enum"
        name = f"anonymous {parent.symbol.name}"
        declaration = nodes.Class(at, nodes.Modifiers(), "class", name, members=syntax.body or ())
        symbol = ClassSymbol(declaration, self.names, self.symbol.local_name(""), self.symbol)
        symbol.refuse_collection(parent, at)
        symbol.parents = [self.library(types.OBJECT), parent] if parent.symbol.kind == "interface" else [parent]
        # Its constructor hands its arguments on, and then runs the class's own initialisers.
        parameters = tuple(Local(f"${index}", each, at) for index, each in enumerate(inherited.parameter_types))
        this = tree.Read(at, symbol.this_type, symbol.this)
        calls = [
            tree.Call(at, types.VOID, inherited, this, tuple(tree.Read(at, each.type, each) for each in parameters)),
            tree.Call(at, types.VOID, symbol.initialiser(is_static=False), this, ()),
        ]
        body = tree.Block(at, tuple(tree.Evaluate(at, call) for call in calls))
        symbol.methods[CONSTRUCTOR][0].routine = tree.Routine(symbol.this, parameters, tree.Label(), body)
        self.adopt(symbol, has_outer_instance=not (self.is_static or is_enum))
        return symbol

    def adopt(self, symbol: ClassSymbol, has_outer_instance: bool) -> None:
        """Checks a class that is declared inside this code."""
        self.shared.birthplaces[symbol] = self.snapshot()
        if has_outer_instance:
            symbol.keep_outer_instance(self.symbol)
        count = len(self.shared.refusals)
        self.shared.check_local_class(symbol)
        if len(self.shared.refusals) > count:
            raise AlreadyReported


def _field_names(symbol: ClassSymbol) -> list[str]:
    return [name for owner in symbol.ancestors for name in owner.fields]


def _instantiated(option: Candidate, arguments: list[Type]) -> Candidate:
    if len(arguments) != len(option.free):
        return option
    given = dict(zip(option.free, arguments, strict=True))
    return Candidate(option.method, option.bindings | given, [], types.substitute(option.result, given))
