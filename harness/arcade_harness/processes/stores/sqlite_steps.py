"""Makes each write transaction in a SQLite file a step, as a relay does with each statement.

The library asks before a thread takes the write lock, and tells when it drops it. Nothing is known
of a transaction before it has ended, so a step is known by its number among those in its file.
"""

import asyncio
import errno
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from arcade_harness.output.text import printable, shortened
from arcade_harness.processes.group import Group
from arcade_harness.processes.guard.advice import shown_path
from arcade_harness.processes.guard.questions import Answer, Later
from arcade_harness.processes.programs.program import Program
from arcade_harness.processes.stores.sqlite_copy import tables_in
from arcade_harness.relay.protocols.base import LONGEST_SHOWN, SQLITE, Statement
from arcade_harness.relay.steps import SQLITE_CHANGED, Step, StepName
from arcade_harness.relay.traffic import Traffic, Trap

_GO_ON = Answer()
_LOCKED = Answer(errno.EAGAIN)
"""The lock is refused until SQLite's busy handler gives up, and its pauses take no time."""
_MAKE_WAY = Answer(errno.EINPROGRESS)
"""The lock is refused once, and the thread asks again from the busy handler's pause."""
_MOST_NAMED_STEPS = 50
_SMALL_FILE = 2**20
# A busy handler pauses at once, so a thread that has not done so by then has none.
_SECONDS_TO_PAUSE = 2


def name_of_file(path: str, group: Group) -> str:
    """The same in every run."""
    folder = group.variables.get("TMPDIR")
    if folder and Path(path).is_relative_to(Path(folder).resolve()):
        return f"$TMPDIR/{shown_path(path, Path(folder).resolve())}"
    return shown_path(path, group.folder)


@dataclass
class _Transaction:
    path: str
    store: str
    shape: str
    recording: list[Step]
    """The traffic's list of steps when it began. We never hear of one that is killed."""
    tables_before: dict[str, int] | None = None
    trap: Trap | None = None
    """The one that has sprung on it. Its step has then been added already."""
    has_paused: asyncio.Event | None = None


class SqliteSteps:
    def __init__(self, traffic: Callable[[], Traffic]) -> None:
        self._traffic = traffic
        self._transactions: dict[tuple[str, str], _Transaction] = {}
        self._cuts: dict[tuple[str, str], Trap] = {}
        self._named_steps: list[Step] | None = None
        self._next_texts: dict[tuple[str, ...], str] = {}
        """After each beginning of an earlier delivery: what its next transaction has changed."""

    def name_tables(self, only_if_small: bool = False) -> None:
        """Until the traffic starts a new list of steps. It costs two copies of a file for each."""
        self._named_steps, self._only_if_small = self._traffic().steps, only_if_small

    def forget_deliveries(self) -> None:
        """The next app may have a file of the same name, and other transactions."""
        self._next_texts.clear()

    def polled_files(self) -> list[str]:
        """Those in which one of the recorded steps cannot be told from what an idle app does."""
        traffic = self._traffic()
        steps = (step for step in traffic.steps if step.is_in_sqlite)
        return sorted(
            {step.store for step in steps if ("", step.store, step.shape) in traffic.polls}
        )

    async def answer(
        self, group: Group, program: Program, event: str, path: str, thread: str
    ) -> Answer | Later:
        path = path.removesuffix("-shm")
        if program.role != "service":
            group.sqlite_files.add(path)
        if not group.relays_steps_of(program):
            return _GO_ON
        key = path, thread
        cut = self._cuts.get(key)
        if event == "lock again" and cut and cut.attempt and not cut.attempt.done():
            return _LOCKED
        if event.startswith("lock"):
            steps, known = self._traffic().steps, self._transactions.get(key)
            if not (known and known.trap and known.recording is steps):
                # A worker's steps may come before or after those that the listener takes later.
                shape = f"{SQLITE} {'listener' if program.has_listened else 'worker'}"
                store = name_of_file(path, group)
                self._transactions[key] = _Transaction(path, store, shape, steps)
            return await self._begin(key, program)
        if event == "pause":
            return self._pause(key)
        if transaction := self._transactions.pop(key, None):
            return await self._end(transaction, program, has_changed=event == "changed")
        return _GO_ON

    async def _begin(self, key: tuple[str, str], program: Program) -> Answer | Later:
        traffic, transaction = self._traffic(), self._transactions[key]
        if not transaction.trap and (text := self._text_if_awaited(transaction)):
            statement = Statement(text, transaction.shape)
            if trap := self._add_step(transaction, program, statement, True, can_be_held=True):
                return Later(lambda: self._hold(key, trap))
        if traffic.steps is self._named_steps and len(traffic.steps) < _MOST_NAMED_STEPS:
            largest = _SMALL_FILE if self._only_if_small else math.inf
            transaction.tables_before = await asyncio.to_thread(
                tables_in, transaction.path, largest
            )
        if transaction.store in traffic.held:
            return Later(lambda: self._let_in(key))
        return await self._let_in(key)

    def _text_if_awaited(self, transaction: _Transaction) -> str:
        """Any other step is added when it ends, since only then is it known what it did."""
        traffic, store, shape = self._traffic(), transaction.store, transaction.shape
        if not traffic.trap or _waits_for_end(traffic.trap):
            return ""
        so_far = self._so_far(transaction)
        text = self._next_texts.get((store, shape, *so_far), "a transaction")
        step = Step(store, text, shape, occurrence=len(so_far))
        return text if traffic.trap.is_for(step, traffic.steps) else ""

    def _so_far(self, transaction: _Transaction) -> list[str]:
        kind = transaction.store, transaction.shape
        return [each.text for each in self._traffic().steps if (each.store, each.shape) == kind]

    async def _hold(self, key: tuple[str, str], trap: Trap) -> Answer:
        """A thread that waits here has a mutex that its process's other threads need, and with a
        rollback journal a read lock that keeps anybody from committing. So it can be sent to wait
        in its busy handler instead, where it has neither."""
        must_make_way, held = asyncio.Event(), self._transactions[key]
        has_paused = held.has_paused = asyncio.Event()

        async def make_way() -> bool:
            is_waited_for = any(
                other is not held and other.path == held.path and other.recording is held.recording
                for other in self._transactions.values()
            )
            must_make_way.set()
            await _any_of(has_paused, seconds=_SECONDS_TO_PAUSE)
            if has_paused.is_set():
                return True
            self._transactions.pop(key, None)
            # If a rival could wait for it, the app has a busy handler. Then this transaction has
            # given up because it had read already, as it would in any race.
            return is_waited_for

        trap.make_way = make_way
        await _any_of(trap.released, must_make_way)
        return await self._let_in(key) if trap.released.is_set() else _MAKE_WAY

    def _pause(self, key: tuple[str, str]) -> Answer | Later:
        transaction = self._transactions.get(key)
        if not (transaction and transaction.has_paused and (trap := transaction.trap)):
            return _GO_ON
        transaction.has_paused.set()

        async def hold() -> Answer:
            await trap.released.wait()
            return await self._let_in(key)

        return Later(hold)

    async def _let_in(self, key: tuple[str, str]) -> Answer:
        transaction = self._transactions[key]
        if pause := self._traffic().held.get(transaction.store):
            await pause.wait()
        if transaction.trap and transaction.trap.action == "cut":
            self._cuts = {key: transaction.trap}
        elif transaction.store not in self._traffic().failing:
            return _GO_ON
        self._transactions.pop(key, None)
        return _LOCKED

    async def _end(
        self, transaction: _Transaction, program: Program, has_changed: bool
    ) -> Answer | Later:
        traffic = self._traffic()
        if not transaction.trap:
            text = await _describe(transaction) if has_changed else f"{SQLITE_CHANGED}nothing"
            statement = Statement(text, transaction.shape, "write" if has_changed else "unknown")
            is_poll = traffic.is_background("", transaction.store, statement)
            # A poll that finds work looks like any other poll until it has committed.
            if has_changed or not is_poll:
                can_be_held = bool(traffic.trap and _waits_for_end(traffic.trap))
                if has_changed and transaction.tables_before is not None:
                    beginning = transaction.store, transaction.shape, *self._so_far(transaction)
                    self._next_texts[beginning] = text
                self._add_step(transaction, program, statement, has_changed, can_be_held)
        if not (trap := transaction.trap):
            return _GO_ON

        async def finish() -> Answer:
            await trap.released.wait()
            # SQLite has no reply that could be lost, but the app can die before it hears.
            if trap.action == "lose_reply":
                trap.has_cut = True
                trap.before_cut()
            return _GO_ON

        return Later(finish) if _waits_for_end(trap) or trap.released.is_set() else _GO_ON

    def _add_step(
        self,
        transaction: _Transaction,
        program: Program,
        statement: Statement,
        may_last: bool,
        can_be_held: bool,
    ) -> Trap | None:
        traffic, store = self._traffic(), transaction.store
        trap = traffic.add_step(self, store, [statement], may_last, can_be_held=can_be_held)
        traffic.unanswered.pop(self, None)
        if trap:
            transaction.trap, trap.relay_name, trap.library_name = trap, store, program.library_name
        return trap


def _waits_for_end(trap: Trap) -> bool:
    """Whether it is for a step that is known by its text, and may be done before it is held."""
    return isinstance(trap.wanted, StepName) and trap.wanted.is_after


async def _describe(transaction: _Transaction) -> str:
    before = transaction.tables_before
    after = None if before is None else await asyncio.to_thread(tables_in, transaction.path)
    changed = [name for name in after or () if before and after and before.get(name) != after[name]]
    text = SQLITE_CHANGED + (", ".join(changed) or "the file")
    return shortened(printable(text), LONGEST_SHOWN)


async def _any_of(*events: asyncio.Event, seconds: float | None = None) -> None:
    waits = [asyncio.ensure_future(event.wait()) for event in events]
    try:
        await asyncio.wait(waits, timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for wait in waits:
            wait.cancel()
