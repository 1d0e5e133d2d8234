"""The most permissive supervisor (Ramadge and Wonham, SIAM J. Control and Optimization 25(1), 1987)."""

from dataclasses import dataclass

from verij.analyses.checking import annotation_source
from verij.analyses.errors import error_trace
from verij.engines import explore
from verij.errors import Refusal, Source
from verij.limits import watch
from verij.logic.reading import read_condition
from verij.model import Model
from verij.program.graph import Choose, Chooser
from verij.simulation.trace import Trace
from verij.space import Force, S, Space
from verij.synthesis.supervisor import Supervisor, supervisor_of


@dataclass
class SynthesisResult:
    engine: str
    goal: dict[str, str]
    error: Trace | None = None  # in the constructor, which no controller can prevent
    realizable: bool = False
    initial_states: int = 0
    winning_initial_states: int = 0
    supervised_states: int = 0
    has_controller: bool = True  # whether any step lets the controller choose
    supervisor: Supervisor | None = None


def synthesize(
    model: Model,
    safe: str | None = None,
    marked: str | None = None,
    reach: str | None = None,
    engine: str = "auto",
    keeps_supervisor: bool = True,
) -> SynthesisResult:
    """Each part of the goal that is given replaces that part of the model's `@Objective`; an empty one removes it."""
    goal = {part: annotation_source(quoted) for part, quoted in model.checked.objective.items()}
    given = {"safe": safe, "marked": marked, "reach": reach}
    goal |= {part: Source(f"--{part}", text) for part, text in given.items() if text is not None}
    goal = {part: source for part, source in goal.items() if source.text.strip()}
    if not goal:
        remedy = 'give --safe EXPR, or put @Objective(safe = "...") on the model class'
        raise Refusal("no-goal", "there is no goal to synthesise a controller for", remedy=remedy)
    if "reach" in goal:
        raise Refusal(
            "goal", "forcing a condition with reach is not supported", remedy="use marked, which keeps it reachable"
        )
    conditions = {
        part: read_condition(model.checked, each) for part, each in ({"safe": Source("", "true")} | goal).items()
    }
    texts = {part: source.text for part, source in goal.items()}

    def work() -> SynthesisResult:
        programs = {part: model.condition(routine) for part, routine in conditions.items()}
        explored = explore(model, engine, within=programs["safe"])
        space, result = explored.space, SynthesisResult(explored.engine, texts)
        if explored.failure:
            result.error = error_trace(explored)
            return result
        explored_count = space.count(space.states)
        watch().begin("synthesising", lambda: f"{explored_count:,} states explored")
        unsafe = space.states - explored.satisfying(conditions["safe"], space.states)
        goal_states = explored.satisfying(conditions["marked"], space.states - unsafe) if "marked" in goal else None
        closed = _supremal(space, unsafe, goal_states)
        result.has_controller = any(
            isinstance(each, Choose) and each.chooser is Chooser.CONTROLLER for each in explored.reached
        )
        result.initial_states, result.winning_initial_states = space.count(space.initial), space.count(closed.initial)
        result.realizable = result.initial_states == result.winning_initial_states
        if result.realizable:
            result.supervised_states = space.count(closed.states)
            result.supervisor = supervisor_of(model, texts, closed) if keeps_supervisor else None
        return result

    return model.attempt(work)


def _supremal(space: Space[S], losing: S, marked: S | None) -> Space[S]:
    """The closed loop from the initial states that win."""
    while True:
        losing = space.attractor(losing, space.states, Force.ENVIRONMENT)
        closed = space.supervised(space.states - losing)
        blocking = (
            None
            if marked is None
            else closed.states - closed.attractor(closed.states & marked, closed.states, Force.ANYONE)
        )
        if not blocking:
            return closed
        losing |= blocking
