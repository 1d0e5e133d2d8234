"""Formulas with names that -D sets, though the model does not have them."""

import re
from collections.abc import Iterable, Mapping, Sequence

from verij.checker.model import CheckedModel
from verij.errors import Refusal, Source
from verij.logic.parser import parse_formula
from verij.syntax import nodes
from verij.syntax.walking import descendants


class Template:
    def __init__(self, text: str, names: Iterable[str]) -> None:
        self.text, wanted = text, set(names)
        parts = list(descendants(parse_formula(Source("the formula", text))))
        uses = {each.at: each.name for each in parts if isinstance(each, nodes.Name) and each.name in wanted}
        self._uses = sorted(((at.line, at.column, name) for at, name in uses.items()), reverse=True)
        self.names = set(uses.values())
        for part in parts:
            bound = part.name if isinstance(part, nodes.Variable) else getattr(part, "binding", None)
            if bound in self.names:
                raise Refusal("parameter", f"-D sets {bound}, which the formula also declares", part.at, "rename one")

    def filled(self, values: Mapping[str, str]) -> str:
        lines = self.text.split("\n")
        for line, column, name in self._uses:
            value = values[name].strip()
            value = value if re.fullmatch(r"[\w.]+", value) else f"({value})"
            lines[line - 1] = lines[line - 1][: column - 1] + value + lines[line - 1][column - 1 + len(name) :]
        return "\n".join(lines)


class Templates:
    def __init__(self, model: CheckedModel, texts: Sequence[str], defined: Iterable[str]) -> None:
        """Refuses a name that is neither a parameter nor in a formula."""
        unknown = [name for name in defined if not model.parameters_named(name)]
        free = [name for name in unknown if not model.symbol.find_field(name)]
        self.formulas = [Template(text, free) for text in texts]
        self.names = [name for name in free if any(name in each.names for each in self.formulas)]
        for name in defined:
            if name not in self.names:
                model.parameter(name)
