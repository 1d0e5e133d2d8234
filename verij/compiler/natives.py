"""The native methods of the library."""

from verij.checker.symbols import Method
from verij.compiler.cells import SIZE, Location
from verij.compiler.choices import PLAIN_JAVA
from verij.compiler.traffic import TrafficExecutor
from verij.errors import Position
from verij.program import build
from verij.program.expressions import TRUE, Expr
from verij.program.graph import Refuse
from verij.program.operators import REF

_RESHAPING = ("insert", "delete", "truncate")
_WITH_JVM_BODY = (("verij.Scene", "add"), ("verij.Traffic", "note"))


class NativeExecutor(TrafficExecutor):
    def is_native(self, method: Method) -> bool:
        if method.owner.qualified_name == "verij.VeriJ":
            return method.name not in PLAIN_JAVA
        return method.syntax.body is None or (method.owner.qualified_name, method.name) in _WITH_JVM_BODY

    def native(self, method: Method, operands: list[Location], at: Position) -> Expr | None:
        owner, name = method.owner.name, method.name
        if owner == "VeriJ":
            return self.verij_call(method, operands, at)
        values = [self.fetch(each) for each in operands]
        match owner:
            case "Math" | "Double":
                return build.apply(name, *values)
            case "Sequence":
                return self._of_sequence(name, values[0], values[1:])
            case "String":
                return self._of_string(name, values, at)
            case "System":
                return self._of_system(name, values, at)
            case "Object":
                names = {cell: self.cells.string(str(self.cells[cell].type)) for cell in sorted(values[0].targets)}
                return build.case(values[0], names)
            case "PrintStream":
                self.note("print", (self.memory.text(values[0]),), (), at)
            case "Scene":
                texts = tuple(self.memory.text(each) for each in values if each.sort is REF)
                self.note("draw", texts, tuple(each for each in values if each.sort is not REF), at)
            case "Traffic":
                self.note_traffic(values[0], values[1], values[2], at)
            case _:
                self._of_errors(name, values, at)
        return None

    def _string(self, constant: Expr) -> str:
        return str(self.cells[constant.value].string)

    def _of_errors(self, name: str, values: list[Expr], at: Position) -> None:
        if name == "checkIndex":
            self.check_index(values[0], values[1], self._string(values[2]), at)
        elif name == "raise":
            self.fail_if(TRUE, self._string(values[0]), self.memory.text(values[1]), at)
        else:
            self.end_if(TRUE, lambda: Refuse((), at, *map(self._string, values)))

    def _of_sequence(self, name: str, sequence: Expr, values: list[Expr]) -> Expr | None:
        memory = self.memory
        for collection, has_changed in self.iterations if name in _RESHAPING else ():
            is_it = build.equal(self.fetch(collection), sequence)
            self.flow.put(self.path, has_changed, build.or_(self.fetch(has_changed), is_it))
        match name:
            case "size":
                return memory.size(sequence)
            case "bound":
                return build.integer(memory.size(sequence).high)
            case "at":
                return memory.element(sequence, values[0])
            case "put":
                memory.set_element(sequence, *values)
            case "insert":
                memory.insert(sequence, *values)
                self.largest = max(self.largest, memory.size(sequence).high)
            case "delete":
                memory.delete(sequence, values[0])
            case "truncate" if values[0] is not memory.size(sequence):
                memory.write(sequence, SIZE, values[0])
        return None

    def _of_string(self, name: str, values: list[Expr], at: Position) -> Expr:
        if name == "formatWith":
            texts = [self.memory.read(values[1], index) for index in range(self.memory.size(values[1]).high)]
            return self.memory.joined(
                [(each, self.cells.string_type) for each in (values[0], *texts) if each], is_format=True
            )
        first, *others = [self.memory.constant_strings(self.non_null(each, "characters", at), at) for each in values]

        def units(cell: int) -> list[int]:
            return list(memoryview(str(self.cells[cell].string).encode("utf-16-le", "surrogatepass")).cast("H"))

        def compared(a: list[int], b: list[int]) -> Expr:
            return build.integer(next((x - y for x, y in zip(a, b, strict=False) if x != y), len(a) - len(b)))

        if name == "length":
            return build.case(first, {cell: build.integer(len(units(cell))) for cell in first.targets})
        (second,) = others
        rows = {a: build.case(second, {b: compared(units(a), units(b)) for b in second.targets}) for a in first.targets}
        return build.case(first, rows)

    def _of_system(self, name: str, values: list[Expr], at: Position) -> Expr | None:
        memory = self.memory
        if name == "lengthOf":
            return memory.size(self.non_null(values[0], "elements", at))
        source, start, target, place, length = values
        source, target = self.non_null(source, "elements", at), self.non_null(target, "elements", at)
        writes = []
        for index in range(memory.size(target).high):
            offset = build.apply("sub", build.integer(index), place)
            is_inside = build.and_(build.at_most(build.integer(0), offset), build.less(offset, length))
            if value := memory.element(source, build.apply("add", start, offset)):
                writes.append((index, value, is_inside))
        for index, value, is_inside in writes:
            if (old := memory.read(target, index)) and old.sort is not value.sort:
                self.fail_if(TRUE, "ArrayStoreException", ("arraycopy between arrays of different types",), at)
            self.check_store(target, value, at, is_inside)
            memory.write(target, index, value, is_inside)
        return None
