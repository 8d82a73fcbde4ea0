"""Routes for the app that `serve --start` runs."""

from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.protocol.errors import Conflict
from arcade_emulator.protocol.started_app import AppProcesses
from arcade_emulator.protocol.wire import Input

routes = RouteTable()
# Its commands and its output may hold the first project's key and secrets.
_APP = "the started app"


@routes.world_control("GET /app")
async def get_app(call: Call) -> AppProcesses:
    """The commands that were started for this world. Only the server's own world has any."""
    call.access.require_first_project(_APP)
    app = call.world.started_app
    return AppProcesses(await app.processes() if app else [])


@routes.world_control("POST /app/restart")
async def restart_app(call: Call, body: Input) -> AppProcesses:
    """Kills the app's processes and starts them again. Its services keep running."""
    call.access.require_first_project(_APP)
    if call.world.started_app is None:
        raise Conflict("No app was started for this world; give `serve` the option --start")
    await call.world.started_app.restart()
    return await get_app(call)
