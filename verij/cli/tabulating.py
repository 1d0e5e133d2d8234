"""The files of a whole sweep: --csv, --plot and --report."""

import shlex
from collections.abc import Iterator
from pathlib import Path

import click

from verij.cli.opening import check_apart
from verij.cli.planning import Plan
from verij.errors import Refusal
from verij.files import check_writable, write_bytes, write_text
from verij.reports.style import counted, plain
from verij.reports.sweeps import panels_of, table_csv, text_rows
from verij.sweeps.table import Table

_PICTURES = (".png", ".svg", ".pdf")


class Sheets:
    def __init__(
        self, context: click.Context, plan: Plan, csv: Path | None, plot: Path | None, report: Path | None
    ) -> None:
        self._context, self._plan, self._csv, self._plot, self._report = context, plan, csv, plot, report
        if plot and plot.suffix.lower() not in _PICTURES:
            raise Refusal("file", f"cannot draw into {plot}", remedy=f"end its name in one of {', '.join(_PICTURES)}")
        if plot and not plan.axes:
            raise Refusal("usage", "--plot needs a sweep", remedy="give a range, as in -D N=1:10")
        paths = [each for each in (csv, plot, report) if each]
        for path in paths:
            check_writable(path)
        check_apart(
            [*paths], [each for point in plan.points for each in (plan.read(point) | plan.written(point)).values()]
        )
        files = [each for each in paths if not each.exists() or (each.is_file() and not each.is_symlink())]
        self.journal = files[0].with_name(f"{files[0].name}.points.jsonl") if files else None
        self._is_updated = csv in files  # a pipe is written once

    def update(self, table: Table) -> None:
        if self._csv and self._is_updated:
            write_text(self._csv, table_csv(table))

    def save(self, table: Table) -> list[str]:
        """Returns what to say of it."""
        if self._csv:
            write_text(self._csv, table_csv(table))
        panels = panels_of(table, self._plan.templates.names) if table.names and (self._plot or self._report) else []
        if self._plot and panels:
            from verij.reports.plots import plot

            write_bytes(self._plot, plot(panels, self._plot.suffix.lower()[1:]))
        if self._report:
            from verij.reports import markup, page, plots

            rows = zip(text_rows(table, self._plan.options.get("precision", 1e-6)), table.remarks, strict=True)
            header = [*table.names, *(each.title for each in table.series), "remark" * any(table.remarks)]
            sections = [page.Section("Curves", plots.inline_plot(panels))] if panels else []
            sections.append(page.Section("Table", markup.table(header, ([*row, remark] for row, remark in rows))))
            summary, model = "; ".join([counted(len(table.points), "point"), *self.facts(table)]), self._plan.model
            title = f"{model.name}: verij {self._plan.command}"
            text = page.page(title, sections, summary=summary, command=self._command(), model=model, varied=table.names)
            write_text(self._report, text)
        made = {self._csv: True, self._plot: bool(panels), self._report: True}
        return [
            plain(f"wrote {path}" if is_made else f"{path} is not written") for path, is_made in made.items() if path
        ]

    def facts(self, table: Table) -> Iterator[str]:
        options = self._plan.options
        yield from dict.fromkeys(f"note: {note}" for each in table.points for note in each.result.get("notes", ()))
        if drawn := dict.fromkeys(kind for each in table.points for kind in each.result.get("drawn", ())):
            yield f"these are averages over {' and '.join(drawn)}"
        if options.get("seed") is not None:
            confidence = f"confidence {100 * options['confidence']:.10g}%, " if "confidence" in options else ""
            yield f"{confidence}seed {options['seed']}"

    def _command(self) -> str:
        context, words = self._context, ["verij", self._plan.command]
        given = context.params | ({"seed": self._plan.options["seed"]} if "seed" in context.params else {})
        for option in context.command.params:
            value = given[option.name or ""]
            if isinstance(option, click.Argument):
                words.insert(2, "./" * str(value).startswith("-") + str(value))
            elif value is None or value == option.default or value is False:
                words += option.secondary_opts if value is False else []
            elif isinstance(value, bool):
                words.append(option.opts[0])
            else:
                values = [f"{k}={v}" for k, v in value.items()] if isinstance(value, dict) else value
                words += [w for each in (values if option.multiple else [value]) for w in (option.opts[0], str(each))]
        return shlex.join(words)
