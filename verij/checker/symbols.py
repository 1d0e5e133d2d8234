"""Classes, fields, methods and variables. Signatures resolve on first use, so unused library files are never read."""

from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from verij.checker import types
from verij.checker.implicit import implicit_members
from verij.checker.types import ClassType, Type, TypeVariable
from verij.errors import Position, Refusal, unsupported
from verij.syntax import nodes

if TYPE_CHECKING:
    from verij.checker.tree import Constant, Routine

CONSTRUCTOR = "<init>"
INITIALISERS = ("<fields>", "<static fields>")
LAMBDA = "<lambda>"
_PLAIN_CLASSES = {"java.lang.String"} | {f"java.lang.{each.box}" for each in types.PRIMITIVES.values()}


class TypeNames(Protocol):
    """Where type names are looked up."""

    def resolve(self, name: nodes.TypeName) -> Type: ...
    def library_type(self, qualified_name: str) -> ClassType: ...
    def inside(self, symbol: ClassSymbol) -> TypeNames: ...
    def declaring(self, parameters: tuple[nodes.TypeParameter, ...], variables: list[TypeVariable]) -> TypeNames: ...
    def annotations(self, modifiers: nodes.Modifiers, qualified_name: str) -> list[nodes.Annotation]: ...


class Local:
    """A local variable, a parameter or `this`."""

    def __init__(self, name: str, type_: Type, at: Position, is_final: bool = False) -> None:
        self.name, self.type, self.at, self.is_final = name, type_, at, is_final
        self.constant: Constant | None = None
        self.is_index = False  # whether it selects elements, so that code is worth compiling for each value
        self.last_use = 0  # the serial number of the last statement that names it
        self.captured_at: Position | None = None
        self.has_value = True  # whether its declaration gives it one
        self.is_reassigned = False


class Field:
    def __init__(self, owner: ClassSymbol, syntax: nodes.Variable, known_type: Type | None = None) -> None:
        self.owner, self.syntax, self.name = owner, syntax, syntax.name
        words = syntax.modifiers.words
        self.is_static = "static" in words or owner.kind == "interface"
        self.is_final = "final" in words or owner.kind == "interface"
        self.is_private = "private" in words
        self.initialiser = syntax.initialiser  # a parameter's may be replaced
        self.is_reassigned = False  # whether code outside its class's constructors and initialisers assigns it
        if known_type is not None:
            self.type = known_type

    @cached_property
    def type(self) -> Type:
        assert self.syntax.type is not None
        return self.owner.names.resolve(self.syntax.type)

    @property
    def is_enum_constant(self) -> bool:
        return any(each.name == self.name for each in self.owner.constants)

    def __str__(self) -> str:
        return f"{self.owner.name}.{self.name}"


class Method:
    def __init__(self, owner: ClassSymbol, syntax: nodes.Method) -> None:
        self.owner, self.syntax = owner, syntax
        self.name = syntax.name if syntax.result else CONSTRUCTOR
        words = syntax.modifiers.words
        self.is_static, self.is_private = "static" in words, "private" in words
        self.is_abstract = syntax.body is None and "native" not in words
        self.parameters = owner.syntax.components if syntax.parameters is None else syntax.parameters
        self.is_varargs = bool(self.parameters) and self.parameters[-1].is_varargs
        self.type_parameters = [TypeVariable(parameter.name) for parameter in syntax.type_parameters]
        self.routine: Routine | None = None  # its body, once checked

    @cached_property
    def names(self) -> TypeNames:
        return self.owner.names.declaring(self.syntax.type_parameters, self.type_parameters)

    @cached_property
    def parameter_types(self) -> list[Type]:
        return [self.names.resolve(parameter.type) for parameter in self.parameters if parameter.type]

    @cached_property
    def result(self) -> Type:
        return self.names.resolve(self.syntax.result) if self.syntax.result else types.VOID

    @cached_property
    def is_controller(self) -> bool:
        return bool(self.owner.names.annotations(self.syntax.modifiers, "verij.Controller"))

    @property
    def is_main(self) -> bool:
        return self.name == "main" and self.is_static and list(map(str, self.parameter_types)) == ["String[]"]

    def __str__(self) -> str:
        return f"{self.syntax.name}({', '.join(map(str, self.parameter_types))})"


class ClassSymbol:
    def __init__(self, syntax: nodes.Class, around: TypeNames, qualified_name: str, outer: ClassSymbol | None) -> None:
        self.syntax, self.qualified_name, self.outer = syntax, qualified_name, outer
        self.name, self.kind = syntax.name, syntax.kind
        self.is_library = syntax.at.source.is_library
        self.is_final = "final" in syntax.modifiers.words or self.kind == "record"
        self.is_abstract = "abstract" in syntax.modifiers.words or self.kind == "interface"
        # A plain value has no identity: a state may copy it.
        self.is_plain = self.kind in ("record", "lambda") or qualified_name in _PLAIN_CLASSES
        self.type_parameters = [TypeVariable(parameter.name) for parameter in syntax.type_parameters]
        self.this_type = ClassType(self, tuple(self.type_parameters))
        self.this = Local("this", self.this_type, syntax.at, is_final=True)
        self.outer_field: Field | None = None  # holds the enclosing instance
        self.captured: dict[Local, Field] = {}  # copies of the enclosing method's variables
        self.fields: dict[str, Field] = {}
        self.methods: dict[str, list[Method]] = {}
        self.nested: dict[str, ClassSymbol] = {}
        self.constants = [member for member in syntax.members if isinstance(member, nodes.EnumConstant)]
        self._around = around
        self._is_resolving = False
        self._local_classes = 0
        self._implementations: dict[Method, Method | None] = {}
        for member in (*syntax.members, *implicit_members(syntax)):
            self._declare(member)

    def _declare(self, member: nodes.Member) -> None:
        if isinstance(member, nodes.Variable | nodes.Class) and member.name in (
            self.fields if isinstance(member, nodes.Variable) else self.nested
        ):
            raise Refusal("duplicate", f"{self.name} declares {member.name} twice", member.at, "rename one of them")
        match member:
            case nodes.Variable():
                self.fields[member.name] = Field(self, member)
            case nodes.Method():
                if member.result is None and member.name != self.name:
                    raise Refusal(
                        "syntax", f"{member.name} has no result type", member.at, "write void or a type first"
                    )
                method = Method(self, member)
                self.methods.setdefault(method.name, []).append(method)
            case nodes.Class():
                inner = ClassSymbol(member, self._around.inside(self), f"{self.qualified_name}.{member.name}", self)
                if member.kind == "class" and "static" not in member.modifiers.words and self.kind != "interface":
                    inner.keep_outer_instance(self)
                self.nested[member.name] = inner

    def keep_outer_instance(self, outer: ClassSymbol) -> None:
        self.outer_field = self.hidden_field(f"{outer.name}.this", outer.this_type)

    def hidden_field(self, name: str, type_: Type) -> Field:
        return Field(self, nodes.Variable(self.syntax.at, nodes.Modifiers(frozenset({"final"})), None, name), type_)

    def hidden_method(self, name: str, is_static: bool) -> Method:
        if name not in self.methods:
            at, modifiers = self.syntax.at, nodes.Modifiers(frozenset({"static"} if is_static else ()))
            syntax = nodes.Method(at, modifiers, (), nodes.TypeName(at, "void"), name, (), nodes.Block(at, ()))
            self.methods[name] = [Method(self, syntax)]
        return self.methods[name][0]

    def initialiser(self, is_static: bool) -> Method:
        """The method that runs the field initialisers and the initialiser blocks."""
        return self.hidden_method(INITIALISERS[is_static], is_static)

    @cached_property
    def header_names(self) -> TypeNames:
        return self._around.declaring(self.syntax.type_parameters, self.type_parameters)

    @cached_property
    def names(self) -> TypeNames:
        return self._around.inside(self)

    @cached_property
    def parents(self) -> list[ClassType]:
        """The superclass, which only Object lacks, then the interfaces."""
        if self.qualified_name == types.OBJECT:
            return []
        superclass = self._around.library_type(types.OBJECT)
        if self.kind == "enum":
            superclass = ClassType(self._around.library_type("java.lang.Enum").symbol, (self.this_type,))
        if self.syntax.superclass:
            superclass = self._parent(self.syntax.superclass, "class")
        return [superclass, *(self._parent(name, "interface") for name in self.syntax.interfaces)]

    def _parent(self, name: nodes.TypeName, kind: str) -> ClassType:
        parent = self.header_names.resolve(name)
        if not isinstance(parent, ClassType) or parent.symbol.kind != kind or parent.symbol.is_final:
            remedy = "a class extends one class that is not final, and implements interfaces"
            raise Refusal("inheritance", f"{self.name} cannot inherit from {parent} in this way", name.at, remedy)
        self.refuse_collection(parent, name.at)
        return parent

    def refuse_collection(self, parent: ClassType, at: Position) -> None:
        if not self.is_library and parent.symbol.inherits("java.lang.Iterable"):
            raise unsupported(f"a subtype of {parent.symbol.name}", at, "keep a List in a field instead")

    @cached_property
    def ancestors(self) -> dict[ClassSymbol, ClassType]:
        """This class, its superclasses, its interfaces and Object, in terms of its own type parameters."""
        if self._is_resolving:
            raise Refusal("inheritance", f"{self.name} inherits from itself", self.syntax.at, "break the cycle")
        self._is_resolving = True
        try:
            inherited = [each for parent in self.parents for each in types.supertypes(parent)]
        finally:
            self._is_resolving = False
        inherited.sort(key=lambda each: (not each.symbol.parents, each.symbol.kind == "interface"))
        return {self: self.this_type} | {each.symbol: each for each in inherited}

    def inherits(self, qualified_name: str) -> bool:
        return qualified_name in self._ancestor_names

    @cached_property
    def _ancestor_names(self) -> set[str]:
        return {each.qualified_name for each in self.ancestors}

    def local_name(self, name: str) -> str:
        """A qualified name for a class declared inside this one's code, which does not depend on line numbers."""
        self._local_classes += 1
        return f"{self.qualified_name}${self._local_classes}{name}"

    @property
    def top_level(self) -> ClassSymbol:
        return self.outer.top_level if self.outer else self

    @cached_property
    def instance_fields(self) -> list[Field]:
        """The inherited ones first. Ask only when all bodies are checked, since checking adds captured variables."""
        own = [*filter(None, [self.outer_field]), *self.captured.values()]
        own += [field for field in self.fields.values() if not field.is_static]
        return (self.parents[0].symbol.instance_fields if self.parents else []) + own

    def find_field(self, name: str) -> Field | None:
        return next((each.fields[name] for each in self.ancestors if name in each.fields), None)

    def find_nested(self, name: str) -> ClassSymbol | None:
        owners = self.ancestors if not self._is_resolving and not self.is_library else [self]
        return self.nested.get(name) or next((each.nested[name] for each in owners if name in each.nested), None)

    def signature(self, method: Method) -> list[Type]:
        """The erased parameter types of a method, as this class inherits it."""
        bindings = types.bindings_of(self.ancestors[method.owner])
        erased = [types.erasure(types.substitute(each, bindings)) for each in method.parameter_types]
        return [
            types.erasure(own) if new is types.UNKNOWN else new
            for own, new in zip(method.parameter_types, erased, strict=True)
        ]

    def overrides(self, method: Method, other: Method) -> bool:
        if len(method.parameters) != len(other.parameters):
            return False
        erased = [[types.erasure(each) for each in one.parameter_types] for one in (method, other)]
        return erased[0] == erased[1] or self.signature(method) == self.signature(other)

    def find_methods(self, name: str) -> list[Method]:
        """Declared and inherited, without those that are overridden."""
        found: list[Method] = []
        for owner in self.ancestors:
            for method in owner.methods.get(name, ()):
                rival = next((each for each in found if each.owner is not owner and self.overrides(each, method)), None)
                if rival is None:
                    found.append(method)
                elif rival.owner.kind == "interface" and (rival.owner in owner.ancestors or not owner.parents):
                    found[found.index(rival)] = method
        return found

    def implementation(self, method: Method) -> Method | None:
        """What a virtual call of `method` runs on an instance of this class."""
        if method not in self._implementations:
            candidates = self.find_methods(method.name)
            found = next((each for each in candidates if each is method or self.overrides(each, method)), None)
            if self.kind == "lambda" and found and found.is_abstract:
                (found,) = self.methods[LAMBDA]
            self._implementations[method] = None if found is None or found.is_abstract else found
        return self._implementations[method]

    def abstract_methods(self) -> list[Method]:
        names = {
            name: None
            for owner in self.ancestors
            for name, same in owner.methods.items()
            if any(m.is_abstract for m in same)
        }
        return [method for name in names for method in self.find_methods(name) if method.is_abstract]

    @property
    def constructors(self) -> list[Method]:
        return self.methods.get(CONSTRUCTOR, [])
