"""Storm as a peer, sound to 1e-6 and on one thread. Run as a script, this file is the command that is timed."""

import json
import math
import sys
from dataclasses import dataclass

from answers import TWINS, Answer, about, exactly


class _Peer:
    name = "Storm"

    def answer(self, output):
        return Answer(*json.loads(output.splitlines()[-1]))  # Storm's log comes before it

    def _command(self, work, *arguments):
        return [sys.executable, __file__, work.__name__, json.dumps([self.twin, *arguments])]


@dataclass(frozen=True)
class Storm(_Peer):
    """Checks the properties or, if there are none, counts the states."""

    twin: str
    properties: tuple[str, ...] = ()
    engines: str = "sparse hybrid dd"  # the likeliest winner first
    constants: str | None = None  # if they are not the model's parameters

    def commands(self, parameters):
        own = ",".join(f"{name}={value}" for name, value in parameters.items())
        constants = own if self.constants is None else self.constants
        return {each: self._command(check, constants, self.properties, each) for each in self.engines.split()}


@dataclass(frozen=True)
class StormSimulator(_Peer):
    """Estimates the probability of reaching a label within a number of steps."""

    twin: str
    label: str
    bound: int
    runs: int

    def commands(self, parameters):
        return {
            f"{level} simulator": self._command(estimate, self.label, self.bound, self.runs, level)
            for level in ("sparse", "program")
        }


def _read(twin, constants="", texts=()):
    program = stormpy.parse_prism_program(str(TWINS / twin), prism_compatibility=True)
    properties = [each for text in texts for each in stormpy.parse_properties(text, program)]
    return stormpy.instantiate_constants(program, constants, properties)


def check(twin, constants, texts, engine_name):
    program, properties = _read(twin, constants, texts)
    engine, settings = stormpy.Engine(engine_name), stormpy.environments.sound()
    settings.dd().sylvan().number_of_threads = 1
    options = {} if engine_name == "sparse" else {"environment": settings}
    model = stormpy.build_model[float](program, properties, engine=engine, **options)
    intervals = []
    for each in properties:
        result = stormpy.model_checking(model, each, only_initial_states=True, engine=engine, environment=settings)
        stormpy.filter_initial_states(result, model)
        if result.is_qualitative():
            intervals.append(exactly(result.forall_true()))
        else:
            intervals += [about(result.get_min()), about(result.get_max())]
    return Answer(intervals or [exactly(model.nr_states)])


def estimate(twin, label, bound, runs, level):
    from stormpy.simulator import create_simulator

    program, _ = _read(twin)
    simulator = create_simulator(stormpy.build_model[float](program) if level == "sparse" else program, seed=1)
    hits = steps = 0
    for _ in range(runs):
        simulator.restart()
        for _ in range(bound):
            steps += 1
            if label in simulator.step()[2]:
                hits += 1
                break
    share = hits / runs
    error = 4 * math.sqrt(share * (1 - share) / runs)
    return Answer([(share - error, share + error)], steps=steps)


if __name__ == "__main__":
    import stormpy

    work = {"check": check, "estimate": estimate}[sys.argv[1]]
    print(f"\n{json.dumps(work(*json.loads(sys.argv[2])))}")
