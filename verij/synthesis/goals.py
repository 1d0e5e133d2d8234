"""What a controller must achieve."""

from collections.abc import Mapping
from dataclasses import replace

from verij.checker.tree import Routine
from verij.errors import Refusal, Source
from verij.logic.reading import read_condition
from verij.model import Model
from verij.program.graph import Done, Drop, Node, Program
from verij.program.passes import assemble


class Goal:
    def __init__(self, model: Model, given: Mapping[str, str | None], is_whole: bool = False) -> None:
        """Each part that is given replaces that part of the model's `@Objective`; an empty one removes it."""
        declared = {} if is_whole else model.checked.objective
        sources = {part: Source(f"the formula at {each.at}", each.text) for part, each in declared.items()}
        sources |= {part: Source(f"--{part}", text) for part, text in given.items() if text is not None}
        sources = {part: source for part, source in sources.items() if source.text.strip()}
        if not sources:
            remedy = 'give --safe EXPR, or put @Objective(safe = "...") on the model class'
            raise Refusal("no-goal", "there is no goal to synthesise a controller for", remedy=remedy)
        if "reach" in sources and "marked" in sources:
            remedy = "keep one of them; --marked '' or --reach '' removes that part of the @Objective"
            raise Refusal("goal", "a goal cannot have both reach and marked", remedy=remedy)
        self._model = model
        self.texts = {part: source.text for part, source in sources.items()}
        conditions = {part: read_condition(model.checked, each) for part, each in sources.items()}
        self.safe: Routine = conditions.get("safe") or read_condition(model.checked, Source("", "true"))
        self.marked, self.reach = conditions.get("marked"), conditions.get("reach")

    def undecided(self) -> Program:
        """The states that a play goes on from: they are safe, and not what it must reach."""
        safe = self._model.condition(self.safe)
        if self.reach is None:
            return safe
        reach = self._model.condition(self.reach)
        start = len(reach.nodes)
        nodes = {
            index: Drop(()) if isinstance(node, Done) else Node((start,)) if isinstance(node, Drop) else node
            for index, node in enumerate(reach.nodes)
        }
        for index, node in enumerate(safe.nodes, start):
            nodes[index] = replace(node, next=tuple(start + each for each in node.next))
        return assemble(nodes, 0, safe.state)
