"""What formulas mean, read off the runs of a small labelled graph one by one. It shares nothing with verij."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from hypothesis import strategies as st

PAST = ("Y", "O", "H", "since")


class Edge(NamedTuple):
    """A step, or the start of a run."""

    target: int
    events: str = ""
    process: int | None = None


@dataclass(frozen=True)
class System:
    edges: tuple  # of each state
    initial: frozenset
    p: frozenset
    q: frozenset
    is_fair_to_processes: bool

    def next(self, state):
        return self.edges[state] or (Edge(state),)

    def members(self):
        def statements(edge):
            return "".join(f'VeriJ.event("{each}"); ' for each in edge.events) + f"s = {edge.target};"

        cases = [
            f"if (s == {state} && who == {edge.process} && VeriJ.NDChoice()) {{ {statements(edge)} return; }}"
            for state, edges in enumerate(self.edges)
            for edge in edges
        ]
        p, q = (" || ".join([f"s == {each}" for each in sorted(states)] or ["false"]) for states in (self.p, self.q))
        return f"""
            int s = VeriJ.choose(new int[] {{{", ".join(map(str, sorted(self.initial)))}}});
            void transition() {{
                int who = VeriJ.{"chooseFairly" if self.is_fair_to_processes else "choose"}(List.of(0, 1));
                {" ".join(cases)}
                VeriJ.assume(false);
            }}
            boolean p() {{ return {p}; }}
            boolean q() {{ return {q}; }}"""


@st.composite
def systems(draw, size):
    states = st.integers(0, size - 1)
    edge = st.builds(Edge, states, st.sampled_from(["", "a", "b", "ab"]), st.integers(0, 1))
    edges = st.lists(edge, min_size=1, max_size=2, unique=True).map(tuple)
    return System(
        tuple(draw(st.one_of(edges, edges, edges, edges, st.just(()))) for _ in range(size)),
        draw(st.frozensets(states, min_size=1, max_size=2)),
        draw(st.frozensets(states, min_size=1, max_size=size - 1)),
        draw(st.frozensets(states, min_size=1, max_size=size - 1)),
        draw(st.booleans()),
    )


def text(formula):
    match formula:
        case (operator, a):
            return f"{operator}[{text(a)}]" if operator in ("A", "E") else f"{operator} ({text(a)})"
        case (operator, a, b):
            return f"({text(a)}) {operator} ({text(b)})"
        case (operator, a, b, (low, high)):
            bound = "" if (low, high) == (0, None) else f">={low}" if high is None else f"[{low},{high}]"
            return f"{f'({text(a)}) ' if operator in ('U', 'R', 'since') else ''}{operator}{bound} ({text(b)})"
    return formula


def parts(formula):
    if isinstance(formula, str):
        return ()
    return formula[2:3] if formula[0] in ("F", "G", "O", "H") else formula[1:3]


@cache
def memory(formula):
    """At most this many turns of a loop pass before the formula's values repeat with it."""
    is_past = not isinstance(formula, str) and formula[0] in PAST
    own = 0 if not is_past else 1 if formula[0] == "Y" else 1 + (formula[3][1] or formula[3][0])
    return own + max(map(memory, parts(formula)), default=0)


class Reading:
    def __init__(self, system, fair_states, length):
        self._system, self._fair_states, self._length = system, fair_states, length
        self._quantified, self._lassos = {}, {}

    def is_fair(self, cycle):
        system = self._system
        for process in (0, 1) if system.is_fair_to_processes else ():
            is_available = all(any(each.process == process for each in system.edges[e.target]) for e in cycle)
            if is_available and all(edge.process != process for edge in cycle):
                return False
        return self._fair_states is None or any(edge.target in self._fair_states for edge in cycle)

    def lassos(self, state):
        """The fair runs from a state that close a loop soon enough: the steps before the loop, and those in it."""
        if state not in self._lassos:
            paths, found = [()], []
            for _ in range(self._length):
                paths = [(*path, e) for path in paths for e in self._system.next(path[-1].target if path else state)]
                found += [
                    (path[:loop], path[loop:])
                    for path in paths
                    for loop, start in enumerate([state, *(edge.target for edge in path[:-1])])
                    if start == path[-1].target and self.is_fair(path[loop:])
                ]
            self._lassos[state] = found
        return self._lassos[state]

    def _quantify(self, formula, history):
        history = history if memory(formula) else history[-1:]
        if (formula, history) not in self._quantified:
            runs = self.lassos(history[-1].target)
            truths = (self.on_run(formula[1], history + stem, cycle)[len(history) - 1] for stem, cycle in runs)
            self._quantified[formula, history] = (all if formula[0] == "A" else any)(truths)
        return self._quantified[formula, history]

    def holds(self, formula, state):
        return self._quantify(("A", formula), (Edge(state),))

    def on_run(self, formula, stem, cycle):
        """The formula's value at each position."""
        return self._values(formula, stem + cycle * (1 + memory(formula)), len(cycle))

    def _values(self, formula, run, period):
        system, size = self._system, len(run)
        if isinstance(formula, str):
            if formula.startswith("happened"):
                return [formula[10] in edge.events for edge in run]
            stuck = [state for state, edges in enumerate(system.edges) if not edges]
            states = {"p()": system.p, "q()": system.q, "init": system.initial, "deadlock": stuck}[formula]
            return [edge.target in states for edge in run]
        if formula[0] in ("A", "E"):
            return [self._quantify(formula, run[: i + 1]) for i in range(size)]
        values = [self._values(each, run, period) for each in parts(formula)]
        a, b = (each + each[-period:] * (size + 4) for each in (values[0], values[-1]))
        low, high = formula[3] if len(formula) > 3 else (0, None)
        ahead = range(low, size + low + 1 if high is None else high + 1)

        def back(i):
            return range(low, i + 1 if high is None else min(high, i) + 1)

        meanings = {
            "!": lambda i: not a[i],
            "&&": lambda i: a[i] and b[i],
            "||": lambda i: a[i] or b[i],
            "=>": lambda i: not a[i] or b[i],
            "<=>": lambda i: a[i] == b[i],
            "X": lambda i: a[i + 1],
            "F": lambda i: any(b[i + k] for k in ahead),
            "G": lambda i: all(b[i + k] for k in ahead),
            "U": lambda i: any(b[i + k] and all(a[i : i + k]) for k in ahead),
            "R": lambda i: all(b[i + k] or any(a[i : i + k]) for k in ahead),
            "W": lambda i: all(a[i + k] or any(b[i : i + k + 1]) for k in ahead),
            "Y": lambda i: i > 0 and a[i - 1],
            "O": lambda i: any(b[i - k] for k in back(i)),
            "H": lambda i: i >= (low if high is None else high) and all(b[i - k] for k in back(i)),
            "since": lambda i: any(b[i - k] and all(a[i - k + 1 : i + 1]) for k in back(i)),
        }
        return list(map(meanings[formula[0]], range(size)))
