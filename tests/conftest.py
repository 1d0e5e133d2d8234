import os
import shutil

import pytest
from hypothesis import HealthCheck, settings
from judge import Judge

from verij.limits import Limits, watching

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _time_limit():
    with watching(Limits(seconds=300)):
        yield


@pytest.fixture(autouse=True)
def _own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture(params=["explicit", "symbolic"])
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def java():
    if not shutil.which("javac"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs a JDK")


@pytest.fixture(scope="session")
def judge(java, tmp_path_factory):
    running = Judge(tmp_path_factory.mktemp("judge"))
    yield running
    running.close()


@pytest.fixture
def write_model(tmp_path):
    """Takes the members of a class M. They start on line 3."""

    def write(members, annotations="", name="M"):
        folder = tmp_path / "model"
        folder.mkdir(exist_ok=True)
        header = f"import java.util.*; import verij.*;\n{annotations} public class {name} {{\n"
        (folder / f"{name}.java").write_text(f"{header}{members}\n}}\n", encoding="utf-8")
        return folder

    return write
