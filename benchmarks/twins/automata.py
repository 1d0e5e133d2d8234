"""What the twins for libFAUDES share."""

import sys

sys.modules["matplotlib"] = None  # or faudes spends half a second on importing it

import faudes  # noqa: E402


def automaton(home, transitions, events):
    made, numbers = faudes.System(), {}
    for event in events:
        made.InsEvent(event)
    for source, event, target in transitions:
        for state in (source, target):
            if state not in numbers:
                numbers[state] = made.InsState()
        made.SetTransition(numbers[source], made.EventIndex(event), numbers[target])
    made.SetInitState(numbers[home])
    made.SetMarkedState(numbers[home])
    return made


def parallel(a, b):
    both = faudes.System()
    both.StateNamesEnabled(False)
    faudes.Parallel(a, b, both)
    return both


def widen(specification, plant):
    """Allows the events that it does not mention."""
    faudes.InvProject(specification, plant.Alphabet())
    return specification


def supervise(plant, specification):
    supervisor = faudes.System()
    supervisor.StateNamesEnabled(False)
    faudes.SupCon(plant, specification, supervisor)
    return supervisor
