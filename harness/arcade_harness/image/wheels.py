"""Fetches the harness's dependencies on the host, where pip knows the index and certificates."""

import subprocess
import sys
from importlib.metadata import Distribution, distribution, distributions
from pathlib import Path
from tempfile import TemporaryDirectory

from packaging.requirements import Requirement

from arcade_harness.errors import ProcessFailed
from arcade_harness.output.text import passage

# Every system that has Python 3.10 has at least this glibc.
_GLIBC_MINOR = 34


def fetch_packages(python: str, processor: str, has_musl: bool) -> dict[str, bytes]:
    """The content of each file that belongs in `site-packages` of that Python on Linux."""
    glibc = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, _GLIBC_MINOR + 1))]
    systems = ["musllinux_1_1", "musllinux_1_2"] if has_musl else glibc
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile"]
    install += ["--only-binary=:all:", f"--python-version={python}"]
    install += [f"--platform={system}_{processor}" for system in systems]
    wanted = _requirements(distribution("arcade-emulator"), python, processor)
    while True:
        with TemporaryDirectory() as folder:
            command = [*install, "--target", folder, *sorted(wanted)]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if done.returncode:
                said = passage(done.stderr[-2000:])
                raise ProcessFailed(f"pip could not fetch the packages for the image:\n{said}")
            # pip reads a condition such as `python_version < "3.13"` as if it were for the host.
            installed = list(distributions(path=[folder]))
            needed = set().union(*(_requirements(each, python, processor) for each in installed))
            if needed <= wanted:
                return files_in(Path(folder))
            wanted |= needed


def files_in(folder: Path) -> dict[str, bytes]:
    files = [each for each in folder.rglob("*") if each.is_file() and each.suffix != ".pyc"]
    return {each.relative_to(folder).as_posix(): each.read_bytes() for each in sorted(files)}


def _requirements(package: Distribution, python: str, processor: str) -> set[str]:
    """Those that hold in the container, without their conditions."""
    there = {"python_version": python.rpartition(".")[0], "python_full_version": python}
    there |= {"sys_platform": "linux", "platform_system": "Linux", "os_name": "posix"}
    there |= {"platform_machine": processor, "extra": ""}
    return {
        f"{each.name}{each.specifier}"
        for each in map(Requirement, package.requires or ())
        if not each.marker or each.marker.evaluate(there)
    }
