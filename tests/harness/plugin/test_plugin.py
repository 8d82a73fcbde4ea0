"""The plugin as users meet it: pytest inside pytest."""

import shutil
import sys

import pytest

from tests.support import SECRET, START
from tests.support.server import serve


def test_a_run_that_uses_no_fixture_imports_nothing_heavy(pytester, run_pytest):
    pytester.makepyfile("""
        import sys
        def test_it():
            assert "arcade_harness.plugin" in sys.modules
            assert not {"aiohttp", "freezegun", "msgspec", "time_machine"} & set(sys.modules)
    """)
    run_pytest().assert_outcomes(passed=1)


def test_a_failed_test_shows_its_timeline(pytester, run_pytest):
    pytester.makepyfile(f"""
        import pytest

        @pytest.mark.arcade(start_time="{START}")
        def test_it(arcade):
            answers = [(400, "bad \\x1b signature")]
            hook = arcade.subscribe(lambda request: answers.pop(), ["order.paid"], raise_errors=False)
            arcade.emit("order.payed")
            arcade.emit("order.paid")
            arcade.advance(5)
            hook.assert_delivered()
    """)
    run_pytest().stdout.fnmatch_lines(
        [
            "*- arcade timeline -*",
            "2026-01-05T12:00:00Z  order.payed  evt_*  matched no subscription",
            r"2026-01-05T12:00:00Z  order.paid  msg_*  attempt 1  400 bad \x1b signature",
            "2026-01-05T12:00:05Z *attempt 2  500 IndexError*-> next at 2026-01-05T12:05:05Z",
            '*File "*test_a_failed_test_shows_its_timeline.py", line 6, in <lambda>',
        ]
    )


@pytest.mark.parametrize("options", [(), ("--full-trace",)])
def test_a_traceback_leads_from_the_test_straight_to_its_receiver(pytester, run_pytest, options):
    pytester.makepyfile(
        """
        def receive(request):
            raise KeyError("order_id")

        def test_it(arcade):
            arcade.subscribe(receive, ["a"])
            arcade.emit("a")
        """
    )
    traceback, _ = run_pytest(*options).stdout.str().split("arcade timeline")
    assert 'raise KeyError("order_id")' in traceback
    assert ("dispatcher.py" in traceback) == bool(options)


def test_a_refused_host_fails_a_test_that_made_no_later_call(pytester, run_pytest):
    pytester.makepyfile("""
        import httpx
        from arcade_emulator.transport.sender import Sender

        def test_it(arcade, monkeypatch):
            monkeypatch.delattr(Sender, "post")
            event = arcade.emit("a")
            with httpx.Client(base_url=arcade.scope_url, headers={"Authorization": arcade.api_key}, trust_env=False) as app:
                hook = app.post("/webhooks", json={"url": "https://shop.example", "event_types": ["a"]}).json()
                app.post(f"/webhooks/{hook['id']}/replay_missing", json={"since": event.timestamp.isoformat()})
    """)
    result = run_pytest()
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["*shop.example*arcade_allowed_hosts*"])


def test_ini_options_markers_and_a_config_file(pytester, run_pytest, monkeypatch):
    monkeypatch.setenv("ARCADE_API_KEY", "arc_production")
    pytester.makeini(f"""
        [pytest]
        arcade_start_time = {START}
        arcade_retention = 3600
        arcade_config = arcade.yaml
    """)
    pytester.makefile(
        ".yaml",
        arcade="""
        projects:
          - {api_key: first, schedules: [{name: Tick, event_type: a, interval_seconds: 60}]}
          - {org_id: o, project_id: p, api_key: second}
        """,
    )
    pytester.makepyfile("""
        import os, pytest
        origins = set()

        @pytest.mark.parametrize("run", [1, 2])
        def test_ini(arcade, run):
            origins.add(arcade.origin)
            assert len(origins) == 1 and os.environ["ARCADE_API_KEY"] == "first"
            assert arcade.now.isoformat() == "2026-01-05T12:00:00+00:00"
            arcade.advance("2h")
            assert len(arcade.events()) == 61
            assert arcade.project("o", "p").api_key == "second"

        @pytest.mark.arcade(start_time="2030-01-01T01:00:00+01:00")
        def test_marker(arcade):
            assert arcade.now.isoformat() == "2030-01-01T00:00:00+00:00"

        @pytest.mark.arcade(start_tim="2030-01-01T00:00:00Z")
        def test_misspelt(arcade):
            pass

        def test_without_the_fixture():
            assert os.environ["ARCADE_API_KEY"] == "first"
    """)
    result = run_pytest()
    result.assert_outcomes(passed=4, errors=1)
    result.stdout.fnmatch_lines(["*did you mean `start_time`?"])


@pytest.mark.parametrize("workers", ["0", "2"])
def test_early_env_is_set_before_conftest_loads(pytester, run_pytest, monkeypatch, workers):
    monkeypatch.setenv("ARCADE_API_KEY", "arc_production")
    pytester.makeconftest("import settings")
    pytester.makepyfile(
        settings="import os\nAT_IMPORT = os.environ['ARCADE_BASE_URL'], os.environ['ARCADE_API_KEY']",
        test_it="""
            import pytest, settings
            @pytest.mark.parametrize("run", range(4))
            def test_it(arcade, run):
                assert settings.AT_IMPORT == (arcade.origin, arcade.api_key)
                assert arcade.emit("a")
        """,
    )
    run_pytest("-n", workers, plugins=["xdist"]).assert_outcomes(passed=4)


@pytest.mark.parametrize("mode", ["strict", "auto"])
@pytest.mark.parametrize("scope", ["function", "session"])
def test_async_modes_and_loop_scopes(pytester, run_pytest, mode, scope):
    pytester.makepyfile(f"""
        import asyncio, contextlib, pytest, pytest_asyncio
        from starlette.applications import Starlette
        from starlette.responses import Response
        from starlette.routing import Route

        pytestmark = [pytest.mark.asyncio(loop_scope="{scope}")] * {mode == "strict"}
        log = []

        @contextlib.asynccontextmanager
        async def lifespan(app):
            log.append("up")
            yield
            await asyncio.sleep(0)
            log.append("down")

        @pytest_asyncio.fixture(loop_scope="{scope}")
        async def pool():
            return asyncio.get_running_loop()

        async def receive(request):
            log.append(asyncio.get_running_loop())
            return Response()

        app = Starlette(routes=[Route("/", receive, methods=["POST"])], lifespan=lifespan)

        @pytest.mark.parametrize("run", [0, 1])
        async def test_it(arcade_async, pool, run):
            assert log[2:] == ["down"] * run
            log.clear()
            hook = await arcade_async.subscribe(app, ["a"])
            await hook.assert_delivered(await arcade_async.emit("a"))
            assert log == ["up", pool] and pool is asyncio.get_running_loop()
    """)
    options = [f"--asyncio-mode={mode}"]
    for kind in ("fixture", "test"):
        options += ["-o", f"asyncio_default_{kind}_loop_scope={scope}"]
    run_pytest(*options, plugins=["asyncio"]).assert_outcomes(passed=2)


def test_under_anyio_apps_shut_down_and_a_forgotten_await_fails(pytester, run_pytest):
    pytester.makepyfile("""
        import pytest

        pytestmark = pytest.mark.anyio
        log = []

        @pytest.fixture
        def anyio_backend():
            return "asyncio"

        async def app(scope, receive, send):
            for _ in range(2):
                log.append((await receive())["type"])
                await send({"type": f"{log[-1]}.complete"})

        async def test_forgetful(arcade_async):
            hook = await arcade_async.subscribe(app, ["a"])
            hook.assert_delivered()

        def test_afterwards():
            assert log == ["lifespan.startup", "lifespan.shutdown"]
    """)
    result = run_pytest(plugins=["anyio"])
    result.assert_outcomes(passed=1, failed=1)
    result.stdout.fnmatch_lines(["E *assert_delivered() was never awaited*"])


@pytest.mark.slow
def test_200_tests_on_two_workers_leak_nothing(pytester, run_pytest):
    pytester.makepyfile("""
        import gc, threading, psutil, pytest
        from aiohttp import web

        async def asgi(scope, receive, send):
            assert scope["type"] == "http"
            await send({"type": "http.response.start", "status": 503, "headers": []})
            await send({"type": "http.response.body"})

        def wsgi(environ, respond):
            respond("503 Busy", [])
            return []

        RECEIVERS = [lambda request: 503, asgi, wsgi, web.Application()]
        first = []

        @pytest.fixture(autouse=True)
        def nothing_builds_up():
            yield
            now = threading.active_count(), psutil.Process().num_fds()
            first[:] = first or now
            # The server's side of a connection closes a moment after the client's.
            assert now[0] == first[0] and now[1] <= first[1] + 4

        @pytest.mark.parametrize("number", range(200))
        def test_it(arcade, number):
            hook = arcade.subscribe(RECEIVERS[number % 4], ["a"])
            arcade.emit("a")
            arcade.drain()
            hook.assert_dead(attempts=8)
            assert len(arcade.events()) == 1
    """)
    result = run_pytest("-n", "2", plugins=["xdist"])
    result.assert_outcomes(passed=200)
    assert "Warning" not in result.stderr.str()


@pytest.mark.slow
def test_the_same_tests_run_against_a_running_server(
    pytester, run_pytest, monkeypatch, pytestconfig
):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    monkeypatch.setenv("ARCADE_EMULATOR_API_KEY", "own-key")
    pytester.makepyfile(f"""
        import time, pytest
        from standardwebhooks import Webhook
        from tests.support.receiver import receiving

        @pytest.mark.parametrize("as_url", [False, True] * 4)
        def test_it(arcade, as_url, pytestconfig):
            start, seen = time.time(), []
            def receive(request):
                Webhook("{SECRET}").verify(request.body, request.headers)
                seen.append(time.time() - start)
                return 503
            with receiving(receive) as server:
                hook = arcade.subscribe(server.url if as_url else receive, ["a"], secret="{SECRET}")
                arcade.emit("a")
                arcade.drain()
            assert (len(seen), seen[-1], time.time() - start) == (8, 99305, 99305)
            assert len(arcade.events()) == 1 and arcade.api_key != "own-key"
            assert arcade.origin == pytestconfig.getoption("--arcade-server")
    """)
    with serve("--api-key", "own-key") as served:
        result = run_pytest(f"--arcade-server={served.api.origin}", "-n", "2", plugins=["xdist"])
        result.assert_outcomes(passed=8)
        assert served.api.get("/events")["total_count"] == 0


@pytest.mark.slow
def test_scenario_files_are_collected(pytester, run_pytest, examples):
    for name in ("outage", "producers"):
        shutil.copy(examples / f"scenarios/{name}.arcade.yaml", pytester.path)
    head = "webhooks: {w: {event_types: [a]}}\nsteps:\n"
    pytester.makefile(
        ".arcade.yaml",
        wrong=f"{head}  - emit: a\n  - expect: {{dead: 1}}",
        rotation=f"{head}  - rotate_secret\n  - expect: {{dead: 0}}",
    )
    without = run_pytest()
    without.assert_outcomes(errors=4)
    without.stdout.fnmatch_lines(["*define a fixture `arcade_receiver`*"])

    pytester.makeconftest(f"""
        import pytest
        from standardwebhooks import Webhook
        from arcade_harness import Target

        @pytest.fixture
        def arcade_receiver():
            verify = lambda request: Webhook("{SECRET}").verify(request.body, request.headers) and 204
            return Target(verify, secret="{SECRET}")
    """)
    result = run_pytest("-rs")
    result.assert_outcomes(passed=2, failed=1, skipped=1)
    result.stdout.fnmatch_lines(
        [
            "*wrong.arcade.yaml:4: dead: expected 1, got 0",
            "*attempt 1  204*",
            "*rotation is skipped*",
        ]
    )


def test_unittest_and_scripts_leave_nothing_running(pytester):
    script = pytester.makepyfile("""
        import threading, time, unittest
        from arcade_harness import emulate

        class Test(unittest.TestCase):
            def test_it(self):
                real_time = time.time
                with emulate(start_time="2026-01-05T12:00:00Z") as arcade:
                    arcade.subscribe(None, ["a"]).assert_delivered(arcade.emit("a"))
                    self.assertEqual(time.time(), 1767614400)
                self.assertEqual((threading.active_count(), time.time), (1, real_time))
                self.assertRaisesRegex(RuntimeError, "has ended", arcade.emit, "a")

        unittest.main()
    """)
    result = pytester.run(sys.executable, "-X", "dev", "-W", "error", script)
    assert result.ret == 0, result.stderr.str()
    assert "Warning" not in result.stderr.str()
