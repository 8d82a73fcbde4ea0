"""WSGI and ASGI apps are called as a real server calls them."""

import subprocess
import sys
from wsgiref.validate import validator

import pytest

from tests.support.server import Api


def only_attempt(arcade, app, **options):
    hook = arcade.subscribe(app, ["a"], **options)
    arcade.emit("a")
    [delivery] = hook.deliveries()
    [attempt] = delivery.attempts
    return attempt


def test_a_wsgi_app_may_change_its_answer_with_exc_info(arcade):
    def app(environ, respond):
        respond("200 OK", [("Content-Type", "text/plain")])
        try:
            raise KeyError
        except KeyError:
            respond("422 Unprocessable", [("Content-Type", "text/plain")], sys.exc_info())
        return [b"no"]

    attempt = only_attempt(arcade, lambda environ, respond: validator(app)(environ, respond))
    assert (attempt.status_code, attempt.response_body) == (422, "no")


def test_exc_info_after_the_first_bytes_raises_the_error(arcade):
    def app(environ, respond):
        respond("200 OK", [])(b"begun")
        try:
            raise KeyError("order_id")
        except KeyError:
            respond("422 Unprocessable", [], sys.exc_info())

    with pytest.raises(KeyError, match="order_id"):
        only_attempt(arcade, app)


def test_a_wsgi_app_may_write_and_start_late_and_is_closed(arcade):
    closed = []

    def app(environ, respond):
        try:
            yield b""
            respond("202 Accepted", [("Content-Type", "text/plain")])(b"written, ")
            yield b"yielded"
        finally:
            closed.append(True)

    attempt = only_attempt(arcade, app)
    assert (attempt.status_code, attempt.response_body, closed) == (202, "written, yielded", [True])


def answering(kind, value):
    def wsgi(environ, respond):
        respond("200 OK", [("x-name", value)])
        return []

    async def asgi(scope, receive, send):
        headers = [(b"x-name", value.encode("latin-1"))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body"})

    return {"wsgi": wsgi, "asgi": asgi}[kind]


@pytest.mark.parametrize("kind", ["wsgi", "asgi"])
def test_a_latin_1_header_arrives_as_it_was_sent(arcade, kind):
    hook = arcade.subscribe(answering(kind, "Zoë"), ["a"])
    event = arcade.emit("a")
    hook.assert_delivered(event)
    with Api(arcade.origin, arcade.api_key) as api:
        [delivery] = api.get(f"{api.control_scope}/events/{event.id}")["deliveries"]
    assert ["x-name", "Zoë"] in delivery["attempts"][0]["response_headers"]


@pytest.mark.parametrize("kind", ["wsgi", "asgi"])
def test_a_header_that_no_server_would_send_is_the_apps_error(arcade, kind):
    with pytest.raises(ValueError, match="a header that HTTP forbids"):
        only_attempt(arcade, answering(kind, "a\r\nb: c"))


def test_an_asgi_answer_that_breaks_off_is_no_success(arcade):
    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": b"half", "more_body": True})
        raise KeyError("order_id")

    assert only_attempt(arcade, app, raise_errors=False).status_code == 500


def run_script(text):
    """These frameworks keep global state, so each gets a process of its own."""
    done = subprocess.run([sys.executable, "-c", text], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()[-1]


def test_django_knows_its_port_and_scheme():
    assert (
        run_script("""if True:
        from django.conf import settings
        settings.configure(ROOT_URLCONF=__name__, ALLOWED_HOSTS=["*"])
        from django.core.asgi import get_asgi_application
        from django.core.wsgi import get_wsgi_application
        from django.http import HttpResponse
        from django.urls import path
        from arcade_harness import emulate

        def view(request):
            print(request.get_port(), request.scheme, end=" ")
            return HttpResponse()

        urlpatterns = [path("", view)]
        for app in (get_asgi_application(), get_wsgi_application()):
            with emulate() as arcade:
                arcade.subscribe(app, ["a"])
                for origin in ("https://shop.test", "https://shop.test:8443"):
                    arcade.mount(app, origin)
                    arcade.subscribe(origin, ["a"])
                arcade.emit("a")
    """)
        == "80 http 443 https 8443 https " * 2
    )


def test_sanic_starts_in_one_test_after_another():
    assert str(["up", "middleware", "handler", "down"] * 3) == run_script("""if True:
        import sanic
        from arcade_harness import emulate

        app, log = sanic.Sanic("shop", configure_logging=False), []
        app.before_server_start(lambda app: log.append("up"))
        app.after_server_stop(lambda app: log.append("down"))
        app.on_request(lambda request: log.append("middleware"))

        @app.post("/")
        async def receive(request):
            log.append("handler")
            return sanic.empty()

        for _ in range(3):
            with emulate() as arcade:
                arcade.subscribe(app, ["a"]).assert_delivered(arcade.emit("a"))
        assert not sanic.Sanic.test_mode
        print(log)
    """)
