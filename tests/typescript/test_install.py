"""The tarball carries the emulator, and installs it at first use with uv or with pip."""

import json
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from uv import find_uv_bin

from tests.support import SECRET
from tests.support.node import run
from tests.support.programs import program
from tests.support.server import clean_environment

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

FIXTURE = ("node", "--import=arcade-emulator/setup", "--print", "process.env.ARCADE_ORG_ID")
NOTICE = "Installing the emulator"


@pytest.fixture
def machine(project, tmp_path):
    """The variables of a machine that has an empty cache, Node, and only these other programs."""

    def variables(**programs):
        (tmp_path / "bin").mkdir(exist_ok=True)
        for name, path in {"node": program("node"), "sh": program("sh"), **programs}.items():
            if not (tmp_path / "bin" / name).exists():
                (tmp_path / "bin" / name).symlink_to(path)
        path = f"{project}/node_modules/.bin:{tmp_path}/bin"
        return {"PATH": path, "XDG_CACHE_HOME": str(tmp_path / "cache")}

    return variables


def test_several_workers_install_it_once_with_pip(project, machine, receiver):
    variables = machine(python3=sys._base_executable, npx=program("npx"))
    with ThreadPoolExecutor() as pool:
        workers = list(pool.map(lambda _: run(project, *FIXTURE, **variables), range(3)))
    assert [each.returncode for each in workers] == [0] * 3, [each.stdout for each in workers]
    assert sum(each.stdout.count(NOTICE) for each in workers) == 1

    # This receiver accepts everything, so the check fails it.
    check = ["check", receiver.url, "--secret", SECRET, "--event-type", "order.paid"]
    done = run(project, "npx", "--offline", "arcade-emulator", *check, **variables)
    assert (done.returncode, NOTICE in done.stdout) == (1, False), done.stdout
    assert "failed" in done.stdout
    assert receiver.requests


def test_with_neither_uv_nor_python_it_says_what_to_install(project, machine, tmp_path):
    too_old = tmp_path / "python3.9"
    too_old.write_text("#!/bin/sh\nexit 1\n")
    too_old.chmod(0o755)
    for command in (FIXTURE, ("arcade-emulator", "check")):
        done = run(project, *command, **machine(python3=too_old))
        assert done.returncode != 0
        assert "neither uv nor Python 3.10 or later is on the PATH. Install" in done.stdout


def test_an_install_that_has_failed_says_why_and_is_done_again(project, machine, cache):
    variables = machine(uv=find_uv_bin(), python3=sys._base_executable)
    done = run(project, "arcade-emulator", "--version", UV_OFFLINE="1", **variables)
    assert done.returncode == 2
    assert "could not be installed with uv" in done.stdout
    assert "aiohttp" in done.stdout
    done = run(project, "arcade-emulator", "--version", UV_CACHE_DIR=str(cache / "uv"), **variables)
    package = json.loads((project / "node_modules/arcade-emulator/package.json").read_text())
    assert done.stdout.endswith(f"arcade-emulator, version {package['version']}\n")


def test_it_has_no_install_script(project):
    package = json.loads((project / "node_modules/arcade-emulator/package.json").read_text())
    assert not package["scripts"].keys() & {"preinstall", "install", "postinstall", "prepare"}


def test_the_command_gets_signals(project):
    assert run(project, "arcade-emulator", "--version").returncode == 0
    command = [project / "node_modules/.bin/arcade-emulator", "serve", "--port=0"]
    with subprocess.Popen(command, env=clean_environment(), stdout=subprocess.PIPE) as server:
        first_line = server.stdout.readline()
        server.send_signal(signal.SIGTERM)
        server.communicate()
    assert (b"is ready" in first_line, server.returncode) == (True, 0)


def test_the_exec_of_another_version_is_refused(project):
    older = json.dumps({"version": "0.2.9", "variables": {}, "stores": []})
    done = run(project, *FIXTURE, ARCADE_EXEC=older)
    assert done.returncode == 1
    assert "of version 0.2.9, and this package is" in done.stdout
