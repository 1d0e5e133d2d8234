"""Does one row's work through verij's Python API, and prints the result and the time without imports, as JSON."""

import builtins
import json
import sys
import time

import verij

_METHODS = {"synth": "synthesize"}


class Clocks:
    """They stand still during imports, most of which verij puts off until it needs them."""

    def __init__(self):
        self._import, builtins.__import__ = builtins.__import__, self._untimed_import
        self._depth, self._origin = 0, self._now()

    def _now(self):
        return {"elapsed": time.perf_counter(), "cpu": time.process_time()}

    def read(self):
        return {name: value - self._origin[name] for name, value in self._now().items()}

    def _untimed_import(self, *arguments, **keywords):
        before = self.read()
        self._depth += 1
        try:
            return self._import(*arguments, **keywords)
        finally:
            self._depth -= 1
            if not self._depth:
                self._origin = {name: value - before[name] for name, value in self._now().items()}


def work(command, path, parameters, formulas, options):
    report = options.pop("report", None)
    result = getattr(verij.load(path, **parameters), _METHODS.get(command, command))(*formulas, **options)
    if report:
        result.save_report(report)
    return result


if __name__ == "__main__":
    clocks = Clocks()
    result = work(*json.loads(sys.argv[1]))
    print(json.dumps(clocks.read() | {"result": result.json()}))
