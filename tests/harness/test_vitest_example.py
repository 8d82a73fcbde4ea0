"""The TypeScript example type-checks, and its tests pass with Arcade's JavaScript client."""

import json
import shutil
import subprocess

from tests.support.programs import program
from tests.support.server import run_command


def test_the_vitest_example_in_two_workers(examples, tmp_path):
    npm = program("npm")
    ignored = shutil.ignore_patterns("node_modules")
    folder = shutil.copytree(examples / "receivers/vitest", tmp_path / "app", ignore=ignored)
    # A second file gets a second worker, whose clock must not disturb the first one's.
    shutil.copy(folder / "helpdesk.test.ts", folder / "again.test.ts")
    install = [npm, "install", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(install, cwd=folder, check=True, capture_output=True)
    options = ["--maxWorkers=2", "--testTimeout=60000", "--reporter=default", "--reporter=json"]
    options.append("--outputFile=report.json")
    done = run_command("exec", "--", npm, "test", "--", *options, cwd=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads((folder / "report.json").read_text())["numPassedTests"] == 2 * 7
