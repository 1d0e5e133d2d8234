"""Keyboard mode: a person makes the choices."""

import random
import signal
import sys
from itertools import count
from pathlib import Path

from verij.cli.refereeing import Referee
from verij.cli.session import Output
from verij.errors import Interrupted, Refusal
from verij.files import check_writable
from verij.limits import on_interrupt
from verij.program.graph import Choose, Chooser
from verij.program.operators import DOUBLE
from verij.reports.columns import watch_line
from verij.reports.style import faint, plain
from verij.reports.traces import (
    answer_text,
    choice_line,
    choice_title,
    effect_lines,
    ending_lines,
    state_lines,
    step_title,
)
from verij.simulation.itf import save_trace
from verij.simulation.simulator import FORBIDDEN, Simulator
from verij.simulation.trace import Answer, Choice

_HELP = "Type a value, or: r random, u undo, p print the state, s [FILE] save, q quit, ? help."
_MAX_LISTED = 64
_MAX_SILENT_STEPS = 1000
_TRUTHS = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0"), False)


class _Quit(Exception):
    pass


class Keyboard:
    def __init__(
        self, simulator: Simulator, output: Output, chance: random.Random, file: Path | None, seat: str | None
    ) -> None:
        """With a seat, the other side's choices are made at random among those that the strategy leaves."""
        strategy = simulator.strategy
        self._seat, self._referee = seat, Referee(simulator, strategy) if strategy and not strategy.plans else None
        self._standing, self._is_over = "", False
        self._simulator, self._output, self._chance, self._file = simulator, output, chance, file
        self._asked: list[tuple[int, list[Answer]]] = []  # the points to which undo goes back
        self._is_saved = True
        output.progress.clear(for_good=True)

    def play(self, steps: int | None) -> None:
        self._say(faint(_HELP))
        try:
            self._play(steps)
        except _Quit:
            pass
        except (EOFError, KeyboardInterrupt) as end:
            self._say(" ")
            if not (self._file or self._is_saved) and sys.stdin.isatty():
                self._save("")
            if isinstance(end, KeyboardInterrupt):
                raise Interrupted("interrupted", f"interrupted in step {len(self._simulator.trace.steps)}") from None

    def _say(self, *lines: str) -> None:
        self._output.say(lines)

    def _play(self, steps: int | None) -> None:
        simulator, trace = self._simulator, self._simulator.trace
        silent: set[str] = set()  # the states since the last question
        while steps is None or len(trace.steps) <= steps:
            questions = len(self._asked)
            if not (trace.error or self._is_over) and simulator.begin():
                self._step()
                silent = silent if len(self._asked) == questions else set()
                state = repr(trace.steps[-1].state) if trace.steps else ""
                if (
                    trace.error
                    or self._is_over
                    or (state not in silent and (len(silent) < _MAX_SILENT_STEPS or steps is not None))
                ):
                    silent.add(state)
                    continue
                self._say("The model goes on without offering any choice.")
            self._say(*ending_lines(trace))
            if not (self._asked and sys.stdin.isatty()):
                return
            while not self._command(self._read("The run has ended. u undo, s [FILE] save, q quit > "), None):
                pass
            silent = set()
            self._step()

    def _step(self) -> None:
        simulator, trace = self._simulator, self._simulator.trace
        self._say(step_title(len(trace.steps)))
        while node := simulator.due:
            self._choose(node)
        previous = trace.steps[-1] if trace.steps else None
        step = simulator.finish()
        self._say(*effect_lines(step, previous, self._output.has_colour), *watch_line(step))
        self._is_saved = not self._asked
        if self._referee and self._seat:
            standing, self._is_over = self._referee.standing()
            self._say(*([standing] if standing != self._standing else []))
            self._standing = standing

    def _choose(self, node: Choose) -> None:
        simulator = self._simulator
        if self._seat and (self._seat == "controller") != (node.chooser is Chooser.CONTROLLER):
            self._say(choice_line(simulator.answer(simulator.random_answer(self._chance))))
            return
        options = () if node.slot.sort is DOUBLE else simulator.options()
        objections = {each: simulator.objection(each) for each in options} if len(options) <= _MAX_LISTED else {}
        listed, forbidden = (
            [simulator.described(each) for each, objection in objections.items() if objection == kind]
            for kind in ("", FORBIDDEN)
        )
        marks = f"; forbidden: {', '.join(map(answer_text, forbidden))}" if forbidden else ""
        if len(listed) == 1 and not (forbidden and self._seat):
            self._say(choice_line(simulator.answer(listed[0].value)) + faint(f" the only value available{marks}"))
            return
        example = listed[0] if listed else simulator.described(options[0] if options else 0)
        offer = (
            ", ".join(map(answer_text, listed))
            if listed
            else f"{options[0]} to {options[-1]}"
            if options
            else "a real number"
        )
        text = self._read(f"  {choice_title(example)} {faint(f'[{node.at}]')} {{{offer}{marks}}} > ")
        if self._command(text, node):
            return
        value = _parsed(text, example, listed + forbidden)
        if value is None:
            self._say(f"  '{plain(text)}' is not an answer. {_HELP}")
        elif (objection := simulator.objection(value)) == FORBIDDEN and self._referee:
            is_step = bool(simulator.trace.steps)
            reason = self._referee.explanation(value) if is_step else "it leads to no initial state that wins"
            self._say(f"  {plain(text)} is forbidden: {reason}.")
        elif objection:
            self._say(f"  {plain(text)} is not available: {objection}.")
        else:
            self._answer(value)

    def _answer(self, value: Answer) -> Choice:
        self._asked.append((len(self._simulator.trace.steps), list(self._simulator.answers)))
        return self._simulator.answer(value)

    def _read(self, prompt: str) -> str:
        self._output.say([prompt], ends_line=False)
        with on_interrupt(signal.default_int_handler):
            line = sys.stdin.readline()
        if not line:
            raise EOFError
        text = line.strip().lstrip("\ufeff")
        self._say(*([] if sys.stdin.isatty() else [plain(text) or " "]))
        return text

    def _command(self, text: str, due: Choose | None) -> bool:
        """Carries out a command. With a choice due, says whether it was one; otherwise, whether the run goes on."""
        word, _, argument = text.partition(" ")
        steps = self._simulator.trace.steps
        match word if len(word) > 1 else word.lower():
            case "q" | "quit":
                raise _Quit
            case "u" | "undo" if self._asked:
                self._simulator.go_back(*self._asked.pop())
                self._standing, self._is_over = "", False
                self._say(
                    f"  undone: back in {step_title(len(steps))}", *(state_lines(steps[-1].state) if steps else ())
                )
                return True
            case "u" | "undo":
                self._say("  There is nothing to undo.")
            case "r" | "random" if due:
                self._say(choice_line(self._answer(self._simulator.random_answer(self._chance))))
            case "p" | "print":
                self._say(*(state_lines(steps[-1].state) if steps else ["  There is no state yet."]))
            case "s" | "save":
                self._save(argument.strip())
            case "?" | "h" | "help":
                self._say(f"  {_HELP}")
            case _:
                return False
        return due is not None

    def _save(self, name: str) -> None:
        model = self._simulator.model
        unused = (Path(f"{model.name}{f'-{number}' if number > 1 else ''}.itf.json") for number in count(1))
        path = Path(name).expanduser() if name else self._file or next(each for each in unused if not each.exists())
        try:
            check_writable(path)
            save_trace(self._simulator.trace, model, path)
        except Refusal as refusal:
            self._say(f"  {plain(refusal.diagnostics[0].message)}")
            return
        self._is_saved = True
        self._say(f"  wrote {plain(str(path))}")


def _parsed(text: str, example: Choice, listed: list[Choice]) -> Answer | None:
    if isinstance(example.value, bool):
        return _TRUTHS.get(text.lower())
    try:
        return float(text) if isinstance(example.value, float) else int(text)
    except ValueError:
        return next((each.value for each in listed if text and each.shown.lower() == text.lower()), None)
