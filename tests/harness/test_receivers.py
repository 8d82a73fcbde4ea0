"""Every kind of receiver, from a plain test and from an `async def` one."""

import asyncio
import threading
from contextlib import asynccontextmanager

import flask
import pytest
import responses
import respx
import vcr
from aiohttp import web
from fastapi import BackgroundTasks, FastAPI, Request, Response

from arcade_harness import emulate
from tests.support import SECRET, on_a_new_loop

KINDS = ["function", "async function", "asgi", "bare asgi", "wsgi", "aiohttp"]
DATA = {"name": "Zoë 🚚", "big": 2**70, "price": 1.0}


def build(kind, handle):
    """An app of a kind that answers POST /events with `handle(body, headers)`."""
    if kind == "function":
        return lambda request: handle(request.body, request.headers)
    if kind == "async function":

        async def app(request):
            return handle(request.body, request.headers)

    elif kind == "asgi":
        app = FastAPI()

        @app.post("/events")
        async def receive(request: Request):
            return Response(status_code=handle(await request.body(), request.headers))

    elif kind == "bare asgi":

        async def app(scope, receive, send):
            if scope["type"] == "http":
                headers = {name.decode(): value.decode() for name, value in scope["headers"]}
                status = handle((await receive())["body"], headers)
                await send({"type": "http.response.start", "status": status, "headers": []})
                await send({"type": "http.response.body"})

    elif kind == "wsgi":
        app = flask.Flask(__name__)
        app.post("/events")(lambda: ("", handle(flask.request.get_data(), flask.request.headers)))
    else:

        async def receive(request):
            return web.Response(status=handle(await request.read(), request.headers))

        app = web.Application()
        app.router.add_post("/events", receive)
    return app


def where_am_i():
    return threading.current_thread(), asyncio._get_running_loop()


@pytest.mark.parametrize("kind", KINDS)
def test_an_app_gets_the_bytes_and_headers_of_the_wire(arcade, receiver, kind):
    got = []

    def handle(body, headers):
        got.append((body, {name.lower(): value for name, value in headers.items()}, *where_am_i()))
        return 202

    hook = arcade.subscribe(build(kind, handle), ["a"], path="/events", secret=SECRET)
    arcade.subscribe(receiver.url, ["a"], secret=SECRET)
    arcade.emit("a", DATA)
    [(body, headers, thread, loop)], [wire], [sent] = got, receiver.requests, hook.requests
    assert body == wire.body == sent.body
    assert headers.keys() == wire.headers.keys()
    assert headers == sent.headers | {"host": "testserver", "content-length": str(len(body))}
    assert thread is threading.current_thread()
    assert (loop is None) == (kind in ("function", "wsgi"))
    assert hook.assert_delivered().attempts[0].status_code == 202


@pytest.mark.asyncio
@pytest.mark.parametrize("kind", KINDS)
async def test_an_async_tests_apps_run_on_its_loop_and_blocking_ones_see_none(arcade_async, kind):
    places = []
    app = build(kind, lambda body, headers: places.append(where_am_i()) or 204)
    hook = await arcade_async.subscribe(app, ["a"], path="/events")
    await asyncio.gather(arcade_async.emit("a"), arcade_async.emit("a"))
    loop = None if kind in ("function", "wsgi") else asyncio.get_running_loop()
    assert places == [(threading.current_thread(), loop)] * 2
    assert [each.status for each in await hook.deliveries()] == ["succeeded"] * 2


def explode(body, headers):
    raise KeyError("order_id")


@pytest.mark.parametrize("kind", KINDS)
def test_an_escaped_exception_is_a_500_and_is_raised(arcade, kind):
    hook = arcade.subscribe(build(kind, explode), ["a"], path="/events")
    with pytest.raises(KeyError, match="order_id"):
        arcade.emit("a")
    [attempt] = hook.assert_pending().attempts
    assert attempt.status_code == 500
    assert "in explode" in attempt.response_body


@pytest.mark.parametrize("kind", KINDS)
def test_without_raise_errors_it_is_only_retried(arcade, kind):
    hook = arcade.subscribe(build(kind, explode), ["a"], path="/events", raise_errors=False)
    arcade.emit("a")
    arcade.drain()
    assert [attempt.status_code for attempt in hook.assert_dead().attempts] == [500] * 8


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("ending", [KeyboardInterrupt, pytest.fail.Exception])
def test_ctrl_c_or_a_failure_in_a_receiver_ends_the_call_whatever_raise_errors_says(
    arcade, kind, ending
):
    def interrupt(body, headers):
        raise ending

    arcade.subscribe(build(kind, interrupt), ["a"], path="/events", raise_errors=False)
    with pytest.raises(ending):
        arcade.emit("a")


@pytest.mark.parametrize("kind", KINDS)
def test_an_escaped_timeout_is_raised(arcade, kind):
    def time_out(body, headers):
        raise asyncio.TimeoutError

    arcade.subscribe(build(kind, time_out), ["a"], path="/events")
    with pytest.raises(asyncio.TimeoutError):
        arcade.emit("a")


def test_a_receiver_that_ends_without_an_answer_says_so(arcade):
    async def cancelled(request):
        raise asyncio.CancelledError

    async def silent(scope, receive, send):
        pass

    for app, cause in [(cancelled, "was cancelled"), (silent, "without sending a response")]:
        arcade.subscribe(app, [app.__name__])
        with pytest.raises(RuntimeError, match=cause):
            arcade.emit(app.__name__)


def test_a_wsgi_app_gets_its_path_as_a_server_gives_it(arcade):
    app = flask.Flask(__name__)
    app.post("/<name>")(lambda name: name)
    hook = arcade.subscribe(app, ["a"], path="/zo%C3%AB")
    assert hook.assert_delivered(arcade.emit("a")).attempts[0].response_body == "zoë"


def test_a_middleware_may_keep_its_call_in_a_slot(arcade):
    class Middleware:
        __slots__ = ("__call__",)

    app = Middleware()
    app.__call__ = build("bare asgi", lambda body, headers: 204)
    arcade.subscribe(app, ["a"]).assert_delivered(arcade.emit("a"))


def served_by_aiohttp(handle):
    app = web.Application()
    app.router.add_post("/", handle)
    return app


@pytest.mark.asyncio
async def test_an_aiohttp_handler_may_emit_and_may_not_advance(arcade_async):
    async def receive(request):
        await arcade_async.emit("b")
        with pytest.raises(RuntimeError, match="inside a receiver"):
            await arcade_async.advance(1)
        return web.Response()

    first = await arcade_async.subscribe(served_by_aiohttp(receive), ["a"])
    second = await arcade_async.subscribe(None, ["b"])
    await first.assert_delivered(await arcade_async.emit("a"))
    await second.assert_delivered("b")


@pytest.mark.asyncio
@pytest.mark.parametrize("as_app", [lambda handle: handle, served_by_aiohttp])
async def test_a_receiver_that_hangs_is_cancelled_when_the_test_ends(as_app):
    began, ended = asyncio.Event(), asyncio.Event()

    async def hang(request):
        began.set()
        try:
            await asyncio.Event().wait()
        finally:
            ended.set()

    async with emulate() as arcade:
        await arcade.subscribe(as_app(hang), ["a"])
        emitting = asyncio.create_task(arcade.emit("a"))
        await began.wait()
        emitting.cancel()
    await ended.wait()
    assert emitting.cancelled()


@pytest.mark.asyncio
async def test_a_call_that_was_never_awaited_fails():
    with pytest.raises(RuntimeError, match=r"^fail\(\), assert_dead\(\) was never awaited"):
        async with emulate() as arcade:
            hook = await arcade.subscribe(None, ["a"])
            hook.fail(8)
            await arcade.emit("a")
            hook.assert_dead()


@pytest.mark.parametrize("returned", [None, True, "204", 42])
def test_a_function_that_returns_no_status_says_so(arcade, returned):
    arcade.subscribe(lambda request: returned, ["a"])
    with pytest.raises(TypeError, match="must return an HTTP status"):
        arcade.emit("a")


def test_a_background_task_that_fails_leaves_the_answer_a_2xx(arcade):
    app = FastAPI()

    @app.post("/")
    def receive(tasks: BackgroundTasks):
        tasks.add_task(explode, b"", {})

    hook = arcade.subscribe(app, ["a"], raise_errors=False)
    arcade.emit("a")
    hook.assert_delivered(attempts=1)


def test_one_asgi_app_lives_once_in_each_test_with_its_state():
    log = []

    @asynccontextmanager
    async def lifespan(app):
        log.append("up")
        yield {"pool": "ready"}
        log.append("down")

    app = FastAPI(lifespan=lifespan)

    @app.post("/")
    def receive(request: Request):
        log.append(request.state.pool)

    for _ in range(2):
        with emulate() as arcade:
            arcade.subscribe(app, ["a"])
            arcade.subscribe(app, ["b"])
            arcade.emit("a")
    assert log == ["up", "ready", "down"] * 2


def test_a_failed_start_up_raises_its_own_error(arcade):
    @asynccontextmanager
    async def lifespan(app):
        raise ConnectionError("no database")
        yield

    with pytest.raises(ConnectionError, match="no database"):
        arcade.subscribe(FastAPI(lifespan=lifespan), ["a"])


def test_one_aiohttp_app_serves_many_loops():
    log = []

    async def context(app):
        log.append("up")
        yield
        log.append("down")

    app = web.Application()
    app.add_subapp("/hooks", build("aiohttp", lambda body, headers: 204))
    app.cleanup_ctx.append(context)

    async def use():
        async with emulate() as arcade:
            hook = await arcade.subscribe(app, ["a"], path="/hooks/events")
            await hook.assert_delivered(await arcade.emit("a"))

    for _ in range(2):
        on_a_new_loop(use())
    assert log == ["up", "down"] * 2


@pytest.mark.arcade(delivery_timeout=0.001)
def test_waiting_for_an_app_is_no_timeout(arcade):
    async def slow(request):
        await asyncio.sleep(0.05)
        return 204

    hook = arcade.subscribe(slow, ["a"])
    hook.assert_delivered(arcade.emit("a"), attempts=1)


@pytest.mark.asyncio
async def test_a_blocking_call_in_a_running_loop_names_the_fix(arcade):
    with pytest.raises(RuntimeError, match="arcade_async"):
        arcade.emit("a")


@pytest.mark.asyncio
async def test_an_advance_from_an_async_receiver_raises(arcade_async):
    async def receive(request):
        await arcade_async.advance(1)

    await arcade_async.subscribe(receive, ["a"])
    with pytest.raises(RuntimeError, match="inside a receiver"):
        await arcade_async.emit("a")


@pytest.mark.parametrize("kind", [*KINDS, "url"])
def test_http_mocks_neither_see_nor_block_our_traffic(arcade, receiver, tmp_path, kind):
    cassette = vcr.use_cassette(str(tmp_path / "none.yaml"), record_mode="all")
    with respx.mock as router, responses.RequestsMock() as mock, cassette as recorded:
        app = receiver.url if kind == "url" else build(kind, lambda body, headers: 204)
        hook = arcade.subscribe(app, ["a"], path="/" if kind == "url" else "/events")
        hook.assert_delivered(arcade.emit("a"))
        assert (len(router.calls), len(mock.calls), len(recorded)) == (0, 0, 0)
