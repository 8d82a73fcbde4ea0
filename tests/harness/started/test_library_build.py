"""The preloaded library does not depend on the compiler's choices, or on a recent glibc."""

import platform
import subprocess
import sys

import pytest

from arcade_harness.processes import preload
from tests.harness.started.shops import APPS
from tests.harness.started.test_waits import OTHER_PROCESSOR, Build
from tests.support.programs import program

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", ["native", OTHER_PROCESSOR])
def test_dlsym_sees_who_asks_even_with_no_tail_calls(tmp_path, name):
    build = Build(name, tmp_path)
    compiler = program("cc" if name == "native" else f"{name}-linux-gnu-gcc")
    subprocess.run([compiler, APPS / "who_asks.c", "-o", build.program, "-ldl"], check=True)
    arguments = [*preload.build_arguments(build.library), "-fno-optimize-sibling-calls"]
    subprocess.run([compiler, *arguments], check=True)
    found = subprocess.check_output(build.command(build.library), text=True)
    assert found == f"{build.library}\n"


def test_on_an_older_glibc_it_loads_the_libraries_of_timers_and_threads(tmp_path):
    zig = [sys.executable, "-m", "ziglang", "cc", "-target", f"{platform.machine()}-linux-gnu.2.28"]
    subprocess.run([*zig, *preload.build_arguments(tmp_path / "library.so")], check=True)
    needed = subprocess.check_output([program("readelf"), "-d", tmp_path / "library.so"], text=True)
    assert ("[librt.so.1]" in needed, "[libpthread.so.0]" in needed) == (True, True)
