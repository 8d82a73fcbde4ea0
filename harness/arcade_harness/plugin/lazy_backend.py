"""The backend of a pytest process. It has an address before it starts, and starts when asked."""

from __future__ import annotations

import json
import os
import select
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from arcade_emulator import defaults

if TYPE_CHECKING:
    from arcade_harness.backend.backend import Backend

EARLY_ENV_NOTE = (
    "Under pytest, ARCADE_API_KEY, ARCADE_BASE_URL and their relatives lead to arcade-emulator, "
    "also outside the `arcade` fixture. If this call was meant for the real service, set "
    "`arcade_early_env = false` in your pytest configuration"
)


class LazyBackend:
    def __init__(
        self,
        config_file: Path | None,
        server_url: str | None,
        find_scratch_folders: Callable[[], list[Path]],
    ) -> None:
        self._find_scratch_folders = find_scratch_folders
        self._config_file = config_file
        self._server_url = server_url
        self._backend: Backend | None = None
        self._port: _HeldPort | None = None
        self._lock = threading.Lock()
        self._pid = os.getpid()
        self.failure = ""
        """Why the variables do not lead to an emulator, if they do not."""

    @property
    def requests_outside_tests(self) -> int:
        return self._backend.requests.outside_tests if self._backend else 0

    def get(self) -> Backend:
        """Raises if it cannot start. Each call tries again, as a fixture may start the server."""
        if self._pid != os.getpid():
            # pytest-forked runs each test in a child, which has none of the parent's threads.
            self._pid, self._lock = os.getpid(), threading.Lock()
            self._backend = self._port = None
        backend = self._start()
        if self._port and not self._server_url:
            self._port.stop_watching()
        return backend

    def early_variables(self) -> dict[str, str]:
        """Never raises: a test that does not need the emulator must not fail for lack of it."""
        if self._server_url or self._config_file:
            # Only the server or the file knows the key.
            try:
                return self._start().emulator.variables
            except Exception as error:
                self.failure = str(error)
        try:
            self._port = _HeldPort(self._take_over_port)
        except OSError as error:
            self.failure = f"No port can be opened: {error}"
        return defaults.client_variables(
            # Nothing can listen on port 0.
            self._port.origin if self._port else f"http://{defaults.DEFAULT_HOST}:0",
            defaults.DEFAULT_API_KEY,
            defaults.DEFAULT_ORG_ID,
            defaults.DEFAULT_PROJECT_ID,
        )

    def close(self) -> None:
        if self._port:
            self._port.close()
        if self._backend:
            self._backend.close()

    def _start(self) -> Backend:
        with self._lock, ExitStack() as undo:
            if self._backend is None:
                from arcade_harness.backend.backend import Backend
                from arcade_harness.backend.sockets import require_loopback

                require_loopback()
                reserved = None
                if self._port and not self._server_url:
                    # A server that fails to start closes its socket, so it gets a copy.
                    reserved = undo.enter_context(self._port.listener.dup())
                self._backend = Backend(
                    config=self._config_file,
                    server_url=self._server_url,
                    server_key=os.environ.get("ARCADE_EMULATOR_API_KEY"),
                    reserved=reserved,
                    note_outside_tests=EARLY_ENV_NOTE,
                    find_scratch_folders=self._find_scratch_folders,
                )
                undo.pop_all()
            return self._backend

    def _take_over_port(self) -> str | None:
        if not self._server_url:
            try:
                self._start()
            except Exception as error:
                self.failure = str(error)
            else:
                return None
        return f"{self.failure}. {EARLY_ENV_NOTE}"


class _HeldPort:
    """A listening port. Its first client waits in the backlog while the server starts."""

    def __init__(self, start_server: Callable[[], str | None]) -> None:
        """`start_server` returns None once a server has the port, or else what to tell clients."""
        self._start_server = start_server
        self.listener = socket.create_server((defaults.DEFAULT_HOST, 0))
        self.origin = f"http://{defaults.DEFAULT_HOST}:{self.listener.getsockname()[1]}"
        self._stop_reader, self._stop_writer = socket.socketpair()
        self._thread = threading.Thread(target=self._watch, name="arcade-port", daemon=True)
        self._thread.start()

    def stop_watching(self) -> None:
        if self._thread.is_alive():
            self._stop_writer.send(b"!")
            self._thread.join()

    def close(self) -> None:
        self.stop_watching()
        for each in (self.listener, self._stop_reader, self._stop_writer):
            each.close()

    def _watch(self) -> None:
        watched = [self.listener, self._stop_reader]
        while self._stop_reader not in select.select(watched, [], [])[0]:
            refusal = self._start_server()
            if refusal is None:
                return
            with suppress(OSError):
                self._refuse(refusal)

    def _refuse(self, message: str) -> None:
        body = json.dumps({"name": "unavailable", "message": message})
        connection, _ = self.listener.accept()
        with connection:
            connection.settimeout(1)
            connection.recv(65536)
            connection.sendall(
                "HTTP/1.1 503 Service Unavailable\r\ncontent-type: application/json\r\n"
                f"x-should-retry: false\r\nconnection: close\r\ncontent-length: {len(body)}\r\n"
                f"\r\n{body}".encode()
            )
            # Closing with a part of the request unread would reset the connection.
            while connection.recv(65536):
                pass
