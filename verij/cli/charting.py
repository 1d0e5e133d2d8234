"""The --chart option."""

from pathlib import Path

from verij.files import check_writable, write_text
from verij.simulation.trace import Trace

_PRINTED = Path("-")


def check_chart(path: Path | None) -> None:
    """Before the work."""
    if path and path != _PRINTED:
        check_writable(path)


def save_chart(trace: Trace | None, path: Path | None) -> list[str]:
    """Returns what to print."""
    if path is None:
        return []
    if trace is None or not any(step.traffic for step in trace.all_steps):
        reason = "nothing in the trace uses a verij.Channel or Countdown" if trace else "there is no trace"
        return [f"{reason}, so {'there is no chart' if path == _PRINTED else f'{path} is not written'}"]

    from verij.reports.charts import chart_text
    from verij.reports.svg_charts import chart_svg
    from verij.simulation.chart import chart_of

    text = (chart_svg if path.suffix.lower() == ".svg" else chart_text)(chart_of(trace))
    if path == _PRINTED:
        return [text.removesuffix("\n")]
    write_text(path, text)
    return [f"wrote {path}"]
