import socket
import socketserver
import struct
import time
from contextlib import contextmanager, suppress

import pytest

from tests.contract.helpers import Hook, at
from tests.support.receiver import in_a_thread

OK = b"HTTP/1.1 200 OK\r\n"
GIGABYTE = 2**30


@contextmanager
def hostile(behave):
    """The URL of a receiver that does this with each connection, once a request has come."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError):
                received = b""
                while not received.endswith(b"}}") and (more := self.request.recv(65536)):
                    received += more
                behave(self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server, in_a_thread(server):
        yield f"http://127.0.0.1:{server.server_address[1]}/"


def sends(content):
    return lambda connection: connection.sendall(content)


def repeats(head, piece, pause=0):
    def behave(connection):
        connection.sendall(head)
        while True:
            connection.sendall(piece)
            time.sleep(pause)

    return behave


def hangs(connection):
    connection.recv(1)


def resets(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    connection.close()


def only_attempt(api, behave, timeout=15):
    api.call("POST", "/_emulator/reset", {"delivery_timeout": timeout})
    with hostile(behave) as url:
        hook = Hook(api, url)
        api.emit("order.paid")
    delivery = hook.delivery()
    [attempt] = delivery["attempts"]
    return delivery, attempt


@pytest.mark.parametrize(
    "behave",
    [
        hangs,
        repeats(OK + b"x-slow: ", b"a", 0.02),
        repeats(b"", b"HTTP/1.1 100 Continue\r\n\r\n", 0.02),
    ],
    ids=["hangs", "drips headers", "continues for ever"],
)
def test_no_answer_in_time_is_one_failed_attempt(api, behave):
    """delivery.failure"""
    delivery, attempt = only_attempt(api, behave, timeout=0.2)
    assert (attempt["status_code"], delivery["next_attempt_at"]) == (None, at(5))
    assert "timeout" in attempt["error"] and attempt["duration_ms"] >= 190


@pytest.mark.parametrize(
    "behave",
    [
        resets,
        sends(b""),
        sends(b"\xff\x00\x1b[2J garbage\r\n\r\n"),
        sends(b"HTTP/1.1 2000 OK\r\n\r\n"),
        sends(OK + b"content-length: -1\r\n\r\n"),
        sends(OK + b"content-length: 1\r\ncontent-length: 2\r\n\r\nok"),
        repeats(OK + b"x-long: ", b"a" * 65536),
        repeats(OK, b"x-many: a\r\n" * 1000),
    ],
    ids=[
        "resets",
        "hangs up",
        "garbage",
        "status",
        "length",
        "two lengths",
        "long header",
        "many headers",
    ],
)
def test_a_broken_answer_is_one_failed_attempt(api, behave):
    """delivery.failure"""
    delivery, attempt = only_attempt(api, behave)
    assert (attempt["status_code"], delivery["next_attempt_at"]) == (None, at(5))
    assert attempt["error"].startswith("broken") and attempt["error"].isprintable()


@pytest.mark.parametrize(
    ("behave", "timeout"),
    [
        (repeats(OK + b"content-length: 4000\r\n\r\n", b"a", 0.02), 1.5),
        (sends(OK + b"content-length: 4000\r\n\r\ncut short"), 15),
    ],
    ids=["drips", "cut short"],
)
def test_the_status_decides_even_if_the_body_never_ends(api, behave, timeout):
    """delivery.partial"""
    delivery, attempt = only_attempt(api, behave, timeout)
    assert (delivery["status"], attempt["status_code"]) == ("succeeded", 200)
    assert attempt["error"]


def test_copies_in_turn_end_at_the_first_timeout(api):
    api.call("POST", "/_emulator/reset", {"delivery_timeout": 0.1})
    with hostile(hangs) as url:
        hook = Hook(api, url)
        hook.fault("duplicate", copies=5)
        api.emit("order.paid")
    assert hook.attempts("status_code") == [None]


def test_an_answer_that_is_not_text_is_kept_as_text(api):
    head = b"x-odd: \xff\r\ncontent-encoding: gzip\r\ncontent-length: 3\r\n\r\n"
    delivery, attempt = only_attempt(api, sends(OK + head + b"\xff\x00a"))
    assert (delivery["status"], attempt["response_body"]) == ("succeeded", "\ufffd\x00a")


@pytest.mark.parametrize(
    ("head", "piece"),
    [
        (b"content-length: %d" % GIGABYTE, b"a" * 65536),
        (b"transfer-encoding: chunked", b"10000\r\n" + b"a" * 65536 + b"\r\n"),
        (b"connection: close", b"a" * 65536),
    ],
    ids=["length", "chunked", "until closed"],
)
def test_a_gigabyte_is_not_read(api, head, piece):
    sent = []

    def flood(connection):
        connection.sendall(OK + head + b"\r\n\r\n")
        for _ in range(GIGABYTE // 65536):
            connection.sendall(piece)
            sent.append(len(piece))

    delivery, attempt = only_attempt(api, flood)
    assert (delivery["status"], attempt["response_body"]) == ("succeeded", "a" * 4096)
    # No more than the sockets' buffers took.
    assert sum(sent) < GIGABYTE // 20


@pytest.mark.parametrize(
    ("start", "piece"),
    [(b"0\r\n", b"x-more: a\r\n" * 6000), (b"0\r\nx-long: ", b"a" * 65536), (b"1;", b"a" * 65536)],
    ids=["many trailers", "long trailer", "chunk extension"],
)
def test_what_follows_the_body_without_end_is_not_read(api, start, piece):
    sent = []

    def flood(connection):
        connection.sendall(OK + b"transfer-encoding: chunked\r\n\r\n2\r\nok\r\n" + start)
        for _ in range(GIGABYTE // 10 // len(piece)):
            connection.sendall(piece)
            sent.append(len(piece))

    delivery, attempt = only_attempt(api, flood)
    assert (delivery["status"], attempt["response_body"]) == ("succeeded", "ok")
    assert "too long" in attempt["error"] and sum(sent) < GIGABYTE // 20


def test_a_head_that_comes_byte_by_byte_is_read_whole(api):
    def drips(connection):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for byte in OK + b"content-length: 2\r\nx-a: b\r\n c\r\ncontent-length: 2\r\n\r\nok":
            connection.sendall(bytes([byte]))
            time.sleep(0.001)

    _, attempt = only_attempt(api, drips)
    assert (attempt["status_code"], attempt["error"], attempt["response_body"]) == (200, None, "ok")


def test_under_the_running_clock_100_hanging_subscriptions_delay_no_other(api, receiver):
    api.call("POST", "/_emulator/reset", {"clock": "running", "delivery_timeout": "1h"})
    with socket.create_server(("127.0.0.1", 0), backlog=256) as silent:
        hanging = [Hook(api, f"http://127.0.0.1:{silent.getsockname()[1]}/") for _ in range(100)]
        Hook(api, receiver.url)
        for n in range(2):
            api.emit("order.paid", {"n": n})
            assert receiver.next_request().json()["data"] == {"n": n}
        assert [each["attempts"] for each in hanging[0].deliveries()] == [[], []]
        api.call("POST", "/_emulator/reset")
