"""Processes and stopwatches."""

import asyncio
import http.client
import socket
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from arcade_emulator.defaults import DEFAULT_API_KEY
from tests.support.server import Api, clean_environment

HERE = Path(__file__).parent
MIB = 1024 * 1024
DAY = 86400
PAYLOAD = {"customer_id": "demo-123", "action": "follow_up"}


@dataclass
class Row:
    work: str
    ours: str
    beside: str = ""
    ratio: float | None = None
    target: str = ""
    """What the figure must not get worse than. A miss is reported below the table."""
    met: bool | None = None

    def __str__(self):
        ratio = "" if self.ratio is None else f"{self.ratio:.2f}"
        return f"| {self.work} | {self.ours} | {self.beside} | {ratio} |"


def at_most(limit, work, ours, floor, floor_name, unit="s"):
    shown = [f"{t * 1000:.1f} ms" if unit == "ms" else f"{t:.2f} s" for t in (ours, floor)]
    ratio = ours / floor
    return Row(work, shown[0], f"{floor_name}: {shown[1]}", ratio, f"≤ {limit}", ratio <= limit)


def medians(runs, *measures):
    """Takes turns with the measures, so that a noisy moment hits them alike."""
    results = [[measure() for measure in measures] for _ in range(runs)]
    return [statistics.median(column) for column in zip(*results, strict=True)]


def timed(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


@dataclass
class Running:
    origin: str
    process: psutil.Process
    seconds_to_answer: float

    def mebibytes(self):
        return self.process.memory_info().rss / MIB

    def count(self, at_least=0):
        """For the receiver: how many deliveries it has had, once it has had so many."""
        with Api(self.origin, "none") as api:
            return api.get("/v1/health", count=at_least)


@contextmanager
def running(*command, cwd=None):
    """Starts a command in which `{port}` is a free port, and waits for its first answer."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    words = [str(word).replace("{port}", str(port)) for word in command]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    started = time.perf_counter()
    with subprocess.Popen(words, cwd=cwd, env=clean_environment(), **quiet) as process:
        try:
            while not _answers(port):
                if process.poll() is not None or time.perf_counter() - started > 120:
                    raise RuntimeError(f"{words} did not start")
                time.sleep(0.002)
            elapsed = time.perf_counter() - started
            yield Running(f"http://127.0.0.1:{port}", psutil.Process(process.pid), elapsed)
        finally:
            process.terminate()


def _answers(port):
    connection = http.client.HTTPConnection("127.0.0.1", port)
    try:
        with suppress(OSError):
            connection.request("GET", "/v1/health")
            return bool(connection.getresponse().status)
    finally:
        connection.close()
    return False


def bare_server():
    return running(sys.executable, HERE / "bare_server.py", "{port}")


@contextmanager
def emulator(*options):
    command = Path(sys.executable).with_name("arcade-emulator")
    with (
        running(command, "serve", "--port", "{port}", *options) as server,
        Api(server.origin, DEFAULT_API_KEY) as api,
    ):
        yield server, api


def schedule(api, **rule):
    body = {"name": "Tick", "event_type": "tick", "payload": PAYLOAD, **rule}
    return api.call("POST", "/schedules", body)


async def in_parallel(count, width, send):
    numbers = iter(range(count))

    async def work():
        for number in numbers:
            await send(number)

    await asyncio.gather(*[work() for _ in range(width)])
