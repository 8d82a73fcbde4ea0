"""Every kind of wait in the C library, on each platform that the library is built for."""

import errno
import os
import platform
import subprocess
import sys
from contextlib import contextmanager

import pytest

from arcade_emulator.protocol.times import DAY, MINUTE, SECOND
from arcade_harness.processes import preload
from arcade_harness.processes.clock.process_clock import ProcessClock
from arcade_harness.processes.programs.threads import is_busy, processor_times, threads_of
from tests.harness.started.shops import APPS
from tests.support.programs import program

OTHER_PROCESSOR = "x86_64" if platform.machine() == "aarch64" else "aarch64"
PLATFORMS = ["native", "musl", "zig", OTHER_PROCESSOR]
pytestmark = pytest.mark.timeout(120)


class Build:
    """The library and `every_wait.c`, for one platform."""

    def __init__(self, name, folder):
        self.is_emulated = name == OTHER_PROCESSOR
        names = {"musl": "musl-gcc", OTHER_PROCESSOR: f"{name}-linux-gnu-gcc"}
        compiler = program(names.get(name, "cc"))
        # Debian's musl-gcc would take these from a library that needs glibc.
        is_musl_on_arm = (name, platform.machine()) == ("musl", "aarch64")
        compiler = [compiler, *["-mno-outline-atomics"] * is_musl_on_arm]
        self.library, self.program = folder / "library.so", folder / "every_wait"
        options = ["-DEMULATED"] * self.is_emulated + ["-pthread", "-o", self.program]
        subprocess.run([*compiler, APPS / "every_wait.c", *options], check=True)
        if name == "zig":
            compiler = [sys.executable, "-m", "ziglang", "cc"]
        subprocess.run([*compiler, *preload.build_arguments(self.library)], check=True)

    def command(self, library):
        if not self.is_emulated:
            return ["env", f"LD_PRELOAD={library}", self.program]
        emulator = program(f"qemu-{OTHER_PROCESSOR}-static", f"qemu-{OTHER_PROCESSOR}")
        system = f"/usr/{OTHER_PROCESSOR}-linux-gnu"
        variables = f"LD_PRELOAD={library},LD_LIBRARY_PATH={system}/lib"
        return [emulator, "-L", system, "-E", variables, self.program]


class Waiter:
    def __init__(self, process, clock):
        self.process, self.clock = process, clock

    def order(self, line):
        print(line, file=self.process.stdin, flush=True)

    def ask(self, line):
        self.order(line)
        return self.process.stdout.readline()

    def come_to_rest(self):
        pids, used = [self.process.pid], None
        while used != (used := processor_times(pids)) or any(map(is_busy, threads_of(pids))):
            pass
        if used != processor_times(pids):
            self.come_to_rest()

    def jump(self, micros):
        self.come_to_rest()
        self.clock.jump(micros, moves_date=True)

    def join(self):
        """For each kind of wait, its error and how many milliseconds it lasted."""
        results = (each.split(":") for each in self.ask("join").split())
        return {name: (int(error), int(lasted)) for name, error, lasted in results}


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    made = {}

    def build(name):
        if name not in made:
            made[name] = Build(name, tmp_path_factory.mktemp(name))
        return made[name]

    return build


@contextmanager
def started(build, folder, **details):
    clock, library = ProcessClock(folder), folder / "copy.so"
    clock.variables({}, library)
    library.write_bytes(build.library.read_bytes())
    clock.jump(DAY, moves_date=True)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(build.command(library), **pipes, **details) as process:
        try:
            yield Waiter(process, clock)
        finally:
            process.kill()


@pytest.fixture(
    params=[PLATFORMS[0], *(pytest.param(each, marks=pytest.mark.slow) for each in PLATFORMS[1:])]
)
def waiter(request, builds, tmp_path):
    with started(builds(request.param), tmp_path) as waiter:
        yield waiter


def test_every_way_to_read_the_date_gives_the_shifted_one(waiter):
    dates = [int(each) - waiter.clock.now() // SECOND for each in waiter.ask("clocks").split()]
    assert (len(dates) >= 5, [each for each in dates if abs(each) > 60]) == (True, [])


def test_a_wait_that_begins_after_a_jump_lasts_as_long_as_it_should(waiter):
    count = int(waiter.ask("wait 50"))
    results = waiter.join()
    wrong = {name: each for name, each in results.items() if each[0] or not 50 <= each[1] < 30_000}
    assert (len(results), wrong) == (count, {})


def test_a_wait_ends_at_the_jump_that_passes_it_and_at_no_earlier_one(waiter):
    count = int(waiter.ask("wait 3600000"))
    for _ in range(2):
        waiter.jump(29 * MINUTE)
        waiter.come_to_rest()
        assert int(waiter.ask("ended")) == 0
    waiter.jump(3 * MINUTE)
    results = waiter.join()
    assert (len(results), {name for name, (error, _) in results.items() if error}) == (count, set())


def test_a_jump_shortens_a_wait_that_it_does_not_pass(waiter):
    waiter.ask("wait 3600000")
    waiter.jump(60 * MINUTE - SECOND // 2)
    assert {name for name, each in waiter.join().items() if each[0] or each[1] < 3600_000} == set()


def test_the_timeout_of_a_read_feels_a_jump_only_when_it_is_told_to(waiter):
    count = int(waiter.ask("wait 50000"))
    waiter.jump(MINUTE)
    waiter.come_to_rest()
    assert count - int(waiter.ask("ended")) in (3, 4)  # These are the kinds of `poll` and `select`.
    assert waiter.clock.time_out_reads()
    assert not any(error for error, _ in waiter.join().values())


@pytest.mark.parametrize("signal_comes_first", [False, True])
def test_a_signal_that_comes_with_a_jump_still_interrupts(waiter, signal_comes_first):
    """A lock's wait may miss a signal in the microsecond in which it begins again, as it may when
    it first begins. The sleeps and the waits for descriptors must never miss one."""
    may_miss = {"futex_for", "futex_until", "sem_timedwait"}
    for _ in range(40):
        waiter.ask("interrupt")
        waiter.come_to_rest()
        if signal_comes_first:
            waiter.order("signal")
        waiter.clock.jump(SECOND, moves_date=True)
        if not signal_comes_first:
            waiter.order("signal")
        waiter.jump(21 * DAY)
        assert {name for name, each in waiter.join().items() if each[0] != errno.EINTR} <= may_miss


def test_a_signal_interrupts_each_wait_after_a_jump(waiter):
    waiter.ask("interrupt")
    waiter.jump(DAY)
    waiter.come_to_rest()
    waiter.order("signal")
    assert {error for error, _ in waiter.join().values()} == {errno.EINTR}


def test_waiting_threads_use_no_processor_time(waiter):
    waiter.ask("wait 3600000")
    waiter.come_to_rest()
    used = processor_times([waiter.process.pid])
    subprocess.run(["sleep", "0.1"], check=True)
    assert processor_times([waiter.process.pid]) == used


def test_no_function_is_looked_up_once_the_program_runs(builds, tmp_path):
    """A lookup is not safe in a signal handler, and a handler may be the first to call any."""
    variables = {"LD_BIND_NOW": "1", "LD_DEBUG": "symbols"}
    with (
        (log := tmp_path / "lookups").open("w") as errors,
        started(builds("native"), tmp_path, env=os.environ | variables, stderr=errors) as waiter,
    ):
        waiter.ask("ended")
        at_start = log.read_text()
        waiter.ask("interrupt")
        waiter.come_to_rest()
        waiter.order("signal")
        waiter.join()
        waiter.ask("wait 1")
        waiter.join()
    assert ("symbol=ppoll" in at_start, log.read_text().removeprefix(at_start)) == (True, "")


def test_a_stranger_that_has_the_number_of_a_killed_sleeper_is_not_signalled(tmp_path):
    clock, library = ProcessClock(tmp_path), tmp_path / "copy.so"
    clock.variables({}, library)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as stranger:
        with open(f"{library}.sleepers", "r+b") as file:
            file.write((stranger.pid << 32 | stranger.pid << 3).to_bytes(8, sys.byteorder))
        assert [entry.thread for entry in clock.sleepers.entries()] == [stranger.pid]
        clock.jump(DAY, moves_date=True)
        assert (stranger.communicate(b"alive")[0], clock.sleepers.entries()) == (b"alive", [])
