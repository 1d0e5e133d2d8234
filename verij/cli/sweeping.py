"""Any command on a model, at each point of a sweep."""

import os
import random
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from verij.cli.planning import Defines, Plan
from verij.cli.points import Job
from verij.cli.session import FAILS, FAULT, HOLDS, LIMIT, REFUSED, Output, Request, run, status_of
from verij.cli.tabulating import Sheets
from verij.errors import Interrupted, VerijError
from verij.limits import watch
from verij.reports.diagnostics import error_json
from verij.reports.style import counted, faint, plain
from verij.reports.sweeps import table_lines
from verij.sweeps.journal import Journal, Point, digest
from verij.sweeps.table import Table
from verij.workers import workers_at

_WORST_FIRST = (FAULT, REFUSED, FAILS, LIMIT, HOLDS)
# Loaded once, not by each point's process.
_MODULES = {"check": ["verij.explicit.listing", "verij.analyses.measuring"], "estimate": ["verij.analyses.estimating"]}


def sweep(
    context: click.Context, request: Request, options: dict[str, Any], csv: Path | None, plot: Path | None
) -> int:
    """Limits hold for each point, not for the whole."""

    def work(output: Output) -> int:
        report = options.get("report")
        is_whole = report is not None and "{" not in str(report)
        plan = Plan(context.command.name or "", request, options | ({"report": None} if is_whole else {}), output)
        return _Sweep(plan, request, output, Sheets(context, plan, csv, plot, report if is_whole else None)).status()

    return run(replace(request, limits=replace(request.limits, seconds=None)), work)


class _Sweep:
    def __init__(self, plan: Plan, request: Request, output: Output, sheets: Sheets) -> None:
        self._plan, self._request, self._output, self._sheets = plan, request, output, sheets
        cache = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "verij"
        own_name = f"{digest([plan.work(), request.defines])}.jsonl"
        self._journal = Journal(sheets.journal or cache / own_name, plan.work())
        self._drawn_seed = None
        if plan.options.get("seed", 0) is None and not plan.options.get("trace"):
            known = self._journal.seed
            self._drawn_seed = plan.options["seed"] = random.randrange(10**6) if known is None else known
        self._finished: dict[tuple[str, ...], Point] = {}
        for point in plan.points:
            saved = self._journal.point(plan.key(point))
            if saved and all(path.exists() for path in plan.written(point).values()):
                self._finished[*point.values()] = replace(saved, defines=point)
        self._resumed, self._is_saving = len(self._finished), True

    def status(self) -> int:
        plan, next_writing = self._plan, 0.0
        watch().begin("sweeping", lambda: f"{len(self._finished):,} of {counted(len(plan.points), 'point')}")
        try:
            for points in self._computed([each for each in plan.points if (*each.values(),) not in self._finished]):
                self._keep(points)
                if (began := time.monotonic()) >= next_writing:
                    self._sheets.update(self._table())
                    next_writing = time.monotonic() + 20 * (time.monotonic() - began)
        except VerijError:
            if self._finished:
                self._sheets.update(self._table())
                self._output.say([] if self._output.as_json else self._lines(self._table()))
                self._output.partial = self._json(self._table())
                self._output.note("the finished points are saved, and the same command goes on from there")
            raise
        table = self._table()
        remarks = self._sheets.save(table)
        if not self._sheets.journal and self._is_saving and all(map(_is_final, table.points)):
            self._journal.path.unlink(missing_ok=True)
        self._output.result(self._lines(table), lambda: self._json(table))
        self._output.say(remarks)
        return next(each for each in _WORST_FIRST if any(point.status == each for point in table.points))

    def _computed(self, points: Sequence[Defines]) -> Iterator[list[Point]]:
        request, limits = self._request, self._request.limits
        jobs = self._plan.jobs(points, is_remote=False)
        if len(jobs) == 1 and (self._plan.command == "estimate" or not request.scheduler):
            jobs[0].request = replace(jobs[0].request, workers=request.workers, scheduler=request.scheduler)
            yield jobs[0](self._output)
            return
        with workers_at(request.scheduler if jobs else None, request.workers) as workers:
            for module in ("verij.api", *_MODULES.get(self._plan.command, ())):
                import_module(module)
            is_shared = not (limits.memory or workers.is_remote) and workers.count > 1
            share = (
                replace(limits, memory=watch().memory // min(workers.count, len(jobs) or 1)) if is_shared else limits
            )
            jobs = [
                replace(job, request=replace(job.request, limits=share), is_remote=workers.is_remote) for job in jobs
            ]
            too_large = []
            for place, outcome in workers.results(jobs, replace(share, seconds=None)):
                found = _points(jobs[place], outcome)
                if is_shared and any(each["code"] == "memory-limit" for each in found[0].result.get("diagnostics", ())):
                    too_large.append(replace(jobs[place], request=replace(jobs[place].request, limits=limits)))
                else:
                    yield found
            for job in too_large:  # alone, with all the memory
                for _, outcome in workers.results([job], replace(limits, seconds=None)):
                    yield _points(job, outcome)

    def _keep(self, points: list[Point]) -> None:
        self._finished |= {(*each.defines.values(),): each for each in points}
        final = {self._plan.key(each.defines): each for each in points if _is_final(each)}
        try:
            if final and self._is_saving:
                self._journal.add(final, self._drawn_seed)
        except OSError as error:
            self._is_saving = False
            self._output.note(f"this sweep cannot be resumed: cannot write {self._journal.path}: {error.strerror}")

    def _table(self) -> Table:
        keys = ((*each.values(),) for each in self._plan.points)
        return Table(list(self._plan.axes), [self._finished[key] for key in keys if key in self._finished])

    def _lines(self, table: Table) -> Iterator[str]:
        yield from table_lines(table, self._plan.options.get("precision", 1e-6))
        yield from (faint(plain(each)) for each in self._sheets.facts(table))
        if self._resumed:
            where = self._journal.path
            yield faint(plain(f"{counted(self._resumed, 'point')} came from {where}; delete it to compute all again"))

    def _json(self, table: Table) -> dict[str, Any]:
        points = [{"defines": each.defines, "status": each.status} | each.result for each in table.points]
        return {"swept": table.names, "points": points, "resumed": self._resumed}


def _is_final(point: Point) -> bool:
    """What was refused or has met a limit is tried again by the next run."""
    return "diagnostics" not in point.result


def _points(job: Job, outcome: list[Point] | Exception) -> list[Point]:
    if isinstance(outcome, list):
        return outcome
    if isinstance(outcome, Interrupted):
        raise outcome
    if isinstance(outcome, VerijError):
        return [Point(each, status_of(outcome), error_json(outcome)) for each in job.points]
    if os.environ.get("VERIJ_DEBUG"):
        raise outcome
    fault = VerijError("internal", f"a fault in verij, not a verdict: {str(outcome).splitlines()[0]}")
    return [Point(each, FAULT, error_json(fault)) for each in job.points]
