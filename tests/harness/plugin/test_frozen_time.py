"""Frozen time beside other libraries and plugins, in a pytest run of its own."""

import json

import pytest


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


@pytest.mark.slow
def test_the_users_own_freeze_time_stops_none_of_our_timers(pytester, run_pytest):
    pytester.makepyfile("""
        import time, freezegun, pytest

        @pytest.fixture(scope="session", autouse=True)
        def frozen():
            with freezegun.freeze_time("2020-01-01") as frozen:
                yield frozen

        def test_a_service_is_killed_after_its_grace(arcade_service):
            arcade_service("trap '' TERM; exec sleep 1d")

        @pytest.mark.arcade(freeze_time=False)
        def test_where_we_freeze_nothing(arcade, frozen):
            before = time.monotonic()
            assert "up" in arcade.start("echo up; exec sleep 1d").output
            frozen.tick(90000)
            assert time.monotonic() - before == 90000
    """)
    run_pytest().assert_outcomes(passed=2)


def test_an_answer_is_timed_in_real_seconds_under_the_users_own_freeze(pytester, run_pytest):
    pytester.makepyfile("""
        import time, freezegun, pytest

        async def slow(scope, receive, send):
            if scope["type"] == "http":
                time.sleep(0.05)
                await send({"type": "http.response.start", "status": 204})
                await send({"type": "http.response.body"})

        @pytest.mark.arcade(freeze_time=False)
        def test_it(arcade):
            hook = arcade.subscribe(slow, ["order.paid"])
            with freezegun.freeze_time("2020-01-01"):
                arcade.emit("order.paid", {})
                [delivery] = hook.deliveries()
            assert delivery.attempts[0].duration_ms >= 50
    """)
    run_pytest().assert_outcomes(passed=1)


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


@pytest.mark.slow
def test_a_background_thread_reads_times_through_200_tests(pytester, run_pytest):
    pytester.makepyfile("""
        import datetime, sys, threading, time, pytest

        @pytest.fixture(scope="module")
        def reader():
            start, ended, wrong = time.time(), threading.Event(), []

            def read():
                while not ended.is_set():
                    for now in (time.time(), datetime.datetime.now().timestamp()):
                        if not start <= now < start + 3600:
                            wrong.append(now)

            sys.setswitchinterval(0.00001)
            thread = threading.Thread(target=read)
            thread.start()
            yield
            assert thread.is_alive()
            ended.set()
            thread.join()
            assert wrong == []

        @pytest.mark.parametrize("number", range(200))
        def test_empty(reader, arcade, number):
            pass
    """)
    run_pytest().assert_outcomes(passed=200)


def test_the_fixtures_and_markers_of_pytest_freezer_and_time_machine(pytester, run_pytest):
    pytester.makepyfile("""
        import time, pytest, time_machine as library

        Y2020 = 1577836800

        def retry_once(arcade):
            hook = arcade.subscribe(None, ["a"])
            hook.fail(1)
            arcade.emit("a")
            arcade.drain()
            hook.assert_delivered(attempts=2)

        @pytest.mark.freeze_time("2020-01-01")
        def test_the_freezer_marker(arcade, freezer):
            retry_once(arcade)
            assert time.time() == arcade.now.timestamp() == Y2020 + 5
            assert freezer.tick(10).timestamp() == time.time() == Y2020 + 15

        def test_the_freezer_first(freezer, arcade):
            freezer.move_to("2020-01-01")
            retry_once(arcade)
            assert time.time() == Y2020 + 5

        def test_the_freezer_last(arcade, freezer):
            freezer.move_to("2020-01-01")
            retry_once(arcade)
            assert time.time() == Y2020

        @pytest.mark.time_machine(Y2020, tick=False)
        def test_the_time_machine_marker(arcade):
            retry_once(arcade)
            assert time.time() == arcade.now.timestamp() == Y2020 + 5

        def test_a_travel_that_outlasts_ours(time_machine, arcade):
            time_machine.move_to(Y2020, tick=False)
            retry_once(arcade)
            assert time.time() == Y2020

        @library.travel(Y2020, tick=False)
        def test_the_decorator(arcade):
            retry_once(arcade)
            assert time.time() == Y2020

        def test_time_is_real_again():
            assert not library.escape_hatch.is_travelling() and time.time() > Y2020 + 86400
    """)
    run_pytest(plugins=["pytest_freezer", "time_machine"]).assert_outcomes(passed=7)


@pytest.mark.parametrize("where", ["around", "inside"])
def test_an_app_may_first_be_imported_under_the_users_freeze(pytester, run_pytest, where):
    pytester.makepyfile(
        shop="""
            import datetime, fastapi, pydantic

            class Envelope(pydantic.BaseModel):
                timestamp: datetime.datetime

            app = fastapi.FastAPI()

            @app.post("/")
            def receive(event: Envelope):
                pass
        """,
        test_it=f"""
            def test_it({"freezer, arcade" if where == "around" else "arcade, freezer"}):
                from shop import app
                arcade.subscribe(app, ["a"]).assert_delivered(arcade.emit("a"))
        """,
    )
    run_pytest(plugins=["pytest_freezer"]).assert_outcomes(passed=1)


def test_neither_freezegun_nor_httpx_is_needed(pytester, run_pytest):
    pytester.makeconftest("import sys; sys.modules.update(freezegun=None, httpx=None)")
    pytester.makepyfile("""
        import time

        def wsgi(environ, respond):
            respond("204 No Content", [])
            return []

        async def asgi(scope, receive, send):
            await send({"type": "http.response.start", "status": 204})
            await send({"type": "http.response.body"})

        def test_it(arcade):
            hooks = [arcade.subscribe(app, ["a"]) for app in (None, wsgi, asgi)]
            event = arcade.emit("a")
            assert all(hook.assert_delivered(event) for hook in hooks)
            assert time.time() == arcade.now.timestamp()
    """)
    run_pytest().assert_outcomes(passed=1)
