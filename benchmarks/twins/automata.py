"""What the twins for libFAUDES share."""

import faudes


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


def supervise(plant, specification):
    faudes.InvProject(specification, plant.Alphabet())  # it is silent on the other events
    supervisor = faudes.System()
    supervisor.StateNamesEnabled(False)
    faudes.SupCon(plant, specification, supervisor)
    return supervisor
