"""The table of classes, and the scopes in which a type name finds one."""

from dataclasses import replace

from verij.checker import types
from verij.checker.symbols import ClassSymbol
from verij.checker.types import ArrayType, ClassType, Type, TypeVariable, Wildcard
from verij.errors import Position, Refusal, did_you_mean, unsupported
from verij.syntax import nodes
from verij.syntax.parser import parse_file
from verij.syntax.sources import library_classes

_INSTEAD = {
    "Thread ExecutorService Executors CompletableFuture Lock ReentrantLock Semaphore AtomicInteger": (
        "write interleaving as a choice: VeriJ.choose(processes).step()"
    ),
    "Timer TimerTask": "use verij.Countdown",
    "BlockingQueue ArrayBlockingQueue LinkedBlockingQueue": "use verij.Channel",
    "Random ThreadLocalRandom SecureRandom": "use VeriJ.random for a free choice, or VeriJ.uniform for chance",
    "Map HashMap TreeMap EnumMap LinkedHashMap": "use an array indexed by the key, or a List of records",
    "Set HashSet TreeSet EnumSet LinkedHashSet BitSet": "use a boolean array, or a List with contains",
    "LinkedList Vector Stack PriorityQueue": "use ArrayList or ArrayDeque",
    "Iterator ListIterator": "use a for-each loop, an index or removeIf",
    "Stream IntStream Collectors": "use a loop, or VeriJ.exists, forall and count",
    "Optional OptionalInt": "use null for a missing value",
    "StringBuilder StringBuffer": "join strings with +",
    "Scanner File Files Path Paths": "input is a choice (VeriJ.random) or a parameter (-D)",
    "BigInteger BigDecimal": "use long or double",
    "Collections": "use a loop, or the methods of List",
}
_REMEDIES = {name: remedy for names, remedy in _INSTEAD.items() for name in names.split()}


class ClassTable:
    def __init__(self) -> None:
        self.classes: dict[str, ClassSymbol] = {}  # the top-level ones read so far

    def declare(self, file: nodes.File) -> list[ClassSymbol]:
        names = Names(self, file)
        symbols = []
        for syntax in file.classes:
            qualified_name = f"{file.package}.{syntax.name}".lstrip(".")
            if qualified_name in self.classes:
                message = f"{qualified_name} is also declared in {self.classes[qualified_name].syntax.at.source.path}"
                raise Refusal("duplicate", message, syntax.at, "rename one, or give a folder that holds one model only")
            symbols.append(ClassSymbol(syntax, names, qualified_name, None))
            self.classes[qualified_name] = symbols[-1]
        return symbols

    def top_level(self, qualified_name: str) -> ClassSymbol | None:
        if qualified_name not in self.classes and qualified_name in library_classes():
            self.declare(parse_file(library_classes()[qualified_name]))
        return self.classes.get(qualified_name)

    def find(self, qualified_name: str) -> ClassSymbol | None:
        found = self.top_level(qualified_name)
        owner, _, name = qualified_name.rpartition(".")
        if found or not owner:
            return found
        outer = self.find(owner)
        return outer and outer.find_nested(name)


class Names:
    """The type names visible at some place: those of a class or method, then those around it."""

    def __init__(
        self, table: ClassTable, file: nodes.File, around: Names | None = None, symbol: ClassSymbol | None = None
    ) -> None:
        self.table, self.file, self._around, self._symbol = table, file, around, symbol
        self.declared: dict[str, ClassSymbol | TypeVariable] = {}

    def nested(self) -> Names:
        return Names(self.table, self.file, self)

    def inside(self, symbol: ClassSymbol) -> Names:
        return Names(self.table, self.file, self, symbol)

    def declaring(self, parameters: tuple[nodes.TypeParameter, ...], variables: list[TypeVariable]) -> Names:
        names = self.nested()
        names.declared.update({variable.name: variable for variable in variables})
        for variable in variables:
            variable.bounds = [self.library_type(types.OBJECT)]  # until the real ones, which may name it, are known
        for parameter, variable in zip(parameters, variables, strict=True):
            bounds = [names.resolve(bound) for bound in parameter.bounds]
            if variable in bounds:
                raise Refusal("inheritance", f"{variable} is its own bound", parameter.at, "remove the bound")
            variable.bounds = bounds or variable.bounds
        return names

    def library_type(self, qualified_name: str) -> ClassType:
        symbol = self.table.find(qualified_name)
        assert symbol is not None, qualified_name
        return ClassType(symbol)

    def find(self, name: str) -> ClassSymbol | TypeVariable | None:
        if self._symbol and any(variable.name == name for variable in self._symbol.type_parameters):
            assert isinstance(self._symbol.header_names, Names)
            return self._symbol.header_names.declared[name]
        found = self.declared.get(name) or (self._symbol and self._symbol.find_nested(name))
        return found or (self._around.find(name) if self._around else self._imported(name))

    def _imported(self, name: str) -> ClassSymbol | None:
        imports = self.file.imports
        exact = [each.name for each in imports if not each.is_wildcard and each.name.endswith(f".{name}")]
        if exact:
            return self.table.find(exact[0])
        packages = [self.file.package, *(each.name for each in imports if each.is_wildcard), "java.lang"]
        return next(filter(None, (self.table.find(f"{package}.{name}".lstrip(".")) for package in packages)), None)

    def find_dotted(self, dotted: str) -> ClassSymbol | TypeVariable | None:
        first, *rest = dotted.split(".")
        found = self.find(first)
        if found is None:
            return self.table.find(dotted) if rest else None
        for name in rest:
            found = found.find_nested(name) if isinstance(found, ClassSymbol) else None
        return found

    def static_imports(self, member: str) -> list[ClassSymbol]:
        """The classes from which a static member of this name may be imported, exact imports first."""
        imports = sorted((each for each in self.file.imports if each.is_static), key=lambda each: each.is_wildcard)
        owners = [each.name if each.is_wildcard else each.name.removesuffix(f".{member}") for each in imports]
        wanted = [owner for owner, each in zip(owners, imports, strict=True) if each.is_wildcard or owner != each.name]
        return list(filter(None, map(self.table.find, wanted)))

    def resolve(self, name: nodes.TypeName) -> Type:
        resolved = self._element_type(name)
        for _ in range(name.dimensions):
            resolved = ArrayType(resolved)
        return Wildcard(resolved, name.variance == "extends") if name.variance else resolved

    def _element_type(self, name: nodes.TypeName) -> Type:
        if name.name in types.PRIMITIVES:
            return types.PRIMITIVES[name.name]
        if name.name in ("void", "?"):
            return types.VOID if name.name == "void" else types.UNKNOWN
        found = self.find_dotted(name.name)
        if found is None:
            raise self.unknown(name.name, name.at, "type")
        if isinstance(found, TypeVariable):
            return found
        arguments = tuple([self.resolve(argument) for argument in name.arguments or ()])
        if arguments and len(arguments) != len(found.type_parameters):
            message = f"{found.name} takes {len(found.type_parameters)} type arguments, not {len(arguments)}"
            raise Refusal("type", message, name.at, "see its declaration")
        return ClassType(found, arguments)

    def unknown(self, dotted: str, at: Position, what: str, similar: tuple[str, ...] = ()) -> Refusal:
        """Why a name finds nothing: a missing import, a class outside the subset, or a typo."""
        name = dotted.rpartition(".")[2]
        everything = [*self.table.classes, *library_classes()]
        homes = [each for each in everything if each.rpartition(".")[2] == name and each != dotted]
        if homes:
            return Refusal("unknown-name", f"{name} is not imported", at, f"add: import {homes[0]};")
        imported = [each.name for each in self.file.imports if each.name.endswith(f".{name}")]
        if name in _REMEDIES or any(each.startswith(("java.", "javax.")) for each in (dotted, *imported)):
            return unsupported(name, at, _REMEDIES.get(name, "docs/language.md lists the JDK classes that verij knows"))
        known = [*similar, *types.PRIMITIVES, *(each.rpartition(".")[2] for each in everything), *self._inner_names()]
        remedy = "declare it; if it is in another file, give the model's folder"
        return Refusal("unknown-name", f"there is no {what} named {dotted}", at, did_you_mean(name, known, remedy))

    def _inner_names(self) -> list[str]:
        own = [*self.declared, *(self._symbol.nested if self._symbol else ())]
        return own + (self._around._inner_names() if self._around else [])

    def annotations(self, modifiers: nodes.Modifiers, qualified_name: str) -> list[nodes.Annotation]:
        """The annotations of one type, those inside its container for repetitions included."""
        found = []
        for annotation in modifiers.annotations:
            if annotation.name in ("Override", "SuppressWarnings", "FunctionalInterface", "SafeVarargs", "Deprecated"):
                continue
            symbol = self.find_dotted(annotation.name)
            if not isinstance(symbol, ClassSymbol):
                raise self.unknown(annotation.name, annotation.at, "annotation")
            if symbol.qualified_name == qualified_name:
                found.append(annotation)
            elif symbol.qualified_name == f"{qualified_name}.All":
                inner = annotation.values.get("value", ())
                listed = [
                    each
                    for each in (inner if isinstance(inner, tuple) else (inner,))
                    if isinstance(each, nodes.Annotation)
                ]
                found += self.annotations(replace(modifiers, annotations=tuple(listed)), qualified_name)
        return found
