"""A sound design on a real queue is accused by no fault. Celery and BullMQ are among the
examples."""

import os

import psycopg
import pytest

from tests.harness.started.shops import PYTHON, STEP_PROBES
from tests.support.stores import TABLES, postgresql_programs

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

FAULTS = [*STEP_PROBES, "outage_at_each_step", "stall_at_each_step", "graceful_stop", "burst"]


def execute(statement):
    with psycopg.connect(os.environ["DATABASE_URL"]) as db:
        cursor = db.execute(statement)
        return cursor.description and cursor.fetchone()[0]


def check(arcade, shop, *start, setup=()):
    postgresql_programs()
    target = shop.target(
        *start,
        postgres="DATABASE_URL",
        setup=[lambda: execute("; ".join(TABLES)), *setup],
        effects=lambda: execute("SELECT total FROM paid"),
    )
    return arcade.check(target, only=FAULTS)


@pytest.mark.slow
def test_pg_boss(arcade, shop_on):
    check(arcade, shop_on(), "exec node boss_shop.js").assert_ok(strict=True)


@pytest.mark.slow
def test_procrastinate(arcade, shop_on):
    shop, command = shop_on(), f"{PYTHON} -m procrastinate --app procrastinate_shop.queue"
    web = f"exec {PYTHON} -m uvicorn procrastinate_shop:app --port {shop.port}"
    report = check(arcade, shop, web, f"exec {command} worker", setup=[f"{command} schema --apply"])
    report.assert_ok(strict=True)
