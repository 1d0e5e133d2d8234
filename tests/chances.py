"""Small Markov models with exact answers, from fractions and all memoryless schedulers. Nothing here uses verij."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from typing import NamedTuple

from hypothesis import strategies as st


class Outcome(NamedTuple):
    weight: int
    target: int
    reward: int


@dataclass(frozen=True)
class Markov:
    actions: tuple  # of each state, each a tuple of outcomes; none in a deadlock
    p: frozenset
    q: frozenset
    amounts: tuple  # the state reward
    is_continuous: bool = False

    @property
    def states(self):
        return range(len(self.actions))

    def members(self):
        def action(outcomes):
            call = f"VeriJ.{'race' if self.is_continuous else 'weighted'}({', '.join(str(o.weight) for o in outcomes)})"
            cases = [
                f'case {i} -> {{ s = {o.target}; VeriJ.reward("r", {o.reward}); }}' for i, o in enumerate(outcomes)
            ]
            return f"switch ({call}) {{ {' '.join(cases)} }} return;"

        def state(actions):
            *others, last = [*map(action, actions)] or ["VeriJ.assume(false);"]
            return "".join(f"if (VeriJ.NDChoice()) {{ {each} }} " for each in others) + last

        p, q = (" || ".join([f"s == {each}" for each in sorted(states)] or ["false"]) for states in (self.p, self.q))
        return f"""
            static final int[] AMOUNTS = {{{", ".join(map(str, self.amounts))}}};
            int s = VeriJ.random(0, {len(self.actions) - 1});
            void transition() {{ {" ".join(f"if (s == {s}) {{ {state(a)} }}" for s, a in enumerate(self.actions))} }}
            boolean p() {{ return {p}; }}
            boolean q() {{ return {q}; }}"""

    def options(self, state):
        """Each a list of probability, target and reward."""
        actions = self.actions[state] or ((Outcome(1, state, 0),),)
        return [[(Fraction(o.weight, sum(o.weight for o in a)), o.target, o.reward) for o in a] for a in actions]

    def time(self, state):
        """Expected of a visit."""
        is_timed = self.is_continuous and self.actions[state]
        return Fraction(1, sum(each.weight for each in self.actions[state][0])) if is_timed else 1

    def chains(self):
        return [Chain(self, rows) for rows in product(*map(self.options, self.states))]

    def best(self, pick, of_chain):
        return [pick(column) for column in zip(*map(of_chain, self.chains()), strict=True)]

    def stepped(self, pick, values, rewarded=0):
        return [
            pick(sum(p * (values[t] + rewarded * r) for p, t, r in row) for row in self.options(s)) for s in self.states
        ]


class Chain:
    def __init__(self, model, rows):
        self.model, self.rows, self.states = model, rows, model.states

    def onward(self, state, within):
        seen = [state]
        for each in seen:
            seen += {t for _, t, _ in self.rows[each] if t not in seen} if each in within else ()
        return set(seen)

    def total(self, unknown, constant):
        """The x = constant + P x on the unknown states, and 0 elsewhere."""
        table = [
            [Fraction(s == t) for t in self.states] + [Fraction(constant[s] * (s in unknown))] for s in self.states
        ]
        for s in unknown:
            for p, t, _ in self.rows[s]:
                table[s][t] -= p
        for s in self.states:
            table[s] = [each / table[s][s] for each in table[s]]
            for t in set(self.states) - {s}:
                table[t] = [a - table[t][s] * b for a, b in zip(table[t], table[s], strict=True)]
        return [row[-1] for row in table]

    def until(self, left, right):
        unknown = {s for s in left - right if self.onward(s, left - right) & right}
        found = self.total(unknown, [sum(p for p, t, _ in row if t in right) for row in self.rows])
        return [1 if s in right else found[s] for s in self.states]

    def earned(self, is_of_steps):
        amounts = [self.model.amounts[s] * self.model.time(s) for s in self.states]
        return [sum(p * r for p, _, r in row) for row in self.rows] if is_of_steps else amounts

    def reward(self, earned, target):
        sure = {s for s, p in enumerate(self.until(set(self.states), target)) if p == 1}
        return [each if s in sure else math.inf for s, each in enumerate(self.total(sure - target, earned))]

    def bottoms(self):
        onward = [self.onward(s, self.states) for s in self.states]
        return {frozenset(each) for s, each in enumerate(onward) if all(s in onward[t] for t in each)}

    def average(self, earned):
        found = [0] * len(self.rows)
        for bottom in self.bottoms():
            first, *others = bottom
            reward, time = (
                each[first] + sum(p * self.total(set(others), each)[t] for p, t, _ in self.rows[first])
                for each in (earned, [*map(self.model.time, self.states)])
            )
            found = [a + b * reward / time for a, b in zip(found, self.until(set(self.states), bottom), strict=True)]
        return found

    def ending_in(self, test):
        """The probability of a bottom component that passes the test."""
        return self.until(set(self.states), set().union(*filter(test, self.bottoms())))


@st.composite
def markovs(draw, choices=1, least_reward=0, is_continuous=False, is_acyclic=False):
    """An acyclic one may end in a loop of its last two states, which has no chance in it."""
    size = draw(st.integers(3, 5))
    rewards, states = st.sampled_from([0, 0, 1, 3, least_reward]), st.integers(0, size - 1)

    def actions(state):
        is_last = is_acyclic and state >= size - 2
        targets = st.integers(min(state + 1, size - 2), size - 1) if is_acyclic else states
        outcomes = st.lists(
            st.builds(Outcome, st.sampled_from([1, 1, 2, 7]), targets, rewards),
            min_size=1,
            max_size=1 if is_last else 3,
        )
        count = draw(st.sampled_from([0, *[1] * 3, *[choices] * 5]))
        return tuple(tuple(draw(outcomes)) for _ in range(count))

    p, q = (draw(st.frozensets(states, min_size=least, max_size=most)) for least, most in ((2, size), (1, 2)))
    return Markov(tuple(map(actions, range(size))), p, q, tuple(draw(rewards) for _ in range(size)), is_continuous)
