"""Each of freezegun's traps, in a pytest run of its own."""

import json


def test_every_thread_agrees_with_the_attempt_and_timeouts_stay_real(pytester, run_pytest):
    pytester.makepyfile("""
        import asyncio, datetime, queue, socket, sys, time
        import pytest

        def test_fastapi_can_be_imported_and_used_while_frozen(arcade):
            assert "fastapi" not in sys.modules
            from fastapi import FastAPI, Header
            from pydantic import BaseModel

            class Envelope(BaseModel):
                timestamp: datetime.datetime
                day: datetime.date = datetime.date(2026, 1, 5)

            app, seen = FastAPI(), []

            @app.post("/", status_code=503)
            def in_a_worker_thread(event: Envelope, webhook_timestamp: int = Header()) -> Envelope:
                now = datetime.datetime.now(datetime.timezone.utc)
                assert time.time() == now.timestamp() == webhook_timestamp
                seen.append((now - event.timestamp).total_seconds())
                return event

            arcade.subscribe(app, ["a"])
            arcade.emit("a")
            arcade.advance(305)
            assert seen == [0, 5, 305]

        def test_timeouts_end(arcade):
            before = time.time(), time.monotonic(), time.perf_counter()
            with pytest.raises(queue.Empty):
                queue.Queue().get(timeout=0.01)
            left, right = socket.socketpair()
            with left, right, pytest.raises(TimeoutError):
                left.settimeout(0.01)
                left.recv(1)
            asyncio.run(asyncio.sleep(0.01))
            assert time.time() == before[0]
            assert time.monotonic() > before[1] and time.perf_counter() > before[2]

        def test_the_engine_takes_a_fake_datetime_and_has_the_wall_clock(arcade):
            soon = datetime.datetime.now(datetime.timezone.utc) + datetime.timedelta(days=1)
            assert arcade.schedule("a", run_at=soon).next_fire_at == soon
            assert arcade.schedule("a", cron="0 9 * * 1", timezone="Europe/Paris").next_fire_at

        wall = time.time()

        @pytest.mark.arcade(start_time="2001-01-01T00:00:00Z", signature_clock="wall")
        def test_the_wall_clock_is_real(arcade):
            hook = arcade.subscribe(lambda request: 204, ["a"])
            arcade.emit("a")
            assert int(hook.requests[0].headers["webhook-timestamp"]) >= int(wall) > time.time()

        @pytest.mark.arcade(start_time="2001-01-01T00:00:00Z", freeze_time=False)
        def test_freezing_can_be_turned_off(arcade):
            hook = arcade.subscribe(None, ["a"])
            hook.fail(7)
            event = arcade.emit("a")
            arcade.drain()
            hook.assert_delivered(event)
            assert time.time() >= wall and arcade.now.year == 2001
    """)
    run_pytest().assert_outcomes(passed=5)


def test_pytests_own_clocks_stay_true(pytester, run_pytest):
    pytester.makeconftest("""
        import json, time
        started = time.time()
        def pytest_runtest_logreport(report):
            with open("times", "a") as file:
                print(json.dumps([report.duration, report.start - started, report.stop - started]), file=file)
    """)
    pytester.makepyfile("""
        import pytest, threading

        def test_a_long_advance(arcade):
            arcade.advance("90d")

        @pytest.mark.timeout(0.3, func_only=True)
        def test_a_receiver_that_hangs(arcade):
            arcade.subscribe(lambda request: threading.Event().wait(), ["a"], raise_errors=False)
            arcade.emit("a")

        def test_the_next_one_is_unharmed(arcade):
            arcade.subscribe(None, ["a"]).assert_delivered(arcade.emit("a"))
    """)
    result = run_pytest(plugins=["timeout"])
    result.assert_outcomes(passed=2, failed=1)
    result.stdout.fnmatch_lines(["*Timeout*0.3*"])
    lines = (pytester.path / "times").read_text().splitlines()
    assert all(0 < seconds < 86400 for line in lines for seconds in json.loads(line))


def test_the_users_own_freeze_time_is_as_before(pytester, run_pytest):
    pytester.makepyfile("""
        import datetime, os, time
        import freezegun, pytest
        from freezegun import api

        def snapshot():
            environment = {k: v for k, v in os.environ.items() if k != "PYTEST_CURRENT_TEST"}
            patched = {k: v for k, v in vars(api).items() if "fake" in k}
            return dict(vars(api.FakeDatetime)), patched, time.time, time.monotonic, environment

        before = snapshot()

        @pytest.mark.xfail(strict=True)
        def test_that_fails(arcade):
            arcade.subscribe(lambda request: 1 / 0, ["a"])
            arcade.emit("a")

        def test_nothing_is_left_patched():
            assert snapshot() == before
            with freezegun.freeze_time("2020-01-01"):
                assert time.monotonic() == time.monotonic()

        @freezegun.freeze_time("2020-01-01")
        def test_inside_ours(arcade):
            arcade.subscribe(None, ["a"]).assert_delivered(arcade.emit("a"))
            assert datetime.date.today().year == 2020

        class TestAroundOurs:
            @pytest.fixture(scope="class", autouse=True)
            @staticmethod
            def frozen():
                with freezegun.freeze_time("2020-01-01"):
                    yield

            def test_it_starts_there(self, arcade):
                hook = arcade.subscribe(None, ["a"])
                hook.fail(7)
                arcade.emit("a")
                arcade.drain()
                hook.assert_delivered()
                assert datetime.datetime.now() == datetime.datetime(2020, 1, 2, 3, 35, 5)

            def test_it_is_back(self):
                assert datetime.datetime.now() == datetime.datetime(2020, 1, 1)
    """)
    run_pytest().assert_outcomes(passed=4, xfailed=1)


def test_the_engine_may_first_be_imported_under_the_users_freeze(pytester, run_pytest):
    pytester.makepyfile("""
        import datetime, freezegun, pytest

        @pytest.fixture(autouse=True)
        def frozen():
            with freezegun.freeze_time("2020-01-01"):
                yield

        @pytest.mark.parametrize("run", [1, 2])
        def test_it(arcade, run):
            hook = arcade.subscribe(None, ["a"])
            arcade.schedule("a", cron="0 9 * * *")
            arcade.advance("1d")
            assert hook.assert_delivered().created_at.isoformat() == "2020-01-01T09:00:00+00:00"
    """)
    run_pytest().assert_outcomes(passed=2)
