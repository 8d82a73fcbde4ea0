"""Nothing under pytest reaches the real service by accident, and nothing is left behind."""

import signal
import socket
import subprocess
import sys

import pytest

from tests.support.server import Api

CLIENT = """
import os, arcadepy, httpx

def make():
    return arcadepy.Arcade(max_retries=0)

def scope():
    return "/v1/orgs/{ARCADE_ORG_ID}/projects/{ARCADE_PROJECT_ID}".format_map(os.environ)

def list_events(client):
    return client.get(f"{scope()}/events", cast_to=httpx.Response).json()["items"]
"""


@pytest.fixture(autouse=True)
def production(pytester, monkeypatch, receiver):
    """A shell with a real key. The real service is a server of this test, which must stay idle."""
    monkeypatch.setenv("ARCADE_API_KEY", "arc_production")
    monkeypatch.setenv("ARCADE_BASE_URL", receiver.url)
    pytester.makepyfile(client=CLIENT)
    yield receiver
    assert receiver.requests == []


@pytest.fixture
def closed_port():
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}"


@pytest.mark.parametrize("elsewhere", [False, True], ids=["own server", "running server"])
def test_a_client_made_before_the_fixture_talks_to_the_emulator(
    pytester, run_pytest, shared_server, elsewhere
):
    pytester.makeconftest("""
        import client
        at_import = client.make()
        assert client.list_events(at_import) == []
    """)
    pytester.makepyfile("""
        import client, conftest, pytest

        @pytest.fixture(scope="session")
        def for_the_session():
            made = client.make()
            assert client.list_events(made) == []
            return made

        @pytest.fixture
        def listed_first():
            return client.make()

        def test_it(for_the_session, listed_first, arcade):
            event = arcade.emit("a")
            for each in (conftest.at_import, for_the_session, listed_first):
                assert each.api_key == arcade.api_key != "arc_production"
                assert [shown["id"] for shown in client.list_events(each)] == [event.id]
    """)
    result = run_pytest(*[f"--arcade-server={shared_server.api.origin}"] if elsewhere else [])
    result.assert_outcomes(passed=1)
    result.stdout.fnmatch_lines(["arcade: the five ARCADE_ variables*127.0.0.1*arcade_early_env*"])


def test_what_a_client_makes_between_tests_reaches_no_tests_world(pytester, run_pytest):
    pytester.makepyfile("""
        import client, httpx, os, pytest

        @pytest.fixture
        def subscribed_too_early():
            body = {"url": "http://127.0.0.1:1", "event_types": ["a"]}
            client.make().post(f"{client.scope()}/webhooks", body=body, cast_to=httpx.Response)

        @pytest.mark.parametrize("run", range(5))
        def test_it(subscribed_too_early, arcade, run):
            assert arcade.webhooks() == arcade.events() == []
            arcade.emit("a")
    """)
    run_pytest().assert_outcomes(passed=5)


def test_a_call_that_fails_outside_the_fixture_names_the_option(pytester, run_pytest):
    pytester.makepyfile("""
        import client, pytest

        def test_a_route_that_only_the_real_service_has():
            with pytest.raises(Exception, match="arcade_early_env = false"):
                client.make().workers.list()

        def test_inside_the_fixture_the_error_is_plain(arcade):
            with pytest.raises(Exception, match="404") as error:
                client.make().workers.list()
            assert "arcade_early_env" not in str(error.value)

        def test_that_expects_real_data():
            assert client.list_events(client.make())

        def test_that_fails_for_another_reason():
            assert 1 == 2
    """)
    result = run_pytest()
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines(["*_ test_that_expects_real_data _*", "*arcade_early_env = false*"])
    assert "arcade_early_env" not in result.stdout.str().split("_ test_that_fails_for_an")[1]


def test_a_suite_that_calls_the_real_service_can_keep_its_variables(pytester, run_pytest):
    pytester.makepyfile("""
        import os, pytest

        def test_with_the_fixture(arcade):
            assert os.environ["ARCADE_API_KEY"] == arcade.api_key != "arc_production"

        def test_without():
            assert os.environ["ARCADE_API_KEY"] == "arc_production"
    """)
    result = run_pytest("-o", "arcade_early_env=false")
    result.assert_outcomes(passed=2)
    result.stdout.no_fnmatch_line("arcade: *")


@pytest.mark.parametrize("broken", ["server", "config"])
def test_only_tests_that_need_the_emulator_fail_without_it(
    pytester, run_pytest, closed_port, broken
):
    option, cause = f"arcade_server={closed_port}", "Cannot reach the emulator"
    if broken == "config":
        option, cause = "arcade_config=missing.yaml", "missing.yaml"
    pytester.makepyfile(f"""
        import client, os, pytest

        def test_unrelated():
            assert os.environ["ARCADE_API_KEY"] != "arc_production"

        def test_a_call_is_told_why():
            with pytest.raises(Exception, match="{cause}.*arcade_early_env"):
                client.list_events(client.make())

        def test_with_the_fixture(arcade):
            pass
    """)
    result = run_pytest("-o", option)
    result.assert_outcomes(passed=2, errors=1)
    result.stdout.fnmatch_lines([f"arcade: but it is not running: *{cause}*", f"*{cause}*"])


def test_the_header_says_when_something_has_changed_a_variable(pytester, run_pytest):
    pytester.makeconftest("import os; os.environ['ARCADE_API_KEY'] = 'from a dotenv file'")
    run_pytest().stdout.fnmatch_lines(["arcade: but * has changed ARCADE_API_KEY"])


@pytest.mark.slow
def test_blocked_sockets_get_advice_that_works(pytester, run_pytest):
    pytester.makepyfile("""
        def test_unrelated():
            pass

        def test_it(arcade):
            arcade.subscribe(None, ["a"]).assert_delivered(arcade.emit("a"))
    """)
    for blocking in ("--disable-socket", "--allow-hosts=127.0.0.2"):
        result = run_pytest(blocking, plugins=["pytest_socket"])
        result.assert_outcomes(passed=1, errors=1)
        result.stdout.fnmatch_lines(["The emulator needs sockets*--allow-hosts=127.0.0.1*"])
        result.stdout.no_fnmatch_line("*[Tt]raceback*")
    advised = run_pytest("--disable-socket", "--allow-hosts=127.0.0.1", plugins=["pytest_socket"])
    advised.assert_outcomes(passed=2)


def test_a_process_that_exits_without_cleaning_up_leaves_no_world(shared_server):
    origin = shared_server.api.origin
    script = f"from arcade_harness import emulate as e; kept = e(server='{origin}'); print(kept.__enter__().api_key)"
    key = subprocess.check_output([sys.executable, "-c", script], text=True).strip()
    with Api(origin, key) as world:
        assert world.send("GET", "/_emulator/world").status_code == 401


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGINT])
def test_a_run_that_a_signal_ends_leaves_no_world_on_the_server(pytester, shared_server, ending):
    pytester.makepyfile("""
        import multiprocessing, threading

        def test_it(arcade):
            # The end of a forked child is not the end of the run.
            child = multiprocessing.get_context("fork").Process(target=threading.Event().wait)
            child.start()
            child.terminate()
            child.join()
            arcade.emit("a")
            print("key", arcade.api_key, flush=True)
            threading.Event().wait()
    """)
    origin = shared_server.api.origin
    options = ["--disable-plugin-autoload", "-p", "arcade", "-qs", "--arcade-server", origin]
    with subprocess.Popen(
        [sys.executable, "-m", "pytest", *options],
        stdout=subprocess.PIPE,
        text=True,
        # A shell's background job inherits some of these as ignored.
        preexec_fn=lambda: signal.signal(ending, signal.SIG_DFL),
    ) as run:
        key = run.stdout.readline().split()[-1]
        with Api(origin, key) as world:
            assert world.send("GET", "/_emulator/world").status_code == 200
            run.send_signal(ending)
            run.communicate()
            assert world.send("GET", "/_emulator/world").status_code == 401
    assert run.returncode == (pytest.ExitCode.INTERRUPTED if ending == signal.SIGINT else -ending)
