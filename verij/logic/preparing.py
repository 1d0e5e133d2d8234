"""What can be refused about formulas before any long work."""

import json
from collections.abc import Sequence

from verij.errors import Refusal, did_you_mean
from verij.logic.formulas import Atom, Expectation, Formula, Probability, Quantity, Since, Until, negated, subformulas
from verij.model import Model
from verij.program.labels import constant_names, may_note


def prepared(model: Model, formulas: Sequence[Formula]) -> list[str]:
    """Refuses side effects and unknown rewards. Returns the names of the rewards."""
    rewards, step = [], model.compilation().step
    for part in (part for formula in formulas for part in subformulas(formula)):
        if isinstance(part, Atom | Quantity):
            (model.condition if isinstance(part, Atom) else model.quantity)(part.routine)
        elif isinstance(part, Expectation) and isinstance(part.reward, str):
            rewards.append(part.reward)
            if not may_note(step, "reward", part.reward) and not model.names_reward(part.reward):
                known = constant_names(step, "reward")
                listing = f"the rewards are {', '.join(map(json.dumps, known))}" if known else "call VeriJ.reward"
                remedy = did_you_mean(part.reward, known, listing)
                raise Refusal("reward", f'no step has the reward "{part.reward}"', part.at, remedy)
    return list(dict.fromkeys(rewards))


def refuse_counted_steps(formulas: Sequence[Formula]) -> None:
    """In continuous time a bound is a time, which only a probability's own path can have."""
    parts = [part for formula in formulas for part in subformulas(formula)]
    paths = [part.path for part in parts if isinstance(part, Probability)]
    timed = {*paths, *map(negated, paths)}
    for part in parts:
        counts_steps = isinstance(part, Until) and (part.low or part.high is not None) and part not in timed
        if counts_steps or (isinstance(part, Since) and part.high is not None):
            message = "in continuous time, a bound is a time, and can only stand on the one operator inside a P"
            raise Refusal("logic", message, remedy="write P>0 [F<=t a] for EF<=t a, and P>=1 [G<=t a] for AG<=t a")
