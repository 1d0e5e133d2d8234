"""verij site."""

import shlex
from pathlib import Path

from verij.cli.session import HOLDS, Output
from verij.reports.sites import layout_xml, site_svg
from verij.reports.style import counted, plain
from verij.sites.java import CLASS, model_text
from verij.sites.reading import read_site
from verij.sites.routing import plan_routes
from verij.sites.saving import save_folder
from verij.sites.vmap import lay_out


def write_site(output: Output, environment: Path, topology: Path, configuration: Path, folder: Path) -> int:
    site = read_site(environment, topology, configuration)
    plan = plan_routes(site)
    texts = {
        f"{CLASS}.java": model_text(site, plan),
        "site.svg": site_svg(site, plan),
        "vmap.xml": layout_xml(site, lay_out(site, plan)),
    }
    paths = save_folder(folder, texts)
    counts = {
        "segment": sum(each.is_available for each in site.segments),
        "point": len(site.places),
        "machine": len(site.machines),
        "route": len(plan.routes),
        "detour": len(plan.detours),
    }
    check = f"verij check {shlex.quote(str(folder))}"
    lines = [
        ", ".join(counted(number, noun) for noun, number in counts.items() if number),
        *(f"wrote {path}" for path in paths),
        f"next: {check}",
    ]
    if (obstacles := site.system.obstacles) and obstacles.occurrences * obstacles.number > 1:
        lines += [
            "That tries every way in which the obstacles can appear, which can take very long. For one of them only:",
            f"      {check} -D OBSTACLE_SEED=1",
        ]
    summary = {f"{noun}s": number for noun, number in counts.items()}
    output.result(map(plain, lines), lambda: summary | {"files": [str(path) for path in paths]})
    return HOLDS
