"""Puts the command and the native module into the wheel.

The command is the plain binary, so no Python starts before it. One run of cargo builds both.

SKILLFETCH_BUILT          a folder that has both already, so that cargo is not run
SKILLFETCH_PROFILE        cargo's profile; the default is `release`
SKILLFETCH_WHEEL_PLATFORM the wheel's platform tag; the default is this Python's
"""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

if sys.platform == "win32":
    COMMAND, LIBRARY, MODULE = "skillfetch.exe", "skillfetch_python.dll", "_native.pyd"
elif sys.platform == "darwin":
    COMMAND, LIBRARY, MODULE = "skillfetch", "libskillfetch_python.dylib", "_native.abi3.so"
else:
    COMMAND, LIBRARY, MODULE = "skillfetch", "libskillfetch_python.so", "_native.abi3.so"


class CargoHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            raise RuntimeError("skillfetch has no editable install; leave out -e")
        built = Path(os.environ.get("SKILLFETCH_BUILT") or self.run_cargo()).resolve()
        platform = os.environ.get("SKILLFETCH_WHEEL_PLATFORM") or sysconfig.get_platform()
        build_data["pure_python"] = False
        build_data["tag"] = "cp310-abi3-" + re.sub("[-.]", "_", platform)
        build_data["force_include"][str(built / LIBRARY)] = f"skillfetch/{MODULE}"
        build_data["shared_scripts"][str(built / COMMAND)] = COMMAND

    def run_cargo(self) -> Path:
        """Builds both, and returns their folder."""
        if shutil.which("cargo") is None:
            raise RuntimeError("building skillfetch from source needs Rust, and cargo is not found")
        profile = os.environ.get("SKILLFETCH_PROFILE", "release")
        command = ["cargo", "build", "--locked", "--message-format=json-render-diagnostics"]
        command += ["--profile", profile, "--package=skillfetch", "--package=skillfetch-python"]
        # The stable ABI is the same for every interpreter.
        environment = os.environ | {"PYO3_NO_PYTHON": "1"}
        output = subprocess.check_output(command, cwd=self.root, env=environment)
        programs = (json.loads(line).get("executable") for line in output.splitlines())
        return Path(next(filter(None, programs))).parent
