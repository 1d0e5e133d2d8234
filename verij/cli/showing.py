"""The files that show a result: --trace-out, --chart, --picture, --log and --report."""

from dataclasses import dataclass
from pathlib import Path

from verij import api
from verij.api.result import Result
from verij.cli.charting import check_chart, save_chart
from verij.cli.opening import check_apart, load_model
from verij.cli.session import Request
from verij.reports.style import plain
from verij.simulation.itf import Recording


@dataclass
class Views:
    trace_out: Path | None = None
    chart: Path | None = None
    picture: Path | None = None
    report: Path | None = None
    log: Path | None = None

    def open(
        self, request: Request, *targets: Path | None, read: list[Path | None], recording: Recording | None = None
    ) -> api.Model:
        """Refuses now what could not be written after the work. `targets` are the command's other files."""
        check_chart(self.chart)
        own = [self.picture, self.report, self.log]
        check_apart(own, [self.trace_out, self.chart, *targets, *read])
        model = load_model(request, *own, self.trace_out, *targets, recording=recording)
        if self.picture:
            from verij.reports.scenes import check_picture

            check_picture(model.compiled, self.picture)
        return model

    def save(self, result: Result, trace: api.Trace | None) -> list[str]:
        """Before anything is printed, so that a closed pipe cannot lose a file. Returns what to say of it."""
        remarks = save_chart(trace.recorded if trace else None, self.chart)
        savers = api.Trace.save, api.Trace.save_log, api.Trace.save_picture
        for path, save in zip((self.trace_out, self.log, self.picture), savers, strict=True):
            if path and trace:
                save(trace, path)
            if path:
                remarks.append(plain(f"wrote {path}" if trace else f"there is no trace, so {path} is not written"))
        if self.report:
            result.save_report(self.report)
            remarks.append(plain(f"wrote {self.report}"))
        return remarks
