"""A receiver on a real loopback socket, in a thread of the test's process."""

import queue
import socket
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from arcade_emulator.protocol.received import Headers, Request
from tests.support.programs import program


class Receiver:
    """Set `respond` to a function from a request to a status, or to (status, body, headers)."""

    def __init__(self, respond):
        self.respond = respond
        self.url = ""
        self.requests = []
        self._arrivals = queue.SimpleQueue()

    def next_request(self):
        """Waits for a request that comes by itself, as under the running clock."""
        return self._arrivals.get(timeout=30)


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        receiver = self.server.receiver
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        request = Request(self.path, Headers(self.headers.items()), body)
        receiver.requests.append(request)
        receiver._arrivals.put(request)
        answer = receiver.respond(request)
        status, content, headers = (answer, b"", {}) if isinstance(answer, int) else answer
        self.send_response(status)
        for name, value in {"content-length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST

    def log_message(self, *arguments):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """The emulator hangs up when it has read enough, or is reset."""


@contextmanager
def in_a_thread(server):
    """Runs a `socketserver` server until the block ends."""
    thread = threading.Thread(target=server.serve_forever, args=(0.005,))
    thread.start()
    try:
        yield
    finally:
        server.shutdown()
        thread.join()


@contextmanager
def receiving(respond=lambda request: 204, tls=None):
    with _Server(("127.0.0.1", 0), _Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.receiver = Receiver(respond)
        server.receiver.url = f"http://127.0.0.1:{server.server_port}/events"
        with in_a_thread(server):
            yield server.receiver


@contextmanager
def closed_port():
    """The URL of a loopback port that is ours, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/events"


def self_signed(folder):
    """The file of a certificate for `localhost`, and a server's TLS context that has it."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    request = (
        "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=DNS:localhost"
    )
    command = [program("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(certificate, key)
    return certificate, tls
