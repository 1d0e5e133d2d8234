"""A trace's traffic as a message sequence chart: each receive matched with its send."""

from collections import Counter, deque
from dataclasses import dataclass, field
from typing import NamedTuple

from verij.simulation.trace import ModelError, Party, Step, Trace


@dataclass(eq=False)
class Message:
    """Lifelines and moments are given by their places in the chart."""

    text: str
    channel: str
    sender: int
    sent_at: int
    is_lost: bool
    receiver: int | None = None  # of one that is lost or in flight, its channel's only receiver in the trace, if any
    received_at: int | None = None

    @property
    def is_in_flight(self) -> bool:
        return self.received_at is None and not self.is_lost


class Moment(NamedTuple):
    step: int
    lifeline: int
    action: str  # as in `Traffic`
    medium: str
    message: Message | None  # None for a timer


class Chart(NamedTuple):
    lifelines: list[str]
    moments: list[Moment]
    steps: int  # the number of the last, which may be one that fails or closes the loop
    loop: int | None  # the steps after this one repeat for ever
    error: ModelError | None
    ends_in_deadlock: bool

    @property
    def messages(self) -> list[Message]:
        return [each.message for each in self.moments if each.message and each.action != "receive"]


@dataclass(eq=False)
class _Thing:
    """An object through the whole trace. It keeps the first path that it had as its name."""

    name: str
    born: int = 0  # its place among those with a path
    waiting: deque[Message] = field(default_factory=deque)
    undelivered: list[Message] = field(default_factory=list)
    receivers: set[int] = field(default_factory=set)
    starter: _Thing | None = None  # of a timer


class _Things:
    def __init__(self) -> None:
        self._by_key: dict[str, _Thing] = {}
        self._by_title: dict[str, _Thing] = {}
        self._births = 0

    def find(self, party: Party) -> _Thing:
        known, key = (self._by_key, party.key) if party.key else (self._by_title, party.title)
        if key not in known:
            known[key] = _Thing(party.title)
        return known[key]

    def follow(self, step: Step) -> None:
        arrivals = {path: self._by_key.get(key) or _Thing(path) for path, key in step.origins.items()}
        for path, thing in arrivals.items():
            if not thing.born:
                self._births += 1
                thing.name, thing.born = path, self._births
        for key in (
            *step.origins.values(),
            *(party.key for each in step.traffic for party in (each.actor, each.medium)),
        ):
            if key.startswith("new "):
                self._by_key.pop(key, None)
        self._by_key |= arrivals


def chart_of(trace: Trace) -> Chart:
    things, happenings = _Things(), []
    for number, step in enumerate(trace.all_steps):
        for traffic in step.traffic:
            actor, medium = things.find(traffic.actor), things.find(traffic.medium)
            medium.starter = actor if traffic.action == "start" else medium.starter
            # A timer expires for the process that started it, whichever lets time pass.
            actor = (medium.starter or actor) if traffic.action == "expire" else actor
            happenings.append((number, traffic, actor, medium))
        things.follow(step)
    actors = _named_apart([actor for _, _, actor, _ in happenings])
    media = _named_apart([medium for _, _, _, medium in happenings])
    lifelines = {actor: place for place, actor in enumerate(actors)}
    moments: list[Moment] = []
    for number, traffic, actor, medium in happenings:
        message = None
        if traffic.action == "receive":
            message = medium.waiting.popleft()
            message.receiver, message.received_at = lifelines[actor], len(moments)
            medium.receivers.add(lifelines[actor])
        elif traffic.action in ("send", "lose"):
            message = Message(traffic.message, media[medium], lifelines[actor], len(moments), traffic.action == "lose")
            (medium.undelivered if message.is_lost else medium.waiting).append(message)
        moments.append(Moment(number, lifelines[actor], traffic.action, media[medium], message))
    for medium in media:
        for message in (*medium.undelivered, *medium.waiting) if len(medium.receivers) == 1 else ():
            (message.receiver,) = medium.receivers
    is_stuck = trace.ends_in_deadlock or bool(trace.closing and trace.closing.is_deadlock)
    loop = None if is_stuck else trace.loop
    return Chart(list(actors.values()), moments, len(trace.all_steps) - 1, loop, trace.error, is_stuck)


def _named_apart(things: list[_Thing]) -> dict[_Thing, str]:
    """In the order of the state. Objects that first had the same path, one after another, are numbered."""
    uses: Counter[str] = Counter()
    names = {}
    for thing in sorted(dict.fromkeys(things), key=lambda each: each.born):
        uses[thing.name] += 1
        names[thing] = thing.name + (f" #{uses[thing.name]}" if uses[thing.name] > 1 else "")
    return names
