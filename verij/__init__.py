"""A model checker and controller synthesiser for models written in Java. Start with `load`."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from verij.api import (
        Check,
        Controller,
        Estimate,
        Estimation,
        Graph,
        LimitReached,
        Limits,
        Model,
        Refusal,
        Simulation,
        States,
        Synthesis,
        Thrown,
        Trace,
        Verdict,
        VerijError,
        load,
    )

__version__ = "0.2.0"
__all__ = [
    "Check",
    "Controller",
    "Estimate",
    "Estimation",
    "Graph",
    "LimitReached",
    "Limits",
    "Model",
    "Refusal",
    "Simulation",
    "States",
    "Synthesis",
    "Thrown",
    "Trace",
    "Verdict",
    "VerijError",
    "load",
]

if not TYPE_CHECKING:  # or a type checker would accept any name

    def __getattr__(name: str) -> object:
        """The compiler and numpy load on first use, so that the command line starts quickly."""
        if name not in __all__:
            raise AttributeError(f"module 'verij' has no attribute {name!r}")
        from verij import api

        return getattr(api, name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
