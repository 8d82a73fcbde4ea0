"""Node's programs, run as a user would: with `arcade-emulator` on the PATH."""

import json
import os
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from tests.support.programs import program
from tests.support.server import clean_environment

ROOT = Path(__file__).parents[2]


def run(folder, *command, **variables):
    program("node")
    path = os.pathsep.join(
        [str(folder / "node_modules/.bin"), sysconfig.get_path("scripts"), os.environ["PATH"]]
    )
    return subprocess.run(
        list(map(str, command)),
        cwd=folder,
        env=clean_environment(**{"PATH": path, "NO_COLOR": "1"} | variables),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def npm(folder, *arguments):
    done = run(folder, program("npm"), *arguments)
    assert done.returncode == 0, done.stdout


def run_with_report(folder, *command, **variables):
    """Runs vitest or Jest. `passed` lists names, and `failed` maps names to messages."""
    with tempfile.NamedTemporaryFile(suffix=".json") as report:
        as_json = ["--json"] if "jest" in command else ["--reporter=default", "--reporter=json"]
        options = [*as_json, f"--outputFile={report.name}", "--testTimeout=60000"]
        done = run(folder, *command, *options, **variables)
        text = report.read()
    assert text, done.stdout
    tests = [test for file in json.loads(text)["testResults"] for test in file["assertionResults"]]
    done.passed = [test["title"] for test in tests if test["status"] == "passed"]
    done.failed = {
        test["title"]: "\n".join(test["failureMessages"])
        for test in tests
        if test["status"] == "failed"
    }
    return done
