"""The harness as a context manager, for unittest and scripts."""

from __future__ import annotations

import os
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING

from arcade_harness.backend.backend import Backend
from arcade_harness.backend.session import Session
from arcade_harness.client.project import ProjectApi
from arcade_harness.inputs.settings import Settings
from arcade_harness.interface.arcade import AsyncArcade
from arcade_harness.interface.blocking import Arcade

if TYPE_CHECKING:
    from typing_extensions import Unpack


class emulate:
    """`with emulate() as arcade`, or `async with`. It takes the marker's settings, and either
    a `config` file or the URL and key of a `server` that is already running."""

    def __init__(
        self,
        *,
        config: str | os.PathLike[str] | None = None,
        server: str | None = None,
        server_key: str | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        self._config = Path(config) if config else None
        self._server = server
        self._server_key = server_key
        self._settings = settings

    def __enter__(self) -> Arcade:
        return Arcade(self._open(blocking=True))

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        with self._undo:
            if error is None:
                self._session.check_ending()

    async def __aenter__(self) -> AsyncArcade:
        return self._open(blocking=False)

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        try:
            self._session.dispatcher.cancel_jobs()
            with self._session.guarding():
                await self._session.apps.stop_all()
        finally:
            self.__exit__(kind, error, traceback)

    def _open(self, blocking: bool) -> AsyncArcade:
        with ExitStack() as undo:
            backend = Backend(
                config=self._config, server_url=self._server, server_key=self._server_key
            )
            undo.callback(backend.close)
            self._session = Session(backend, self._settings, blocking=blocking)
            undo.callback(self._session.close)
            self._undo = undo.pop_all()
        return AsyncArcade(ProjectApi(self._session))
