"""A loaded model, and what can be asked of it."""

import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from verij import limits as limiting
from verij import model as compiled
from verij.analyses import checking, synthesis
from verij.analyses.counting import count_states
from verij.api.arguments import (
    Expressions,
    File,
    Texts,
    columns,
    java_literal,
    limited,
    require,
    require_engine,
    texts,
)
from verij.api.checks import Check, States
from verij.api.controllers import Controller, Synthesis
from verij.api.estimates import Estimation
from verij.api.graphs import Graph
from verij.api.result import Origin
from verij.api.runs import RANDOM_STEPS, Simulation
from verij.limits import Limits, size_in_bytes
from verij.simulation.itf import Recording, load_trace
from verij.simulation.simulator import Simulator
from verij.simulation.watches import Watches
from verij.synthesis.closing import PartialSupervisor
from verij.synthesis.goals import Goal

Controlling = Controller | Synthesis | File | None
_PRECISION = 1e-6


def load(
    path: File,
    parameters: Mapping[str, object] | None = None,
    /,
    *,
    main: str | None = None,
    timeout: float | None = None,
    memory: str | None = None,
    limits: Limits | None = None,
    **more_parameters: object,
) -> Model:
    """Reads a folder of .java files, or one file. Parameters are set as with -D: `load(path, LANES=3)`.

    `timeout` is in seconds for each call, and `memory` a size such as "4G" for the whole process.
    """
    if timeout is not None:
        require(timeout > 0, f"timeout cannot be {timeout}", "give a positive number of seconds")
        limits = replace(limits or Limits(), seconds=timeout)
    if memory is not None:
        size = size_in_bytes(memory) if isinstance(memory, str) else None
        require(size, f"memory cannot be {memory!r}", 'give a size such as "500M" or "4G"')
        limits = replace(limits or Limits(), memory=size)
    defines = {name: java_literal(value) for name, value in {**(parameters or {}), **more_parameters}.items()}
    return Model(Path(path), defines, main, limits)


class Model:
    """Made by `load`. Its files are read once; the keywords of its methods are the options of the commands."""

    def __init__(
        self,
        path: Path,
        defines: Mapping[str, str],
        main: str | None = None,
        limits: Limits | None = None,
        recording: Recording | None = None,
    ) -> None:
        """A recording supplies the parameters and the class that are not given."""
        if recording:
            defines, main = recording.defines | dict(defines), main or recording.model
        self.path, self._main, self._limits = path, main, limits
        with limited(limits):
            self.compiled = compiled.Model(path, defines, main)  # what analyses take
            self.name, self.parameters = self.compiled.name, self.compiled.checked.parameter_values()

    def __repr__(self) -> str:
        settings = "".join(f", {name}={value}" for name, value in self.compiled.defines.items())
        return f"<model {self.name} from {self.path}{settings}>"

    def states(self, *, fields: bool = False, engine: str = "auto") -> States:
        """Counts the reachable states."""
        require_engine(engine)
        with limited(self._limits):
            origin = self._origin("states", engine, fields=fields)
            return States(origin, count_states(self.compiled, engine, fields))

    def check(
        self,
        *formulas: str,
        controller: Controlling = None,
        fairness: Texts = (),
        precision: float = _PRECISION,
        explain: bool = False,
        scheduler: bool = False,
        watch: Expressions = (),
        engine: str = "auto",
    ) -> Check:
        """Looks for errors, then checks the formulas; without any, deadlock freedom and each @Property."""
        require_engine(engine)
        require(1e-12 <= precision <= 0.1, f"precision cannot be {precision}", "give one from 1e-12 to 0.1")
        asked, fair = texts(formulas), texts(fairness)
        with limited(self._limits):
            under, watches = Controller.of(controller), Watches(self.compiled, columns(watch))
            found = checking.check(
                self.compiled, asked, engine, under.strategy if under else None, fair, precision, explain, scheduler
            )
            watches.add_to(found.error, *(each.trace for each in found.verdicts))
            origin = self._origin(
                "check",
                found.engine,  # which of several traces is shown depends on it
                p=asked,
                fairness=fair,
                precision=None if precision == _PRECISION else str(precision),
                explain=explain,
                controller=under.file_name if under else None,
                watch=watches.texts,
            )
            return Check(origin, found)

    def synthesize(
        self,
        *,
        safe: str | None = None,
        marked: str | None = None,
        reach: str | None = None,
        partial: bool = False,
        verify: bool = False,
        guards: bool | None = None,
        java_class: str = "",
        keep_supervisor: bool = True,
        watch: Expressions = (),
        engine: str = "auto",
    ) -> Synthesis:
        """The most permissive supervisor, or how the environment wins. Parts of the goal replace the @Objective's."""
        require_engine(engine)
        require(not java_class or java_class.isidentifier(), f"{java_class!r} cannot be the name of a class")
        goal = {"safe": safe, "marked": marked, "reach": reach}
        wishes = synthesis.Wishes(keep_supervisor, partial, java_class=java_class, verification=verify)
        if guards is not False:
            from verij.synthesis.guards import BRIEF, THOROUGH

            wishes.guards = THOROUGH if guards else BRIEF
        with limited(self._limits):
            wanted, watches = Goal(self.compiled, goal), Watches(self.compiled, columns(watch))
            found = synthesis.synthesize(self.compiled, wanted, engine, wishes)
            watches.add_to(found.play)
            flags = {"partial": partial, "verify": verify, "guards": guards, "no_guards": guards is False}
            return Synthesis(self._origin("synth", found.engine, **goal, **flags, watch=watches.texts), found, guards)

    def estimate(
        self,
        *formulas: str,
        error: float | None = None,
        confidence: float = 0.95,
        runs: int | None = None,
        seed: int | None = None,
        free: str | None = None,
        steps: int | None = None,
        controller: Controlling = None,
        workers: int | None = None,
        scheduler: str | None = None,
    ) -> Estimation:
        """From random runs. Without formulas: each @Property that they can answer."""
        from verij.analyses.estimating import STEPS, estimate
        from verij.estimation.looks import Accuracy
        from verij.workers import workers_at

        require(error is None or 0 < error < math.inf, f"error cannot be {error}", "give a positive number")
        require(0.5 <= confidence < 1, f"confidence cannot be {confidence}", "give one from 0.5 to below 1")
        require(not (error and runs), "the error follows from the number of runs", "give only one of them")
        require(free in (None, "uniform"), f"free cannot be {free!r}", 'give "uniform"')
        for name, number in {"runs": runs, "steps": steps, "workers": workers}.items():
            require(
                number is None or (isinstance(number, int) and number > 0), f"{name} cannot be {number}", "count from 1"
            )
        asked, accuracy = texts(formulas), Accuracy(error, confidence, runs)
        with limited(self._limits), workers_at(scheduler, workers) as pool:
            under = Controller.of(controller)
            strategy = under.strategy if under else None
            found = estimate(self.compiled, asked, pool, accuracy, seed, strategy, bool(free), steps or STEPS)
            given = {
                "error": error,
                "confidence": confidence,
                "runs": runs,
                "free": free,
                "steps": steps,
                "seed": found.seed,
            }
            words = {name: str(value) for name, value in given.items() if value is not None}
            origin = self._origin("estimate", p=asked, controller=under.file_name if under else None, **words)
            return Estimation(origin, found)

    def simulate(
        self,
        steps: int = RANDOM_STEPS,
        *,
        seed: int | None = None,
        controller: Controlling = None,
        watch: Expressions = (),
    ) -> Simulation:
        """A random run: chance follows its probabilities, and free choices are uniform."""
        run = self.begin_run(seed=seed, controller=controller, watch=watch)
        run.run_at_random(steps)
        return run

    def replay(
        self, trace: File, steps: int | None = None, *, controller: Controlling = None, watch: Expressions = ()
    ) -> Simulation:
        """Plays a saved trace again. The parameters that `load` has not set are the recording's."""
        recording, model = load_trace(Path(trace)), self
        if recording.defines.keys() - self.compiled.defines.keys():
            model = Model(self.path, self.compiled.defines, self._main, self._limits, recording)
        run = model.begin_run(controller=controller, watch=watch)
        run.run_as_recorded(recording, steps)
        return run

    def begin_run(
        self,
        *,
        seed: int | None = None,
        controller: Controlling = None,
        opponent: Mapping[str, str | None] | None = None,
        watch: Expressions = (),
    ) -> Simulation:
        """A run without steps yet, for a caller that shows each as it is made. `opponent` is a goal to play against."""
        with limited(self._limits):
            under, watches = Controller.of(controller), Watches(self.compiled, columns(watch))
            strategy = under.strategy if under else None
            if strategy and strategy.is_partial:
                warnings.warn(PartialSupervisor(), stacklevel=1)
            if opponent is not None:
                strategy = synthesis.opponent(self.compiled, Goal(self.compiled, opponent))
            origin = self._origin("simulate", controller=under.file_name if under else None, watch=watches.texts)
            return Simulation(origin, Simulator(self.compiled, strategy, watches), seed)

    def graph(
        self,
        show: Expressions = (),
        *,
        controller: Controlling = None,
        safe: str | None = None,
        within: str | None = None,
        max_nodes: int = 200,
        engine: str = "auto",
    ) -> Graph:
        """A node for each state, or for each class of states that agree on the expressions in `show`."""
        from verij.analyses.quotient import Wishes, state_graph
        from verij.reports.graphs import state_dot, state_json, state_summary

        require_engine(engine)
        with limited(self._limits):
            under, shown = Controller.of(controller), Watches(self.compiled, columns(show), "--show")
            wishes = Wishes(shown, under.strategy if under else None, safe, within, max_nodes)
            found = state_graph(self.compiled, wishes, engine)
            return Graph(state_dot(self.name, found), state_summary(found), state_json(found), self._limits)

    def class_diagram(self) -> Graph:
        from verij.analyses.classes import class_diagram
        from verij.reports.graphs import class_dot, class_json

        with limited(self._limits):
            found = class_diagram(self.compiled.checked)
        summary = f"{len(found.boxes):,} class{'es' * (len(found.boxes) != 1)}"
        return Graph(class_dot(self.name, found), summary, class_json(found), self._limits)

    def _origin(self, command: str, engine: str = "auto", **options: str | bool | Iterable[str] | None) -> Origin:
        """An option that is None or False is left out, and one with several values is repeated."""
        limits, path = limiting.watch().limits, str(self.path)
        sizes = {name: getattr(limits, name) for name in ("depth", "iterations", "capacity", "code")}
        options = {
            "D": [f"{name}={value}" for name, value in self.compiled.defines.items()],
            "main": self._main,
            **options,
            "engine": engine != "auto" and engine,
            **{f"max_{name}": str(size) for name, size in sizes.items() if size != getattr(Limits, name)},
        }
        words = ["verij", command, "./" * path.startswith("-") + path]
        for name, given in options.items():
            flag = f"-{name}" if len(name) == 1 else f"--{name.replace('_', '-')}"
            if given is None or isinstance(given, bool):
                words += [flag] * bool(given)
            else:
                words += [word for each in texts(given) for word in (flag, each)]
        return Origin(self.compiled, self._limits, words)
