"""Channels, broadcasts and timers, against a JVM, SPIN's counts and closed forms."""

import shutil
import subprocess
from math import comb

import pytest
from commands import CASES, HIGHWAY, ROOT, answer, defines, properties
from judge import assert_agrees, compile_java

from verij.model import Model
from verij.syntax.sources import STDLIB

HAZARD = ROOT / "examples" / "vanet" / "hazard"
_CLASSES = [STDLIB / "verij" / f"{name}.java" for name in ("Channel", "LossyChannel", "Broadcast", "Countdown")]

_MODELS = {
    "channel": """record Ping(int n) { } Channel<Ping> c = new Channel<>(2); Ping last; int seen;
        void transition() {
            switch (VeriJ.random(0, 5)) {
                case 0 -> c.send(new Ping(VeriJ.random(0, 1)));
                case 1 -> c.sendOrDrop(new Ping(2));
                case 2 -> last = c.receive();
                case 3 -> last = c.poll();
                case 4 -> last = c.peek();
                default -> seen = VeriJ.count(p -> p.n() == 1, c.messages()) + (c.isFull() ? c.size() : 0);
            }
        }""",
    "losses": """Channel<Integer> free = new LossyChannel<>(2), chancy = new LossyChannel<>(1, 0.25);
        static class Odd extends Channel<Integer> {
            Odd() { super(1); }
            protected boolean loses(Integer n) { return n % 2 == 0; }
        }
        Channel<Integer> odd = new Odd(); int n;
        void transition() {
            VeriJ.assume(n < 4);
            switch (VeriJ.random(0, 2)) {
                case 0 -> free.send(n++);
                case 1 -> chancy.send(free.receive());
                default -> odd.send(chancy.receive());
            }
        }""",
    "broadcast": """Broadcast<String> all = new Broadcast<>();
        Channel<String> a = all.subscribe(new Channel<>(1)), b = all.subscribe(new LossyChannel<>(2));
        void transition() {
            switch (VeriJ.random(0, 5)) {
                case 0 -> all.send("x");
                case 1 -> all.sendToOthers("y", a);
                case 2 -> all.sendOrDrop("z");
                case 3 -> all.begin("y");
                case 4 -> all.sendNext();
                default -> (VeriJ.NDChoice() ? a : b).receive();
            }
        }""",
    "timer": """Countdown t = new Countdown(); int left; boolean runs, rang;
        void transition() {
            switch (VeriJ.random(0, 3)) {
                case 0 -> t.start(VeriJ.random(1, 3));
                case 1 -> t.stop();
                case 2 -> t.tick();
                default -> { left = t.remaining(); runs = t.isRunning(); rang = t.hasExpired(); }
            }
        }""",
    "channels that come and go": """List<Channel<Boolean>> open = new ArrayList<>();
        Channel<Channel<Boolean>> calls = new Channel<>(1);
        void transition() {
            switch (VeriJ.random(0, 3)) {
                case 0 -> { VeriJ.assume(open.size() < 2); open.add(new Channel<>(1)); }
                case 1 -> calls.send(VeriJ.choose(open));
                case 2 -> calls.receive().send(VeriJ.NDChoice());
                default -> { VeriJ.assume(!open.isEmpty()); open.remove(0).receive(); }
            }
        }""",
}


@pytest.mark.parametrize("name", _MODELS)
def test_the_states_are_those_of_a_jvm(judge, write_model, tmp_path, name):
    folder = write_model(_MODELS[name])
    # The judge looks into the classes of the folder that it is given, and no others.
    with_library = shutil.copytree(folder, tmp_path / "judged")
    for each in _CLASSES:
        shutil.copy(each, with_library)
    judgement = judge(with_library, "M", 3000)
    assert len(judgement.states) > 20, judgement.rejection
    assert_agrees(folder, judgement, "explicit")
    assert_agrees(folder, judgement, "symbolic")


def test_a_channel_holds_every_word_up_to_its_capacity(write_model, engine):
    model = write_model("""Channel<Integer> c = new Channel<>(6);
        void transition() { if (VeriJ.NDChoice()) c.send(VeriJ.random(0, 2)); else c.receive(); }""")
    assert answer("states", model, "--engine", engine)["states"] == sum(3**length for length in range(7))


@pytest.mark.parametrize(
    ("channel", "states", "kind"),
    [
        ("Channel<>(3)", 4, "ts"),
        ("LossyChannel<>(3)", sum(comb(sent, kept) for sent in range(6) for kept in range(4)), "ts"),
        ("LossyChannel<>(3, 0.5)", sum(comb(sent, kept) for sent in range(6) for kept in range(4)), "dtmc"),
        ("LossyChannel<>(3, 0)", 4, "dtmc"),
        ("LossyChannel<>(3, 1)", 6, "dtmc"),
    ],
)
def test_a_lossy_channel_holds_every_subsequence(write_model, channel, states, kind):
    model = write_model(f"""Channel<Integer> c = new {channel}; int n;
        void transition() {{ if (n < 5) c.send(n++); }}""")
    # A full channel makes the sender wait, so the last of three numbers is the last that was sent.
    never = sum(comb(sent - 1, 3) for sent in range(1, 6)) if states > 6 else 0
    found = answer("states", model)
    assert (found["states"], found["kind"]) == (states - never, kind)


def test_subscribers_lose_messages_independently(write_model, engine):
    model = write_model("""Broadcast<Integer> all = new Broadcast<>(); int sent;
        Channel<Integer> a = all.subscribe(new LossyChannel<>(3, 0.2)), b = all.subscribe(new LossyChannel<>(3, 0.7));
        void transition() { if (sent < 3) all.send(sent++); }""")
    formulas = properties("P=? [F sent == 3 && a.size() == 2 && b.size() == 1]", "R{b.size()}=? [I=3]")
    results = answer("check", model, *formulas, "--engine", engine)["results"]
    assert [each["value"] for each in results] == pytest.approx([3 * 0.8**2 * 0.2 * 3 * 0.3 * 0.7**2, 3 * 0.3])


def test_a_countdown_expires_after_its_ticks(write_model, engine):
    model = write_model("Countdown t = new Countdown(); M() { t.start(4); } void transition() { t.tick(); }")
    formulas = ["G<=3 t.isRunning() && !t.hasExpired()", "G>=4 t.hasExpired()", "X t.remaining() == 3"]
    assert all(each["holds"] for each in answer("check", model, *properties(*formulas), "--engine", engine)["results"])


def test_formulas_look_into_channels(write_model, engine):
    model = write_model(
        "Channel<Integer> c = new LossyChannel<>(2); int n; void transition() { c.send(n++ % 2); n %= 2; }"
    )
    formulas = ["EF VeriJ.count(m -> m == 1, c.messages()) == 2", 'AG (c.peek() == null => EX happened("lost"))']
    assert all(each["holds"] for each in answer("check", model, *properties(*formulas), "--engine", engine)["results"])


@pytest.mark.parametrize(
    ("statement", "exception", "words"),
    [
        ("new Channel<String>(0);", "IllegalArgumentException", "at least one message"),
        ("new LossyChannel<String>(1, 1.5);", "IllegalArgumentException", "1.5 is not a probability"),
        ("new Countdown().start(0);", "IllegalArgumentException", "at least one tick"),
        ("c.send(null);", "NullPointerException", ""),
        ("all.subscribe(c); all.subscribe(c);", "IllegalArgumentException", "subscribed already"),
    ],
)
def test_misuse_is_an_error_at_the_line_of_the_model(write_model, statement, exception, words):
    fields = "Channel<String> c = new Channel<>(1); Broadcast<String> all = new Broadcast<>();"
    error = answer("check", write_model(f"{fields}\nvoid transition() {{ {statement} }}"), status=1)["error"]
    assert (error["exception"], error["file"], error["line"]) == (exception, "M.java", 4)
    assert words in error["message"]


def test_a_model_without_channels_does_not_parse_them():
    model = Model(HIGHWAY)
    model.compilation()
    assert not {f"verij.{each.stem}" for each in _CLASSES} & model.checked.checker.table.classes.keys()


def test_the_library_in_place_of_a_hand_written_channel(tmp_path):
    folder = shutil.copytree(CASES / "hazard", tmp_path / "hazard")
    (folder / "Channel.java").unlink()
    for file in folder.glob("*.java"):
        text = file.read_text().replace("new Channel<>()", "new Channel<>(HazardWarning.CAPACITY)")
        file.write_text(f"import verij.Channel;\n{text}")
    found = answer("states", folder, *defines(CAPACITY=1))
    assert (found["states"], found["deadlocks"]) == (5124, 59)  # by SPIN on benchmarks/twins/hazard.pml


@pytest.mark.parametrize(
    ("setting", "states", "verdicts"),  # by SPIN on benchmarks/twins/hazard-links.pml
    [
        ("BUG=NONE", 19_909, [True, True, True, True]),
        ("CAPACITY=1", 8_299, [False, True, True, False]),
        ("BUG=KEEPS_DUPLICATES", 22_138, [True, True, False, True]),
        ("BUG=WARNS_AT_ONCE", 77_909, [False, False, True, False]),
    ],
)
def test_the_hazard_example(setting, states, verdicts):
    found = answer("check", HAZARD, "-D", setting, status=int(not all(verdicts)))
    assert (found["states"], [each["holds"] for each in found["results"]]) == (states, verdicts)


def test_each_process_lies_beside_its_channels():
    names = [slot.name for slot in Model(HAZARD).compilation().step.state]
    vehicles = [name.partition("[")[2][0] for name in names if "[" in name]
    assert vehicles == sorted(vehicles)


def test_a_jvm_replays_traffic_and_compares_the_channels(java, tmp_path):
    trace = tmp_path / "run.itf.json"
    answer("simulate", HAZARD, "--seed", 3, "--steps", 30, "--trace-out", trace)
    compile_java(tmp_path, *HAZARD.glob("*.java"))
    command = ["java", "-cp", tmp_path, "verij.runtime.Simulator", "HazardWarning", "--trace", trace]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ran.returncode == 0 and "queue=[HELLO]" in ran.stdout, ran.stderr
    trace.write_text(trace.read_text().replace('"DRIVING_TOWARDS"', '"HAZARD"'))
    ran = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert ran.returncode != 0 and "uplink.queue[0]" in ran.stdout + ran.stderr
