"""The npm packages as `.ci/packages` has installed them, and the TypeScript example."""

import fcntl
import json
import os
import pty
import select
import shutil
import signal
import subprocess
import sys
import termios
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
import skillfetch
from support import CHECKOUT, PATIENCE, Site, traces

WORK = CHECKOUT / "target/packages"
MODULES = WORK / "npm/node_modules"
LAUNCHER = MODULES / ".bin/skillfetch"
FULL_SCREEN_ON, FULL_SCREEN_OFF = b"\x1b[?1049h", b"\x1b[?1049l"

# Names each signal that it gets, and exits with 7 at a SIGTERM.
REPORTER = """
import signal, sys
signals = {signal.SIGINT, signal.SIGHUP, signal.SIGQUIT, signal.SIGTERM}
signal.pthread_sigmask(signal.SIG_BLOCK, signals)
print("ready", flush=True)
while (got := signal.sigwait(signals)) != signal.SIGTERM:
    print(got.name, flush=True)
sys.exit(7)
"""


def launcher_alone(folder: Path) -> Path:
    shutil.copytree(MODULES / "skillfetch", folder / "node_modules/skillfetch")
    return folder / "node_modules/skillfetch/launcher.js"


@pytest.fixture
def python_launcher(project: Path) -> list[str | Path]:
    """The launcher with Python as its binary, which can say what reaches it."""
    [platform] = (MODULES / "@skillfetch").iterdir()
    package = project / "node_modules/@skillfetch" / platform.name
    package.mkdir(parents=True)
    (package / "skillfetch").symlink_to(sys.executable)
    return [launcher_alone(project), "-c"]


class Terminal:
    def __init__(self, master: int, process: subprocess.Popen[bytes]) -> None:
        self.master, self.process, self.output = master, process, b""

    def expect(self, text: bytes) -> None:
        start = len(self.output)
        while text not in self.output[start:]:
            assert select.select([self.master], [], [], PATIENCE)[0], self.output
            self.output += os.read(self.master, 65536)

    def type(self, keys: bytes) -> None:
        os.write(self.master, keys)


@contextmanager
def terminal(*command: str | Path) -> Iterator[Terminal]:
    master, slave = pty.openpty()
    termios.tcsetwinsize(slave, (24, 80))
    process = subprocess.Popen(
        command,
        stdin=slave,
        stdout=slave,
        stderr=slave,
        env=os.environ | {"TERM": "xterm"},
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )
    try:
        yield Terminal(master, process)
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        os.close(master)
        os.close(slave)


def test_the_packages_have_one_version_and_no_scripts() -> None:
    launcher = json.loads((MODULES / "skillfetch/package.json").read_text())
    [binary] = [json.loads(it.read_text()) for it in MODULES.glob("@skillfetch/*/package.json")]
    needed = launcher["optionalDependencies"]
    assert (len(needed), binary["name"] in needed) == (6, True)
    assert {launcher["version"], binary["version"], *needed.values()} == {skillfetch.__version__}
    assert not {"scripts", "dependencies"} & {*launcher, *binary}


def test_exit_codes_pass_through(site: Site, other_site: Site) -> None:
    for arguments, code in [
        (["list"], 0),
        (["show", "nothing"], 1),
        (["--no-such-flag"], 2),
        ([other_site.url], 3),
        ([site.url, "-s", "orders"], 4),
        ([site.url, "-s", "orders", "-y", "--require", "signature"], 5),
    ]:
        run = subprocess.run([LAUNCHER, *arguments], stdin=subprocess.DEVNULL, capture_output=True)
        assert run.returncode == code, run.stderr


def test_arguments_and_input_pass_through(python_launcher: list[str | Path]) -> None:
    arguments = ["a b", "", "$HOME", "*", "--", "é"]
    program = "import json, sys; print(json.dumps([input(), *sys.argv[1:]]))"
    output = subprocess.check_output([*python_launcher, program, *arguments], input=b"typed\n")
    assert json.loads(output) == ["typed", *arguments]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_the_binary_and_then_the_launcher(number: int, site: Site) -> None:
    site.stalled = "/orders/SKILL.md"
    command = [LAUNCHER, site.url, "-s", "orders", "-y"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        assert site.is_stalling.wait(PATIENCE)
        process.send_signal(number)
        assert process.wait(PATIENCE) == -number
    assert site.was_hung_up_on.wait(5)


def test_a_binary_that_handles_signals_decides_the_exit(python_launcher: list[str | Path]) -> None:
    command = [*python_launcher, REPORTER]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"ready\n"
        for number in [signal.SIGINT, signal.SIGHUP, signal.SIGQUIT]:
            process.send_signal(number)
            assert process.stdout.readline().decode().strip() == number.name
        process.terminate()
        assert process.wait(PATIENCE) == 7


def test_ctrl_c_in_a_terminal_arrives_once(python_launcher: list[str | Path]) -> None:
    with terminal(*python_launcher, REPORTER) as screen:
        screen.expect(b"ready")
        screen.type(b"\x03")
        screen.expect(b"SIGINT")
        # npx passes the terminal's signal on, so the launcher gets it a second time.
        screen.process.send_signal(signal.SIGINT)
        screen.process.send_signal(signal.SIGHUP)
        screen.expect(b"SIGHUP")
        screen.process.terminate()
        assert screen.process.wait(PATIENCE) == 7
        while select.select([screen.master], [], [], 0)[0]:
            screen.expect(b"\n")
    assert screen.output.count(b"SIGINT") == 1


def test_the_full_screen_works_through_npx(project: Path) -> None:
    (project / "node_modules").symlink_to(MODULES)
    with terminal("npx", "--offline", "--no", "skillfetch", "ui") as screen:
        screen.expect(FULL_SCREEN_ON)
        screen.type(b"q")
        screen.expect(FULL_SCREEN_OFF)
        assert screen.process.wait(PATIENCE) == 0


def test_mcp_works_through_npx(project: Path) -> None:
    (project / "node_modules").symlink_to(MODULES)
    client = {"name": "test", "version": "1"}
    params = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
    request = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params})
    command = ["npx", "--offline", "--no", "skillfetch", "mcp"]
    output = subprocess.check_output(command, input=f"{request}\n", text=True, timeout=PATIENCE)
    assert json.loads(output)["result"]["serverInfo"]["name"] == "skillfetch"


def test_a_missing_binary_is_explained(project: Path) -> None:
    run = subprocess.run([launcher_alone(project), "list"], capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (1, "")
    assert run.stderr.startswith("error: the package @skillfetch/")
    assert "--omit=optional" in run.stderr


def test_the_typescript_example_is_declined_then_approved(site: Site, project: Path) -> None:
    def run(answer: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            ["node", WORK / "node/agent.mjs", site.url, "orders", "--allow-private"],
            env=os.environ | {"PATH": f"{LAUNCHER.parent}{os.pathsep}{os.environ['PATH']}"},
            input=answer,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
        )

    declined = run("n\n")
    assert "Install orders?" in declined.stdout, declined.stderr
    assert (declined.returncode, traces(project)) == (1, [])
    approved = run("y\n")
    assert approved.returncode == 0, approved.stdout
    assert "Call the orders API" in approved.stdout
