"""How these tests run the check, and read its report."""

from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from arcade_emulator.protocol.received import Headers
from arcade_emulator.protocol.received import Request as Sent
from tests.support import SECRET
from tests.support.receiver import in_a_thread

DATA = {"order_id": 7, "project_id": "proj_123"}


def check(arcade, shop, receiver=None, data=DATA, skip="keeps_many_ids"):
    """That probe sends 1,100 events, which would be most of every check here."""
    return arcade.check(
        receiver or shop,
        "order.paid",
        data,
        secret=SECRET,
        effects=shop.count,
        effects_wait=0.05,
        break_handler=shop.broken,
        skip=skip,
    )


def outcomes(report):
    return {probe.name: probe.outcome for probe in report.probes}


def findings(report):
    return {name: word for name, word in outcomes(report).items() if word in ("failed", "warning")}


def named(report, outcome):
    return {probe.name: probe.detail for probe in report.probes if probe.outcome == outcome}


@contextmanager
def plain_server(shop, read_headers=lambda headers: headers.items(), read_body=None):
    """A server whose way to read a request is the test's."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            length = int(self.headers["content-length"])
            body = read_body(self.rfile, length) if read_body else self.rfile.read(length)
            self.send_response(shop.over_http(Sent("/", Headers(read_headers(self.headers)), body)))
            self.send_header("content-length", "0")
            self.end_headers()

        def log_message(self, *arguments):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server, in_a_thread(server):
        yield f"http://127.0.0.1:{server.server_port}"


twins = pytest.mark.parametrize("wrong", [True, False], ids=["wrong", "mended"])


def assert_found(report, wrong, probe, outcome="failed"):
    """The wrong twin has this one finding. The mended one passes that probe, and has none."""
    assert findings(report) == ({probe: outcome} if wrong else {}), str(report)
    assert wrong or outcomes(report)[probe] == "passed", str(report)
    return named(report, outcome).get(probe, "")
