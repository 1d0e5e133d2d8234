"""Message sequence charts."""

import re
from xml.etree import ElementTree

import pytest
from commands import HIGHWAY, ROOT, answer, refusal, run

from verij.compiler.natives import NativeExecutor
from verij.model import Model
from verij.program.passes import bare
from verij.program.printer import program_text
from verij.simulation.chart import chart_of
from verij.simulation.modes import random_run
from verij.simulation.simulator import Simulator

_SVG = "{http://www.w3.org/2000/svg}"


def _run(folder, steps, seed=0):
    simulator = Simulator(Model(folder))
    list(random_run(simulator, seed, steps))
    return simulator.trace


def _printed(*arguments):
    output = run(*arguments, "--chart", "-").stdout
    return output[re.search(r"^step  ", output, re.M).start() :]


def _svg_texts(path):
    return [each.text for each in ElementTree.parse(path).iter(f"{_SVG}text")]


_PAIR = """static class End {
        Channel<String> in = new Channel<>(2); Countdown timer = new Countdown();
        void say(End other, String word) { other.in.send(word); }
        void mumble(End other) { other.in.lose("hm"); timer.start(1); }
        void hear() { in.receive(); }
    }
    End left = new End(), right = new End(); int n;
    void transition() {
        switch (n++) {
            case 0 -> { left.say(right, "a"); left.say(right, "b"); }
            case 1 -> { right.hear(); right.say(left, "c"); }
            case 2 -> left.mumble(right);
            case 3 -> { left.hear(); left.timer.tick(); }
            default -> { LAST }
        }
    }"""


def test_a_chart_as_text(write_model):
    assert _printed("check", write_model(_PAIR.replace("LAST", 'assert false : "too late";'))) == (
        """\
step    left        right
   1      o-------.   |      sends a on right.in
          o------.:   |      sends b on right.in: in flight
   2      |      :'-->o      receives a
          |   .--:----o      sends c on left.in
   3      o---:--:x   |      sends hm on right.in: lost
          *   :  :    |      left.timer starts
   4      o<--'  :    |      receives c
          *      :    |      left.timer expires
          |      v    |      1 still in flight
      ####|###########|####  step 5 fails at M.java:16: AssertionError: too late
"""
    )


def test_a_loop_and_a_deadlock_are_marked(write_model, tmp_path):
    model = write_model(_PAIR.replace("LAST", 'n = 4; right.hear(); left.say(right, "b");'))
    lines = _printed("check", model, "-p", "F n == 9").splitlines()
    (start,) = (place for place, line in enumerate(lines) if line.endswith("the loop starts here, after step 4"))
    assert "expires" in lines[start - 1] and "receives b" in lines[start + 1]
    assert lines[-1].endswith("step 5 leads back to the loop's start, and so on for ever")
    run("check", model, "-p", "F n == 9", "--chart", tmp_path / "c.svg")
    expected = {"left", "right", "hm (lost on right.in)", "b (in flight on right.in)", "left.timer expires"}
    assert expected | {"the loop starts here, after step 4"} <= set(_svg_texts(tmp_path / "c.svg"))
    stuck = write_model(_PAIR.replace("LAST", "left.hear();"))
    assert _printed("check", stuck).endswith("#  deadlock\n")


# Each node has a number for life. Whoever receives prints who sent what, and that the chart must agree with.
_MOVING = """record Mail(int from, int serial) { }
    static class Node {
        final int id; final Channel<Mail> in = new LossyChannel<>(2);
        Node(int id) { this.id = id; }
        void post(Node to, int serial) { to.in.send(new Mail(id, serial)); }
        void read() { Mail m = in.receive(); System.out.println(id + " " + m.from() + " " + m.serial()); }
    }
    List<Node> nodes = new ArrayList<>(List.of(new Node(0))); Node chosen; int ids = 1, serial;
    void transition() {
        switch (VeriJ.random(0, 8)) {
            case 0 -> {
                VeriJ.assume(nodes.size() < 3);
                Node made = new Node(ids++);
                made.post(made, serial++);
                nodes.add(0, made);
            }
            case 1 -> {
                VeriJ.assume(nodes.size() > 2);
                Node gone = nodes.remove(VeriJ.random(0, 2));
                if (VeriJ.NDChoice()) gone.read(); else gone.post(nodes.get(0), serial++);
            }
            case 2 -> { nodes.add(nodes.remove(0)); if (VeriJ.NDChoice()) nodes.get(0).read(); }
            case 3 -> { SHARE }
            case 4, 5, 6 -> VeriJ.choose(nodes).post(VeriJ.choose(nodes), serial++);
            default -> VeriJ.choose(nodes).read();
        }
    }"""


_SWAP = "if (chosen == null) chosen = new Node(ids++); chosen = nodes.set(0, chosen);"


@pytest.mark.parametrize("share", ["", _SWAP, "chosen = VeriJ.choose(nodes);"], ids=["owned", "swapped", "shared"])
def test_messages_and_lifelines_follow_objects_that_move(write_model, share):
    trace = _run(write_model(_MOVING.replace("SHARE", share)), 400)
    chart = chart_of(trace)
    printed = [line.split() for step in trace.steps for line in step.output.splitlines()]
    received = [each.message for each in chart.moments if each.action == "receive"]
    assert len(received) > 30
    assert [each.text for each in received] == [
        f"Mail(from={sender}, serial={serial})" for _, sender, serial in printed
    ]
    pairs = {(each.receiver, reader) for each, (reader, _, _) in zip(received, printed, strict=True)}
    pairs |= {(each.sender, re.search(r"from=(\d+)", each.text)[1]) for each in chart.messages}
    assert len(pairs) == len(dict(pairs)) == len({number for _, number in pairs}) == len(set(chart.lifelines)) > 5


def test_who_counts_as_the_sender(write_model):
    model = write_model("""enum Role { BOSS; void order(Channel<Integer> c) { c.send(1); } }
        record Relay(Channel<Integer> out) { void pass() { out.send(2); } }
        class Worker { Runnable job = () -> c.send(3); void viaTheModel() { shout(); } }
        Channel<Integer> c = new Channel<>(9); Relay relay = new Relay(c); Worker[] workers = { new Worker() };
        M() { c.send(0); }
        void shout() { c.send(4); }
        void transition() {
            Role.BOSS.order(c); relay.pass(); workers[0].job.run(); workers[0].viaTheModel(); shout();
        }""")
    chart = chart_of(_run(model, 1))
    senders = [chart.lifelines[each.sender] for each in chart.messages]
    assert senders == ["M", "BOSS", "relay", "workers[0]", "workers[0]", "shout()"]


def test_messages_are_shown_without_running_their_code(write_model):
    model = write_model("""static class Note { int reads; public String toString() { return "read " + reads++; } }
        record Nest(Object inner, char c, double[] xs) { }
        Channel<Object> c = new Channel<>(9), back = new Channel<>(1); int n;
        void transition() {
            n++;
            c.send(new Note()); c.send(new Nest(back, 'q', new double[] { 0.5, n })); c.send(List.of(n > 0, 7L));
        }""")
    texts = [each.text for each in chart_of(_run(model, 1)).messages]
    assert texts == ["Note(reads=0)", "Nest(inner=back, c=q, xs=[0.5, 1.0])", "[true, 7]"]


@pytest.mark.parametrize("members", [None, _MOVING.replace("SHARE", "")], ids=["hazard", "moving"])
def test_recording_leaves_the_explored_program_as_it_is(write_model, monkeypatch, members):
    folder = write_model(members) if members else ROOT / "examples" / "vanet" / "hazard"
    recorded, silent = Model(folder), Model(folder)
    step = recorded.compilation().step
    monkeypatch.setattr(NativeExecutor, "note_traffic", lambda *_: None)
    silent.checked.has_traffic = False
    assert "traffic if" in program_text(step) and "traffic if" not in program_text(silent.compilation().step)
    assert program_text(bare(step)) == program_text(bare(silent.compilation().step))


def test_a_models_text_stays_text(write_model, tmp_path):
    model = write_model(r"""Channel<String> c = new Channel<>(1);
        void transition() { c.send("</text><b>&\033[2J\n\uffff"); throw new IllegalStateException("<i>\007"); }""")
    assert r"sends </text><b>&\u001b[2J\n" in _printed("check", model)
    run("check", model, "--chart", tmp_path / "c.svg")
    texts = _svg_texts(tmp_path / "c.svg")
    assert r"</text><b>&\u001b[2J\n\uffff (in flight on c)" in texts and texts[-1].endswith(r"<i>\u0007")


def test_a_replay_gives_the_same_chart(write_model, tmp_path):
    model, trace = write_model(_PAIR.replace("LAST", "assert false;")), tmp_path / "t.json"
    assert "error" in answer("check", model, "--trace-out", trace, "--chart", tmp_path / "c.txt", status=1)
    assert _printed("simulate", model, "--trace", trace) == (tmp_path / "c.txt").read_text()


def test_when_there_is_nothing_to_draw(write_model, tmp_path):
    chart = tmp_path / "c.svg"
    assert "uses a verij.Channel" in run("simulate", HIGHWAY, "--steps", 1, "--chart", chart).stdout
    assert "there is no trace" in run("check", write_model("void transition() { }"), "--chart", chart).stdout
    assert not chart.exists()


@pytest.mark.parametrize("name", ["Chart.java", "missing/c.svg", "."])
def test_a_bad_file_is_refused_before_the_work(tmp_path, name):
    assert refusal("check", "no such model", "--chart", tmp_path / name)["code"] == "file"
