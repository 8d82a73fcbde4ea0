"""Correct receivers of many styles raise no alarm, run after run, on one inbox."""

import asyncio
import json
import queue
import re
import threading
import time
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import httpx
import pytest
from fastapi import FastAPI, Request, Response
from pydantic import BaseModel, ConfigDict, Field
from standardwebhooks import Webhook

from arcade_emulator.protocol.received import Headers
from arcade_emulator.protocol.received import Request as Sent
from arcade_harness import Target
from tests.harness.check.grading import outcomes
from tests.support import NEED_A_STARTED_APP, SECRET
from tests.support.receiver import in_a_thread, receiving
from tests.support.shop import Shop

RUNS = 5


def assert_no_alarm(arcade, target, runs=RUNS):
    for _ in range(runs):
        report = arcade.check(target)
        assert not {"failed", "warning"} & set(outcomes(report).values()), str(report)
        assert outcomes(report)["duplicate_effect"] == "passed"
    return outcomes(report)


def target(receiver, effects, data=None, **details):
    data = data or {"order_id": 7}
    return Target(
        receiver, secret=SECRET, event_type="order.paid", data=data, effects=effects, **details
    )


@pytest.mark.slow
def test_a_function_with_a_one_minute_tolerance(arcade):
    shop = Shop(tolerance=60, accept=202, refuse=401)
    assert_no_alarm(arcade, target(shop, shop.count, break_handler=shop.broken))


@pytest.mark.slow
def test_a_threaded_server_with_a_one_hour_tolerance_passes_every_probe(arcade):
    shop = Shop(tolerance=3600, accept=200, refuse=422)
    with receiving(shop.over_http) as server:
        given = target(server.url, shop.effects, break_handler=shop.broken)
        last = assert_no_alarm(arcade, replace(given, data={"order_id": "{{unique:int}}"}))
    assert [name for name, outcome in last.items() if outcome != "passed"] == NEED_A_STARTED_APP


@pytest.mark.slow
def test_fastapi_with_a_strict_schema_and_a_handler_keyed_by_the_data(arcade):
    class Order(BaseModel):
        model_config = ConfigDict(strict=True, extra="forbid")
        order_id: int
        currency: str = Field(pattern="^[ -~]+$")

    app, paid = FastAPI(), set()

    @app.post("/")
    async def receive(request: Request):
        try:
            event = Webhook(SECRET).verify(await request.body(), dict(request.headers))
            order = Order.model_validate(event["data"])
        except Exception:
            return Response(status_code=422)
        await asyncio.sleep(0.001)
        if event["type"] == "order.paid":
            paid.add(order.order_id)

    data = {"order_id": "{{unique:int}}", "currency": "EUR"}
    last = assert_no_alarm(arcade, target(app, lambda: len(paid), data))
    assert last["unicode_body"] == "not_checked"


@pytest.mark.slow
def test_a_receiver_that_answers_first_and_retries_by_itself(arcade):
    jobs, seen, done, broken = queue.SimpleQueue(), set(), [], threading.Event()

    def work():
        while job := jobs.get():
            time.sleep(0.002)  # The handler's work.
            jobs.put(job) if broken.is_set() else done.append(job)

    def receive(request):
        try:
            event = Webhook(SECRET).verify(request.body, request.headers)
        except Exception:
            return 400
        if event["type"] == "order.paid" and request.headers["webhook-id"] not in seen:
            seen.add(request.headers["webhook-id"])
            jobs.put(event)
        return 202

    @contextmanager
    def break_handler():
        broken.set()
        yield
        broken.clear()

    worker = threading.Thread(target=work)
    worker.start()
    try:
        assert_no_alarm(arcade, target(receive, lambda: len(done), break_handler=break_handler))
    finally:
        jobs.put(None)
        worker.join()


@pytest.mark.slow
def test_node_with_the_standardwebhooks_package(arcade, node_receiver):
    with httpx.Client(trust_env=False, verify=False) as http:
        last = assert_no_alarm(
            arcade, target(node_receiver, lambda: int(http.get(f"{node_receiver}/effects").text))
        )
    assert last["remembers_ids"] == "not_checked"


@pytest.mark.slow
def test_a_server_that_takes_one_request_at_a_time_is_not_credited_with_overlap(arcade):
    shop = Shop("check_then_insert")

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            self.send_response(shop(Sent(self.path, Headers(self.headers.items()), body)))
            self.end_headers()

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server, in_a_thread(server):
        url = f"http://127.0.0.1:{server.server_port}"
        last = assert_no_alarm(arcade, target(url, shop.count), runs=1)
    assert last["concurrent_duplicates"] == "not_checked"


@pytest.mark.parametrize("order_id", [7, "{{unique}}"])
@pytest.mark.slow
def test_a_guard_against_late_events_is_not_taken_for_a_freshness_check(arcade, order_id):
    shop, applied = Shop(), []

    def count():
        """Events are ordered for each customer, and all of these have the same one."""
        applied.clear()
        for event in shop.handled:
            if not applied or event["timestamp"] >= applied[-1]:
                applied.append(event["timestamp"])
        return len(applied)

    guarded = target(shop, count, {"customer": 1, "order_id": order_id}, effects_wait=0.05)
    assert assert_no_alarm(arcade, guarded, runs=1)["old_event"] == "not_checked"


def test_a_copy_may_be_turned_away_while_the_first_is_being_worked_on(arcade):
    shop, turned_away = Shop(), set()

    def receive(request):
        id = request.headers.get("webhook-id")
        if id in shop.inbox and id not in turned_away:
            turned_away.add(id)
            return 409
        return shop(request)

    report = arcade.check(target(receive, None, effects_wait=0.01))
    assert outcomes(report)["duplicate_answer"] == "passed"


@pytest.mark.slow
def test_unique_marks_are_new_in_each_event(arcade):
    shop = Shop()
    data = {"a": "ord-{{unique}}", "b": "{{unique:int}}", "c": ["{{unique:uuid}}"]}
    arcade.check(target(shop, shop.count, data))
    first, second = (event["data"] for event in shop.handled[:2])
    assert re.fullmatch(r'{"a": "ord-\d+", "b": \d+, "c": \["[-\da-f]{36}"\]}', json.dumps(first))
    assert all(first[key] != second[key] for key in data)
