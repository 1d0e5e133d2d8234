"""What the results of checking and of estimating share."""

from collections.abc import Iterator
from dataclasses import dataclass

from verij.api.result import Origin, Result
from verij.api.runs import Trace
from verij.errors import LimitReached


@dataclass(repr=False, eq=False)
class Answer:
    """To one formula. Only one that holds or fails has a truth value."""

    name: str
    formula: str
    holds: bool | None  # None for a number, and for what is undecided
    undecided: str  # why there is no answer, or else empty
    value: float | None  # the number asked for, or the one behind a threshold

    def __bool__(self) -> bool:
        if self.undecided:
            raise LimitReached("precision-limit", f"{self.name} is undecided: {self.undecided}")
        if self.holds is None:
            raise TypeError(f"{self.name} is a number, neither true nor false; compare its .value")
        return self.holds

    def __repr__(self) -> str:
        return str(self)


class Answers[A: Answer](Result):
    """By place or by name. It is false if one fails, or if the model has an error."""

    def __init__(self, origin: Origin, results: list[A], error: Trace | None) -> None:
        super().__init__(origin)
        self.results, self.error = results, error  # with an error there are no results
        self.undecided = any(each.undecided for each in results)
        truths = {each.holds for each in results}
        self.holds = False if error or False in truths else True if True in truths and not self.undecided else None

    @property
    def value(self) -> float:
        """Of the only formula, or of the only one that asks for a number."""
        asking = [each for each in self.results if each.holds is None] or self.results
        if self.error:
            raise ValueError(f"there is no value. {self}")
        if len(asking) != 1:
            raise ValueError(f"there are {len(asking)} results; pick one, as in result[0].value")
        if asking[0].value is None:
            raise ValueError(f"there is no single value in result[0]:\n{asking[0]}")
        return asking[0].value

    def __bool__(self) -> bool:
        if self.holds is None:  # the verdict that is in the way says why
            return bool(next((each for each in self.results if each.undecided), self.results[0]))
        return self.holds

    def __iter__(self) -> Iterator[A]:
        """Refused after an error, or `all(result)` would pass for want of verdicts."""
        if self.error:
            raise ValueError(f"there are no verdicts. {self}")
        return iter(self.results)

    def __getitem__(self, key: int | str) -> A:
        return {each.name: each for each in self}[key] if isinstance(key, str) else list(iter(self))[key]
