"""The members that Java declares by itself: default constructors, and those of enums and records."""

from dataclasses import replace

from verij.errors import Source
from verij.syntax import nodes
from verij.syntax.parser import JavaParser
from verij.syntax.tokens import tokenize

_PUBLIC = nodes.Modifiers(frozenset({"public"}))
_CONSTANT = nodes.Modifiers(frozenset({"public", "static", "final"}))
_COMPONENT = nodes.Modifiers(frozenset({"private", "final"}))


def implicit_members(declaration: nodes.Class) -> list[nodes.Member]:
    methods = [member for member in declaration.members if isinstance(member, nodes.Method)]
    at, name = declaration.at, declaration.name
    if declaration.kind == "record":
        return _record_members(declaration, methods)
    members: list[nodes.Member] = []
    if declaration.kind in ("class", "enum") and all(method.result for method in methods):
        members.append(nodes.Method(at, _PUBLIC, (), None, name, (), nodes.Block(at, ())))
    if declaration.kind == "enum":
        constants = [member for member in declaration.members if isinstance(member, nodes.EnumConstant)]
        members += [nodes.Variable(each.at, _CONSTANT, nodes.TypeName(at, name), each.name) for each in constants]
        listed = ", ".join(each.name for each in constants)
        members += _parsed(
            f"public static {name}[] values() {{ return new {name}[] {{ {listed} }}; }}"
            f"public static {name} valueOf(java.lang.String $name) {{"
            f"  for ({name} $each : values()) if ($each.name().equals($name)) return $each;"
            '   throw new java.lang.IllegalArgumentException("No enum constant " + $name); }'
        )
    return members


def _record_members(record: nodes.Class, methods: list[nodes.Method]) -> list[nodes.Member]:
    names = [component.name for component in record.components]
    equal = "".join(f" && java.util.Objects.equals(this.{name}, $that.{name})" for name in names)
    shown = ", ".join(f'{name}=" + this.{name} + "' for name in names)
    generated = _parsed(
        f"public boolean equals(java.lang.Object $other) {{ return $other instanceof {record.name} $that{equal}; }}"
        f'public java.lang.String toString() {{ return "{record.name}[{shown}]"; }}'
    )
    for component in record.components:
        result = nodes.Return(component.at, nodes.Name(component.at, component.name))
        body = nodes.Block(component.at, (result,))
        generated.append(nodes.Method(component.at, _PUBLIC, (), component.type, component.name, (), body))
    generated.append(nodes.Method(record.at, _PUBLIC, (), None, record.name, None, nodes.Block(record.at, ())))

    def outline(method: nodes.Method) -> tuple[object, ...]:
        parameters = record.components if method.parameters is None else method.parameters
        return method.name, *((p.type.name.rpartition(".")[2], p.type.dimensions) for p in parameters if p.type)

    declared = {outline(method) for method in methods}
    fields = [replace(each, modifiers=replace(each.modifiers, words=_COMPONENT.words)) for each in record.components]
    return [*fields, *(method for method in generated if outline(method) not in declared)]


def _parsed(members: str) -> list[nodes.Method]:
    source = Source("generated", f"{{{members}}}", is_library=True)
    return [member for member in JavaParser(source, tokenize(source)).class_body() if isinstance(member, nodes.Method)]
