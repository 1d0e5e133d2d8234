"""The Python interface, which the command line uses too. It returns objects, and prints nothing."""

from verij.api.checks import Check, States, Verdict
from verij.api.controllers import Controller, Synthesis
from verij.api.estimates import Estimate, Estimation
from verij.api.graphs import Graph
from verij.api.model import Model, load
from verij.api.runs import Simulation, Trace
from verij.errors import LimitReached, Refusal, VerijError
from verij.limits import Limits
from verij.simulation.trace import Thrown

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
