"""A scheduler: one value for every free choice. It is stored like a supervisor, with a plan in place of each rank."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from verij.synthesis.supervisor import Supervisor

# The series of values, from the start of a step, that end in a free choice that the scheduler makes.
Plan = tuple[tuple[int, ...], ...]


@dataclass
class Scheduler(Supervisor):
    plans: list[Plan] = field(default_factory=list)


def planned(plan: Plan, so_far: Sequence[int]) -> int | None:
    """The value of the free choice that follows these values."""
    size = len(so_far)
    return next((each[size] for each in plan if len(each) > size and each[:size] == tuple(so_far)), None)
