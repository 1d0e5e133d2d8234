"""What the vehicular examples add to the known answers in tests/cases."""

import subprocess
from collections import Counter
from itertools import accumulate, product
from math import ceil, exp, log10, prod, sqrt

import pytest
from commands import ROOT, answer, defines, properties
from judge import compile_java

VANET = ROOT / "examples" / "vanet"
_MODEL_CLASSES = {"vtl": "Crossroad", "overtaking": "Overtaking", "warning": "Warning", "beacons": "Beacons"}


@pytest.fixture(scope="module")
def classes(java, tmp_path_factory):
    """Each example is put in a package of its own, so that one run of javac does for all."""
    folder = tmp_path_factory.mktemp("vanet")
    for name in _MODEL_CLASSES:
        (folder / name).mkdir()
        for file in (VANET / name).glob("*.java"):
            (folder / name / file.name).write_text(f"package {name}; {file.read_text()}")
    compile_java(folder, "-Xlint:all", "-Werror", *folder.rglob("*.java"))
    return folder


@pytest.mark.parametrize(("name", "model_class"), _MODEL_CLASSES.items())
def test_a_jvm_replays_a_run(classes, tmp_path, name, model_class):
    trace = tmp_path / "run.itf.json"
    answer("simulate", VANET / name, "--seed", 1, "--steps", 20, "--trace-out", trace)
    command = ["java", "-cp", classes, "verij.runtime.Simulator", f"{name}.{model_class}", "--trace", trace]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ran.returncode == 0 and "step 20" in ran.stdout, ran.stdout + ran.stderr


def _acceleration(travelled, speed, top, most, animal=0):
    free = most * (1 - (speed / top) ** 4)
    wanted_gap = 2 + 1.5 * speed + speed**2 / (2 * sqrt(most * 2))
    return free - most * (wanted_gap / (animal - travelled)) ** 2 if animal > travelled else free


def _driven(travelled, speed, top, most, animal=0):
    change = _acceleration(travelled, speed, top, most, animal)
    return min(travelled + max(ceil(speed + change / 2), 0), 200), min(max(ceil(speed + change), 0), top)


def _hears(position, senders):
    powers = [10 ** ((-55 - 24 * log10(max(abs(position - each), 1))) / 10) for each in senders]
    links = [(1 - exp(-30 / 38.4 * own / (1e-10 + sum(powers) - own)) / 2) ** 200 for own in powers]
    return 1 - prod(1 - (round(link) if abs(link - 0.5) > 0.499 else link) for link in links)


def _warning_distributions(animal, timeout, seconds):
    """Of the oncoming car's (metres, speed, warned), second by second, from the start of the thesis's Property VII."""
    source, truck = (1, 5), (70, 5)
    states = {((1, 0), False, False, False): 1.0}
    for second in range(seconds + 1):
        yield [(*car, warned, chance) for (car, warned, _, _), chance in states.items()]
        from_source = [source[0]] * (second > 0 and second % timeout == 0 and source[0] < 200)
        following = Counter()
        for (car, warned, truck_sends, car_sends), chance in states.items():
            at_truck = _hears(truck[0], from_source + [200 - car[0]] * car_sends) * (truck[0] < 200 and not truck_sends)
            at_car = _hears(200 - car[0], from_source + [truck[0]] * truck_sends) * (car[0] < 200 and not car_sends)
            moved = _driven(*car, 7, 1.4, animal * warned)
            for truck_hears, car_hears in product((False, True), repeat=2):
                share = (at_truck if truck_hears else 1 - at_truck) * (at_car if car_hears else 1 - at_car)
                following[moved, warned or car_hears, truck_hears, car_hears] += chance * share
        states, source, truck = +following, _driven(*source, 7, 1.4), _driven(*truck, 5, 0.7)


@pytest.mark.parametrize(("animal", "timeout"), [(200, 3), (105, 4)])
def test_braking_once_warned(animal, timeout):
    seconds = list(_warning_distributions(animal, timeout, 40))
    wanted = [
        sum(chance * _acceleration(metres, speed, 7, 1.4, animal * warned) for metres, speed, warned, chance in each)
        for each in seconds
    ]
    wanted.append(sum(chance for metres, _, _, chance in seconds[-1] if metres >= animal))
    # Until it is warned, the car has one way only to drive.
    unwarned = accumulate(seconds, lambda car, _: _driven(*car, 7, 1.4), initial=(1, 0))
    last_chance = max(second for second, (metres, speed) in enumerate(unwarned) if metres + speed**2 / 6 < animal)
    wanted.append(sum(chance for _, _, warned, chance in seconds[last_chance] if warned))
    assert min(wanted) < 0
    start = "init && source.vehicle.speed == 5 && truck.vehicle.speed == 5 && oncoming.vehicle.speed == 0"
    queries = [*(f"R{{oncoming.vehicle.acceleration()}}=? [I={t}]" for t in range(41)), "P=? [F hitsAnimal()]"]
    queries.append("P=? [!oncoming.sending U oncoming.sending && oncoming.vehicle.canStop(3)]")
    formulas = properties(*(f"filter(state, {each}, {start})" for each in queries), "P>=1 [F finished()]")
    parameters = defines(BRAKES=True, ANIMAL=animal, TIMEOUT=timeout, TRUCK_NEAREST=70, TRUCK_SPACING=200)
    results = answer("check", VANET / "warning", *parameters, *formulas, "--engine", "explicit")["results"]
    assert [each["value"] for each in results[:-1]] == pytest.approx(wanted, rel=2e-6, abs=1e-9)
