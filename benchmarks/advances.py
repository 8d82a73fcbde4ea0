"""Long advances."""

import tempfile
from pathlib import Path

from benchmarks import floors
from benchmarks.rig import DAY, Row, at_most, bare_server, emulator, medians, schedule, timed

FIRES = 10_000
MINUTES = 90 * 24 * 60


def delivered_fires():
    with bare_server() as receiver:
        url = f"{receiver.origin}/events"

        def ours(on_disk):
            with tempfile.TemporaryDirectory() as folder:
                store = ["--db", Path(folder) / "arcade.db"] * on_disk
                with emulator("--clock", "frozen", *store) as (_, api):
                    api.subscribe(url, "tick")
                    schedule(api, interval_seconds=60)
                    before = receiver.count()
                    seconds = timed(lambda: api.advance(60 * FIRES))
                    assert receiver.count() - before == FIRES
                    return seconds

        floor, in_memory, on_disk = medians(
            5, lambda: floors.signed_posts(url, FIRES, 1), lambda: ours(False), lambda: ours(True)
        )
    yield at_most(1.3, "10,000 fires delivered in one advance", in_memory, floor, "bare POSTs")
    yield at_most(1.8, "The same with `--db`", on_disk, floor, "bare POSTs")


def ninety_days():
    memory = []

    def ours(**rule):
        with emulator("--clock", "frozen") as (server, api):
            schedule(api, **rule)
            seconds = timed(lambda: api.advance(90 * DAY))
            assert api.get("/events")["total_count"] == MINUTES
            memory.append(server.mebibytes())
            return seconds

    floor, interval, cron = medians(
        5,
        lambda: floors.inserts(MINUTES),
        lambda: ours(interval_seconds=60),
        lambda: ours(cron="* * * * *"),
    )
    yield at_most(2, "90 days of a per-minute interval", interval, floor, "bare inserts")
    yield at_most(3, "The same by cron", cron, floor, "bare inserts")
    yield Row("Memory after it", f"{max(memory):.0f} MiB", target="< 100", met=max(memory) < 100)


def idle_triggers():
    with emulator("--clock", "frozen") as (_, api):
        account = api.control("POST", "/connections", {"user_id": "ann", "provider_id": "google"})
        trigger = {"type_slug": "gmail.message.received", "user_id": "ann"}
        for _ in range(10):
            api.call("POST", "/triggers", trigger | {"connection_id": account["id"]})
        [seconds] = medians(5, lambda: timed(lambda: api.advance(90 * DAY)))
    shown = f"{seconds * 1000:.1f} ms"
    yield Row("90 days with ten idle triggers", shown, target="< 1 s", met=seconds < 1)
