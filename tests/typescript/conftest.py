"""The npm package, packed from a copy of its source and installed outside the checkout."""

import fcntl
import os
import shutil

import pytest

from tests.support.node import ROOT, npm

INSTALL = ("install", "--no-audit", "--no-fund", "--prefer-offline")
BUILT = shutil.ignore_patterns("node_modules", "dist", "*.tgz", "*.whl", "__pycache__")


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """One folder for all of xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(autouse=True)
def cache(shared, monkeypatch):
    """The package installs its emulator here, and not in the developer's own cache."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(shared / "cache"))
    return shared / "cache"


@pytest.fixture(scope="session")
def made_once(shared):
    def make(name, fill):
        folder = shared / name
        with open(f"{folder}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / ".made").exists():
                folder.mkdir(exist_ok=True)
                fill(folder)
                (folder / ".made").touch()
        return folder

    return make


@pytest.fixture(scope="session")
def installed(made_once):
    """Copies a folder and installs its packages."""

    def install(source, *packages):
        def fill(folder):
            shutil.copytree(source, folder, ignore=BUILT, dirs_exist_ok=True)
            npm(folder, *INSTALL, *packages)

        return made_once(source.name, fill)

    return install


@pytest.fixture(scope="session")
def package(made_once):
    """The package's folder in a clone. Packing compiles it, which fails on a type error."""

    def fill(clone):
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copy(ROOT / name, clone)
        for name in ("emulator", "harness", "clients"):
            shutil.copytree(ROOT / name, clone / name, ignore=BUILT, dirs_exist_ok=True)
        npm(clone / "clients/typescript", *INSTALL)
        npm(clone / "clients/typescript", "pack")

    return made_once("clone", fill) / "clients/typescript"


@pytest.fixture(scope="session")
def tarball(package):
    [packed] = package.glob("*.tgz")
    return packed


@pytest.fixture(scope="session")
def project(installed, tarball):
    """A user's project, with vitest 4 and Jest."""
    return installed(ROOT / "tests/typescript/project", tarball)


@pytest.fixture
def new_project(project, tmp_path):
    """An empty project with the same packages."""
    (tmp_path / "node_modules").symlink_to(project / "node_modules")
    for name in ("package.json", "tsconfig.json", "shop.ts", "client.ts"):
        shutil.copy(project / name, tmp_path)
    return tmp_path
