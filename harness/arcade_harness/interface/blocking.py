"""The harness for tests that are not `async def`: each method runs its async form to the end."""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, contextmanager
from datetime import datetime
from typing import TYPE_CHECKING, Any, Concatenate, Literal, ParamSpec, TypeVar

from arcade_emulator.protocol.received import Request
from arcade_emulator.protocol.tools import ToolCall
from arcade_harness.client.cdata import AsyncConnector
from arcade_harness.client.ingress import AsyncIngress
from arcade_harness.client.processes import AsyncProcess
from arcade_harness.client.producers import AsyncAccount, AsyncSchedule, AsyncTrigger
from arcade_harness.client.resource import Switchable
from arcade_harness.client.tools import AsyncTool
from arcade_harness.errors import Misuse
from arcade_harness.interface.arcade import AsyncArcade
from arcade_harness.interface.hook import AsyncHook

P = ParamSpec("P")
T = TypeVar("T")
U = TypeVar("U")
AsyncMethod = Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]


def run_to_end(work: Coroutine[Any, Any, T]) -> T:
    """A blocking session's coroutines never suspend, so one step finishes them."""
    try:
        work.send(None)
    except StopIteration as finished:
        result: T = finished.value
        return result
    work.close()
    raise AssertionError("a blocking harness call tried to suspend")


@contextmanager
def entered(manager: AbstractAsyncContextManager[T]) -> Iterator[T]:
    """`async with`, for a blocking session."""
    stack = AsyncExitStack()
    try:
        yield run_to_end(stack.enter_async_context(manager))
    finally:
        run_to_end(stack.aclose())


def _wrapping(
    method: AsyncMethod[P, T], wrap: Callable[[T], U]
) -> Callable[Concatenate[Any, P], U]:
    @functools.wraps(method)
    def call(self: Any, /, *args: P.args, **kwargs: P.kwargs) -> U:
        loop = asyncio._get_running_loop()
        dispatcher = self._wrapped._project.session.dispatcher
        if loop and asyncio.current_task(loop) and not dispatcher.inside_receiver():
            raise Misuse(
                f"{method.__name__}() would block the running event loop; in an `async def` test "
                "use the `arcade_async` fixture (or `async with emulate()`) and await its methods"
            )
        return wrap(run_to_end(method(self._wrapped, *args, **kwargs)))

    return call


def _blocking(method: AsyncMethod[P, T]) -> Callable[Concatenate[Any, P], T]:
    return _wrapping(method, lambda result: result)


def _each(wrap: Callable[[Any], U]) -> Callable[[list[Any]], list[U]]:
    return lambda results: [wrap(wrapped) for wrapped in results]


class _BlockingWrapper:
    def __init__(self, wrapped: object) -> None:
        self._wrapped = wrapped

    def __repr__(self) -> str:
        return repr(self._wrapped)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _BlockingWrapper) and other._wrapped == self._wrapped

    def __hash__(self) -> int:
        return hash(self._wrapped)

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            return getattr(self._wrapped, name)

        def __setattr__(self, name, value):
            # `hook.enabled = False` would change nothing but what the test reads back.
            if name != "_wrapped" and isinstance(
                getattr(type(self._wrapped), name, None), property
            ):
                raise AttributeError(f"`{name}` can only be read; a method changes it")
            super().__setattr__(name, value)


class _Switchable(_BlockingWrapper):
    id: str
    enabled: bool
    enable = _blocking(Switchable.enable)
    disable = _blocking(Switchable.disable)
    delete = _blocking(Switchable.delete)
    clear_faults = _blocking(Switchable.clear_faults)


class Hook(_Switchable):
    """A subscription: its deliveries, the operations on it, its faults, and assertions."""

    secret: str
    url: str
    event_types: list[str]
    requests: list[Request]
    deliveries = _blocking(AsyncHook.deliveries)
    retry = _blocking(AsyncHook.retry)
    send_again = _blocking(AsyncHook.send_again)
    recover = _blocking(AsyncHook.recover)
    replay = _blocking(AsyncHook.replay)
    rotate_secret = _blocking(AsyncHook.rotate_secret)
    fail = _blocking(AsyncHook.fail)
    refuse = _blocking(AsyncHook.refuse)
    timeout = _blocking(AsyncHook.timeout)
    lose_response = _blocking(AsyncHook.lose_response)
    duplicate = _blocking(AsyncHook.duplicate)
    delay = _blocking(AsyncHook.delay)
    skew = _blocking(AsyncHook.skew)
    tamper = _blocking(AsyncHook.tamper)
    crash = _blocking(AsyncHook.crash)
    restart = _blocking(AsyncHook.restart)
    cut = _blocking(AsyncHook.cut)
    stall = _blocking(AsyncHook.stall)
    answer = _blocking(AsyncHook.answer)
    steps = _blocking(AsyncHook.steps)
    clear_faults = _blocking(AsyncHook.clear_faults)
    check = _blocking(AsyncHook.check)
    run = _blocking(AsyncHook.run)
    chaos = _blocking(AsyncHook.chaos)
    assert_delivered = _blocking(AsyncHook.assert_delivered)
    assert_dead = _blocking(AsyncHook.assert_dead)
    assert_pending = _blocking(AsyncHook.assert_pending)


class Schedule(_Switchable):
    """A schedule, which publishes an event at each fire."""

    name: str
    event_type: str
    next_fire_at: datetime | None
    events = _blocking(AsyncSchedule.events)
    late = _blocking(AsyncSchedule.late)


class Trigger(_Switchable):
    """A trigger, which publishes what it sees through one connected account."""

    health: str
    health_reason: str | None
    blocked_reason: str | None
    last_polled_at: datetime | None
    events = _blocking(AsyncTrigger.events)
    observe = _blocking(AsyncTrigger.observe)
    fail_poll = _blocking(AsyncTrigger.fail_poll)


class Account(_BlockingWrapper):
    """A user's connection to an auth provider."""

    id: str
    user_id: str
    provider_id: str
    status: Literal["active", "expired"]
    scopes: list[str]
    expire = _blocking(AsyncAccount.expire)
    reconnect = _blocking(AsyncAccount.reconnect)
    receive_email = _blocking(AsyncAccount.receive_email)
    delete = _blocking(AsyncAccount.delete)


class Ingress(_BlockingWrapper):
    """A provider's ingress. Its methods post signed callbacks, as Slack or GitHub would."""

    callback_url: str
    signing_secret: str
    verified: bool
    verify = _blocking(AsyncIngress.verify)
    send_message = _blocking(AsyncIngress.send_message)
    push = _blocking(AsyncIngress.push)
    redeliver = _blocking(AsyncIngress.redeliver)
    remove = _blocking(AsyncIngress.remove)


class Tool(_BlockingWrapper):
    """A tool: the calls that it got, and its faults."""

    name: str
    calls: list[ToolCall]
    effects: int
    fail = _blocking(AsyncTool.fail)
    return_error = _blocking(AsyncTool.return_error)
    lose_response = _blocking(AsyncTool.lose_response)
    clear_faults = _blocking(AsyncTool.clear_faults)
    delete = _blocking(AsyncTool.delete)


class Connector(_BlockingWrapper):
    """A CData Arc Webhook connector of the config file."""

    id: str
    url: str
    warnings: list[str]
    messages = _blocking(AsyncConnector.messages)
    resend = _blocking(AsyncConnector.resend)
    sample_xml = _blocking(AsyncConnector.sample_xml)


class Process(_BlockingWrapper):
    """A command that the test has started. It lives on the emulator's clock."""

    output: str
    exit_status: int | None
    kill = _blocking(AsyncProcess.kill)
    restart = _blocking(AsyncProcess.restart)


def _arcade(wrapped: AsyncArcade) -> Arcade:
    return Arcade(wrapped)


class Arcade(_BlockingWrapper):
    """One project of an emulated Arcade, under a clock that the test moves."""

    origin: str
    scope_url: str
    api_key: str
    org_id: str
    project_id: str
    now: datetime
    subscribe = _wrapping(AsyncArcade.subscribe, Hook)
    mount = _blocking(AsyncArcade.mount)
    webhooks = _wrapping(AsyncArcade.webhooks, _each(Hook))
    webhook = _wrapping(AsyncArcade.webhook, Hook)
    project = _wrapping(AsyncArcade.project, _arcade)
    emit = _blocking(AsyncArcade.emit)
    events = _blocking(AsyncArcade.events)
    schedule = _wrapping(AsyncArcade.schedule, Schedule)
    schedules = _wrapping(AsyncArcade.schedules, _each(Schedule))
    advance = _blocking(AsyncArcade.advance)
    drain = _blocking(AsyncArcade.drain)
    timeline = _blocking(AsyncArcade.timeline)
    start = _wrapping(AsyncArcade.start, Process)
    relay = _blocking(AsyncArcade.relay)
    attach = _blocking(AsyncArcade.attach)
    check = _blocking(AsyncArcade.check)
    run = _blocking(AsyncArcade.run)
    chaos = _blocking(AsyncArcade.chaos)
    connector = _wrapping(AsyncArcade.connector, Connector)
    authorizations = _blocking(AsyncArcade.authorizations)
    provider = _blocking(AsyncArcade.provider)
    connect = _wrapping(AsyncArcade.connect, Account)
    accounts = _wrapping(AsyncArcade.accounts, _each(Account))
    approve = _wrapping(AsyncArcade.approve, Account)
    deny = _blocking(AsyncArcade.deny)
    trigger_type = _blocking(AsyncArcade.trigger_type)
    trigger = _wrapping(AsyncArcade.trigger, Trigger)
    triggers = _wrapping(AsyncArcade.triggers, _each(Trigger))
    ingress = _wrapping(AsyncArcade.ingress, Ingress)
    tool = _wrapping(AsyncArcade.tool, Tool)
    tool_calls = _blocking(AsyncArcade.tool_calls)
