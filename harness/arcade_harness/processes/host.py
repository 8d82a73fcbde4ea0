"""Starts, watches and ends programs. Its coroutines all run on one event loop."""

import asyncio
import os
import secrets
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from weakref import WeakKeyDictionary

import psutil

from arcade_emulator.protocol.times import real_seconds
from arcade_harness.errors import ProcessFailed
from arcade_harness.processes.clock.process_clock import REAL_TIME_ENDING, ProcessClock
from arcade_harness.processes.group import Group
from arcade_harness.processes.guard.files import version_of
from arcade_harness.processes.guard.guard import Guard
from arcade_harness.processes.guard.questions import QuestionSocket
from arcade_harness.processes.programs.connections import Connections, pids_of
from arcade_harness.processes.programs.family import refuse_on_windows
from arcade_harness.processes.programs.guardian import Guardian
from arcade_harness.processes.programs.program import Command, Program
from arcade_harness.processes.programs.threads import (
    is_busy,
    pid_of,
    processor_times,
    threads_of,
    wait_until_idle,
)
from arcade_harness.processes.run_folder import make_run_folder
from arcade_harness.processes.stores.sqlite_steps import SqliteSteps
from arcade_harness.processes.stores.store import Store
from arcade_harness.processes.trace import Trace
from arcade_harness.relay.peer import Peer
from arcade_harness.relay.port import Relay
from arcade_harness.relay.traffic import Traffic

ARCADE = "Arcade"
"""The name of the relay in front of the emulator's own API."""
_OUTPUT_CHECK_SECONDS = 0.2
_POLL_SECONDS = 0.005
_CALM_ROUNDS = 3
_ROUND_SECONDS = 0.002
# A thread that works for longer than Arcade waits for an answer is taken for one that spins.
_MOST_SETTLING_SECONDS = 15
# An app that never stops taking steps is not waited for any longer than this.
_MOST_TALKING_SECONDS = 3
# A client that is cut this often in one wait reconnects without a pause, until its store is back.
_MOST_CUTS = 50
# A step that has had no reply for this long is taken for one that gets none.
_REPLY_SECONDS = 1
_REPLY_POLL_SECONDS = 0.001
# A process that has never been still for this long is at rest once each thread was seen asleep.
_MOST_RESTLESS_SECONDS = 1.5
# Within so many turns of the event loop, a relay has taken a connection and passed its bytes on.
_TURNS_OF_A_RELAY = 20


class ProcessHost:
    def __init__(self) -> None:
        self.groups: list[Group] = []
        self.trace = Trace(lambda: self.programs)
        self.traffic = self._new_traffic()
        self.clock: ProcessClock | None = None
        """It is made with the first program, since building it takes a compiler and some time."""
        self.changes = 0
        """It rises whenever a program starts or ends."""
        self.app_starts = 0
        """How often it has waited for programs to come up."""
        self.sqlite = SqliteSteps(lambda: self.traffic)
        self.guard = Guard(self.groups, self._relay_to, self.sqlite)
        self.on_restart: Callable[[Program, str], None] = lambda program, event: None
        """Is told of each program that is started again, and how it had ended."""
        self.ended_at_jumps: WeakKeyDictionary[Program, list[str]] = WeakKeyDictionary()
        """For each program, the command lines of its processes that a jump of days has ended."""
        self._folder: Path | None = None
        self._questions: QuestionSocket | None = None
        self._restarting, self._adding_relay = asyncio.Lock(), asyncio.Lock()
        self._is_ours: dict[int, bool] = {}
        self._spinning: set[str] = set()
        self._restless: set[int] = set()

    @property
    def programs(self) -> list[Program]:
        return [program for group in self.groups for program in group.programs]

    @property
    def on_real_time(self) -> list[Program]:
        return [program for program in self.programs if program.command.is_on_real_time]

    @property
    def relays(self) -> list[Relay]:
        return [relay for group in self.groups for relay in group.relays]

    @property
    def stores(self) -> list[Store]:
        return [store for group in self.groups for store in group.stores]

    @property
    def folder(self) -> Path:
        if self._folder is None:
            refuse_on_windows("An app or a store cannot be started")
            self._folder = make_run_folder()
            self._guardian = Guardian(self._folder)
            self.guard.files.scratch_folders.append(self._folder)
            self.guard.files.created.keep_journal_in(self._folder)
        return self._folder

    def new_folder(self, group: Group) -> Path:
        """An empty folder that lasts as long as a group does."""
        folder = Path(tempfile.mkdtemp(prefix="", dir=self.folder))
        if os.geteuid() == 0:
            # A command may go on as another user, as a store's does.
            folder.chmod(0o1733)
        group.temporary_folders.append(folder)
        return folder

    async def open_clock(self) -> ProcessClock:
        if self.clock is None:
            self.clock = await asyncio.to_thread(ProcessClock, self.folder)
            self._shortening = asyncio.create_task(self._shorten_outputs())
            if not self.clock.missing:
                self._questions = QuestionSocket(self.folder / "guard", self.guard.answer)
                self.guard.addresses.has_library = True
        return self.clock

    async def start(
        self, group: Group, command: Command, variables: dict[str, str] | None = None
    ) -> Program:
        """Starts a command on the clock, with the group's environment and some more variables."""
        clock = await self.open_clock()
        # Python would hold its output back from a file, and lose it when it is killed.
        environment = {"PYTHONUNBUFFERED": "1"} | group.environment | (variables or {})
        ending = REAL_TIME_ENDING if command.is_on_real_time else ".so"
        library = self.folder / (secrets.token_hex(8) + ending)
        environment |= clock.variables(environment, library)
        # After each jump, gunicorn would take its workers for hung ones and kill them.
        environment["GUNICORN_CMD_ARGS"] = f"{environment.get('GUNICORN_CMD_ARGS', '')} --timeout 0"
        command = command._replace(folder=command.folder or group.folder)
        program = Program(command, environment, library, self._note_change)
        program.start(clock.now())
        group.programs.append(program)
        self._note_change()
        return program

    async def run_to_end(self, group: Group, command: Command) -> None:
        """Runs a command that ends by itself, and raises unless it ends well."""
        job = await self.start(group, command)
        deadline = real_seconds() + group.start_seconds
        try:
            while job.exit_status is None:
                if real_seconds() > deadline:
                    raise ProcessFailed(job.describe(f"did not end in {group.start_seconds:g} s"))
                await asyncio.sleep(_POLL_SECONDS)
            if job.exit_status:
                raise ProcessFailed(job.describe())
        finally:
            await asyncio.to_thread(job.stop)
            group.programs.remove(job)
            job.remove_files()

    async def add_relay(self, group: Group, store: Store, protocol: str | None = None) -> str:
        """Returns the store's URL by way of a new relay."""
        protocol = protocol or store.protocol
        relay = Relay(store.name, store.peer, protocol, self.traffic, store.is_known_store)
        await relay.start()
        group.relays.append(relay)
        self.traffic.knows_background = False
        return store.url_through(relay.address.port)

    async def _relay_to(self, group: Group, peer: Peer) -> Relay:
        """The relay for an address that the app connects to. It is made on the spot."""
        async with self._adding_relay:
            if relay := next((each for each in group.relays if each.store == peer), None):
                return relay
            # One store may be reached at both addresses of `localhost`.
            twin = next((each for each in group.relays if each.store.means(peer)), None)
            name = twin.name if twin else self.guard.addresses.name_of(peer)
            url = self.guard.addresses.store_at(peer)
            is_store = bool(url and url.is_known_store)
            protocol = twin.protocol if twin else ""
            if group.emulator and group.emulator.means(peer):
                name, protocol = ARCADE, "arcade"
            relay = Relay(name, peer, protocol, self.traffic, is_store)
            await relay.start(None if peer.port else self.folder)
            group.relays.append(relay)
            return relay

    async def wait_for_answer(self, group: Group, store: Store, among: list[Program]) -> None:
        """Waits for an address at which one of some programs is to listen."""
        deadline = real_seconds() + group.start_seconds
        while not await store.answers():
            require_running(among)
            if real_seconds() > deadline:
                problem = f"Nothing answered at {store.name} ({store.address})"
                told = [program.describe("is still running") for program in among]
                raise ProcessFailed("\n".join([f"{problem} in {group.start_seconds:g} s.", *told]))
            await asyncio.sleep(_POLL_SECONDS)

    async def wait_until_up(self, group: Group, programs: list[Program]) -> None:
        self.app_starts += 1
        if group.listens_at:
            await self.wait_for_answer(group, group.listens_at, programs)
        # A worker listens nowhere. It is up, or has failed, when it has stopped working.
        await self.settle()
        require_running(programs)
        if group.listens_at and not any(
            group.listens_at.port in each.ports for each in group.programs
        ):
            # A program that does not load our library has not told us where it listens.
            connections = await asyncio.to_thread(Connections, programs)
            for program in programs:
                program.ports |= connections.ports_of(pids_of([program]))
        for program in programs:
            assert self.clock
            program.up_at = self.clock.now()

    async def kill(self, programs: Iterable[Program]) -> None:
        programs = list(programs)
        for program in programs:
            program.halt()
        for program in programs:
            await asyncio.to_thread(program.kill)

    async def restart(self, programs: list[Program], only_if_failed: bool = False) -> None:
        """Kills those that still run, and starts them all again."""
        async with self._restarting:
            # This is decided here, since another restart may have been under way.
            if only_if_failed and self.traffic.failing:
                # It could not come up while we keep its store down.
                return
            if only_if_failed:
                # A part of the app has to keep running, so it has failed whatever its status.
                programs = [
                    each
                    for each in programs
                    if each.has_exited_by_itself and (each.exit_status or each.role == "app")
                ]
            endings = [
                each.how_it_ended if each.has_exited_by_itself else "was killed"
                for each in programs
            ]
            await self.kill(programs)
            for program, ending in zip(programs, endings, strict=True):
                assert self.clock
                if program in self.programs:
                    self.on_restart(program, ending)
                    self.trace.note("fault", f"{program.label} {ending}, and starts again")
                    program.start(self.clock.now())
            for group in self.groups:
                if own := [program for program in programs if program in group.programs]:
                    await self.wait_until_up(group, own)

    async def settle(
        self,
        most_seconds: float = _MOST_SETTLING_SECONDS,
        awaits_replies: bool = True,
        briefly: bool = False,
    ) -> None:
        """Waits until no program works and no step is under way. A timer may still be waiting.

        Unless it is to do so `briefly`, it also waits for timers of a few milliseconds.
        """
        deadline, calm_rounds, threads = real_seconds() + most_seconds, 0, set[str]()
        # Threads that hand work to each other are each seen asleep, but they use the processor.
        used, talking_seconds = processor_times(self._pids()), 0.0
        last_cut = self.traffic.cut_count + _MOST_CUTS
        while calm_rounds < (1 if briefly else _CALM_ROUNDS) and real_seconds() < deadline:
            known, activity, started = threads, self._activity(), real_seconds()
            if calm_rounds:
                await asyncio.sleep(_ROUND_SECONDS)
                used = processor_times(self._pids())
            for _ in range(_TURNS_OF_A_RELAY):
                await asyncio.sleep(0)
            # A thread that spins would cost the whole wait every time, until it is seen asleep.
            self._spinning = set(filter(is_busy, self._spinning))
            threads = threads_of(used) - self._spinning
            busy, waiting_since = set(filter(is_busy, threads)), real_seconds()
            self._spinning |= await wait_until_idle(busy, deadline)
            talking_seconds += waiting_since - started
            used_before, used = used, processor_times(self._pids())
            # This also holds the processes that have begun or ended meanwhile.
            running = {pid for pid, _ in used.items() ^ used_before.items()}
            self._restless = self._restless & running | set(map(pid_of, self._spinning))
            if talking_seconds > _MOST_RESTLESS_SECONDS:
                self._restless |= running
            awaits_reply = awaits_replies and any(
                started - sent < _REPLY_SECONDS for sent in self.traffic.unanswered.values()
            )
            awaits_reply |= bool(self._questions and self._questions.open)
            has_worked = bool(running - self._restless or (known and threads - known))
            is_calm = activity == self._activity() and not (awaits_reply or has_worked)
            calm_rounds = calm_rounds + 1 if is_calm else 0
            if talking_seconds > _MOST_TALKING_SECONDS or self.traffic.cut_count > last_cut:
                return
            if awaits_reply:
                await asyncio.sleep(_REPLY_POLL_SECONDS)
                talking_seconds += _REPLY_POLL_SECONDS

    def is_busy(self, program: Program) -> bool:
        """Whether one of its threads has been working for so long that we no longer wait for it."""
        return bool(self._spinning & threads_of(pids_of([program])))

    async def end(self, group: Group) -> None:
        """Ends the app before its stores, so that it never sees them go."""
        # A restart that came meanwhile would leave a process that nobody ends.
        async with self._restarting:
            for program in reversed(group.programs):
                await asyncio.to_thread(program.stop)
            if group in self.groups:
                self.groups.remove(group)
        for program in group.programs:
            program.remove_files()
        for relay in group.relays:
            await relay.close()
        for folder in group.temporary_folders:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        self.sqlite.forget_deliveries()
        if all(each.command.is_store for each in self.programs):
            self.guard.addresses.forget_names()
        if not self.relays:
            self.traffic = self._new_traffic()

    async def remove_files_of(self, group: Group) -> list[str]:
        """For a group that has ended. Returns what was removed."""
        if not group.run:
            return []
        removed = self.guard.files.created.remove(group.run)
        # What holds a date from the future would mislead the next run.
        changed = [path for path, was in group.throwaway_files.items() if version_of(path) != was]
        for path in changed if self.clock and self.clock.is_ahead else ():
            with suppress(OSError):
                os.unlink(path)
                removed.append(path)
        return removed

    async def close(self) -> None:
        while self.groups:
            await self.end(self.groups[-1])
        if self.clock:
            self._shortening.cancel()
            await asyncio.wait([self._shortening])
        if self._questions:
            await self._questions.close()
        if self._folder:
            self._guardian.dismiss()
            shutil.rmtree(self._folder, ignore_errors=True)

    def _new_traffic(self) -> Traffic:
        return Traffic(lambda step: self.trace.note("step", str(step)))

    async def _shorten_outputs(self) -> None:
        while True:
            await asyncio.sleep(_OUTPUT_CHECK_SECONDS)
            for program in self.programs:
                program.output.shorten()

    def _activity(self) -> int:
        """It rises whenever a program takes a step or asks a question."""
        return self.traffic.step_count + (self._questions.asked if self._questions else 0)

    def _note_change(self) -> None:
        self.changes += 1
        self._is_ours = {}
        self._guardian.watch(program.family for program in self.programs if program.family)

    def _pids(self) -> list[int]:
        """Quicker than each family's `members`, and enough where nobody is signalled."""
        sessions = {program.family.session for program in self.programs if program.family}
        if not sessions:
            return []
        known = self._is_ours
        self._is_ours = is_ours = {}
        for pid in psutil.pids():
            with suppress(psutil.Error, OSError):
                if pid in known:
                    is_ours[pid] = known[pid]
                else:
                    in_session = os.getsid(pid) in sessions
                    is_ours[pid] = in_session or is_ours.get(psutil.Process(pid).ppid(), False)
        # A daemon leaves its session and its parent, but a jump wakes it all the same.
        woken = self.clock.sleepers.last_woken if self.clock else set()
        return [pid for pid, ours in is_ours.items() if ours or pid in woken]


def require_running(programs: Iterable[Program]) -> None:
    for program in programs:
        if program.has_exited_by_itself:
            raise ProcessFailed(program.describe())
