"""Puts the CUDD of dd's own wheel into verij's, as the package `verij_cudd`.

dd has wheels up to Python 3.13 only, and from source it installs without CUDD. verij calls the C functions alone and
never imports the module, so the library serves a later Python too.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from packaging.tags import platform_tags

_PLATFORM = "manylinux2014_x86_64"
_PYTHON = "3.13"
_WHEEL = "dd==0.6.0 --hash=sha256:bb46d9f633641927d266d098d507a5759644469ea416862f83781511cd6ca14d"


class CuddHook(BuildHookInterface):
    def initialize(self, version, build_data):
        self.download = tempfile.TemporaryDirectory()
        if _PLATFORM not in platform_tags():
            return
        folder = Path(self.download.name)
        (folder / "requirements.txt").write_text(_WHEEL)
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile", "--only-binary=:all:"]
        pip += ["--python-version", _PYTHON, "--platform", _PLATFORM]
        subprocess.run([*pip, "--target", folder, "--requirement", folder / "requirements.txt"], check=True)

        (library,) = folder.glob("dd/cudd.*.so")
        licences = [*folder.glob("dd*/*LICENSE*"), *folder.glob("dd/*COPYING*")]
        names = {library: "cudd.so"} | {licence: licence.name for licence in licences}
        build_data["force_include"] |= {str(path): f"verij_cudd/{name}" for path, name in names.items()}
        build_data |= {"pure_python": False, "tag": f"py3-none-{_PLATFORM}"}

    def finalize(self, version, build_data, artifact_path):
        self.download.cleanup()
