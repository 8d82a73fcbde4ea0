"""The relay itself: it passes bytes both ways, until a trap springs on one of them."""

import asyncio
import os
import secrets
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from arcade_emulator.defaults import DEFAULT_HOST
from arcade_harness.relay.peer import Peer
from arcade_harness.relay.protocols import PROTOCOLS
from arcade_harness.relay.protocols.base import Statement
from arcade_harness.relay.protocols.http import error_answer
from arcade_harness.relay.reader import Reader
from arcade_harness.relay.steps import Poll
from arcade_harness.relay.traffic import Traffic, Trap

Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]

_CHUNK = 256 * 1024
_MOST_WAITING_CHUNKS = 64
_MOST_HELD_BACK = 4 * _CHUNK
# Some messages get no reply, and a reply may come in parts.
_REPLY_SECONDS = 2
_REST_OF_REPLY_SECONDS = 0.02
_LONGEST_EMPTY_REPLY = len(b"*-1\r\n")
# A process that was sent to the relay and has not come by then has been killed.
_ARRIVAL_SECONDS = 1


async def open_connection(peer: Peer) -> Streams:
    if peer.port:
        return await asyncio.open_connection(*peer)
    is_abstract = peer.host.startswith("@")
    return await asyncio.open_unix_connection(f"\0{peer.host[1:]}" if is_abstract else peer.host)


class Relay:
    def __init__(
        self, name: str, store: Peer, protocol: str, traffic: Traffic, is_known_store: bool = False
    ) -> None:
        """If `protocol` is empty, the first bytes of each connection tell it."""
        self._is_known_store = is_known_store
        self.addresses: dict[str, Peer] = {}
        self._servers: list[asyncio.Server] = []
        self._opening = asyncio.Lock()
        self.name = name
        self.store = store
        self.protocol = protocol
        self.traffic = traffic
        self.has_been_used = False
        self.databases: dict[str, str] = {}
        """The name in reports of each of the store's databases. No transaction spans two."""
        self._connections: set[asyncio.Task[None]] = set()
        self._opened_ahead: list[Streams] = []

    @property
    def is_store(self) -> bool:
        """If we cannot read its messages, only its URL or its port tells it from a service."""
        if self.protocol:
            return PROTOCOLS[self.protocol].is_store
        return self._is_known_store or any(
            self.store.port in each.usual_ports.values()
            for each in PROTOCOLS.values()
            if each.is_store
        )

    async def start(self, socket_folder: Path | None = None) -> None:
        """A Unix socket can connect only to another, so such a store's relay needs a folder."""
        self._socket_folder = socket_folder
        self.address = await self.address_for("")

    async def address_for(self, sender: str) -> Peer:
        """Each program gets an address of its own, which tells whose a connection is."""
        async with self._opening:
            if sender not in self.addresses:
                self.addresses[sender] = await self._listen(partial(self._accept, sender))
        return self.addresses[sender]

    async def _listen(self, accept: Callable[..., None]) -> Peer:
        if self._socket_folder:
            path = self._socket_folder / secrets.token_hex(8)
            self._servers.append(await asyncio.start_unix_server(accept, path))
            # The store takes whoever comes through here for our own user.
            path.chmod(0o600)
            return Peer(os.fspath(path), 0)
        self._servers.append(await asyncio.start_server(accept, DEFAULT_HOST, 0, backlog=1024))
        return Peer(DEFAULT_HOST, self._servers[-1].sockets[0].getsockname()[1])

    async def connect_ahead(self) -> None:
        """Connects to the store for a client that is about to come. If that raises, the client
        can be given the error that it would have met with no relay."""
        streams = await open_connection(self.store)
        self._opened_ahead.append(streams)
        asyncio.get_running_loop().call_later(_ARRIVAL_SECONDS, self._drop_if_unused, streams)

    async def connect(self) -> Streams:
        return self._opened_ahead.pop() if self._opened_ahead else await open_connection(self.store)

    def name_of(self, database: str) -> str:
        is_first = not self.databases
        return self.databases.setdefault(
            database, self.name if is_first else f"{self.name}/{database}"
        )

    async def close(self) -> None:
        for server in self._servers:
            server.close()
        for streams in list(self._opened_ahead):
            self._drop_if_unused(streams)
        for task in self._connections:
            task.cancel()
        await asyncio.gather(*self._connections, return_exceptions=True)
        # The sockets close on the loop's next turn.
        await asyncio.sleep(0)

    def _drop_if_unused(self, streams: Streams) -> None:
        if streams in self._opened_ahead:
            self._opened_ahead.remove(streams)
            streams[1].close()

    def _accept(
        self, sender: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self.has_been_used = True
        task = asyncio.create_task(_Connection(self, sender, reader, writer).run())
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)
        task.add_done_callback(lambda _: writer.close())


class _Connection:
    def __init__(
        self, relay: Relay, sender: str, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        self._relay, self._sender = relay, sender
        self._from_app, self._to_app = reader, writer
        self._reader = Reader(relay.protocol, self._note_reading_error)
        # What comes after a held step waits here, and is still seen to have come.
        self._waiting: asyncio.Queue[tuple[bytes, Trap | None]] = asyncio.Queue(
            _MOST_WAITING_CHUNKS
        )
        self._polls = frozenset[Poll]()
        self._has_open_work = False
        self._in_transaction = False
        self._has_open_change = False
        self._awaits_job = False
        self._losing_reply: Trap | None = None
        self._ended = asyncio.Event()

    async def run(self) -> None:
        try:
            from_store, to_store = await self._relay.connect()
        except OSError:
            return
        parts = [self._read_app(), self._write_store(to_store), self._pass_replies(from_store)]
        tasks = [asyncio.ensure_future(part) for part in parts]
        for task in tasks:
            task.add_done_callback(self._end_on_error)
        try:
            await self._ended.wait()
        finally:
            self._relay.traffic.unanswered.pop(self, None)
            to_store.close()
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    def _end_on_error(self, task: asyncio.Future[None]) -> None:
        if not task.cancelled() and task.exception():
            self._cut()

    def _note_reading_error(self, error: Exception) -> None:
        # The error's text may quote the message, which may hold a credential.
        self._relay.traffic.reading_error = (
            f"a bug in arcade-emulator ({type(error).__name__}) kept it from reading the app's "
            f"messages to {self._relay.name}"
        )

    def _cut(self) -> None:
        if (trap := self._losing_reply) and not trap.has_cut:
            trap.has_cut = True
            trap.before_cut()
        self._to_app.transport.abort()
        self._ended.set()

    async def _read_app(self) -> None:
        traffic, unsent = self._relay.traffic, b""
        while chunk := await self._from_app.read(_CHUNK):
            trap, unsent = self._add_step(chunk), unsent + chunk
            # A service must not get the head of a request that may yet be broken.
            may_be_broken = self._reader.is_in_request and (traffic.trap or traffic.failing)
            if trap or not may_be_broken or len(unsent) > _MOST_HELD_BACK:
                await self._waiting.put((unsent, trap))
                unsent = b""
        await self._waiting.put((b"", None))

    def _add_step(self, chunk: bytes) -> Trap | None:
        relay, statements, may_last = self._relay, [], False
        for statement in self._reader.feed(chunk):
            if statement.tool in relay.traffic.reading_tools:
                statement = replace(statement, access="read")
            lasts = self._may_last(statement)
            if self._is_step(statement, chunk):
                statements.append(statement)
                may_last |= lasts
        if not statements:
            return None
        relay.protocol = relay.protocol or self._reader.protocol
        name = relay.name_of(self._reader.database)
        # A commit is as much of a poll as the work that it ends.
        if not statements[0].ends_transaction:
            self._polls = frozenset((self._sender, relay.name, each.shape) for each in statements)
        is_known = relay.traffic.knows_background or relay.traffic.has_mark(chunk)
        polls = frozenset[Poll]() if is_known else self._polls
        trap = relay.traffic.add_step(
            self, name, statements, may_last, relay.is_store, protocol=relay.protocol, polls=polls
        )
        return self._own(trap)

    def _own(self, trap: Trap | None) -> Trap | None:
        """Notes in a trap that has sprung here whose connection this is."""
        if trap:
            address = self._to_app.get_extra_info("peername")
            trap.relay_name, trap.library_name = self._relay.name, self._sender
            trap.client = Peer(*address[:2]) if isinstance(address, tuple) else None
        return trap

    def _may_last(self, statement: Statement) -> bool:
        changes = statement.access != "read"
        if statement.ends_transaction:
            had_open_change, self._has_open_change = self._has_open_change, False
            return changes and (had_open_change or statement.access == "write")
        self._has_open_change |= changes and not statement.begins_transaction
        return changes and not self._in_transaction

    def _is_step(self, statement: Statement, chunk: bytes) -> bool:
        """A poller commits too, so a commit is a step only if it ends one."""
        relay = self._relay
        is_background = relay.traffic.is_background(self._sender, relay.name, statement, chunk)
        self._awaits_job = is_background and statement.asks_for_job
        if statement.ends_transaction:
            self._in_transaction = False
            had_open_work, self._has_open_work = self._has_open_work, False
            return had_open_work or (statement.access == "write" and not is_background)
        if statement.begins_transaction:
            # To break it is the same as to break what follows it.
            self._has_open_work, self._in_transaction = False, True
            return False
        self._has_open_work |= not is_background
        return not is_background

    async def _write_store(self, to_store: asyncio.StreamWriter) -> None:
        while True:
            chunk, trap = await self._waiting.get()
            if not chunk:
                return to_store.write_eof()
            if trap:
                await trap.released.wait()
            if pause := self._relay.traffic.held.get(self._relay.name):
                await pause.wait()
            if (trap and trap.action == "cut") or self._relay.name in self._relay.traffic.failing:
                self._relay.traffic.cut_count += 1
                status = trap.status if trap else 0
                if status := status or self._relay.traffic.failing.get(self._relay.name, 0):
                    self._to_app.write(error_answer(status))
                    return self._ended.set()
                return self._cut()
            if trap and trap.action == "lose_reply":
                self._losing_reply = trap
                asyncio.get_running_loop().call_later(_REPLY_SECONDS, self._cut)
            to_store.write(chunk)
            await to_store.drain()

    async def _pass_replies(self, from_store: asyncio.StreamReader) -> None:
        while reply := await from_store.read(_CHUNK):
            if self._losing_reply:
                asyncio.get_running_loop().call_later(_REST_OF_REPLY_SECONDS, self._cut)
                continue
            has_job = self._awaits_job and len(reply) > _LONGEST_EMPTY_REPLY
            if has_job and (trap := self._own(self._relay.traffic.add_taken_job())):
                await trap.released.wait()
            self._relay.traffic.unanswered.pop(self, None)
            self._reader.hear(reply)
            self._to_app.write(reply)
            await self._to_app.drain()
        if self._losing_reply:
            self._cut()
        self._ended.set()
