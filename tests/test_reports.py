"""Reports, pictures and notebook output, in headless Chromium."""

import os
import shlex
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from commands import HIGHWAY, ROOT, answer, properties, refusal, run
from playwright.sync_api import sync_playwright

import verij

WALK = """int x; int fixed = 7;
    void transition() {
        x = (x + VeriJ.random("stride", 1, 1)) % 4;
    }
    void draw(Scene scene) { scene.box(0, 0, 4, 1, Colour.GREY); scene.label(x, 0, "@" + x); }
"""
HOSTILE = "</script></pre></title><img src=x onerror=document.title=1><!--<script>&amp;'"


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program).new_context(offline=True).new_page()


@pytest.fixture
def report(browser, tmp_path):
    """Runs a command and opens its report, which must cause no error and ask for nothing else."""
    path, troubles = tmp_path / "report.html", []
    listeners = {
        "pageerror": lambda error: troubles.append(error),
        "console": lambda message: troubles.append(message.text),
        "request": lambda request: request.url.startswith(path.as_uri()) or troubles.append(request.url),
    }
    for event, listener in listeners.items():
        browser.on(event, listener)

    def opened(*arguments, status=0, answers=None):
        ran = run(*arguments, "--report", path, answers=answers)
        assert ran.exit_code == status, ran.output
        browser.goto(path.as_uri())
        return browser

    yield opened
    for event, listener in listeners.items():
        browser.remove_listener(event, listener)
    assert troubles == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def test_the_player_steps_by_keys(report, write_model):
    page = report("check", write_model(WALK), "-p", "AG x < 3", "--watch", "share: 6 / x", status=1)
    assert texts(page, "#fields td") == ["share", "throws ArithmeticException", "x", "0", "fixed", "7"]
    assert texts(page, "#fields .changed") == []
    for key, step in (("ArrowRight", 1), ("End", 3), ("ArrowRight", 3), ("Home", 0), ("Shift+ArrowRight", 3)):
        page.keyboard.press(key)
        assert page.input_value("#number") == str(step) and texts(page, "#scene text") == [f"@{step}"]
    page.keyboard.press("ArrowLeft")
    assert texts(page, "#fields .changed td:first-child") == ["share", "x"] and texts(page, "#fields del") == ["6", "1"]
    assert texts(page, "#rows .current td") == ["2", "3", 'choice "stride" = 1']
    assert texts(page, "#plots figcaption") == ["share = 3"]
    page.click("#fields button:text-is('x')")
    assert texts(page, "#plots figcaption") == ["share = 3", "x = 2"]
    assert page.locator("#plots path").last.get_attribute("d") == "M0 92.0H250V64.0H500V36.0H750V8.0H1000"
    page.click("#lines a")
    assert '"stride"' in page.text_content(":target") and page.get_attribute(":target", "data-line") == "5"


def test_verdicts_lead_to_their_traces(report, write_model):
    page = report("check", write_model(WALK), *properties("EF x == 1", "F G x == 0", "R{x}max=? [I=2]"), status=1)
    assert texts(page, "#part-0 td:first-child") == ["holds", "fails", "2"]
    page.keyboard.press("End")
    assert "back to step 0" in page.text_content("#title") and texts(page, "#scene text") == ["@0"]
    page.click("a:has-text('witness')")
    assert page.text_content("#traces option:checked") == "Witness for EF x == 1"
    page.click("#play")
    page.wait_for_selector("#title:text-is('Step 1')")
    assert page.text_content("#play") == "Play"


def test_the_command_repeats_the_run(report, write_model, tmp_path):
    model = write_model("static final int N = 1; int x; void transition() { x = VeriJ.uniform(0, N); }")
    options = ["-D", "N=1000", "--watch", "it: \"'$HOME'\" + x", "--log", tmp_path / "a.csv"]
    page = report("simulate", model, *options)
    assert texts(page, "section:has(h2:text-is('Parameters')) td") == ["M.N", "1000", "-D"]
    answer(*shlex.split(page.text_content(".command"))[1:], "--log", tmp_path / "b.csv")
    assert (tmp_path / "a.csv").read_text() == (tmp_path / "b.csv").read_text()


def test_a_typed_run_comes_with_its_recording(report, write_model, tmp_path, monkeypatch):
    model = write_model("int x; void transition() { x = VeriJ.random(0, 99); }")
    page = report("simulate", model, "--mode", "keyboard", answers="42\n17\nq\n")
    with page.expect_download() as download:
        page.click("a[download]")
    download.value.save_as(tmp_path / download.value.suggested_filename)
    monkeypatch.chdir(tmp_path)
    assert answer(*shlex.split(page.text_content(".command"))[1:])["trace"]["states"] == [{"x": x} for x in (0, 42, 17)]


def test_errors_and_games(report, write_model):
    page = report("check", write_model("int x = 1;\nvoid transition() {\nx = 1 / x - 1; }"), status=1)
    page.keyboard.press("End")
    assert "ArithmeticException" in page.text_content("#ending") and "1 / x" in page.text_content("#code .here")
    page = report("simulate", write_model("int x = 1 / VeriJ.random(0, 0); void transition() {}"), status=1)
    assert page.text_content("#title") == "Initial state (fails)"
    page = report("synth", write_model(WALK), "--safe", "x < 2", status=1)
    page.keyboard.press("End")
    assert texts(page, ".badge") == ["unrealizable"] and page.text_content("#ending") == "lost: x < 2 is false"
    assert texts(report("synth", write_model(WALK), "--safe", "x < 4"), ".badge") == ["realizable"]


def test_a_long_trace_makes_a_small_page(report, write_model, tmp_path):
    model = write_model(WALK.replace("% 4", "% 5000").replace('x, 0, "@" + x', 'x % 4, 0, "@" + x % 4'))
    page = report("check", model, "-p", "AG x < 4999", "--engine", "explicit", status=1)
    page.keyboard.press("End")
    assert texts(page, "#scene text") == ["@3"] and texts(page, "#plots figcaption") == ["x = 4999"]
    assert page.locator("*").count() < 400 and (tmp_path / "report.html").stat().st_size < 150_000
    page.check("#zoom")
    page.locator("#plots svg").click(position={"x": 1, "y": 9})
    assert texts(page, "#plots .x span") == ["step 4900", "4999"] and page.input_value("#number") == "4900"


@pytest.fixture
def hostile(tmp_path):
    folder = tmp_path / "<img src=y onerror=alert(1)> $(x)"
    folder.mkdir()
    (folder / "<b>.java").write_text(
        f"""import verij.*;
        @Property(name = "{HOSTILE}", formula = "AG !s.equals(\\"{HOSTILE}\\")")
        class M {{ // {HOSTILE}
            static final String H = "{HOSTILE}";
            String s = ""; Channel<String> wire = new Channel<>(1);
            void transition() {{
                if (VeriJ.NDChoice(H)) s = H;
                VeriJ.event(H); System.out.println(H); wire.send(H); wire.receive();
            }}
            void draw(Scene scene) {{ scene.label(0, 0, H); }}
        }}"""
    )
    return folder


def test_text_stays_text(report, hostile, tmp_path):
    options = ["--watch", f"{HOSTILE[:-1]}: H", "--engine", "explicit", "--picture", tmp_path / "p.svg"]
    page = report("check", hostile, *options, status=1)
    page.keyboard.press("End")
    assert page.locator("img, b:not(#lines b, figcaption b)").count() == 0 and page.locator("script").count() == 2
    assert page.title() == "M: verij check" and page.text_content("summary") == str(hostile / "<b>.java")
    for place in ("#part-0", "#traces", "#lines", "#fields", "#rows", "#scene", "details .comment"):
        assert HOSTILE in page.text_content(place), place
    assert HOSTILE in page.locator("#chart g title").first.text_content()
    assert page.get_attribute("#band", "height") != "0"
    assert shlex.split(page.text_content(".command")) == ["verij", "check", str(hostile), *options[:4]]
    assert HOSTILE in [each.text for each in ElementTree.parse(tmp_path / "p.svg").iter()]


def test_notebook_output_is_text_too(browser, hostile):
    model = verij.load(hostile)
    checked = model.check(watch="H")
    for result in (checked, checked.trace, model.simulate(200, seed=1), model.synthesize(safe="!s.equals(H)")):
        browser.set_content(result._repr_html_())
        assert browser.locator("img, script").count() == 0 and HOSTILE in texts(browser, "svg text")
        assert 2 <= browser.locator("tr").count() < 60
    assert "2 states" in model.states()._repr_html_()


def test_the_picture_in_the_manual_is_what_its_command_draws(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    lines = (HIGHWAY / "README.md").read_text().replace("\\\n", "").splitlines()
    (command,) = (line for line in lines if "--picture" in line)
    run(*shlex.split(command)[2:-1], tmp_path / "p.svg")
    assert (tmp_path / "p.svg").read_text() == Path("docs/highway.svg").read_text()


def test_a_picture_needs_a_drawing(write_model, tmp_path):
    assert refusal("simulate", write_model("void transition() {}"), "--picture", tmp_path / "p.svg")["code"] == "usage"
    assert refusal("simulate", write_model(WALK), "--picture", tmp_path / "p.png")["code"] == "file"
