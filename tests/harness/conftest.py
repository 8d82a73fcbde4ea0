import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support import NEXT_SECRET, SECRET
from tests.support.programs import program

FIXTURES = Path(__file__).parents[2] / "fixtures"


@pytest.fixture(scope="session")
def examples():
    return FIXTURES


@pytest.fixture(scope="session")
def node_receiver(tmp_path_factory):
    """The URL of the Node example, running in a process of its own."""
    node, npm = program("node"), program("npm")
    folder = shutil.copytree(FIXTURES / "receivers/node", tmp_path_factory.mktemp("node") / "app")
    install = [npm, "install", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run(install, cwd=folder, check=True, capture_output=True)
    environment = os.environ | {"PORT": "0", "SECRETS": f"{SECRET} {NEXT_SECRET}"}
    with subprocess.Popen(
        [node, "server.js"], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
    ) as process:
        yield process.stdout.readline().strip()
        process.terminate()


@pytest.fixture
def run_pytest(pytester, pytestconfig, monkeypatch):
    """Runs pytest in another process, with warnings as errors and only the plugins named."""
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("PYTEST_XDIST_WORKER", raising=False)

    def run(*arguments, plugins=()):
        options = [word for plugin in ("arcade", *plugins) for word in ("-p", plugin)]
        if "asyncio" in plugins and not any("loop_scope" in word for word in arguments):
            options += ["-o", "asyncio_default_fixture_loop_scope=function"]
        for warning_filter in pytestconfig.getini("filterwarnings"):
            options += ["-W", warning_filter]
        return pytester.runpytest_subprocess(*options, *arguments, timeout=150)

    return run
