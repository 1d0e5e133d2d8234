"""The rows of the benchmark. A new model is large where its fastest peer needs some four to ten seconds."""

from dataclasses import replace

import generated
from libfaudes import Faudes
from row import Model, Row
from spin import Spin
from storm import Storm, StormSimulator


def small(source, **parameters):
    folder = source if "/" in source else f"benchmarks/models/{source}"
    return Model(source.removeprefix("examples/").removeprefix("tests/cases/"), "small", folder, parameters)


def large(source, **parameters):
    return replace(small(source, **parameters), size="large")


def states(model, peer=None, **more):
    return Row("states", model, "states", peer=peer, **more)


def check(feature, model, *formulas, **more):
    return Row(feature, model, "check", formulas, **more)


def synthesis(model, peer=None, **more):
    return Row("synthesis", model, "synth", peer=peer, **more)


# Transition systems. SPIN has neither CTL nor the mu-calculus.


def logics(model, spin):
    """The model's four properties are in this order, and the twin's `ltl` blocks have their names."""
    (safety, invariant), (_, ctl), (liveness, ltl), (_, mu) = model.properties()
    return [
        states(model, spin),
        check("invariant", model, invariant, peer=replace(spin, claim=safety)),
        check("CTL", model, ctl),
        check("LTL", model, ltl, peer=replace(spin, claim=liveness, is_safety=False)),
        check("mu-calculus", model, mu),
    ]


_PHILOSOPHERS = Spin("philosophers.pml", "-w25", gcc="-DBFS")
_HAZARD = Spin("hazard.pml", "-m1000000", "-o1 -o2 -o3")

TRANSITION_SYSTEMS = [
    *logics(small("filter", N=4), Spin("filter.pml", "-m10000 -w18")),
    *logics(large("filter", N=6), Spin("filter.pml", "-m1000000 -w23")),
    *logics(small("lift", FLOORS=4, PEOPLE=2), Spin("lift.pml", "-m10000 -w18")),
    *logics(large("lift", FLOORS=6, PEOPLE=4), Spin("lift.pml", "-m2000000 -w24")),
    *logics(small("tasks", LOG_PERIOD=100), Spin("tasks.pml", "-m200000 -w20")),
    *logics(large("tasks", LOG_PERIOD=205), Spin("tasks.pml", "-m5000000 -w24")),
    states(small("examples/highway", LANES=2, LENGTH=6), Spin("highway.pml", "-m1000000 -w22", "")),
    states(large("examples/highway", LANES=2, LENGTH=8), Spin("highway.pml", "-m10000000 -w26", ""), peer_is_slow=True),
    states(large("tests/cases/philosophers", N=10), _PHILOSOPHERS),
    states(large("tests/cases/philosophers", N=12), _PHILOSOPHERS, peer_is_slow=True),
    states(large("tests/cases/hazard", VEHICLES=5), _HAZARD),
    states(large("examples/vanet/hazard", VEHICLES=5), replace(_HAZARD, twin="hazard-links.pml")),
]

# Markov models. Each query is written for verij, and then for Storm.


def queries(feature, model, storm, pairs, **more):
    return check(feature, model, *pairs, peer=replace(storm, properties=tuple(pairs.values())), **more)


def markov(little, storm, table):
    """Each query is a row on the small model, and on the large one that it may name."""
    rows = [states(model, replace(storm, engines="dd sparse")) for model in (little, table[0][-1])]
    for feature, ours, theirs, big in table:
        rows += [queries(feature, model, storm, {ours: theirs}) for model in (little, big) if model]
    return rows


_SPARSE, _HYBRID, _DD = "sparse hybrid dd", "hybrid sparse dd", "dd hybrid sparse"
_ELEVEN, _TWELVE = large("gossip", CARS=11), large("gossip", CARS=12)
GOSSIP = [
    ("until", "P=? [!hasDiedOut() U lastKnows()]", 'P=? [!"diedOut" U "lastKnows"]', _TWELVE),
    ("bounded until", "P=? [!hasDiedOut() U<=200 lastKnows()]", 'P=? [!"diedOut" U<=200 "lastKnows"]', _TWELVE),
    (
        "LTL in P",
        "P=? [(!hasDiedOut() U lastKnows()) && (!lastKnows() U aware() >= CARS - 1)]",
        'P=? [(!"diedOut" U "lastKnows") & (!"lastKnows" U aware >= CARS - 1)]',
        _ELEVEN,
    ),
    ("reachability reward", 'R{"messages"}=? [F lastKnows()]', 'R{"messages"}=? [F "lastKnows"]', _ELEVEN),
    ("cumulative reward", 'R{"messages"}=? [C<=200]', 'R{"messages"}=? [C<=200]', _TWELVE),
    ("instantaneous reward", "R{aware()}=? [I=200]", 'R{"aware"}=? [I=200]', None),
    ("long run", "S=? [lastKnows()]", 'S=? ["lastKnows"]', None),
]
_WAREHOUSE = large("robot", SIZE=24)
ROBOT = [
    ("Pmax", "Pmax=? [!collided() U delivered()]", 'Pmax=? [!"collided" U "delivered"]', _WAREHOUSE),
    ("Pmin", "Pmin=? [F broken]", "Pmin=? [F broken]", _WAREHOUSE),
    ("bounded Pmax", "Pmax=? [F<=60 delivered()]", 'Pmax=? [F<=60 "delivered"]', None),
    ("Rmin", 'R{"energy"}min=? [F isOver()]', 'R{"energy"}min=? [F "over"]', _WAREHOUSE),
]
_PLAZA = large("plaza", ROOM=20)
PLAZA = [
    ("time-bounded until", "P=? [F<=30 ramp.isFull()]", 'P=? [F<=30 "rampFull"]', _PLAZA),
    ("cumulative reward", 'R{"served"}=? [C<=30]', 'R{"served"}=? [C<=30]', None),
    ("instantaneous reward", "R{cars()}=? [I=30]", 'R{"cars"}=? [I=30]', _PLAZA),
    ("long run", "S=? [ramp.isFull()]", 'S=? ["rampFull"]', large("plaza", ROOM=15)),
]
_SWITCHES = [f"P=? [!light.vertical U<={steps} light.vertical]" for steps in (20, 30)]

MARKOV_MODELS = [
    *markov(small("gossip", CARS=6), Storm("gossip.prism"), GOSSIP),
    *markov(small("robot", SIZE=6), Storm("robot.prism"), ROBOT),
    *markov(small("plaza", ROOM=4), Storm("plaza.prism", engines=_HYBRID), PLAZA),
    queries(
        "until and rewards",
        large("examples/vanet/overtaking"),
        Storm("overtaking.prism", (), _DD, "CAR_SPEED=19,TRUCK_SPEED=11,TRUCK_STARTS=8,TRUCK_SPACING=8"),
        {
            "P=? [F crashed]": "P=? [F crashed]",
            'R{"seconds"}=? [F crashed]': 'R{"seconds"}=? [F crashed]',
            "R{car.position}=? [I=5]": 'R{"car_position"}=? [I=5]',
        },
        peer_is_slow=True,
    ),
    queries(
        "bounded until and rewards",
        large("examples/vanet/vtl", CARS_PER_LANE=2),
        Storm("vtl.prism", (), _SPARSE, "CARS_PER_LANE=2,MAX_TIMER=15,PROTOCOL=0,MISWIRED=true"),
        {
            **{each: each.replace("light.", "") for each in _SWITCHES},
            "R{horizontal.waiting()}=? [I=100]": 'R{"horizontal_queue"}=? [I=100]',
            "R{vertical.waiting()}=? [I=100]": 'R{"vertical_queue"}=? [I=100]',
            'R{"crossings"}=? [C<=100]': 'R{"crossings"}=? [C<=100]',
            "R{light.vertical ? 0 : 1}=? [C<=100]": 'R{"horizontal_green"}=? [C<=100]',
        },
    ),
    queries(
        "reachability reward",
        large("tests/cases/herman", N=15),
        Storm("herman15.prism", (), _HYBRID, ""),
        {'R{"rounds"}=? [F isStable()]': 'R{"rounds"}=? [F "stable"]'},
    ),
    queries(
        "long run",
        large("tests/cases/kanban", CARDS=5),
        Storm("kanban.prism", (), _HYBRID),
        {'R{"admitted"}=? [S]': 'R{"admitted"}=? [S]'},
        peer_is_slow=True,
    ),
    queries(
        "Pmin, Pmax, Rmin and Rmax",
        large("tests/cases/consensus", N=6, K=2),
        Storm("consensus6.prism", (), _SPARSE, "K=2"),
        {
            "P>=1 [F allDecided()]": 'P>=1 [F "decided"]',
            "Pmin=? [F allDecided(true)]": 'Pmin=? [F "heads"]',
            "Pmax=? [F disagree()]": 'Pmax=? [F "disagree"]',
            'R{"steps"}max=? [F allDecided()]': 'R{"steps"}max=? [F "decided"]',
            'R{"steps"}min=? [F allDecided()]': 'R{"steps"}min=? [F "decided"]',
        },
    ),
]

# Supervisors.


def closed_loop(model, *formulas):
    file = "supervisor.json"
    return check(
        "closed loop", model, *formulas, options={"controller": file}, after=synthesis(model, options={"output": file})
    )


_LINES = small("line", MACHINES=3), large("line", MACHINES=6)
SUPERVISORS = [
    *(synthesis(model, Faudes("line.py")) for model in _LINES),
    *(closed_loop(model, "AG !hasSpilled()", "AG EF isCleared()") for model in _LINES),
    synthesis(small("examples/catmouse", FLOORS=3, PAIRS=2), Faudes("catmouse.py")),
    synthesis(large("examples/catmouse", FLOORS=5, PAIRS=2), Faudes("catmouse.py")),
    synthesis(large("examples/catmouse", FLOORS=2, PAIRS=3), Faudes("catmouse.py"), peer_is_slow=True),
]

# The highway at sizes that no explicit search finishes.

_VARIANTS = "examples/highway-variants/absolute", "examples/highway-variants/array"
LONG_ROADS = [
    *(states(large("examples/highway", LENGTH=length)) for length in (12, 16, 20)),
    states(large("examples/highway", LENGTH=6, LANES=3)),
    states(large("examples/highway", LENGTH=10, MAX_SPEED=3)),
    states(large("examples/highway", LENGTH=8, MIN_DELAY=1)),
    check("deadlock, invariant and CTL", large("examples/highway", LENGTH=10)),
    *(synthesis(large("examples/highway", LENGTH=length)) for length in (8, 10, 12, 14)),
    closed_loop(large("examples/highway", LENGTH=8), "AG !isBad()", "AG EF vehicles.isEmpty()"),
    *(states(large(variant, LENGTH=12)) for variant in _VARIANTS),
    *(synthesis(large(variant, LENGTH=10)) for variant in _VARIANTS),
]

# Everything else.


def made(unit, source, counts):
    """The last is the large one."""
    return [
        Model(f"{each:,} {unit}", "large" if each == counts[-1] else "small", source, count=each) for each in counts
    ]


def simulation(model, steps):
    return Row(f"simulation, {steps:,} steps", model, "simulate", options={"steps": steps, "seed": 1})


def estimation(model, runs):
    return Row(
        f"estimation, {runs:,} runs",
        model,
        "estimate",
        ("P=? [F<=14 oncoming.sending]",),
        {"runs": runs, "seed": 1, "free": "uniform", "confidence": 0.9999},
        StormSimulator("warning.prism", "warned", 15, runs),  # the twin's first step picks the initial state
    )


_GENERATED = [
    *made("lines", generated.lines, (20, 500, 5000)),
    *made("array elements", generated.cells, (100, 1000, 10_000)),
    *made("objects", generated.objects, (100, 1000, 10_000)),
]
OTHERS = [
    simulation(small("lift", FLOORS=6, PEOPLE=4), 100),
    simulation(large("lift", FLOORS=6, PEOPLE=4), 20_000),
    estimation(small("examples/vanet/warning"), 2000),
    estimation(large("examples/vanet/warning"), 500_000),
    *(
        Row("monitoring", log, "monitor", ("G (gap < 15 => F<=1 braking == 1)", "G !(H<=5 gap < 12)", "G gap > 5"))
        for log in made("log rows", generated.log, (1000, 1_000_000))
    ),
    check("report", small("examples/highway", LENGTH=6), options={"report": "report.html"}),
    replace(
        simulation(large("examples/highway"), 2000),
        feature="report, 2,000 steps",
        options={"steps": 2000, "seed": 1, "report": "report.html"},
    ),
    # Simulating no steps reads, checks and compiles a model, and does little else.
    *(Row("compiling", model, "simulate", options={"steps": 0}) for model in _GENERATED),
    Row("help", Model("", "small"), "--help"),
]

ROWS = [*TRANSITION_SYSTEMS, *MARKOV_MODELS, *SUPERVISORS, *LONG_ROADS, *OTHERS]
