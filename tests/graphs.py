"""Small graphs as models, for comparing with readings of the semantics that share nothing with verij."""

from dataclasses import dataclass

from hypothesis import strategies as st


@dataclass
class Graph:
    successors: list  # of each state; none for a deadlock
    initial: list
    p: frozenset
    q: frozenset

    def next(self, state):
        return self.successors[state] or [state]

    def members(self):
        rows = ", ".join(f"{{{', '.join(map(str, row))}}}" for row in self.successors)
        tests = {
            name: " || ".join([f"s == {state}" for state in sorted(getattr(self, name))] or ["false"]) for name in "pq"
        }
        return f"""
            static final int[][] NEXT = {{{rows}}};
            int s = VeriJ.choose(new int[] {{{", ".join(map(str, self.initial))}}});
            void transition() {{ s = VeriJ.choose(NEXT[s]); }}
            boolean p() {{ return {tests["p"]}; }}
            boolean q() {{ return {tests["q"]}; }}"""


@st.composite
def graphs(draw, largest=6):
    states = st.integers(0, (size := draw(st.integers(2, largest))) - 1)
    successors = [sorted(draw(st.sets(states, max_size=3))) for _ in range(size)]
    return Graph(
        successors,
        sorted(draw(st.sets(states, min_size=1, max_size=2))),
        draw(st.frozensets(states)),
        draw(st.frozensets(states)),
    )
