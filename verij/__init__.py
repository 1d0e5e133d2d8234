"""A model checker and controller synthesiser for models written in Java. Start with `load`."""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from verij.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        """The compiler and numpy load on first use, so that the command line starts quickly."""
        if name == "__all__" or (not name.startswith("_") and name in __getattr__("__all__")):
            return getattr(import_module("verij.api"), name)
        raise AttributeError(f"module 'verij' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
