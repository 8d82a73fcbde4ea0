"""How cost grows with the size of a world, and with its age."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks.rig import DAY, MIB, Row, at_most, bare_server, emulator, medians, schedule, timed
from tests.support.receiver import closed_port


def _events(api, url, count):
    schedule(api, interval_seconds=1)
    api.advance(count)


def _deliveries(api, url, count):
    api.subscribe(url, "tick")
    _events(api, url, count)


def _subscriptions(api, url, count):
    for _ in range(count):
        api.subscribe(url, "tick")
    api.emit("tick")


def ten_times():
    with bare_server() as receiver:

        def cost(work, count):
            with emulator("--clock", "frozen") as (_, api):
                return timed(lambda: work(api, f"{receiver.origin}/events", count))

        for work, count in ((_events, 20_000), (_deliveries, 2_000), (_subscriptions, 200)):
            small, large = medians(
                3, *(lambda w=work, n=n: cost(w, n) for n in (count, 10 * count))
            )
            name = work.__name__.strip("_")
            yield at_most(15, f"{10 * count:,} {name}", large, small, f"{count:,}")


def pending():
    def drain(url, count, on_disk):
        with tempfile.TemporaryDirectory() as folder:
            store = ["--db", Path(folder) / "arcade.db"] if on_disk else []
            with emulator("--clock", "frozen", *store) as (_, api):
                hook = f"/webhooks/{api.subscribe(url, 'tick')['id']}"
                delay = {"kind": "delay", "seconds": 10 * DAY, "duration": count + 1}
                api.control("POST", f"{hook}/faults", delay)
                made = schedule(api, interval_seconds=1)
                api.advance(count)
                api.call("DELETE", f"/schedules/{made['id']}")
                assert api.get("/_emulator/world")["pending_deliveries"] == count
                seconds = timed(api.drain)
                assert api.get(f"{hook}/deliveries", status="succeeded")["total_count"] == count
                return seconds

    with bare_server() as receiver:
        url = f"{receiver.origin}/events"
        for work, on_disk in (
            ("Draining 100,000 pending deliveries", False),
            ("The same with `--db`", True),
        ):
            [small] = medians(3, partial(drain, url, 10_000, on_disk))
            yield at_most(12, work, drain(url, 100_000, on_disk), small, "10,000")


def stored():
    def attempts(api):
        def run():
            made = schedule(api, interval_seconds=1)
            api.advance(1000)
            api.call("DELETE", f"/schedules/{made['id']}")
            api.drain()

        return timed(run)

    with (
        closed_port() as url,
        emulator("--clock", "frozen") as (_, empty),
        emulator("--clock", "frozen") as (_, full),
    ):
        payload = {"text": "x" * (MIB - 200)}
        made = schedule(full, event_type="large", interval_seconds=1, payload=payload)
        full.advance(500)
        full.call("DELETE", f"/schedules/{made['id']}")
        for api in (empty, full):
            hook = api.subscribe(url, "tick")["id"]
            api.control("POST", f"/webhooks/{hook}/faults", {"kind": "fail", "duration": "80d"})
        before, after = medians(5, partial(attempts, empty), partial(attempts, full))
    yield at_most(1.2, "8,000 injected failures with 500 MiB stored", after, before, "with none")


def reading():
    with (
        bare_server() as receiver,
        emulator("--clock", "frozen") as (_, small),
        emulator("--clock", "frozen") as (_, large),
    ):
        reads = []
        for api, count in ((small, 5_000), (large, 50_000)):
            _deliveries(api, f"{receiver.origin}/events", count)
            [hook], event = api.get("/webhooks")["items"], api.get("/events")["items"][0]
            paths = ["/events", "/events?type=tick", f"/webhooks/{hook['id']}/deliveries"]
            paths.append(f"/events/{event['id']}")
            reads.append(
                lambda api=api, paths=paths: timed(lambda: [api.call("GET", p) for p in paths])
            )
        before, after = medians(200, *reads)
    work = "Three first pages and an event's detail, among 50,000"
    yield at_most(1.2, work, after, before, "among 5,000", "ms")


def steady_state():
    with bare_server() as receiver, tempfile.TemporaryDirectory() as folder:
        for store in ([], ["--db", Path(folder) / "arcade.db"]):
            sizes = []
            with emulator("--clock", "frozen", *store) as (server, api):
                api.subscribe(f"{receiver.origin}/events", "tick")
                schedule(api, interval_seconds=600)
                for _ in range(6):
                    api.advance(90 * DAY)
                    on_disk = sum(file.stat().st_size for file in Path(folder).iterdir())
                    sizes.append((server.mebibytes(), on_disk))
            for column, name in enumerate(
                ["Memory with `--db`", "The file"] if store else ["Memory"]
            ):
                worst = max(sizes[n + 1][column] / sizes[n][column] - 1 for n in range(1, 5))
                work = f"{name}: most growth in a retention period, third to sixth"
                yield Row(work, f"{worst:.1%}", target="< 5%", met=worst < 0.05)
