"""The pytest plugin. It imports nothing heavy until a test asks for a fixture."""

from __future__ import annotations

import os
import sys
from collections.abc import AsyncIterator, Generator, Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from arcade_harness.errors import ArcadeError
from arcade_harness.inputs.options import STORE_OPTIONS
from arcade_harness.plugin.lazy_backend import EARLY_ENV_NOTE, LazyBackend
from arcade_harness.processes.variables.environment import past_any_proxy, variables_set

if TYPE_CHECKING:
    from arcade_harness.backend.lasting_services import LastingServices
    from arcade_harness.backend.session import Session
    from arcade_harness.interface.arcade import AsyncArcade
    from arcade_harness.interface.blocking import Arcade

_TEXT_SETTINGS = {
    "start_time": "Where the clock starts, in RFC 3339. Default: the next whole second.",
    "signature_clock": "`wall` or `virtual`, for every receiver. Default: each one's own.",
    "retention": "How long events are kept. Default: 90d.",
    "delivery_timeout": "How long an attempt waits for its answer. Default: 15s.",
    "rotation_grace": "How long a rotated secret still signs. Default: 24h.",
}
_BACKEND: pytest.StashKey[LazyBackend] = pytest.StashKey()
_VARIABLES: pytest.StashKey[dict[str, str]] = pytest.StashKey()
_HAS_STORES: pytest.StashKey[bool] = pytest.StashKey()
_REQUESTS_BEFORE: pytest.StashKey[int] = pytest.StashKey()
_SESSION: pytest.StashKey[Session] = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    server_help = "Use the arcade-emulator that runs at this URL, with a world for each worker."
    parser.getgroup("arcade").addoption("--arcade-server", metavar="URL", help=server_help)
    parser.addini("arcade_server", server_help)
    parser.addini("arcade_config", "A config file that preloads every test's world.")
    early_help = "Point ARCADE_... at the emulator before conftest.py loads. Default: true."
    parser.addini("arcade_early_env", early_help, "bool", True)
    parser.addini("arcade_freeze_time", "Freeze the test's own time. Default: true.", "bool", True)
    parser.addini("arcade_allowed_hosts", "Hosts beyond loopback that may get requests.", "args")
    for name, store in STORE_OPTIONS.items():
        parser.addini(f"arcade_{name}", f"{store.help} It is set before conftest.py loads.", "args")
    for name, description in _TEXT_SETTINGS.items():
        parser.addini(f"arcade_{name}", description)


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "arcade(**settings): settings for the `arcade` fixture")
    if config.pluginmanager.hasplugin("asyncio"):
        config.pluginmanager.import_plugin("arcade_harness.plugin.async_fixture")
    # If a conftest.py has loaded this plugin, it is too late for the hook below.
    _set_variables_early(config)
    _start_stores_early(config)


@pytest.hookimpl(wrapper=True)
def pytest_load_initial_conftests(early_config: pytest.Config) -> Generator[None]:
    # As a wrapper, this comes before pytest-django reads the app's settings too.
    _set_variables_early(early_config)
    _start_stores_early(early_config)
    return (yield)


def pytest_report_header(config: pytest.Config) -> list[str]:
    variables = config.stash.get(_VARIABLES, None)
    if not variables:
        return []
    lines = [
        f"arcade: the five ARCADE_ variables lead to the emulator at "
        f"{variables['ARCADE_API_ORIGIN']} (arcade_early_env = false leaves them alone)"
    ]
    if changed := [name for name, value in variables.items() if os.environ.get(name) != value]:
        lines.append(f"arcade: but a conftest.py or a plugin has changed {', '.join(changed)}")
    if failure := _backend(config).failure:
        lines.append(f"arcade: but it is not running: {failure}")
    return lines


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not file_path.name.endswith(".arcade.yaml"):
        return None
    from arcade_harness.plugin.scenario_files import ScenarioFile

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


@pytest.fixture(scope="session")
def arcade_service(pytestconfig: pytest.Config) -> Iterator[LastingServices]:
    """Starts a store for the whole run, on each test's clock: `arcade_service.postgres("URL")`,
    `.mysql("URL")`, `.redis("URL")`, or `arcade_service(command, url=...)` for any other."""
    from arcade_harness.backend.lasting_services import LastingServices

    with closing(LastingServices(_backend(pytestconfig).get())) as services:
        yield services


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


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if requests := _backend(item.config).requests_outside_tests:
        item.stash[_REQUESTS_BEFORE] = requests


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    yield
    if session := _live_session(item):
        session.check_ending()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    if call.excinfo:
        _hide_our_frames()
    report = yield
    # A scenario's failure has the timeline in it already.
    if report.failed and (session := _live_session(item)) and item.path.suffix == ".py":
        from arcade_harness.client.timeline import render

        # The test has failed already; a server that has gone must not hide why.
        with suppress(ArcadeError):
            session.reports_refusals = False
            report.sections.append(("arcade timeline", render(session)))
        for program in session.started_processes.watched if session.started_processes else []:
            report.sections.append((f"arcade: {program.label}", program.output.end()))
    elif report.failed and _may_have_meant_the_real_service(item, report):
        report.sections.append(("arcade", f"{EARLY_ENV_NOTE}."))
    return report


def _hide_our_frames() -> None:
    """They only stand between a test and its receiver. `--full-trace` shows them again."""
    for name, module in list(sys.modules.items()):
        if name.startswith("arcade_harness."):
            vars(module)["__tracebackhide__"] = True


def _live_session(item: pytest.Item) -> Session | None:
    session = item.stash.get(_SESSION, None)
    return None if session is None or session.closed else session


def _open_session(request: pytest.FixtureRequest, blocking: bool) -> Session:
    from arcade_harness.backend.session import Session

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
    try:
        session = item.stash[_SESSION] = Session(
            _backend(config).get(), settings, blocking=blocking
        )
    except ArcadeError as error:
        # The message says it all. With every frame hidden, pytest would add a remark on that.
        __tracebackhide__ = False
        raise pytest.fail.Exception(str(error), pytrace=False) from None
    item.addfinalizer(lambda: item.stash.__delitem__(_SESSION))
    return session


def _seconds_or_text(value: str) -> float | str:
    try:
        return float(value)
    except ValueError:
        return value


def _backend(config: pytest.Config) -> LazyBackend:
    if _BACKEND not in config.stash:
        file = config.getini("arcade_config")
        folder = config.inipath.parent if config.inipath else config.rootpath
        server_url = (
            # Before conftest.py loads, only the first of these holds the command line.
            getattr(config.known_args_namespace, "arcade_server", None)
            or getattr(config.option, "arcade_server", None)
            or config.getini("arcade_server")
            or None
        )
        config.stash[_BACKEND] = LazyBackend(
            folder / file if file else None, server_url, lambda: _temporary_folders(config)
        )
        config.add_cleanup(config.stash[_BACKEND].close)
    return config.stash[_BACKEND]


def _temporary_folders(config: pytest.Config) -> list[Path]:
    """The folder above every `tmp_path`, unless that plugin is turned off."""
    factory: pytest.TempPathFactory | None = getattr(config, "_tmp_path_factory", None)
    return [factory.getbasetemp()] if factory else []


def _set_variables_early(config: pytest.Config) -> None:
    if config.getini("arcade_early_env") and _VARIABLES not in config.stash:
        variables = config.stash[_VARIABLES] = _backend(config).early_variables()
        undo = ExitStack()
        config.add_cleanup(undo.close)
        undo.enter_context(variables_set(past_any_proxy(variables)))


def _start_stores_early(config: pytest.Config) -> None:
    """Each of xdist's processes imports the app and has its own clock, so each gets its own."""
    wanted = [(kind, name) for kind in STORE_OPTIONS for name in config.getini(f"arcade_{kind}")]
    if not wanted or _HAS_STORES in config.stash:
        return
    from arcade_harness.backend.lasting_services import LastingServices

    config.stash[_HAS_STORES] = True
    try:
        services = LastingServices(_backend(config).get())
        config.add_cleanup(services.close)
        for kind, name in wanted:
            getattr(services, kind)(name)
    except ArcadeError as error:
        raise pytest.UsageError(f"A store of the ini file cannot be started: {error}") from None


def _may_have_meant_the_real_service(item: pytest.Item, report: pytest.TestReport) -> bool:
    variables = item.config.stash.get(_VARIABLES, None)
    if not variables or {"arcade", "arcade_async"} & set(getattr(item, "fixturenames", ())):
        return False
    if _backend(item.config).requests_outside_tests > item.stash.get(_REQUESTS_BEFORE, 0):
        return True
    # The call may have gone to a server in another process, or to the real one with our key.
    signs = [*variables, variables["ARCADE_API_ORIGIN"], "arcadepy"]
    return any(sign in report.longreprtext for sign in signs)
