"""One test's use of a backend: a fresh world, frozen time, and calls to the API."""

from __future__ import annotations

import asyncio
import inspect
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import AbstractContextManager, ExitStack, nullcontext
from types import CoroutineType
from typing import TYPE_CHECKING, Any, TypeVar

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.headers import NOW_HEADER, REFUSED_HEADER
from arcade_emulator.protocol.times import SECOND, wall_clock
from arcade_emulator.protocol.urls import address
from arcade_harness.backend.api_client import Reply
from arcade_harness.backend.backend import Backend
from arcade_harness.backend.joined_world import ClockLimit
from arcade_harness.backend.session_schedulers import host_schedulers, require_scheduler
from arcade_harness.backend.sockets import require_loopback
from arcade_harness.clock.frozen import FrozenTime
from arcade_harness.errors import ArcadeError, InvalidInput, Misuse
from arcade_harness.hosting.apps import HostedApps
from arcade_harness.hosting.dispatcher import ReceiverDispatcher
from arcade_harness.hosting.mounts import Mounts
from arcade_harness.inputs.settings import Settings, world_settings
from arcade_harness.processes.variables.environment import past_any_proxy, variables_set

if TYPE_CHECKING:
    from arcade_harness.backend.session_processes import SessionProcesses
    from arcade_harness.clock.schedulers.group import Schedulers
    from arcade_harness.processes.own_process.guard import OwnProcessGuard

T = TypeVar("T")


class Session:
    def __init__(self, backend: Backend, settings: Settings, *, blocking: bool) -> None:
        if backend.has_session:
            raise Misuse("A test has one world: ask for `arcade` or for `arcade_async`, not both")
        require_loopback()
        self.backend = backend
        self.settings = settings
        self.dispatcher = ReceiverDispatcher(blocking)
        self.emulator = backend.emulator
        self.apps = HostedApps(backend.proxy, self.dispatcher, self._hear_time)
        self.mounts = Mounts(backend.proxy, self._post_mount, self._hear_time)
        self.freezes_time = settings.get("freeze_time", True)
        self.project_keys = dict(self.emulator.project_keys)
        self.closed = False
        self.reports_refusals = True
        self.reported_time = 0
        """The last time that a server in another process has told us."""
        self.calls: list[CoroutineType[Any, Any, Any]] = []
        """Those of an async harness, each of which has to be awaited."""
        self.checks: list[tuple[int, int]] = []
        """When each ended, and how many requests it sent, which the emulator never sees."""
        self.mounted_apps: dict[str, tuple[Any, str]] = {}
        """The app inside the test that serves each origin, and the origin that it sees."""
        self.started_processes: SessionProcesses | None = None
        """None until `processes` has been asked for, as it is in few tests."""
        self.clock_limit: ClockLimit | None = None
        self.own_process: OwnProcessGuard | None = None
        """It watches the test's own code during a check or a scenario."""
        self.before_jump: Callable[[], None] = lambda: None
        """It raises if time may not pass now."""
        self.has_aged = False
        """Whether a check or a scenario has moved the clock."""
        self.aged_guard: OwnProcessGuard | None = None
        """That of the last one which has let time pass for the test's own code."""
        self.real_start = wall_clock()
        self._earlier_requests_from_others = backend.requests.from_others
        self._ended_at: int | None = None
        self._schedulers: Schedulers | None = None
        self._frozen: FrozenTime | None = None
        self._reported_hosts: set[str] = set()
        body = world_settings(settings, time.time()) | {"preload": backend.preloads}
        with ExitStack() as undo:
            backend.has_session, backend.freezes_time = True, self.freezes_time
            undo.callback(setattr, backend, "has_session", False)
            undo.enter_context(variables_set(past_any_proxy(self.emulator.variables)))
            if not backend.is_fresh(body):
                self._read(self._start_afresh(body).result(), None)
            # A scheduler gets its own thread back only after time has thawed.
            undo.callback(self._detach_schedulers)
            if self.freezes_time:
                self._frozen = FrozenTime(self.now)
                undo.enter_context(self._frozen)
            self._let_programs_follow()
            self._undo = undo.pop_all()

    @property
    def has_attached_scheduler(self) -> bool:
        """Whether jobs of the app's own, such as an inbox's clean-up, run on the virtual clock."""
        return self._schedulers is not None

    @property
    def processes(self) -> SessionProcesses:
        if self.started_processes is None:
            from arcade_harness.backend.session_processes import SessionProcesses

            self.started_processes = SessionProcesses(self)
        return self.started_processes

    def now(self) -> int:
        if self._ended_at is not None:
            return self._ended_at
        server = self.emulator.server
        return server.now() if server else self.reported_time

    def guarding(self) -> AbstractContextManager[None]:
        """After a check, the test's apps start, run and stop in the future, and so in this."""
        return (
            self.aged_guard.watching()
            if self.aged_guard and not self.own_process
            else nullcontext()
        )

    def call_now(
        self, method: str, path: str, body: object = None, key: str = "", kind: Any = None
    ) -> Any:
        """For a route that answers at once. It runs no receiver, and works anywhere."""
        return self._read(self._send(method, path, body, key).result(), kind)

    async def call_and_serve(
        self, path: str, body: object = None, key: str = "", kind: Any = None
    ) -> Any:
        """POSTs to a route that waits for attempts, and runs the test's receivers meanwhile."""
        if path.endswith(("/clock/advance", "/clock/drain")) and body != {"seconds": 0}:
            self.before_jump()
        self._let_programs_follow()
        if self.freezes_time and not self.emulator.server:
            self.mounts.follow_own_servers()
        if self._schedulers and path.endswith("/clock/drain"):
            self._schedulers.require_ready(0)
        if self.clock_limit:
            body = self.clock_limit.applied_to(path, body, self.now())
        with self.guarding():
            reply = await self.wait(self._send("POST", path, body, key))
        if self.started_processes:
            self.started_processes.end_call()
        if self.clock_limit and reply.status == 409 and b"still pending at" in reply.body:
            raise self.clock_limit.error()
        answer = self._read(reply, kind)
        stall_end = (
            self.started_processes.step_faults.last_stall_end if self.started_processes else 0
        )
        if path.endswith("/clock/drain") and stall_end > self.now():
            # What a held step does once it goes on is a part of its delivery.
            await self.call_and_serve("/_emulator/clock/advance", {"to": wire.Time(stall_end)}, key)
        if self._schedulers and self._schedulers.has_due_job and not path.endswith("/advance"):
            # A receiver has left its work to a job that is due at once.
            await self.settle()
        return answer

    async def advance(self, seconds: float) -> None:
        if self._schedulers and seconds:
            self._schedulers.require_ready(seconds)
        await self.call_and_serve("/_emulator/clock/advance", {"seconds": seconds})

    async def mount(self, app: Any, origin: str, shown_origin: str, raise_errors: bool) -> None:
        """Sends the deliveries for an origin to an app inside the test, and starts that app."""
        route = self.apps.add_route(app, shown_origin, raise_errors)
        clock = "virtual" if self.freezes_time else "wall"
        self.mounts.redirect(origin, route, signature_clock=clock, in_test=True)
        self.mounted_apps[address(origin).origin] = app, shown_origin
        with self.guarding():
            await self.apps.start(app)

    def attach(self, scheduler: Any, raise_errors: bool) -> None:
        """Runs the jobs of an APScheduler 3 scheduler on the virtual clock, until the test ends."""
        require_scheduler(scheduler)
        if not self.freezes_time:
            raise Misuse(
                "A scheduler reads the test's own time, so attach() needs freeze_time=True"
            )
        self._require_open()
        if self._schedulers is None:
            self._schedulers = host_schedulers(
                self.apps, self.now, self.real_start, self._post_alarm
            )
        self._schedulers.attach(scheduler, self.dispatcher.report_error if raise_errors else None)

    async def settle(self) -> None:
        """Runs what is due now. Inside a receiver that is left to the call that is under way."""
        if not self.dispatcher.inside_receiver():
            await self.advance(0)

    async def wait(self, future: Future[T]) -> T:
        with self._frozen.for_receivers() if self._frozen else nullcontext():
            return await self.dispatcher.wait(future)

    async def in_background(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs a coroutine on the backend's thread, and the test's receivers on this one."""
        return await self.wait(self.backend.submit(work))

    async def sleep(self, seconds: float) -> None:
        await self.in_background(asyncio.sleep(seconds))

    def require_outside_receiver(self, action: str) -> None:
        if self.dispatcher.inside_receiver():
            raise Misuse(
                f"arcade.{action}() was called from inside a receiver, or from a second thread "
                "during another call. It would wait for itself: call it from the test instead"
            )

    def check_ending(self) -> None:
        """Raises for a call that was never awaited, an error not yet raised, or a refused host."""
        created = inspect.CORO_CREATED
        if forgotten := [each for each in self.calls if inspect.getcoroutinestate(each) == created]:
            names = dict.fromkeys(f"{each.__name__}()" for each in forgotten)
            for each in forgotten:
                each.close()
            raise Misuse(
                f"{', '.join(names)} was never awaited, so it did nothing. Await every method of "
                "the async harness, or use `arcade` in a test that is not `async def`"
            )
        self.dispatcher.raise_reported_error()
        if self.started_processes:
            self.started_processes.check_ending()
        if self._may_have_others_subscriptions():
            self.call_now("GET", "/_emulator/clock")

    def close(self) -> None:
        with self._undo:
            try:
                self.dispatcher.cancel_jobs()
                with self.guarding():
                    self.apps.stop_all_blocking()
            finally:
                if self.started_processes:
                    self.started_processes.close()
                self._ended_at = self.now()
                # With the default settings, the next test can often do without a reset of its own.
                defaults = world_settings({}, wall_clock() / SECOND) | {"preload": False}
                requests_before = self.backend.requests.total
                reset = self._start_afresh(defaults)
                self.closed = True
                self._undo.callback(self.dispatcher.close)
                self.backend.proxy.remove_routes()
                if not self.emulator.server:
                    self.backend.submit(self.mounts.close()).result()
                if reset.result().status == 200:
                    self.backend.note_reset(defaults, requests_before)

    def _may_have_others_subscriptions(self) -> bool:
        """Only those can point at a host that is refused."""
        others = self.backend.requests.from_others > self._earlier_requests_from_others
        return others or self.backend.preloads or not self.emulator.server

    def _post_alarm(self, alarm: dict[str, str]) -> None:
        # An app's own thread may still add a job while the test ends.
        if not self.closed:
            self.call_now("POST", "/_emulator/clock/alarms", alarm)

    def _detach_schedulers(self) -> None:
        if self._schedulers:
            self._schedulers.detach_all()

    def _require_open(self) -> None:
        if self.closed:
            raise Misuse("This harness belongs to a test or a `with` block that has ended")

    def _start_afresh(self, settings: dict[str, Any]) -> Future[Reply]:
        if self.emulator.joined:
            # That world is somebody else's, so we only learn its time.
            return self._send("GET", "/_emulator/clock", None, "")
        return self._send("POST", "/_emulator/reset", settings, "")

    def _let_programs_follow(self) -> None:
        """Those that outlast a test, as a store may, live on each test's clock in turn."""
        if self.backend.process_host and self.backend.process_host.programs:
            self.processes.follow_clock()

    def _hear_time(self, now: int) -> None:
        self.reported_time = now

    def _post_mount(self, mount: dict[str, object]) -> None:
        self.call_now("POST", "/_emulator/mounts", mount)

    def _send(self, method: str, path: str, body: object, key: str) -> Future[Reply]:
        self._require_open()
        try:
            content = body if body is None or isinstance(body, bytes) else wire.encode(body)
        except (TypeError, AttributeError, UnicodeError) as error:
            raise InvalidInput(f"An argument cannot be sent as JSON: {error}") from None
        headers = {"authorization": key or self.emulator.api_key}
        return self.backend.submit(self.emulator.api.fetch(method, path, content, headers))

    def _read(self, reply: Reply, kind: Any) -> Any:
        if NOW_HEADER in reply.headers:
            self.reported_time = int(reply.headers[NOW_HEADER])
        hosts = set(reply.headers.get(REFUSED_HEADER, "").split()) - self._reported_hosts
        if hosts and self.reports_refusals:
            self._reported_hosts |= hosts
            raise ArcadeError(
                f"A subscription points at {', '.join(sorted(hosts))}, which is not loopback, so "
                "nothing was sent. Serve it from the test with arcade.mount(app, origin), or let "
                f"requests out with @pytest.mark.arcade(allowed_hosts={sorted(hosts)}) or the "
                "ini option arcade_allowed_hosts"
            )
        return reply.read(kind)
