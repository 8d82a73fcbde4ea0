"""`serve` and `exec`."""

from __future__ import annotations

import asyncio
import gc
import json
import shlex
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from arcade_emulator.defaults import DEFAULT_API_KEY, DEFAULT_HOST, DEFAULT_PORT, client_variables
from arcade_emulator.protocol.errors import StartError
from arcade_emulator.protocol.settings import MAX_SPEED, Hooks, Settings
from arcade_emulator.protocol.wire import Duration, Time, Url
from arcade_harness.cli.app_options import (
    end_in_order_on_signals,
    process_options,
    take_process_fields,
    target_file_option,
)
from arcade_harness.cli.common import CannotRun, Parsed, stacked
from arcade_harness.errors import ArcadeError
from arcade_harness.inputs.arguments import called_from_command_line
from arcade_harness.inputs.options import STORE_OPTIONS
from arcade_harness.output.console import Log, show_progress

if TYPE_CHECKING:
    from arcade_emulator.server import Server

T = TypeVar("T")
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _OneLineErrors(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.BadParameter as error:
            raise CannotRun(error.format_message()) from None


def _speed(text: str) -> float:
    if not 0 < float(text) <= MAX_SPEED:
        raise ValueError(f"Expected a number above 0 and at most {MAX_SPEED:,}")
    return float(text)


def _option(name: str, help: str, **details: Any) -> Callable[[Any], Any]:
    variable = f"ARCADE_EMULATOR_{name.upper().replace('-', '_')}"
    return click.option(f"--{name}", help=help, envvar=variable, show_envvar=True, **details)


def _store_option(name: str, store: str) -> Callable[[Any], Any]:
    help = f"Start an empty {store} on the server's clock, and put its URL in VAR."
    return _option(name, help, multiple=True, metavar="VAR")


def _server_options(port: int) -> Callable[[Any], Any]:
    duration = Parsed("duration", Duration.from_text)
    file = click.Path(path_type=Path)
    return stacked(
        _option("host", f"The address to listen on: {DEFAULT_HOST}.", default=DEFAULT_HOST),
        _option("port", f"{port}; 0 picks one.", default=port, type=click.IntRange(0, 65535)),
        _option("api-key", f"The first project's key: {DEFAULT_API_KEY}."),
        _option("clock", "Default: running.", type=click.Choice(["running", "frozen"])),
        _option("speed", "How fast the running clock goes: 1.", type=Parsed("n", _speed)),
        _option("start-time", "Where the clock starts: now.", type=Parsed("time", Time.parse)),
        _option(
            "signature-clock",
            "The clock of webhook-timestamp: wall.",
            type=click.Choice(["wall", "virtual"]),
        ),
        _option("public-url", "The origin in callback URLs.", type=Parsed("url", Url.parse)),
        _option("config", "A YAML or JSON file that preloads the world.", type=file),
        _option("db", "Keep everything in this SQLite file.", type=file),
        _option("retention", "How long events are kept: 90d.", type=duration),
        _option("delivery-timeout", "How long an attempt waits: 15s.", type=duration),
        _option("rotation-grace", "How long a rotated secret still signs: 24h.", type=duration),
    )


@asynccontextmanager
async def _running_server(
    given: dict[str, Any], log: Log, stopping: asyncio.Event
) -> AsyncIterator[Server]:
    # Nothing that loads here becomes garbage, so searching it is wasted, now and later.
    gc.disable()
    from arcade_emulator.server import Options, Server

    gc.freeze()
    gc.set_threshold(20_000)
    gc.enable()
    given = {name: value for name, value in given.items() if value is not None}
    if given.get("clock") == "frozen" and given.get("speed", 1) != 1:
        raise CannotRun("--speed goes only with the running clock")
    settings = {name: given.pop(name) for name in Settings.__struct_fields__ if name in given}
    try:
        options = Options(**given, settings=Settings(**settings))
        server = Server(options, Hooks(log=log.write, on_progress=show_progress))
        await _unless_stopped(server.start(), stopping)
    except (StartError, ValueError) as error:
        raise CannotRun(error) from None
    try:
        with _woken_by_signals():
            yield server
    finally:
        await server.stop()


@contextmanager
def _woken_by_signals() -> Iterator[None]:
    """Python runs a handler only in the main thread, which sleeps on if another got the signal."""
    if sys.platform == "win32":
        # The event loop there does this by itself, and has no `add_reader`.
        yield
        return
    loop = asyncio.get_running_loop()
    reader, writer = socket.socketpair()
    with reader, writer:
        writer.setblocking(False)
        signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
        # The callback is Python code, since uvloop runs none by itself and a handler needs some.
        loop.add_reader(reader, lambda: reader.recv(4096))
        try:
            yield
        finally:
            loop.remove_reader(reader)
            signal.set_wakeup_fd(-1)


def _run(main: Coroutine[Any, Any, T]) -> T:
    """On uvloop, which takes a tenth off the cost of an event. It does not exist for Windows."""
    if sys.platform == "win32":
        return asyncio.run(main)
    import uvloop

    return uvloop.run(main)


def _variables(server: Server) -> dict[str, str]:
    return client_variables(server.origin, server.api_key, server.org_id, server.project_id)


async def _start_app(
    stack: AsyncExitStack, server: Server, fields: dict[str, Any], exported: dict[str, str]
) -> None:
    """Adds the URLs of the stores that it starts to `exported`."""
    from arcade_harness.cli.served_app import served_app
    from arcade_harness.inputs.target import Target
    from arcade_harness.processes.variables.environment import past_any_proxy

    variables = past_any_proxy(_variables(server))
    stack.enter_context(called_from_command_line())
    try:
        exported |= await stack.enter_async_context(
            served_app(server, Target(None, **fields), variables)
        )
    except (ArcadeError, OSError) as error:
        raise CannotRun(error) from None


async def _unless_stopped(work: Coroutine[Any, Any, None], stopping: asyncio.Event) -> None:
    """A signal must not have to wait for an app, or a store, that is slow to start."""
    working, stopped = asyncio.ensure_future(work), asyncio.ensure_future(stopping.wait())
    await asyncio.wait([working, stopped], return_when=asyncio.FIRST_COMPLETED)
    stopped.cancel()
    working.cancel()
    with suppress(asyncio.CancelledError):
        await working


@click.command(cls=_OneLineErrors)
@_server_options(DEFAULT_PORT)
@target_file_option
@process_options
def serve(**given: Any) -> None:
    """Run the server until SIGTERM or Ctrl-C.

    With --start, the app runs beside it and feels every advance of the clock.
    """
    process_fields = take_process_fields(given)

    async def run(log: Log) -> None:
        stopping, loop = asyncio.Event(), asyncio.get_running_loop()

        def stop(*_: object) -> None:
            if not loop.is_closed():
                loop.call_soon_threadsafe(stopping.set)

        for number in _STOP_SIGNALS:
            signal.signal(number, stop)
        async with _running_server(given, log, stopping) as server, AsyncExitStack() as app:
            if stopping.is_set():
                return
            exported = _variables(server)
            if any(process_fields[name] for name in ("start", "services", *STORE_OPTIONS)):
                await _unless_stopped(_start_app(app, server, process_fields, exported), stopping)
            scope = f"{server.origin}/v1/orgs/{server.org_id}/projects/{server.project_id}"
            lines = [
                f"# arcade-emulator is ready at {server.origin}",
                f"# Dashboard: {server.origin}/dashboard",
                *(
                    f"export {name}={shlex.quote(value)}"
                    for name, value in (exported | {"SCOPE": scope}).items()
                ),
            ]
            click.echo("\n".join(lines))
            await stopping.wait()

    with closing(Log(sys.stdout.fileno())) as log:
        _run(run(log))
    # Python drops its handlers as it exits, and a second Ctrl-C must not spoil the status.
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


@click.command("exec", cls=_OneLineErrors, context_settings={"allow_interspersed_args": False})
@_server_options(0)
@_store_option("postgres", "PostgreSQL")
@_store_option("mysql", "MySQL")
@_store_option("redis", "Redis")
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def exec_command(command: tuple[str, ...], **given: Any) -> None:
    """Run COMMAND with the ARCADE_ variables pointing at a new server; exit with its status."""
    from importlib.metadata import version

    from arcade_harness.processes.programs.family import refuse_on_windows
    from arcade_harness.processes.programs.foreground import run_child
    from arcade_harness.processes.variables.environment import past_any_proxy

    try:
        refuse_on_windows("The command of `exec` cannot be run")
    except ArcadeError as error:
        raise CannotRun(error) from None
    store_fields = {name: given.pop(name) for name in STORE_OPTIONS}
    stores = [variable for variables in store_fields.values() for variable in variables]
    if stores and given["db"]:
        raise CannotRun(
            "--db does not go with --postgres, --mysql or --redis here. Tests that use those "
            "stores reset the server's own world, which would empty the file"
        )

    async def run(log: Log) -> int:
        async with _running_server(given, log, asyncio.Event()) as server, AsyncExitStack() as app:
            variables = past_any_proxy(_variables(server))
            if stores:
                await _start_app(app, server, store_fields, variables)
            # The other variables alone could be those of the real service.
            told = {"version": version("arcade-emulator"), "variables": variables, "stores": stores}
            return await run_child(command, variables | {"ARCADE_EXEC": json.dumps(told)})

    if stores:
        end_in_order_on_signals()
    # The command's standard output is its own.
    with closing(Log(sys.stderr.fileno())) as log:
        status = _run(run(log))
    sys.exit(status)
