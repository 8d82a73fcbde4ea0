"""Each cure in the manual's table of queues works. Celery and BullMQ are among the examples."""

import os
import subprocess
import sys

import psycopg
import pytest

from tests.harness.started.shops import PYTHON, STEP_PROBES, detail, outcomes, payments_in
from tests.support.stores import TABLES, postgresql_programs

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

FAULTS = [*STEP_PROBES, "outage_at_each_step", "stall_at_each_step", "graceful_stop", "burst"]


def execute(statement):
    with psycopg.connect(os.environ["DATABASE_URL"]) as db:
        cursor = db.execute(statement)
        return cursor.description and cursor.fetchone()[0]


def check(arcade, shop, *start, setup=(), only=FAULTS):
    postgresql_programs()
    target = shop.target(
        *start,
        postgres="DATABASE_URL",
        setup=[lambda: execute("; ".join(TABLES)), *setup],
        effects=lambda: payments_in(execute),
    )
    return arcade.check(target, only=only)


@pytest.mark.slow
def test_pg_boss(arcade, shop_on):
    check(arcade, shop_on(), "exec node boss_shop.js").assert_ok(strict=True)


def check_procrastinate(arcade, shop, only=FAULTS):
    command = f"{PYTHON} -m procrastinate --app procrastinate_shop.queue"
    web = f"exec {PYTHON} -m uvicorn procrastinate_shop:app --port {shop.port}"
    setup = [f"{command} schema --apply"]
    return check(arcade, shop, web, f"exec {command} worker", setup=setup, only=only)


def test_procrastinate(arcade, shop_on):
    check_procrastinate(arcade, shop_on()).assert_ok(strict=True)


def test_procrastinate_loses_a_job_that_raises_unless_it_is_told_to_retry(arcade, shop_on):
    report = check_procrastinate(arcade, shop_on(TRIES_ONCE=1), "store_failure_at_each_step")
    assert outcomes(report)["store_failure_at_each_step"] == "failed", str(report)


def test_a_redis_list_with_an_inbox_and_a_sweep(arcade, shop_on):
    command = f"exec {PYTHON} list_shop.py"
    target = shop_on("redis").target(command, f"{command} worker")
    arcade.check(target, only=STEP_PROBES).assert_ok(strict=True)


@pytest.mark.parametrize(("max_tries", "effects"), [(5, 0), (1000, 1)])
def test_arq_gives_up_on_a_job_after_max_tries(arcade, shop_on, max_tries, effects):
    shop = shop_on("redis", FAILED_TRIES=5, MAX_TRIES=max_tries)
    arcade.start(shop.services[0], url=shop.urls["REDIS_URL"])
    enqueue_and_work = """
import asyncio, arq, arq_worker
async def enqueue():
    await (await arq.create_pool(arq_worker.Worker.redis_settings)).enqueue_job("pay", "msg_1")
asyncio.new_event_loop().run_until_complete(enqueue())
arq.run_worker(arq_worker.Worker, burst=True, poll_delay=0.01)
"""
    command = [sys.executable, "-c", enqueue_and_work]
    subprocess.run(command, cwd=shop.apps, env=os.environ | shop.env, check=True)
    assert shop.count() == effects


@pytest.mark.parametrize(("variables", "passes"), [({}, True), ({"NAMES_JOBS": 1}, False)])
def test_503_for_arqs_none_is_right_only_without_a_job_id(arcade, shop_on, variables, passes):
    worker = f"exec {PYTHON} -m arq arq_worker.Worker"
    target = shop_on("redis", **variables).uvicorn("arq", worker)
    report = arcade.check(target, only="duplicate_answer")
    assert (outcomes(report)["duplicate_answer"] == "passed") == passes, str(report)


def check_dramatiq(arcade, shop, only):
    web = f"exec {PYTHON} {shop.apps}/dramatiq_shop.py"
    worker = f"PYTHONPATH={shop.apps} exec {PYTHON} -m dramatiq dramatiq_shop -p 1 -t 2"
    details = {"data": {"order_id": "{{unique:int}}"}, "effects_sql": "SELECT * FROM paid"}
    target = shop.target(web, worker, redis="REDIS_URL", effects=None, cwd=shop.folder, **details)
    return arcade.check(target, only=only)


def test_dramatiqs_enqueue_is_a_step_though_it_has_the_shape_of_a_poll(arcade, shop_on):
    report = check_dramatiq(arcade, shop_on(), "store_failure_at_each_step")
    assert outcomes(report)["store_failure_at_each_step"] == "failed", str(report)
    assert "answers 2xx when a step has failed" in detail(report, "store_failure_at_each_step")


def test_dramatiq_with_an_inbox_and_a_sweep(arcade, shop_on):
    check_dramatiq(arcade, shop_on(SWEEPS=1), STEP_PROBES).assert_ok(strict=True)
