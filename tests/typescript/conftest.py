"""The npm package, packed from a copy of its source and installed outside the checkout."""

import fcntl
import os
import shutil

import pytest

from tests.support.node import ROOT, npm


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """Copies a folder and installs its packages, once for all of xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base

    def install(source, *packages):
        folder = shared / source.name
        with open(f"{folder}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (folder / ".installed").exists():
                ignored = shutil.ignore_patterns("node_modules", "dist", "*.tgz")
                shutil.copytree(source, folder, ignore=ignored, dirs_exist_ok=True)
                npm(folder, "install", "--no-audit", "--no-fund", "--prefer-offline", *packages)
                (folder / ".installed").touch()
        return folder

    return install


@pytest.fixture(scope="session")
def package(installed):
    """Installing it also compiles it, which fails on a type error."""
    return installed(ROOT / "clients/typescript")


@pytest.fixture(scope="session")
def tarball(package, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packed")
    # Packing compiles again, so it gets a copy that no other worker reads.
    source = shutil.copytree(
        package, folder / "source", ignore=shutil.ignore_patterns("node_modules", "dist")
    )
    (source / "node_modules").symlink_to(package / "node_modules")
    npm(source, "pack", "--pack-destination", folder)
    [packed] = folder.glob("*.tgz")
    return packed


@pytest.fixture(scope="session")
def project(installed, tarball):
    """A user's project, with vitest 4 and Jest."""
    return installed(ROOT / "tests/typescript/project", tarball)
