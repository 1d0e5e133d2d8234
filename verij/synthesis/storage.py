"""The controller file, as docs/formats.md describes it."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np

from verij.diagrams.portable import Diagram
from verij.errors import Refusal
from verij.files import read_json, require_version, write_json
from verij.synthesis.supervisor import Column, Supervisor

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
        "nodes": supervisor.diagram.nodes.ravel().tolist(),
        "root": supervisor.diagram.root,
    }
    write_json(path, content | {"checksum": _checksum(content)})


def load_supervisor(path: Path) -> Supervisor:
    content = read_json(path, "controller")
    is_ours = isinstance(content, dict) and content.get("format") == FORMAT
    require_version(path, "controller", content.get("version") if is_ours else None, VERSION)
    damaged = Refusal(
        "file", f"{path} has been changed or damaged since verij wrote it", remedy="run verij synth again"
    )
    if content.pop("checksum", None) != _checksum(content):
        raise damaged
    try:
        supervisor = Supervisor(
            content["model"],
            content["fingerprint"],
            dict(content["parameters"]),
            dict(content["goal"]),
            int(content["supervised_states"]),
            content["shared_classes"],
            [Column(tuple(each["path"]), each["bits"], each["signed"], each["values"]) for each in content["columns"]],
            [(column, bit) for column, bit in content["tests"]],
            Diagram(np.array(content["nodes"], np.int64).reshape(-1, 3), content["root"]),
        )
    except (KeyError, TypeError, ValueError, OverflowError):
        raise damaged from None
    nodes = supervisor.diagram.nodes
    if (
        (nodes < 0).any()
        or (nodes[:, 0] >= len(supervisor.tests)).any()
        or (np.arange(2, len(nodes) + 2) <= nodes[:, 1:].T).any()
    ):
        raise damaged
    return supervisor


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
