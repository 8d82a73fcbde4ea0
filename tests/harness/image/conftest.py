"""Podman with a storage of its own, and images that are made here and pulled from nowhere."""

import fcntl
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from tests.harness.image.project import Podman, Project
from tests.harness.started.shops import APPS
from tests.support.node import ROOT, npm
from tests.support.programs import lacking, program

INSTALL = "RUN apt-get update -qq && apt-get install -qq --no-install-recommends"
NODE_IMAGE = f"""
FROM base
{INSTALL} nodejs
WORKDIR /srv/shop
COPY . .
ENTRYPOINT ["node", "shop.js"]
CMD ["one_transaction"]
"""
PYTHON_IMAGE = f"""
FROM base
{INSTALL} python3 && useradd shop && install -d -o shop /app
WORKDIR /app
COPY . .
USER shop
ENV PYTHONPATH=/app/packages
CMD python3 -m flask --app shop run --port 8075
"""


@contextmanager
def locked(path, mode):
    path.touch()
    # A file that stays open for writing would be taken for a store of a later test's app.
    with path.open() as file:
        fcntl.flock(file, mode)
        yield file


@pytest.fixture(scope="session")
def podman(tmp_path_factory):
    """The first worker of pytest-xdist makes the images, and the last one removes them."""
    for name in ("podman", "runc", "mmdebstrap"):
        program(name)
    if os.geteuid() != 0:
        lacking("A podman that runs as root")
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    podman = Podman(shared / "podman")
    with locked(shared / "podman-users", fcntl.LOCK_SH) as use:
        try:
            with locked(shared / "podman-changes", fcntl.LOCK_EX):
                if not (podman.folder / "ready").exists():
                    make_images(podman)
                    (podman.folder / "ready").touch()
            yield podman
        finally:
            with locked(shared / "podman-changes", fcntl.LOCK_EX):
                fcntl.flock(use, fcntl.LOCK_UN)
                remove_if_unused(podman, use)


def remove_if_unused(podman, use):
    try:
        fcntl.flock(use, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return
    podman("rmi", "--all", "--force")
    shutil.rmtree(podman.folder)


def make_images(podman):
    podman.configure()
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        # The image reaches Debian's packages as this machine does.
        settings = subprocess.check_output(["apt-config", "dump", "Acquire"])
        (folder / "apt.conf").write_bytes(settings)
        options = ["--quiet", "--variant=apt", f"--aptopt={folder / 'apt.conf'}"]
        subprocess.run(["mmdebstrap", *options, "bookworm", folder / "base.tar"], check=True)
        podman("import", folder / "base.tar", "base")

        (node := folder / "node").mkdir()
        shutil.copy(APPS / "shop.js", node)
        (node / "package.json").write_text('{"type": "module"}')
        npm(
            node, "install", "--no-audit", "--prefer-offline", "pg@8.16.3", "standardwebhooks@1.4.2"
        )
        podman.build("node", NODE_IMAGE, node)

        (python := folder / "python").mkdir()
        shutil.copy(ROOT / "fixtures/receivers/flask-sqlite/shop.py", python)
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--python-version=3.11"]
        install += ["--only-binary=:all:", "--target", python / "packages"]
        subprocess.run([*install, "flask", "standardwebhooks"], check=True)
        podman.build("python", PYTHON_IMAGE, python)

        # Every test asks for both stores, so that this one layer serves them all.
        (first := folder / "first").mkdir()
        done = Project(podman, first).of_node_app().check("--only", "valid_delivery")
        assert (done.returncode, "Building the layer" in done.stderr) == (0, True), done.stderr


@pytest.fixture
def project(podman, tmp_path):
    project = Project(podman, tmp_path)
    yield project
    assert project.containers() == []
