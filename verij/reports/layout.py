"""Turns DOT into a picture, with Graphviz's program."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from verij.errors import Refusal
from verij.files import check_writable
from verij.limits import watch

PICTURES, SOURCES = (".svg", ".png", ".pdf"), (".dot", ".gv")


def has_dot() -> bool:
    return shutil.which("dot") is not None


def check_graph_file(path: Path) -> None:
    check_writable(path)
    if path.suffix.lower() not in (*PICTURES, *SOURCES):
        raise Refusal("file", f"{path} has no format for a graph", remedy="end its name in .svg, .png, .pdf or .dot")


def laid_out(source: str, suffix: str) -> bytes:
    """A dense graph can take long, so the limits and Ctrl-C apply."""
    watch().begin("laying out the graph")
    command, pipe, text = ["dot", f"-T{suffix[1:].lower()}"], subprocess.PIPE, source.encode()
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe) as dot, ThreadPoolExecutor(1) as waiter:
        answer = waiter.submit(dot.communicate, text)
        try:
            while wait([answer], timeout=0.05).not_done:
                watch().poll()
        finally:
            dot.kill()
    watch().poll()
    picture, complaint = answer.result()
    if dot.returncode:
        message = f"dot has failed: {complaint.decode(errors='replace').strip()[:300]}"
        raise Refusal("file", message, remedy="write a .dot file instead, or repair Graphviz")
    return picture
