"""Puts together the thread, the emulator and the proxy."""

from __future__ import annotations

import socket
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from yarl import URL

from arcade_emulator.protocol.settings import Hooks, Settings
from arcade_emulator.protocol.urls import is_loopback
from arcade_emulator.server import Options
from arcade_harness.backend.emulators import Emulator, open_world_at, start_own_server
from arcade_harness.backend.request_counts import RequestCounts
from arcade_harness.backend.sockets import require_loopback
from arcade_harness.backend.termination import before_termination
from arcade_harness.backend.thread import LoopThread
from arcade_harness.errors import InvalidInput
from arcade_harness.hosting.ports import own_ports
from arcade_harness.hosting.proxy import ReceiverProxy
from arcade_harness.output.console import show_progress

if TYPE_CHECKING:
    from arcade_harness.processes.host import ProcessHost

T = TypeVar("T")


class Backend:
    """Lasts for a whole pytest process, so the origin and the key do too."""

    def __init__(
        self,
        *,
        config: Path | None = None,
        server_url: str | None = None,
        server_key: str | None = None,
        join_world: bool = False,
        reserved: socket.socket | None = None,
        note_outside_tests: str = "",
        find_scratch_folders: Callable[[], list[Path]] = list,
    ) -> None:
        """`join_world` works in the world that `server_key` opens, and never resets it.

        `note_outside_tests` is added to each error that our own server gives between tests.
        `find_scratch_folders` returns folders in which nothing is the user's.
        """
        if config and server_url:
            raise InvalidInput(
                "A config file cannot be used with a running server, where each test's world "
                "starts empty; leave out one of the two"
            )
        require_loopback()
        self.has_session = self.freezes_time = False
        self.requests = RequestCounts(lambda: self.has_session, note_outside_tests)
        self.find_scratch_folders = find_scratch_folders
        self.preloads = config is not None
        self._last_reset: tuple[dict[str, Any], int] | None = None
        self.proxy = ReceiverProxy()
        self.process_host: ProcessHost | None = None
        """It is made when the first program or relay is asked for."""
        with ExitStack() as undo:
            self._thread = LoopThread()
            undo.callback(self._thread.stop)
            self.submit(self.proxy.start()).result()
            undo.callback(lambda: self.submit(self.proxy.stop()).result())
            if server_url:
                opening = open_world_at(server_url, server_key, join_world)
            else:
                opening = self._start_own_server(config, reserved)
            self.emulator = self.submit(opening).result()
            undo.callback(self._close_emulator)
            if server_url and not join_world:
                # Otherwise the world would stay on the shared server, and count against its limit.
                undo.enter_context(before_termination(self._close_emulator))
            undo.callback(self._end_processes)
            self._undo = undo.pop_all()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Runs a coroutine on the harness's own thread."""
        return self._thread.submit(work)

    def close(self) -> None:
        self._undo.close()

    def _end_processes(self) -> None:
        if self.process_host:
            self.submit(self.process_host.close()).result()

    def note_reset(self, settings: dict[str, Any], requests_before: int) -> None:
        """For a reset that has succeeded. `requests_before` is the count from before it."""
        self._last_reset = settings, requests_before + 1

    def is_fresh(self, settings: dict[str, Any]) -> bool:
        """Whether the last request that our own server has seen was such a reset."""
        return bool(self.emulator.server) and self._last_reset == (
            settings,
            self.requests.total,
        )

    def shares_clock(self, url: URL) -> bool:
        """Whether a URL leads to a server in this process while its time is frozen."""
        frozen = self.has_session and self.freezes_time
        return frozen and is_loopback(url.host or "") and url.port in own_ports()

    async def _start_own_server(
        self, config: Path | None, reserved: socket.socket | None
    ) -> Emulator:
        options = Options(
            port=0,
            reserved=reserved,
            config=config,
            settings=Settings(clock="frozen", allowed_hosts=[], preload=False),
        )
        hooks = Hooks(shares_clock=self.shares_clock, on_progress=show_progress)
        return await start_own_server(options, hooks, self.requests.watch)

    def _close_emulator(self) -> None:
        self.submit(self.emulator.close()).result()
