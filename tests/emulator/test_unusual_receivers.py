"""Answers that are odd but sound, and connections that must or must not be used again."""

import asyncio
import socket
import socketserver
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

import pytest
from yarl import URL

from arcade_emulator.transport.sender import Sender
from tests.contract.helpers import Hook
from tests.support import on_a_new_loop
from tests.support.receiver import in_a_thread, self_signed
from tests.support.server import serve

EMPTY_OK = b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"


@contextmanager
def answering(answer, hangs_up=False, tls=None):
    """Gives every request the same bytes. Yields its port and each connection's request count."""
    connections = []

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            connections.append(0)
            number, received = len(connections) - 1, b""
            with suppress(OSError), self.secured() as connection:
                while more := connection.recv(65536):
                    received += more
                    if received.endswith(b"}}"):
                        connections[number] += 1
                        connection.sendall(answer)
                        if hangs_up:
                            return

        def secured(self):
            return tls.wrap_socket(self.request, server_side=True) if tls else self.request

    class Server(socketserver.ThreadingTCPServer):
        daemon_threads = True

    with Server(("127.0.0.1", 0), Handler) as server, in_a_thread(server):
        yield server.server_address[1], connections


def three_fires(api, url):
    """The first attempt of each, made back to back."""
    hook = api.subscribe(url, "tick")
    api.call("POST", "/schedules", {"name": "Tick", "event_type": "tick", "interval_seconds": 1})
    api.advance(3)
    deliveries = api.get(f"/webhooks/{hook['id']}/deliveries")["items"]
    attempts = [delivery["attempts"][0] for delivery in deliveries]
    return [(each["status_code"], each["error"], each["response_body"]) for each in attempts]


@pytest.mark.parametrize(
    ("answer", "hangs_up", "status", "body"),
    [
        (b"HTTP/1.0 200 OK\r\n\r\nuntil the end", True, 200, "until the end"),
        (b"HTTP/1.1 200\nContent-Length: 2\n\nok", False, 200, "ok"),
        (
            b"HTTP/1.1 201 X\r\nTransfer-Encoding: chunked\r\n\r\n1\r\no\r\n1\r\nk\r\n0\r\n\r\n",
            False,
            201,
            "ok",
        ),
        (b"HTTP/1.1 103 Hints\r\nLink: </a>\r\n\r\n" + EMPTY_OK, False, 200, ""),
        (b"HTTP/1.1 204 No Content\r\nContent-Length: 4\r\n\r\nnull", False, 204, ""),
        (EMPTY_OK + b"HTTP/1.1 500 Twice\r\nContent-Length: 0\r\n\r\n", False, 200, ""),
        (
            b"HTTP/1.1 200 OK\r\nX-Name: Zo\xeb\r\nContent-Length: 1\r\n\r\n\xff",
            False,
            200,
            "\ufffd",
        ),
        (b"HTTP/1.1 500 Oops\r\nContent-Length: 0\r\n\r\n", True, 500, ""),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\ncontent-length:2\r\n\r\nok", False, 200, "ok"),
        (b"HTTP/1.1 200 OK\r\nX-A: b,\r\n\tc\r\nContent-Length: 3\r\n\r\no\n ", False, 200, "o\n "),
    ],
    ids=[
        "ends with its connection",
        "bare line feeds",
        "chunked",
        "interim answer",
        "204 with a body",
        "answers twice",
        "not UTF-8",
        "hangs up after an error",
        "the same length twice",
        "folded header",
    ],
)
def test_each_attempt_gets_its_own_answer(api, answer, hangs_up, status, body):
    with answering(answer, hangs_up) as (port, _):
        assert three_fires(api, f"http://127.0.0.1:{port}/") == [(status, None, body)] * 3


def test_a_connection_is_kept_alive(api):
    with answering(EMPTY_OK) as (port, connections):
        three_fires(api, f"http://localhost:{port}/")
    assert max(connections) > 1


def test_a_receiver_that_answers_before_it_reads_gets_the_request(api):
    """As `nc -l` does with an answer on its input."""

    def answer_then_read():
        with listener.accept()[0] as connection, connection.makefile("rb") as request:
            connection.sendall(b"HTTP/1.0 204 No Content\r\n\r\n")
            return request.readline()

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as pool:
        hook = Hook(api, f"http://127.0.0.1:{listener.getsockname()[1]}/")
        for _ in range(20):
            first_line = pool.submit(answer_then_read)
            api.emit("order.paid")
            assert first_line.result() == b"POST / HTTP/1.1\r\n"
    assert {delivery["status"] for delivery in hook.deliveries()} == {"succeeded"}


@pytest.mark.parametrize("turns", range(1, 9))
def test_an_attempt_can_be_abandoned_at_any_moment_of_connecting(turns):
    """A reset relies on this, and from outside cannot be aimed at one turn of the loop."""

    async def abandon(url):
        attempt = asyncio.create_task(Sender().post(url, {}, b"{}", timeout=5))
        for _ in range(turns):
            await asyncio.sleep(0)
        attempt.cancel()
        await asyncio.wait([attempt])
        return attempt.cancelled()

    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert on_a_new_loop(abandon(URL(f"http://127.0.0.1:{silent.getsockname()[1]}/")))


def test_https_needs_a_trusted_certificate_for_the_right_name(tmp_path):
    certificate, tls = self_signed(tmp_path)
    with (
        answering(EMPTY_OK, tls=tls) as (port, _),
        serve("--clock", "frozen", env={"SSL_CERT_FILE": str(certificate)}) as served,
    ):
        right, wrong = (
            Hook(served.api, f"https://{host}:{port}/") for host in ("localhost", "127.0.0.1")
        )
        served.api.emit("order.paid")
        assert right.delivery()["status"] == "succeeded"
        assert wrong.delivery()["attempts"][0]["error"].startswith("TLS error")
