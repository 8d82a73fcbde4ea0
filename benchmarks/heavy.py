"""How long the health route may have to wait while the server does its heaviest work."""

import http.client
import sqlite3
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from benchmarks.rig import DAY, MIB, Row, bare_server, emulator, schedule, timed

LONGEST_WAIT = 0.5


@contextmanager
def _watching_health(server):
    """Yields a list that gets the time of each answer. Each request opens a connection."""
    waits, done = [], threading.Event()

    def ask():
        with closing(http.client.HTTPConnection(server.origin.removeprefix("http://"))) as client:
            client.request("GET", "/v1/health")
            assert client.getresponse().status == 200

    def watch():
        while not waits or not done.wait(0.01):
            waits.append(timed(ask))

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        try:
            yield waits
        finally:
            done.set()
        watching.result()


def _row(during, waits):
    work, longest = f"Slowest health answer while {during}", max(waits)
    return Row(work, f"{longest * 1000:.0f} ms", target="< 0.5 s", met=longest < LONGEST_WAIT)


def _expiring():
    with emulator("--clock", "frozen") as (server, api):
        made = [schedule(api, interval_seconds=1) for _ in range(100)]
        api.advance(10_000)
        for each in made:
            api.call("DELETE", f"/schedules/{each['id']}")
        assert api.get("/events")["total_count"] == 1_000_000
        with _watching_health(server) as waits:
            api.advance(100 * DAY)
            assert api.get("/events")["total_count"] == 0
    return _row("a million events expire", waits)


def _many_worlds():
    with emulator("--clock", "frozen") as (server, api), ExitStack() as stack:
        worlds = [stack.enter_context(api.new_world()) for _ in range(127)]
        for world in worlds:
            schedule(world, interval_seconds=1)
        with _watching_health(server) as waits, ThreadPoolExecutor(len(worlds)) as pool:
            list(pool.map(lambda world: world.advance(4000), worlds))
    return _row("127 worlds advance", waits)


def _top_speed():
    with bare_server() as receiver, emulator("--speed", 1_000_000) as (server, api):
        api.subscribe(f"{receiver.origin}/events", "tick")
        with _watching_health(server) as waits:
            made = [schedule(api, interval_seconds=1, event_type=kind) for kind in ("tick", "tock")]
            for each in made:
                time.sleep(1.5)
                api.call("PATCH", f"/schedules/{each['id']}", {"enabled": False})
    return _row("one-second schedules run at top speed, and are disabled", waits)


def _downtime():
    with bare_server() as receiver, tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "arcade.db"
        with emulator("--db", db) as (_, api):
            api.subscribe(f"{receiver.origin}/events", "tick")
            schedule(api, interval_seconds=1)
        with closing(sqlite3.connect(db)) as store, store:
            store.execute("UPDATE clock SET wall = wall - ?", (2 * DAY * 10**6,))
        with emulator("--db", db) as (server, api), _watching_health(server) as waits:
            assert api.get("/events")["total_count"] >= 2 * DAY
    return _row("a start makes up 172,800 missed fires", waits)


def _large_payloads():
    with emulator("--clock", "frozen") as (server, api):
        schedule(api, interval_seconds=60, payload={"text": "x" * (MIB - 200)})
        with _watching_health(server) as waits:
            api.advance(500 * 60)
    return _row("500 fires of 1 MiB are stored", waits)


def health():
    for case in (_expiring, _many_worlds, _top_speed, _downtime, _large_payloads):
        yield case()
