"""Message sequence charts as text, and the words that all forms of a chart share."""

from collections import defaultdict
from collections.abc import Iterator

from verij.reports.style import plain
from verij.simulation.chart import Chart, Message, Moment

_TIMER_VERBS = {"start": "starts", "stop": "stops", "expire": "expires"}
_MARGIN = 4  # columns between a lifeline and its nearest lane

Side = tuple[int, int]  # a lifeline, and -1 for its left or 1 for its right


def moment_text(moment: Moment) -> str:
    message = moment.message
    if message is None:
        return plain(f"{moment.medium} {_TIMER_VERBS[moment.action]}")
    if moment.action == "receive":
        return plain(f"receives {message.text}")
    fate = ": lost" if message.is_lost else ": in flight" if message.is_in_flight else ""
    return plain(f"sends {message.text} on {message.channel}{fate}")


def loop_text(chart: Chart) -> str:
    return f"the loop starts here, after step {chart.loop}"


def ending_text(chart: Chart) -> str:
    if error := chart.error:
        detail = f": {error.message}" if error.message else ""
        return plain(f"step {chart.steps} fails at {error.at}: {error.exception}{detail}")
    if chart.loop is not None:
        return f"step {chart.steps} leads back to the loop's start, and so on for ever"
    return "deadlock" if chart.ends_in_deadlock else ""


def loop_start(chart: Chart) -> int | None:
    """How many moments come before the loop."""
    loop = chart.loop
    return None if loop is None else sum(each.step <= loop for each in chart.moments)


def heading(message: Message, chart: Chart) -> int:
    """-1 to the left, 1 to the right. With no other lifeline to go to, it is where there is more room."""
    if message.receiver is not None and message.receiver != message.sender:
        return 1 if message.receiver > message.sender else -1
    return -1 if 2 * message.sender >= len(chart.lifelines) else 1


def chart_text(chart: Chart) -> str:
    return "".join(f"{line.rstrip()}\n" for line in _TextChart(chart).lines())


class _TextChart:
    """A message goes across to a lane beside its receiver, and down that lane for as long as it is in flight."""

    def __init__(self, chart: Chart) -> None:
        self._chart = chart
        lanes = _lanes(chart)
        room: defaultdict[Side, int] = defaultdict(lambda: _MARGIN)
        for side, lane in lanes.values():
            room[side] = max(room[side], _MARGIN + lane)
        self._names = [plain(each) for each in chart.lifelines]
        self._columns: list[int] = []
        self._width = 0
        for place, name in enumerate(self._names):
            self._columns.append(self._width + max(room[place, -1], len(name) // 2))
            self._width = self._columns[-1] + max(room[place, 1], len(name) // 2) + 3
        self._lanes = {
            message: self._columns[lifeline] + direction * (_MARGIN + lane)
            for message, ((lifeline, direction), lane) in lanes.items()
        }
        self._open: set[int] = set()  # the lanes in use
        self._indent = max(len("step"), len(str(chart.steps)))

    def lines(self) -> Iterator[str]:
        chart, header = self._chart, ""
        for column, name in zip(self._columns, self._names, strict=True):
            header = header.ljust(column - len(name) // 2) + name
        yield self._line("step", list(header), "")
        before_loop, step = loop_start(chart), None
        for place, moment in enumerate([*chart.moments, None]):
            if place == before_loop:
                yield self._line("", self._row("="), loop_text(chart))
            if moment:
                yield self._line(
                    "" if moment.step == step else str(moment.step), self._drawn(moment), moment_text(moment)
                )
                step = moment.step
        if self._open:
            yield self._line("", self._row(lane="v"), f"{len(self._open)} still in flight")
            self._open.clear()
        if ending := ending_text(chart):
            yield self._line("", self._row("=" if chart.loop is not None else "#"), ending)

    def _line(self, step: str, row: list[str], remark: str) -> str:
        return f"{step:>{self._indent}}  {''.join(row):<{self._width}}{remark}"

    def _row(self, filling: str = " ", lane: str = ":") -> list[str]:
        row = [filling] * (self._width - 2)
        for column in self._columns:
            row[column] = "|"
        for column in self._open:
            row[column] = lane
        return row

    def _drawn(self, moment: Moment) -> list[str]:
        row, here, message = self._row(), self._columns[moment.lifeline], moment.message
        row[here] = "o" if message else "*"
        if message is None:
            return row
        lane = self._lanes[message]
        for column in range(min(here, lane) + 1, max(here, lane)):
            row[column] = "-" if row[column] == " " else row[column]
        if moment.action == "receive":
            row[lane] = "'"
            row[here + (1 if lane > here else -1)] = "<" if lane > here else ">"
            self._open.remove(lane)
        elif message.is_lost:
            row[lane] = "x"
        else:
            row[lane] = "."
            self._open.add(lane)
        return row


def _lanes(chart: Chart) -> dict[Message, tuple[Side, int]]:
    """Each message takes the nearest free lane on the side that it comes from."""
    lanes: dict[Message, tuple[Side, int]] = {}
    taken: defaultdict[Side, set[int]] = defaultdict(set)
    for moment in chart.moments:
        if (message := moment.message) is None:
            continue
        if moment.action == "receive":
            side, lane = lanes[message]
            taken[side].remove(lane)
            continue
        direction = heading(message, chart)
        side = (message.sender, direction)
        if message.receiver is not None and message.receiver != message.sender:
            side = (message.receiver, -direction)
        lane = min(set(range(len(taken[side]) + 1)) - taken[side])
        lanes[message] = side, lane
        if not message.is_lost:
            taken[side].add(lane)
    return lanes
