"""Message sequence charts as SVG. It has no ids, styles or scripts, so a page can embed several."""

import math
from collections.abc import Iterator
from html import escape

from verij.reports.charts import ending_text, heading, loop_start, loop_text, moment_text
from verij.reports.style import plain
from verij.simulation.chart import Chart, Message, Moment

_LETTER, _ROW, _TOP, _LEFT = 7.3, 24, 52, 56  # in pixels
_MIN_SPACING, _STUB = 130, 46
_MAX_LABEL = 64  # letters; the tooltip has them all
_INK, _FAINT, _MESSAGE, _RED, _AMBER, _SHADE = "#1f2328", "#8c959f", "#0b5cad", "#c4212b", "#8a5a00", "#fff6dc"


def chart_svg(chart: Chart) -> str:
    return "\n".join(_Drawing(chart).elements()) + "\n"


def _element(tag: str, content: str = "", **attributes: object) -> str:
    values = {name: round(value, 1) if isinstance(value, float) else value for name, value in attributes.items()}
    written = "".join(f' {name.replace("_", "-")}="{value}"' for name, value in values.items())
    return f"<{tag}{written}>{content}</{tag}>"


def _escaped(text: str) -> str:
    return escape(plain(text))


def _text(x: float, y: float, text: str, colour: str, anchor: str = "start") -> str:
    return _element("text", _escaped(text), x=x, y=y, fill=colour, text_anchor=anchor)


def _path(course: str, colour: str, **more: object) -> str:
    return _element("path", "", d=course, stroke=colour, fill="none", **more)


def _arrowhead(x: float, y: float, angle: float, colour: str) -> str:
    corners = [(x, y), *((x - 9 * math.cos(angle + turn), y - 9 * math.sin(angle + turn)) for turn in (-0.4, 0.4))]
    return _element("polygon", points=" ".join(f"{a:.1f},{b:.1f}" for a, b in corners), fill=colour)


def _label(moment: Moment) -> str:
    message = moment.message
    text = plain(message.text) if message else moment_text(moment)
    text = text if len(text) <= _MAX_LABEL else f"{text[: _MAX_LABEL - 3]}..."
    if message and message.received_at is None:
        text += f" ({'lost' if message.is_lost else 'in flight'} on {message.channel})"
    return text


class _Drawing:
    def __init__(self, chart: Chart) -> None:
        self._chart, self._before_loop = chart, loop_start(chart)
        spacing = max([_MIN_SPACING, *(round(_LETTER * len(name)) + 40 for name in chart.lifelines)])
        spans = [
            (place * spacing - spacing / 2, place * spacing + spacing / 2) for place in range(len(chart.lifelines))
        ]
        for moment in chart.moments:
            reach = self._side(moment) * (_LETTER * len(_label(moment)) + 16) * (moment.action != "receive")
            spans.append((moment.lifeline * spacing, moment.lifeline * spacing + reach))
        ends = [end for span in spans for end in span] or [0]
        self._columns = [round(_LEFT - min(ends)) + place * spacing for place in range(len(chart.lifelines))]
        captions = [ending_text(chart), "" if chart.loop is None else loop_text(chart)]
        self._width = round(_LEFT + max(max(ends) - min(ends), _LETTER * max(map(len, captions))) + 12)
        self._bottom = self._y(len(chart.moments))

    def _side(self, moment: Moment) -> int:
        return heading(moment.message, self._chart) if moment.message else 1

    def _y(self, place: int) -> int:
        """The loop's caption takes a row."""
        return _TOP + _ROW * (place + 1 + (self._before_loop is not None and place >= self._before_loop))

    def elements(self) -> Iterator[str]:
        chart, width, height = self._chart, self._width, self._bottom + 2 * _ROW
        yield (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
            ' font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="12" role="img">'
        )
        yield _element("title", "Message sequence chart")
        yield _element("rect", width=width, height=height, fill="white")
        if self._before_loop is not None:
            top = self._y(self._before_loop) - 2 * _ROW + 8
            yield _element("rect", y=top, width=width, height=self._bottom - top, fill=_SHADE)
        yield _text(_LEFT - 16, 33, "step", _FAINT, "end")
        for x, name in zip(self._columns, chart.lifelines, strict=True):
            half = _LETTER * len(name) / 2 + 10
            yield _path(f"M{x} 42V{self._bottom}", _FAINT)
            yield _element("rect", x=x - half, y=16, width=2 * half, height=26, rx=4, fill="#f0f3f6", stroke=_FAINT)
            yield _text(x, 33, name, _INK, "middle")
        yield from (self._arrow(each) for each in chart.messages)
        for place, moment in enumerate(chart.moments):
            if not place or moment.step != chart.moments[place - 1].step:
                yield _text(_LEFT - 16, self._y(place) + 4, str(moment.step), _FAINT, "end")
            title = _element("title", _escaped(moment_text(moment)))
            yield _element("g", title + self._mark(moment, place), data_step=moment.step, data_y=self._y(place))
        yield from self._captions()
        yield "</svg>"

    def _arrow(self, message: Message) -> str:
        x, y, side = self._columns[message.sender], self._y(message.sent_at), heading(message, self._chart)
        if message.received_at is None or message.receiver is None:
            end = x + side * _STUB
            if message.is_lost:
                return _path(f"M{x} {y}L{end} {y + 4}m-4 -4l8 8m0 -8l-8 8", _RED, stroke_width=1.5)
            line = _path(f"M{x} {y}L{end} {y + 4}", _AMBER, stroke_dasharray="4 3")
            return line + _element("circle", cx=end, cy=y + 4, r=4, fill="white", stroke=_AMBER)
        to_x, to_y = self._columns[message.receiver], self._y(message.received_at)
        if to_x == x:
            line = _path(f"M{x} {y}h{side * _STUB // 2}V{to_y}H{x}", _MESSAGE)
            return line + _arrowhead(x, to_y, math.atan2(0, -side), _MESSAGE)
        line = _path(f"M{x} {y}L{to_x} {to_y}", _MESSAGE)
        return line + _arrowhead(to_x, to_y, math.atan2(to_y - y, to_x - x), _MESSAGE)

    def _mark(self, moment: Moment, place: int) -> str:
        x, y, message = self._columns[moment.lifeline], self._y(place), moment.message
        if message is None:
            hourglass = _element("path", d=f"M{x - 5} {y - 6}h10l-10 12h10z", fill="white", stroke=_INK)
            return hourglass + self._on_patch(x + 10, y + 4, _label(moment), _INK, 1, place)
        colour = _RED if message.is_lost else _AMBER if message.is_in_flight else _MESSAGE
        dot = _element("circle", cx=x, cy=y, r=2.5, fill=colour)
        if moment.action == "receive":
            return dot
        side = self._side(moment)
        ink = _INK if colour == _MESSAGE else colour
        return dot + self._on_patch(x + 8 * side, y - 5, _label(moment), ink, side, place)

    def _on_patch(self, x: float, y: float, text: str, colour: str, side: int, place: int) -> str:
        """Text that the lines behind it do not run through."""
        width = _LETTER * len(text)
        fill = _SHADE if self._before_loop is not None and place >= self._before_loop else "white"
        patch = _element("rect", x=min(x, x + side * width), y=y - 11, width=width, height=14, fill=fill, opacity=0.8)
        return patch + _text(x, y, text, colour, "start" if side > 0 else "end")

    def _captions(self) -> Iterator[str]:
        chart = self._chart
        if self._before_loop is not None:
            yield self._on_patch(
                _LEFT, self._y(self._before_loop) - _ROW, loop_text(chart), _AMBER, 1, self._before_loop
            )
        if ending := ending_text(chart):
            colour = _RED if chart.loop is None else _AMBER
            yield _path(f"M0 {self._bottom}H{self._width}", colour, stroke_width=2)
            yield _text(_LEFT, self._bottom + 20, ending, colour)
