import json
import subprocess
from collections import Counter

import pexpect
import pytest
from commands import CASES, HIGHWAY, PROGRAM, ROOT, answer, refusal, run
from judge import compile_java

_SHOP = """
    enum Size { SMALL, LARGE }
    int stock = 2; Size last;
    void transition() {
        int wanted = VeriJ.random("how many", 0, 5);
        VeriJ.assume(wanted <= stock && wanted != 1);
        stock -= wanted;
        if (VeriJ.NDChoice("wrap it")) last = VeriJ.choose("box", Size.values());
    }"""


def _values(trace):
    return [[choice["value"] for choice in step["choices"]] for step in trace["steps"]]


def test_the_printed_seed_repeats_the_run():
    first = run("simulate", HIGHWAY, "--steps", 40).stdout
    seed = first.splitlines()[0].removeprefix("seed ")
    assert run("simulate", HIGHWAY, "--steps", 40, "--seed", seed).stdout == first


def test_chance_follows_its_weights(write_model):
    model = write_model("int x; double d; void transition() { x = VeriJ.weighted(1, 0, 3); d = VeriJ.gaussian(5, 2); }")
    states = answer("simulate", model, "--steps", 4000, "--seed", 1)["trace"]["states"][1:]
    counts = Counter(state["x"] for state in states)
    assert counts.keys() == {0, 2} and counts[2] == pytest.approx(3000, abs=5 * 27.4)
    assert sum(state["d"] for state in states) / 4000 == pytest.approx(5, abs=5 * 0.032)


def test_a_random_run_ends_at_a_deadlock_or_an_error():
    stuck = answer("simulate", CASES / "chance-deadlock", "--seed", 1)
    assert stuck["deadlock"] and len(stuck["trace"]["states"]) == 2
    failed = answer("simulate", CASES / "java-errors", "-D", "FAULT=6", "--seed", 1, "--steps", 99, status=1)
    assert (failed["error"]["exception"], failed["error"]["message"]) == ("IllegalStateException", "too high")


def test_a_list_may_outgrow_every_guess_during_a_run(write_model):
    model = write_model("List<Integer> log = new ArrayList<>(); void transition() { log.add(VeriJ.random(0, 9)); }")
    trace = answer("simulate", model, "--steps", 70, "--seed", 3)["trace"]
    assert list(trace["states"][-1].values()) == [values[0] for values in _values(trace)[1:]]


def test_only_the_simulator_prints_and_the_text_cannot_reach_the_terminal(write_model):
    model = write_model(r"""record P(int x) { } int n; List<P> ps = new ArrayList<>();
        void transition() { if (n < 2) ps.add(new P(n++)); System.out.println("\033[2J" + ps + n / 2.0);
        System.err.printf("%03d %.2f%n", n, 0.5); VeriJ.event("tick"); VeriJ.reward("fuel", n); }""")
    shown = run("simulate", model, "--steps", 2).stdout
    assert "  event tick\n  reward fuel +2\n  | \\u001b[2J[P[x=0], P[x=1]]1.0\n  | 002 0.50\n" in shown
    assert "P[" not in run("states", model).output


def test_the_picture_shows_lanes_vehicles_and_danger_zones():
    answers = "y\n2\nn\ny\n2\n"
    shown = run("simulate", HIGHWAY, "--mode", "keyboard", "--steps", 5, answers=answers).stdout
    assert shown.endswith("    <0>::::::.........\n    ..................\n")


def test_piped_answers_with_a_wrong_key_undo_and_a_name(write_model):
    answers = "x\n1\n9\n0\nu\n2\ny\nlarge\nn\n"
    result = run("simulate", write_model(_SHOP), "--mode", "keyboard", "--json", answers=answers)
    assert _values(json.loads(result.stdout)["trace"]) == [[], [2, True, 1], [0, False]]
    for words in (
        "{0, 2} >",
        "'x' is not an answer",
        "1 is not available: an assume",
        "9 is not available",
        "the only value",
    ):
        assert words in result.stderr


def test_the_keyboard_offers_only_what_the_controller_allows(tmp_path):
    pump = CASES / "game-controller-assume"
    answer("synth", pump, "-o", tmp_path / "c.json")
    shown = run(
        "simulate", pump, "--mode", "keyboard", "--controller", tmp_path / "c.json", answers="2\n0\n2\n0\n1\n0\n"
    ).stdout
    assert "{1, 2; forbidden: 0} > 0\n  0 is forbidden: the step ends where level <= 4 is false." in shown


def test_a_forbidden_value_is_explained_by_the_environments_reply(write_model, tmp_path):
    model = write_model("""int x; @Controller int go() { return VeriJ.random("go", 0, 3); }
        void transition() { int by = x == 1 ? 4 : go(); assert by != 3;
            x = by == 2 && VeriJ.NDChoice("trap") ? 4 : by == 2 ? 0 : by; }""")
    answer("synth", model, "--safe", "x < 4", "-o", tmp_path / "c.json")
    shown = run(
        "simulate", model, "--seat", "controller", "--controller", tmp_path / "c.json", answers="1\n2\n3\n0\n"
    ).stdout
    for words in (
        "{0; forbidden: 1, 2, 3} >",
        "1 is forbidden: the step ends where the environment can make x < 4 false or cause an error.",
        '2 is forbidden: after choice "trap" = true, the step ends where x < 4 is false.',
        "3 is forbidden: the step throws AssertionError at M.java:4.",
        "step 2",
    ):
        assert words in shown


@pytest.mark.parametrize("seed", range(4))
def test_the_controllers_seat_in_a_lost_game_of_nim(seed):
    """The opponent always leaves heaps whose exclusive or is 0, which is Bouton's strategy."""
    result = run(
        "simulate", ROOT / "examples" / "nim", "--seat", "controller", "--seed", seed, "--json", answers="r\n" * 40
    )
    states = json.loads(result.stdout)["trace"]["states"]
    assert states[-1]["outcome"] == "LOST" and "lost: the environment can keep" in result.stderr
    assert all(a ^ b ^ c ^ d == 0 for a, b, c, d, _ in map(dict.values, states))


def test_the_opponent_punishes_a_mistake_in_a_game_that_could_be_won(write_model):
    model = write_model("""int x; @Controller boolean go() { return VeriJ.NDChoice("go"); }
        void transition() { if (x > 0) x = VeriJ.random(0, 9) == 7 ? x + 1 : 0; else if (go()) x = 1; }""")
    shown = run("simulate", model, "--seat", "controller", "--safe", "x < 4", answers="n\ny\n").stdout
    assert "x: 0 -> 1\nthe environment can now force a win within 3 steps\n" in shown
    assert shown.endswith("x: 3 -> 4\nlost: x < 4 is false\n")


def test_the_environments_seat_against_a_supervisor(tmp_path):
    options = [ROOT / "examples" / "nim", "-D", "HEAPS=3"]
    answer("synth", *options, "-o", tmp_path / "c.json")
    shown = run(
        "simulate", *options, "--seat", "environment", "--controller", tmp_path / "c.json", answers="r\n" * 20
    ).stdout
    assert shown.endswith("reached: outcome == Outcome.WON\n")
    assert {line.split()[0] for line in shown.splitlines() if "} >" in line} == {"choice"}


@pytest.mark.parametrize("options", [["--seat", "controller", "--mode", "random"], ["--safe", "true"]])
def test_options_of_a_game_that_would_be_ignored(options):
    assert refusal("simulate", HIGHWAY, *options)["code"] == "usage"


def test_a_model_that_offers_no_choice_does_not_run_for_ever(write_model):
    shown = run("simulate", write_model("int x; void transition() { x = 1 - x; }"), "--mode", "keyboard").stdout
    assert shown.endswith("The model goes on without offering any choice.\n")


@pytest.mark.parametrize(("key", "status"), [("q\n", 0), ("\x03", 130), ("\x04", 0)], ids=["quit", "Ctrl-C", "Ctrl-D"])
def test_a_terminal_session_keeps_what_was_recorded(write_model, tmp_path, key, status):
    model, file = write_model(_SHOP), tmp_path / "run.json"
    terminal = pexpect.spawn(
        PROGRAM[0], [*PROGRAM[1:], "simulate", str(model), "--mode", "keyboard", "--trace-out", str(file)], timeout=60
    )
    for prompt, reply in (
        ("how many", "0\n"),
        ("wrap it", "n\n"),
        ("how many", f"s {tmp_path / 'early.json'}\n"),
        ("how many", "2\n"),
        ("wrap it", "n\n"),
        ("wrap it", key),
    ):
        terminal.expect(f"{prompt}[^\n]*> ")
        terminal.send(reply)
    terminal.expect(pexpect.EOF)
    terminal.close()
    assert terminal.exitstatus == status
    assert _values(answer("simulate", model, "--trace", file)["trace"]) == [[], [0, False], [2, False]]
    assert _values(answer("simulate", model, "--trace", tmp_path / "early.json")["trace"]) == [[], [0, False]]


_RECORDINGS = [
    ("check", HIGHWAY, "-D", "LENGTH=4"),
    ("check", CASES / "java-aliasing", "-p", "AF total() > 9"),
    ("check", CASES / "logic-mu-events", "-p", "EF (deadlock && EX EG deadlock)"),
    ("check", CASES / "java-errors", "-D", "FAULT=4"),
    ("check", CASES / "java-packages-and-ranges", "-D", "START=12"),
    ("states", CASES / "chance-invalid", "-D", "FAULT=4"),
    ("simulate", ROOT / "tests" / "formats" / "Depot.java", "--seed", 5),
]


@pytest.mark.parametrize("command", _RECORDINGS, ids=lambda command: command[1].name)
def test_any_written_trace_replays_to_the_same_file(tmp_path, command):
    run(*command, "--trace-out", tmp_path / "a.json")
    result = run(
        "simulate", command[1], "--mode", "trace", "--trace", tmp_path / "a.json", "--trace-out", tmp_path / "b.json"
    )
    assert result.exit_code == ("error" in json.loads((tmp_path / "a.json").read_text())["#meta"]["verij"])
    assert (tmp_path / "b.json").read_text() == (tmp_path / "a.json").read_text()


def test_how_a_file_holds_doubles_null_and_sharing(write_model, tmp_path):
    model = write_model("double d = -0.0; int[] a = {1}, b = a, c; void transition() { }")
    run("simulate", model, "--steps", 0, "--trace-out", tmp_path / "t.json")
    content = json.loads((tmp_path / "t.json").read_text())
    assert content["vars"] == ["d", "a", "b", "c"]
    assert [content["states"][0][name] for name in "dabc"] == [
        {"tag": "double", "value": "-0.0"},
        [{"#bigint": "1"}],
        {"tag": "same as", "value": "a"},
        {"tag": "null", "value": {"#tup": []}},
    ]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("stock -= wanted", "stock -= wanted / 2", "step 2: stock is 1, but 0 was recorded"),
        ("wanted != 1", "wanted != 2", "step 2: the choice at M.java:7 cannot be 2: an assume rules it out"),
        ("stock -= wanted;", "stock -= wanted; assert stock > 0;", "step 2: the model now throws AssertionError"),
        ('if (VeriJ.NDChoice("wrap it"))', "if (false)", "step 1: the model makes fewer choices"),
        ("int stock = 2;", "int stock = 2, extra;", "the constructor: the field extra is new"),
    ],
)
def test_a_trace_names_the_step_where_it_no_longer_fits(write_model, tmp_path, old, new, words):
    run(
        "simulate", write_model(_SHOP), "--mode", "keyboard", "--trace-out", tmp_path / "t.json", answers="0\nn\n2\nn\n"
    )
    assert words in refusal("simulate", write_model(_SHOP.replace(old, new)), "--trace", tmp_path / "t.json")["message"]


@pytest.fixture(scope="module")
def on_jvm(java, tmp_path_factory):
    classes = tmp_path_factory.mktemp("classes")
    folders = [
        HIGHWAY,
        ROOT / "tests" / "formats",
        *(
            CASES / name
            for name in ("philosophers", "java-aliasing", "java-dispatch-and-initialisers", "game-error-in-synthesis")
        ),
    ]
    compile_java(classes, *(file for folder in folders for file in folder.glob("*.java")))

    def simulate(*arguments, answers=""):
        command = ["java", "-cp", classes, "verij.runtime.Simulator", *map(str, arguments)]
        return subprocess.run(command, input=answers, capture_output=True, text=True, timeout=120)

    return simulate


@pytest.mark.parametrize(
    ("name", "folder"),
    [
        ("Highway", HIGHWAY),
        ("Table", CASES / "philosophers"),
        ("Bank", CASES / "java-aliasing"),
        ("Factory", CASES / "java-dispatch-and-initialisers"),
        ("Depot", ROOT / "tests" / "formats"),
        ("Loader", CASES / "game-error-in-synthesis"),
    ],
)
def test_verij_and_a_jvm_replay_each_others_runs(on_jvm, tmp_path, name, folder):
    made = on_jvm(name, "--seed", 4, "--steps", 40, "--trace-out", tmp_path / "jvm.json")
    replayed = run("simulate", folder, "--trace", tmp_path / "jvm.json", "--trace-out", tmp_path / "verij.json")
    back = on_jvm(name, "--trace", tmp_path / "verij.json")
    assert made.returncode == replayed.exit_code == back.returncode != 2, back.stderr
    assert made.stdout.count("  choice ") == back.stdout.count("  choice ") > 0
    assert ("deadlock" in made.stdout) == ("deadlock" in replayed.stdout)


def test_a_jvm_notices_a_state_that_is_not_as_recorded(on_jvm, tmp_path):
    file = tmp_path / "t.json"
    run("simulate", CASES / "java-dispatch-and-initialisers", "--steps", 1, "--trace-out", file)
    content = json.loads(file.read_text())
    content["states"][1]["Base.built"] = {"#bigint": "7"}
    file.write_text(json.dumps(content))
    assert "step 1: Base.built is not as recorded" in on_jvm("Factory", "--trace", file).stderr
    run("check", HIGHWAY, "-D", "LENGTH=4", "--trace-out", file)
    assert "made with LENGTH=4" in on_jvm("Highway", "--trace", file).stderr


def test_the_keyboard_on_a_jvm_recovers_from_a_failed_assume(on_jvm):
    shown = on_jvm("Bank", "--mode", "keyboard", answers="0\n1\n1\n0\n1\nwhat\n0\n0\n").stdout
    assert "an assume rules that out" in shown and "not available" in shown and "step 3" in shown
