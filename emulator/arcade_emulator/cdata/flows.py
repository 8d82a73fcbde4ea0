"""Takes messages in, and runs their flows off the server's thread."""

from __future__ import annotations

import asyncio
import logging
import threading
from collections import defaultdict
from concurrent.futures import Future
from pathlib import Path
from typing import TYPE_CHECKING

from arcade_emulator.cdata.connector import MESSAGE_PREFIX, Connector
from arcade_emulator.cdata.messages import NO_PROJECT, FlowError, Message
from arcade_emulator.core.runner import STALL_SECONDS
from arcade_emulator.core.world import World
from arcade_emulator.protocol.errors import Conflict, Refusal

if TYPE_CHECKING:
    from arcade_emulator.cdata.flow import Flow

log = logging.getLogger("arcade_emulator")

_MAX_ERROR = 2000
RowsAndError = tuple[int, str | None]
"""The rows that were upserted, and the error."""


class Flows:
    def __init__(self, connectors: dict[str, Connector]) -> None:
        self.connectors = connectors
        self._under_way: dict[str, asyncio.Task[None]] = {}
        # Messages for one database take turns as they arrived, so the last one to come wins.
        self._turns: dict[object, asyncio.Lock] = defaultdict(asyncio.Lock)

    def start(self, world: World) -> None:
        """Takes up what a stop or a crash cut off. An upsert is safe to repeat."""
        self.world = world
        for connector in self.connectors.values():
            connector.remove_partial_files()
        for message in world.records.all(Message, NO_PROJECT).values():
            if message.status == "pending" and message.connector in self.connectors:
                self._queue(message)

    async def stop(self) -> None:
        for task in self._under_way.values():
            task.cancel()
        await asyncio.gather(*self._under_way.values(), return_exceptions=True)

    def accept(self, connector: Connector, user: str, body: bytes) -> Message:
        world = self.world
        message_id = world.new_id(MESSAGE_PREFIX)
        file = connector.write_file(message_id, body)
        message = Message(
            id=message_id,
            project=NO_PROJECT,
            connector=connector.name,
            user=user,
            received_at=world.clock.now(),
            file=str(file),
        )
        try:
            world.transact(lambda: world.records.save(message))
        except Refusal:
            # The sender is refused and will try again, which would make a second file.
            (connector.folder / file).unlink()
            raise
        self._queue(message)
        return message

    def resend(self, message: Message) -> None:
        """Only inside a transaction."""
        if message.id in self._under_way:
            raise Conflict(f"The message `{message.id}` is in its flow already")
        message.status, message.error, message.rows = "pending", None, 0
        message.forget_at = None
        self.world.records.touch(message)
        self._queue(message)

    async def wait_for_forgotten(self) -> None:
        """After a reset: a thread cannot be stopped, and it must not write into the next test."""
        if tasks := [task for id, task in self._under_way.items() if not self._pending(id)]:
            await asyncio.wait(tasks)

    def _pending(self, message_id: str) -> Message | None:
        # Looked up anew after each wait, since a reset or a rollback replaces the records.
        message = None if self.world.closed else self.world.records.find(Message, message_id)
        return message if message and message.status == "pending" else None

    def _queue(self, message: Message) -> None:
        task = asyncio.create_task(self._run(self.connectors[message.connector], message.id))
        self._under_way[message.id] = task
        self.world.runner.wait_for(task)

    async def _run(self, connector: Connector, message_id: str) -> None:
        flow = connector.flow
        outcome: RowsAndError = (0, None)
        try:
            async with self._turns[flow and flow.table.database]:
                if flow and (message := self._pending(message_id)):
                    outcome = await _in_thread(flow, connector.folder / message.file)
                # The turn lasts until the outcome is stored. A message that is still pending in
                # the store runs again after a restart, and would overwrite any that followed it.
                while self._pending(message_id):
                    try:
                        self.world.transact(lambda: self._record(connector, message_id, outcome))
                    except Refusal:
                        await asyncio.sleep(STALL_SECONDS)
        finally:
            del self._under_way[message_id]

    def _record(self, connector: Connector, message_id: str, outcome: RowsAndError) -> None:
        message = self._pending(message_id)
        if message is None:
            return
        message.rows, message.error = outcome
        message.runs += 1
        if message.error:
            message.status = "failed"
            log.warning("%s: message %s failed: %s", connector.name, message_id, message.error)
        else:
            message.status = "skipped" if connector.flow and not message.rows else "succeeded"
            # Like an event, it is still there at the cutoff itself.
            message.forget_at = self.world.clock.now() + self.world.settings.retention.micros + 1
        self.world.records.touch(message)


async def _in_thread(flow: Flow, file: Path) -> RowsAndError:
    done: Future[RowsAndError] = Future()
    done.set_running_or_notify_cancel()
    # An executor's threads would keep the process alive while a database hangs.
    threading.Thread(
        target=lambda: done.set_result(_attempt(flow, file)), name="cdata-flow", daemon=True
    ).start()
    return await asyncio.wrap_future(done)


def _attempt(flow: Flow, file: Path) -> RowsAndError:
    try:
        return flow.run(file), None
    except FlowError as error:
        cause = str(error)
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
    # The cause may quote the sender's text, and it goes to a terminal.
    return 0, "".join(c if c.isprintable() else ascii(c)[1:-1] for c in cause[:_MAX_ERROR])
