"""The pytest plugin. It imports nothing heavy until a test asks for a fixture."""

from __future__ import annotations

import os
import socket
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from arcade_emulator import defaults
from arcade_harness.environment import past_any_proxy, variables_set
from arcade_harness.errors import ArcadeError

if TYPE_CHECKING:
    from arcade_harness.backend.backend import Backend
    from arcade_harness.interface.arcade import AsyncArcade
    from arcade_harness.interface.blocking import Arcade
    from arcade_harness.session import Session

__tracebackhide__ = True

_TEXT_SETTINGS = {
    "start_time": "Where the clock starts, in RFC 3339. Default: the current whole second.",
    "signature_clock": "`wall` or `virtual`, for every receiver. Default: each one's own.",
    "retention": "How long events are kept. Default: 90d.",
    "delivery_timeout": "How long an attempt waits for its answer. Default: 15s.",
    "rotation_grace": "How long a rotated secret still signs. Default: 24h.",
}
_BACKEND: pytest.StashKey[Backend] = pytest.StashKey()
_RESERVED: pytest.StashKey[socket.socket] = pytest.StashKey()
_SESSION: pytest.StashKey[Session] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    server_help = "Use the arcade-emulator that runs at this URL, with a world for each worker."
    parser.getgroup("arcade").addoption("--arcade-server", metavar="URL", help=server_help)
    parser.addini("arcade_server", server_help)
    parser.addini("arcade_config", "A config file that preloads every test's world.")
    parser.addini("arcade_early_env", "Set ARCADE_... before conftest.py loads.", "bool", False)
    parser.addini("arcade_freeze_time", "Freeze the test's own time. Default: true.", "bool", True)
    parser.addini("arcade_allowed_hosts", "Hosts beyond loopback that may get requests.", "args")
    for name, description in _TEXT_SETTINGS.items():
        parser.addini(f"arcade_{name}", description)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "arcade(**settings): settings for the `arcade` fixture")
    if config.pluginmanager.hasplugin("asyncio"):
        config.pluginmanager.import_plugin("arcade_harness.plugin_asyncio")


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None]:
    # As a wrapper, this comes before pytest-django reads the app's settings too.
    if early_config.getini("arcade_early_env"):
        undo = ExitStack()
        early_config.add_cleanup(undo.close)
        undo.enter_context(variables_set(past_any_proxy(_early_variables(early_config, undo))))
    return (yield)


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith(".arcade.yaml"):
        return None
    from arcade_harness.plugin_scenarios import ScenarioFile

    return ScenarioFile.from_parent(parent, path=file_path)


@pytest.fixture
def arcade_receiver() -> object:
    """The receiver for `*.arcade.yaml` files. Define it in your conftest.py."""
    pytest.fail(
        "A scenario file needs a receiver. In conftest.py, define a fixture `arcade_receiver` "
        "that returns arcade_harness.Target(app, secret=SECRET, path='/events')",
        pytrace=False,
    )


@pytest.fixture
def arcade(request: pytest.FixtureRequest) -> Iterator[Arcade]:
    """A fresh emulated Arcade, with time frozen. Apps given to it run on the test's thread."""
    from arcade_harness.client.project import ProjectApi
    from arcade_harness.interface.arcade import AsyncArcade
    from arcade_harness.interface.blocking import Arcade

    with closing(_open_session(request, blocking=True)) as session:
        yield Arcade(AsyncArcade(ProjectApi(session)))


@pytest.fixture
def arcade_async(request: pytest.FixtureRequest) -> Iterator[AsyncArcade]:
    """`arcade` for `async def` tests. Apps given to it run on the test's loop."""
    from arcade_harness.client.project import ProjectApi
    from arcade_harness.interface.arcade import AsyncArcade

    # A plain fixture is tied to no loop, so it serves a test of any loop scope.
    if "anyio_backend" in request.fixturenames:
        request.getfixturevalue("_arcade_open_anyio_loop")
    elif request.config.pluginmanager.hasplugin("asyncio"):
        request.getfixturevalue("_arcade_open_loop")
    with closing(_open_session(request, blocking=False)) as session:
        yield AsyncArcade(ProjectApi(session))


@pytest.fixture
async def _arcade_open_anyio_loop(anyio_backend_name: str) -> AsyncIterator[None]:
    """Keeps anyio's loop open until the apps on it have shut down."""
    if anyio_backend_name != "asyncio":
        pytest.fail(
            f"arcade_async needs asyncio, not {anyio_backend_name}; "
            'define a fixture `anyio_backend` that returns "asyncio"',
            pytrace=False,
        )
    yield


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    yield
    if session := _live_session(item):
        session.check_ending()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item,
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    # A scenario's failure has the timeline in it already.
    if report.failed and (session := _live_session(item)) and item.path.suffix == ".py":
        from arcade_harness.client.timeline import render

        # The test has failed already; a server that has gone must not hide why.
        with suppress(ArcadeError):
            session.reports_refusals = False
            report.sections.append(("arcade timeline", render(session)))
    return report


def _live_session(item: pytest.Item) -> Session | None:
    session = item.stash.get(_SESSION, None)
    return None if session is None or session.closed else session


def _open_session(request: pytest.FixtureRequest, blocking: bool) -> Session:
    from arcade_harness.session import Session

    config, item = request.config, request.node
    settings: Any = {
        name: _seconds_or_text(value)
        for name in _TEXT_SETTINGS
        if (value := config.getini(f"arcade_{name}"))
    }
    for name in ("freeze_time", "allowed_hosts"):
        settings[name] = config.getini(f"arcade_{name}")
    for marker in reversed(list(item.iter_markers("arcade"))):
        if marker.args:
            raise TypeError("@pytest.mark.arcade takes keywords only, as in start_time=...")
        settings |= marker.kwargs
    session = item.stash[_SESSION] = Session(_backend(config), settings, blocking=blocking)
    item.addfinalizer(lambda: item.stash.__delitem__(_SESSION))
    return session


def _seconds_or_text(value: str) -> float | str:
    try:
        return float(value)
    except ValueError:
        return value


def _server_url(config: pytest.Config) -> str | None:
    return config.known_args_namespace.arcade_server or config.getini("arcade_server") or None


def _backend(config: pytest.Config) -> Backend:
    if _BACKEND not in config.stash:
        from arcade_harness.backend.backend import Backend

        file = config.getini("arcade_config")
        folder = config.inipath.parent if config.inipath else config.rootpath
        backend = config.stash[_BACKEND] = Backend(
            config=folder / file if file else None,
            server_url=_server_url(config),
            server_key=os.environ.get("ARCADE_EMULATOR_API_KEY"),
            reserved=config.stash.get(_RESERVED, None),
        )
        config.add_cleanup(backend.close)
    return config.stash[_BACKEND]


def _early_variables(config: pytest.Config, undo: ExitStack) -> dict[str, str]:
    if _server_url(config) or config.getini("arcade_config"):
        try:
            return _backend(config).emulator.variables
        except ArcadeError as error:
            raise pytest.UsageError(str(error)) from None
    # Only the port is unknown, and holding one is enough: the server starts when a test asks.
    reserved = config.stash[_RESERVED] = undo.enter_context(socket.socket())
    reserved.bind((defaults.DEFAULT_HOST, 0))
    return defaults.client_variables(
        f"http://{defaults.DEFAULT_HOST}:{reserved.getsockname()[1]}",
        defaults.DEFAULT_API_KEY,
        defaults.DEFAULT_ORG_ID,
        defaults.DEFAULT_PROJECT_ID,
    )
