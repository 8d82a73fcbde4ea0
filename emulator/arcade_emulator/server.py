"""One server: its socket, its worlds and its routes."""

import asyncio
import os
import socket
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler
from msgspec import Struct, field
from yarl import URL

from arcade_emulator.api.access import Site
from arcade_emulator.api.app import build_app
from arcade_emulator.cdata import add_connectors
from arcade_emulator.cdata.control import ROUTES as CDATA_ROUTES
from arcade_emulator.config.file import Config
from arcade_emulator.dashboard import add_dashboard
from arcade_emulator.defaults import DEFAULT_API_KEY, DEFAULT_HOST, DEFAULT_PORT
from arcade_emulator.protocol.errors import Refusal, StartError
from arcade_emulator.protocol.followers import Follower
from arcade_emulator.protocol.settings import Hooks, Settings
from arcade_emulator.protocol.started_app import StartedApp
from arcade_emulator.protocol.urls import is_loopback
from arcade_emulator.transport.quiet import SILENT
from arcade_emulator.worlds import Worlds


class Options(Struct):
    host: str = DEFAULT_HOST
    port: int = DEFAULT_PORT
    api_key: str | None = None
    public_url: str | None = None
    reserved: socket.socket | None = None
    """A bound socket to serve on, in place of `host` and `port`."""
    config: Path | None = None
    db: Path | None = None
    settings: Settings = field(default_factory=Settings)


class Server:
    def __init__(self, options: Options, hooks: Hooks | None = None) -> None:
        self._options = options
        self.config = Config(options.config, options.api_key)
        if DEFAULT_API_KEY in self.config.keys and not is_loopback(options.host):
            raise StartError(
                f"Refusing to listen on {options.host or 'every address'} with the default API "
                "key; set one of your own with --api-key or ARCADE_EMULATOR_API_KEY"
            )
        self.api_key, project = next(iter(self.config.keys.items()))
        self.org_id, self.project_id = project.split("/")
        self.origin = ""
        self.worlds = Worlds(self.config, options.settings, hooks or Hooks())
        public_url = options.public_url and options.public_url.rstrip("/")
        self.app = build_app(Site(self.worlds, public_url), CDATA_ROUTES)
        add_dashboard(self.app)
        self._runner = web.AppRunner(
            self.app,
            access_log=None,
            logger=SILENT,
            # A client that gives up, as on Ctrl-C, stops its advance.
            handler_cancellation=True,
            shutdown_timeout=0.1,
            # The longest search text must fit in a URL, at up to 12 bytes for each character.
            max_line_size=128 * 1024,
        )

    @property
    def project_keys(self) -> dict[str, str]:
        """The API key of each configured project, by `org_id/project_id`."""
        return {project: key for key, project in self.config.keys.items()}

    @property
    def has_connectors(self) -> bool:
        return self.config.has_cdata

    def now(self) -> int:
        """The main world's time. Any thread may ask."""
        return self.worlds.main.clock.now()

    @property
    def clock_runs(self) -> bool:
        """Whether the main world's clock moves by itself."""
        return self.worlds.main.settings.clock == "running"

    def attach_app(self, app: StartedApp, follower: Follower) -> None:
        """Ties a started app to the main world."""
        self.worlds.main.started_app, self.worlds.main.follower = app, follower

    async def start(self) -> None:
        try:
            await self._start()
        except BaseException:
            await self.stop()
            raise

    async def stop(self) -> None:
        for site in self._runner.sites:
            await site.stop()
        await self.worlds.close()
        if self._runner.server:
            await self._runner.cleanup()

    async def _start(self) -> None:
        if self.config.has_cdata:
            assert self.config.document
            add_connectors(self.app, self.config.document)
        # The port comes first, so that a server which cannot listen has stored and sent nothing.
        listener = self._options.reserved or _listen(self._options.host, self._options.port)
        try:
            self.worlds.open_main(self._options.db)
            if self.worlds.main.runner.has_due_work:
                await self._serve_while_catching_up(listener)
            else:
                await self.worlds.start_main()
                await self._serve(listener)
        except BaseException as error:
            for site in self._runner.sites:
                await site.stop()
            listener.close()
            if isinstance(error, Refusal):
                raise StartError(f"{self._options.db}: {error}") from None
            raise
        host, port = listener.getsockname()[:2]
        shown = {"0.0.0.0": DEFAULT_HOST, "::": "::1"}.get(host, host)
        self.origin = str(URL.build(scheme="http", host=shown, port=port))

    async def _serve(self, listener: socket.socket) -> None:
        await self._runner.setup()
        await web.SockSite(self._runner, listener).start()

    async def _serve_while_catching_up(self, listener: socket.socket) -> None:
        """Health answers at once. Any other request waits until the missed work has run."""
        caught_up = asyncio.Event()

        @web.middleware
        async def wait(request: web.Request, handler: Handler) -> web.StreamResponse:
            if request.path != "/v1/health":
                await caught_up.wait()
            return await handler(request)

        self.app.middlewares.append(wait)
        await self._serve(listener)
        await self.worlds.start_main()
        caught_up.set()


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except (OSError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else error
        raise StartError(f"Cannot listen on {host}:{port}: {cause}") from None
