"""A state graph or a class diagram."""

import base64
from pathlib import Path
from typing import Any

from verij.api.arguments import File, limited
from verij.errors import Refusal
from verij.files import write_bytes, write_text
from verij.limits import Limits


class Graph:
    def __init__(self, dot: str, summary: str, content: dict[str, Any], limits: Limits | None) -> None:
        self.dot, self._summary, self._content, self._limits = dot, summary, content, limits
        self.has_error = bool(content.get("has_error"))  # of the model, under the supervisor if there is one

    def json(self) -> dict[str, Any]:
        return self._content

    def save(self, file: File) -> Path:
        """As .svg, .png, .pdf or .dot. Without Graphviz's program it is DOT, so this returns the file written."""
        from verij.reports.graphs import HEADER
        from verij.reports.layout import SOURCES, check_graph_file, has_dot, laid_out

        check_graph_file(path := Path(file))
        if path.suffix.lower() not in SOURCES:
            if has_dot():
                with limited(self._limits):
                    write_bytes(path, laid_out(self.dot, path.suffix))
                return path
            check_graph_file(path := path.with_suffix(".dot"))
            if path.exists() and not path.read_bytes().startswith(HEADER.encode()):
                message = f"the program dot is not installed, and {path} is not a graph that verij wrote"
                raise Refusal("file", message, remedy="install Graphviz, or give another file name")
        write_text(path, self.dot)
        return path

    def __repr__(self) -> str:
        return self._summary

    def _repr_html_(self) -> str:
        from verij.reports.layout import has_dot, laid_out
        from verij.reports.markup import tag

        if not has_dot():
            return str(tag("pre", self.dot))
        with limited(self._limits):
            picture = base64.b64encode(laid_out(self.dot, ".svg")).decode()
        return str(tag("img", src=f"data:image/svg+xml;base64,{picture}", alt=self._summary))
