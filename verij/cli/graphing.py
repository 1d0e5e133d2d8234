"""verij graph."""

from pathlib import Path

from verij.api.arguments import require
from verij.cli.opening import check_apart, load_model
from verij.cli.session import FAILS, HOLDS, Output, Request
from verij.reports.layout import check_graph_file
from verij.reports.style import plain


def graph(
    request: Request,
    output: Output,
    target: Path | None,
    classes: bool,
    show: tuple[str, ...],
    safe: str | None,
    within: str | None,
    controller: Path | None,
    max_nodes: int,
    engine: str,
) -> int:
    for name, given in {"show": show, "safe": safe, "within": within, "controller": controller}.items():
        require(not (classes and given), f"--{name} has no use in a class diagram", "leave out --classes")
    if target:
        check_graph_file(target)
        check_apart([target], [controller])
    model = load_model(request)
    if classes:
        found = model.class_diagram()
    else:
        found = model.graph(show, controller=controller, safe=safe, within=within, max_nodes=max_nodes, engine=engine)
    written = found.save(target) if target else None
    if written != target:
        output.say([plain(f"note: Graphviz's program dot is not installed, so {target} is not drawn")], is_aside=True)
    output.result([str(found)] if target else [found.dot.rstrip()], found.json)
    output.say([plain(f"wrote {written}")] if written else [str(found)] * found.has_error, is_aside=not written)
    return FAILS if found.has_error else HOLDS
