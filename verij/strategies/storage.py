"""The controller file, as docs/formats.md describes it."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from verij.diagrams.portable import Diagram, Plan
from verij.errors import stale
from verij.files import read_json, require_version, write_json
from verij.strategies.supervisor import Column, Supervisor

FORMAT, VERSION = "verij-controller", 1


def save_supervisor(supervisor: Supervisor, path: Path) -> None:
    content = {
        "format": FORMAT,
        "version": VERSION,
        "model": supervisor.model,
        "fingerprint": supervisor.fingerprint,
        "parameters": supervisor.parameters,
        "goal": supervisor.goal,
        "supervised_states": str(supervisor.states),
        "shared_classes": supervisor.shared_classes,
        "columns": [
            {"path": each.path, "bits": each.width, "signed": each.is_signed, "values": each.values}
            for each in supervisor.columns
        ],
        "tests": supervisor.tests,
        **_diagram_json(supervisor.diagram),
        "rank_bits": list(map(_diagram_json, supervisor.rank_bits)),
        "greatest_rank": supervisor.greatest_rank,
        "partial": supervisor.is_partial,
    } | ({} if supervisor.plans is None else {"plans": supervisor.plans})
    write_json(path, content | {"checksum": _checksum(content)})


def load_supervisor(path: Path) -> Supervisor:
    content = read_json(path, "controller")
    is_ours = isinstance(content, dict) and content.get("format") == FORMAT
    require_version(path, "controller", content.get("version") if is_ours else None, VERSION)
    damaged = stale(f"{path} has been changed or damaged since verij wrote it", "file")
    if content.pop("checksum", None) != _checksum(content):
        raise damaged
    try:
        return Supervisor(
            content["model"],
            content["fingerprint"],
            dict(content["parameters"]),
            dict(content["goal"]),
            int(content["supervised_states"]),
            content["shared_classes"],
            [Column(tuple(each["path"]), each["bits"], each["signed"], each["values"]) for each in content["columns"]],
            [(column, bit) for column, bit in content["tests"]],
            _diagram(content, len(content["tests"])),
            [_diagram(each, len(content["tests"])) for each in content["rank_bits"]],
            int(content["greatest_rank"]),
            bool(content["partial"]),
            plans=_plans(content.get("plans"), content["greatest_rank"]),
        )
    except KeyError, TypeError, ValueError, OverflowError:
        raise damaged from None


def _plans(content: Any, greatest: int) -> list[Plan] | None:
    if content is not None and len(content) != greatest + 1:
        raise ValueError
    return content and [tuple(tuple(map(int, series)) for series in plan) for plan in content]


def _diagram_json(diagram: Diagram) -> dict[str, Any]:
    return {"nodes": diagram.nodes.ravel().tolist(), "root": diagram.root}


def _diagram(content: dict[str, Any], variables: int) -> Diagram:
    nodes, root = np.array(content["nodes"], np.int64).reshape(-1, 3), int(content["root"])
    is_ordered = (np.arange(2, len(nodes) + 2) > nodes[:, 1:].T).all() and 0 <= root < len(nodes) + 2
    if not is_ordered or (nodes < 0).any() or (nodes[:, 0] >= variables).any():
        raise ValueError
    return Diagram(nodes, root)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
