"""XML as a tree that knows its lines, and its attributes as checked values. Names match in any letter case."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from verij.errors import LimitReached, Position, Refusal, Source, did_you_mean

MAX_FILE_SIZE = 16 * 2**20
MAX_NUMBER = 10**9
_SMALLEST = Decimal("0.000001")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?", re.ASCII)
_REMARKS = re.compile(r"name|description|comment|xmlns(:.*)?|xsi:.*")  # attributes that cannot change the meaning
_REMEDIES = {
    expat.errors.XML_ERROR_JUNK_AFTER_DOC_ELEMENT: "put all inside one element, as <configuration> holds <system>",
    expat.errors.XML_ERROR_UNDEFINED_ENTITY: "write the character itself, and & as &amp;",
    expat.errors.XML_ERROR_TAG_MISMATCH: "close each element, with /> or with an end tag of the same name",
    expat.errors.XML_ERROR_INVALID_TOKEN: "check for curly quotes, a bare & or <, and that the file is saved as UTF-8",
    expat.errors.XML_ERROR_INCORRECT_ENCODING: "save the file in the encoding that its first line names",
    expat.errors.XML_ERROR_MISPLACED_XML_PI: "remove what stands before <?xml",
}


@dataclass
class Element:
    name: str
    attributes: list[tuple[str, str]]
    position: Position
    children: list[Element] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    text_position: Position | None = None  # of the first that is not blank

    def refusal(self, message: str, remedy: str, attribute: str = "", code: str = "site") -> Refusal:
        return Refusal(code, message, self._position_of(attribute), remedy)

    def expect(self, attributes: str = "", children: str = "", has_text: bool = False) -> None:
        """Refuses whatever else it holds. Names are separated by spaces."""
        for name, _ in self.attributes:
            if name.lower() not in _spellings(attributes) and not _REMARKS.fullmatch(name.lower()):
                raise self.refusal(f"<{self.name}> has no attribute {name}", _instead(name, attributes), name)
        for child in self.children:
            if child.name.lower() not in _spellings(children):
                raise child.refusal(f"<{child.name}> does not belong in <{self.name}>", _instead(child.name, children))
        if self.text_position and not has_text:
            message = f"<{self.name}> holds stray text"
            raise Refusal("site", message, self.text_position, "remove it, or make it a <!-- comment -->")

    def all(self, names: str) -> list[Element]:
        return [child for child in self.children if child.name.lower() in _spellings(names)]

    def optional(self, names: str) -> Element | None:
        found = self.all(names)
        if len(found) > 1:
            message = f"<{found[1].name}> is given twice, first on line {found[0].position.line}"
            raise found[1].refusal(message, "keep one", code="duplicate")
        return found[0] if found else None

    def one(self, names: str) -> Element:
        if found := self.optional(names):
            return found
        raise self.refusal(f"<{self.name}> has no <{names.split()[0]}>", "add it")

    def get(self, names: str) -> str | None:
        """The attribute with one of these names."""
        found = [(name, value) for name, value in self.attributes if name.lower() in _spellings(names)]
        if len(found) > 1:
            raise self.refusal(f"{found[0][0]} and {found[1][0]} are the same", "keep one", found[1][0], "duplicate")
        return found[0][1].strip() if found else None

    def word(self, name: str) -> str:
        if value := self.get(name):
            return value
        raise self.refusal(f"<{self.name}> needs a value for {name}", f'add {name}="..."', name)

    def number(self, name: str, is_positive: bool = False, limit: int = MAX_NUMBER, least: int = 0) -> Decimal:
        text = self.word(name)
        what = self.name if name == "value" else name
        if not _NUMBER.fullmatch(text):
            remedy = "write digits with a decimal point, as in 1200.5: no comma, grouping or unit"
            raise self.refusal(f'{what} is "{text}", which is not a number', remedy, name)
        number = Decimal(text)
        if not least <= number <= limit or (is_positive and number == 0):
            bounds = f"above 0, up to {limit:,}" if is_positive else f"from {least:,} to {limit:,}"
            raise self.refusal(f"{what} is {text}, which is out of range", f"give a number {bounds}", name)
        if 0 < abs(number) < _SMALLEST:
            raise self.refusal(f"{what} is {text}, which is too small", f"give at least {_SMALLEST}", name)
        return number

    def whole(self, name: str, is_positive: bool = False, limit: int = MAX_NUMBER, least: int = 0) -> int:
        number = self.number(name, is_positive, limit, least)
        if number != int(number):
            what = self.name if name == "value" else name
            raise self.refusal(f"{what} is {number}, which is not a whole number", "leave out the fraction", name)
        return int(number)

    def _position_of(self, attribute: str) -> Position:
        source, line, column = self.position
        if not attribute:
            return self.position
        start = sum(len(each) + 1 for each in source.text.split("\n", line - 1)[:-1]) + column - 1
        tag = source.text[start : source.text.find(">", start)]
        found = re.search(rf"(?<=\s)({'|'.join(map(re.escape, attribute.split()))})\s*=", tag, re.I)
        if not found:
            return self.position
        *before, last = tag[: found.start()].split("\n")
        return Position(source, line + len(before), len(last) + (1 if before else column))


@cache
def _spellings(names: str) -> frozenset[str]:
    return frozenset(names.lower().split())


def _instead(name: str, known: str) -> str:
    return did_you_mean(name, known.split(), f"it may have: {', '.join(known.split())}" if known else "remove it")


class Refusals:
    """Gathers the faults of several elements, so that one run reports them all."""

    _ENOUGH = 50

    def __init__(self) -> None:
        self._found: list[Refusal] = []

    @contextmanager
    def gathering(self) -> Iterator[None]:
        try:
            yield
        except Refusal as refusal:
            self._found.append(refusal)
            if len(self._found) >= self._ENOUGH:
                self.raise_any()

    def raise_any(self) -> None:
        if self._found:
            raise Refusal.of_all(self._found) from None


def _read(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_FILE_SIZE + 1)
    except OSError as error:
        raise Refusal("file", f"cannot read {path}: {error.strerror}", remedy="give an XML file") from None
    if len(content) > MAX_FILE_SIZE:
        message = f"{path} is larger than {MAX_FILE_SIZE // 2**20} MB"
        raise LimitReached("file-limit", message, remedy="leave out the segments that are not available")
    return content


def read_xml(path: Path) -> Element:
    content = _read(path)
    # Only for the excerpts in messages: expat decodes the file itself.
    source = Source(str(path), re.sub("\r\n?", "\n", content.decode("utf-8-sig", "replace").replace("\0", "")))
    parser = expat.ParserCreate()
    open_elements = [Element("", [], Position(source, 1, 1))]

    def here() -> Position:
        return Position(source, parser.CurrentLineNumber, parser.CurrentColumnNumber + 1)

    def start(name: str, attributes: dict[str, str]) -> None:
        element = Element(name, list(attributes.items()), here())
        open_elements[-1].children.append(element)
        open_elements.append(element)

    def text(piece: str) -> None:
        element = open_elements[-1]
        element.texts.append(piece)
        if piece.strip() and not element.text_position:
            element.text_position = here()

    def doctype(_: str, system_id: str | None, __: str | None, has_declarations: bool) -> None:
        if system_id or has_declarations:
            message = "a DOCTYPE can declare entities or name other files, and neither is read"
            raise Refusal("xml", message, here(), "remove it, and write the values out")

    def malformed(reason: str, remedy: str) -> NoReturn:
        raise Refusal("xml", f"this is not well-formed XML: {reason}", here(), remedy) from None

    parser.StartElementHandler = start
    parser.EndElementHandler = lambda _: open_elements.pop()
    parser.CharacterDataHandler = text
    parser.StartDoctypeDeclHandler = doctype
    try:
        parser.Parse(content, True)
    except expat.ExpatError as error:
        reason = expat.errors.messages[error.code]
        malformed(reason, _REMEDIES.get(reason, "check that the file is complete, and its tags and quotes closed"))
    except (LookupError, ValueError) as error:  # an encoding that expat cannot use
        malformed(str(error), "save the file as UTF-8")
    return open_elements[0].children[0]
