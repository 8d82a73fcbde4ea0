"""The two places where a test's world can be: a server of our own, or one that is running."""

from contextlib import suppress
from dataclasses import dataclass

from aiohttp.typedefs import Middleware

from arcade_emulator.defaults import DEFAULT_API_KEY, client_variables
from arcade_emulator.protocol.errors import StartError
from arcade_emulator.protocol.settings import Hooks
from arcade_emulator.server import Options, Server
from arcade_harness.backend.api_client import ApiClient
from arcade_harness.errors import ArcadeError, InvalidInput
from arcade_harness.inputs.arguments import receiver_url

# A server that is silent must not keep a run from starting, or from ending.
_ANSWER_SECONDS = 10


@dataclass
class Emulator:
    origin: str
    api: ApiClient
    project_keys: dict[str, str]
    """The API key of each project, by `org_id/project_id`. The first is the test's own."""
    server: Server | None = None
    """None if it runs in another process."""
    joined: bool = False
    """Whether the world was there before us, and so is neither reset nor ended."""

    @property
    def api_key(self) -> str:
        return next(iter(self.project_keys.values()))

    @property
    def project(self) -> str:
        return next(iter(self.project_keys))

    @property
    def variables(self) -> dict[str, str]:
        return client_variables(self.origin, self.api_key, *self.project.split("/"))

    async def close(self) -> None:
        try:
            if self.server:
                await self.server.stop()
            elif not self.joined:
                # A server that has gone has taken the world with it.
                with suppress(ArcadeError):
                    key = {"authorization": self.api_key}
                    await self.api.fetch("DELETE", "/_emulator/world", None, key, _ANSWER_SECONDS)
        finally:
            await self.api.close()


async def start_own_server(options: Options, hooks: Hooks, outermost: Middleware) -> Emulator:
    try:
        server = Server(options, hooks)
        server.app.middlewares.insert(0, outermost)
        await server.start()
    except StartError as error:
        raise InvalidInput(str(error)) from None
    return Emulator(server.origin, ApiClient(server.origin), server.project_keys, server)


async def open_world_at(server_url: str, server_key: str | None, join: bool) -> Emulator:
    try:
        origin = receiver_url(server_url, "/").rstrip("/")
    except InvalidInput as error:
        raise InvalidInput(f"The emulator's server: {error}") from None
    api, key = ApiClient(origin), {"authorization": (server_key or DEFAULT_API_KEY).strip()}
    try:
        if join:
            reply = await api.fetch("GET", "/_emulator/world", None, key, _ANSWER_SECONDS)
        else:
            # A reset that the test posts by itself comes back to these settings.
            settings = b'{"clock":"frozen","preload":false,"allowed_hosts":[]}'
            reply = await api.fetch("POST", "/_emulator/worlds", settings, key, _ANSWER_SECONDS)
        if reply.status == 401:
            raise ArcadeError(
                f"The emulator at {origin} has another API key. Give it as "
                "ARCADE_EMULATOR_API_KEY for pytest, or as emulate(server_key=...)",
                reply.status,
            )
        world = reply.read()
    except BaseException:
        await api.close()
        raise
    project = f"{world['org_id']}/{world['project_id']}"
    api_key = key["authorization"] if join else world["api_key"]
    return Emulator(origin, api, {project: api_key}, joined=join)
