"""One long advance gives what many short ones give."""

import random
from datetime import timedelta
from itertools import pairwise

import httpx
import pytest
from apscheduler.schedulers.background import BackgroundScheduler

from arcade_harness import emulate
from tests.support import START
from tests.support.programs import program
from tests.support.server import serve

POST = "Slack.SendMessage"
MINUTE = 60
LENGTH = 120 * MINUTE


def play_random_app(seed, advances):
    """Returns its calls and attempts. Whole minutes make many of them fall on one instant."""
    between = random.Random(seed).randint
    tries, pause = between(2, 4), timedelta(minutes=between(1, 9))
    scheduler = BackgroundScheduler(timezone="UTC")
    with emulate(start_time=START) as arcade, httpx.Client(base_url=arcade.origin) as client:

        def post(left):
            body = {"tool_name": POST, "user_id": "ann", "input": {"left": left}}
            key = {"authorization": arcade.api_key}
            if client.post("/v1/tools/execute", json=body, headers=key).is_error and left > 1:
                scheduler.add_job(post, "date", [left - 1], run_date=arcade.now + pause)

        arcade.connect("ann", "slack", token_lifetime=between(40, 120) * MINUTE)
        slack = arcade.tool(POST, result="sent", provider_id="slack")
        slack.fail(duration=between(1, 40) * MINUTE)
        hook = arcade.subscribe(lambda request: post(tries) or 204, ["order.paid", "report.due"])
        hook.fail(times=between(1, 3))
        hook.lose_response(times=between(1, 3))
        arcade.schedule("report.due", interval_seconds=between(10, 30) * MINUTE)
        scheduler.add_job(post, "interval", [0], minutes=between(5, 30))
        scheduler.add_job(arcade.emit, "interval", ["order.paid"], minutes=between(15, 50))
        arcade.attach(scheduler)
        scheduler.start()
        arcade.emit("order.paid")
        for seconds in advances:
            arcade.advance(seconds)
        scheduler.shutdown()
        calls = [(each.called_at, each.status_code, each.input["left"]) for each in slack.calls]
        attempts = [
            (attempt.attempted_at, attempt.status_code or 0)
            for delivery in hook.deliveries()
            for attempt in delivery.attempts
        ]
        return sorted(calls), sorted(attempts)


@pytest.mark.parametrize("seed", range(3))
def test_jobs_deliveries_faults_and_expiry_keep_their_order(seed):
    cuts = sorted(random.Random(seed).choices(range(0, LENGTH, 30), k=40))
    advances = [end - start for start, end in pairwise([0, *cuts, LENGTH])]
    calls, attempts = play_random_app(seed, [LENGTH])
    assert len({called_at for called_at, _, _ in calls}) > 8
    assert play_random_app(seed, advances) == (calls, attempts)


@pytest.mark.slow
def test_a_job_finds_a_started_store_at_its_own_instant(pytester, run_pytest):
    program("redis-server")
    pytester.makepyfile("""
        import pytest, redis
        from apscheduler.schedulers.background import BackgroundScheduler

        @pytest.fixture(scope="session")
        def url(arcade_service):
            return arcade_service.redis("REDIS_URL")

        def test_it(url, arcade):
            scheduler, found = BackgroundScheduler(), []
            with redis.from_url(url) as store:
                store.set("id", 1, ex=9000)
                scheduler.add_job(lambda: found.append(store.exists("id")), "interval", hours=1)
                arcade.attach(scheduler)
                scheduler.start()
                arcade.advance("4h")
                scheduler.shutdown()
            assert found == [1, 1, 0, 0]
    """)
    run_pytest().assert_outcomes(passed=1)


@pytest.mark.slow
@pytest.mark.parametrize(("app", "waits"), [([], False), (["--start", "sleep 1000d"], True)])
def test_a_jump_waits_for_short_timers_only_if_an_app_runs(tmp_path, app, waits):
    program("redis-server")
    (tmp_path / "sitecustomize.py").write_text(f"""
import sys
if "serve" in sys.orig_argv:
    from arcade_harness.processes.host import ProcessHost
    settle = ProcessHost.settle

    def noting(host, briefly=False, **options):
        with open("{tmp_path}/settled", "a") as log:
            print("briefly" if briefly else "fully", file=log)
        return settle(host, briefly=briefly, **options)

    ProcessHost.settle = noting
""")
    arguments = ["--clock", "frozen", "--redis", "URL", *app]
    with serve(*arguments, env={"PYTHONPATH": str(tmp_path)}) as served:
        (tmp_path / "settled").write_text("")
        served.api.advance(MINUTE)
        settled = set((tmp_path / "settled").read_text().split())
    assert settled == ({"briefly", "fully"} if waits else {"briefly"})
