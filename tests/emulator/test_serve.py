import os
import pty
import signal
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from standardwebhooks import Webhook

from tests.contract.helpers import (
    GMAIL,
    SIGNING_SECRET,
    Hook,
    Slack,
    approve,
    at,
    authorize,
    connect,
    events,
    expire,
    listed,
    moment,
    refused,
    schedule,
    send_mail,
    trigger,
)
from tests.emulator.helpers import FROZEN, in_process, one_line_error, write_config
from tests.support import START
from tests.support.server import Api, run_command, serve


@pytest.fixture
def busy_port():
    with socket.create_server(("127.0.0.1", 0)) as held:
        yield held.getsockname()[1]


def test_with_no_settings_it_serves_one_project_on_loopback_under_the_running_clock():
    with serve(env={"ARCADE_API_KEY": "arc_production"}) as served:
        origin = served.api.origin
        assert origin.startswith("http://127.0.0.1:")
        assert served.variables == {
            "ARCADE_API_ORIGIN": origin,
            "ARCADE_BASE_URL": origin,
            "ARCADE_API_KEY": "arc_local_emulator",
            "ARCADE_ORG_ID": "org_123",
            "ARCADE_PROJECT_ID": "proj_123",
            "SCOPE": f"{origin}/v1/orgs/org_123/projects/proj_123",
        }
        clock = served.api.get("/_emulator/clock")
        assert clock["mode"] == "running"
        assert abs(moment(clock["now"]).timestamp() - time.time()) < 60
        with Api(origin, "arc_production") as production:
            refused(production.send("GET", "/webhooks"), 401)


def test_the_guides_journeys_under_the_running_clock(receiver):
    with serve("--speed", 600) as served:
        api = served.api

        def follow(event_type, start, history):
            hook = Hook(api, receiver.url, event_type)
            producer = start()
            while (request := receiver.next_request()).json()["type"] != event_type:
                pass
            Webhook(hook.secret).verify(request.body, request.headers)
            found = history(producer)[0]
            for path in (producer, hook.path):
                api.call("DELETE", path)
            [delivery] = api.get(f"/events/{found['id']}")["deliveries"]
            assert delivery["webhook_id"] == hook.id

        def start_trigger():
            path = trigger(api, connection, subject_contains="ORDER-17")
            send_mail(api, connection, subject="About order-17")
            return path

        follow(
            "tick",
            lambda: f"/schedules/{schedule(api, interval_seconds=60)['id']}",
            lambda path: events(api, source_type="schedule", source_id=path.split("/")[2]),
        )
        connection = connect(api)
        follow(GMAIL, start_trigger, lambda path: listed(api, f"{path}/events"))
        expire(api, connection)
        approve(api, authorize(api))
        late = Hook(api, receiver.url, "connected_account.expired", "connected_account.reconnected")
        assert (late.recover("2020-01-01T00:00:00Z"), late.replay("2020-01-01T00:00:00Z")) == (0, 2)
        assert late.statuses() == ["succeeded"] * 2


def test_every_option_is_a_variable_too_and_the_command_line_wins(tmp_path):
    variables = {
        "HOST": "localhost",
        "PORT": "not-used",
        "API_KEY": "it's$mine\n",
        "CLOCK": "frozen",
        "START_TIME": START,
        "SIGNATURE_CLOCK": "virtual",
        "PUBLIC_URL": "https://tunnel.invalid/",
        "CONFIG": str(write_config(tmp_path, project_id="proj_file")),
        "DB": str(tmp_path / "kept.db"),
        "RETENTION": "7d",
        "DELIVERY_TIMEOUT": "2.5",
        "ROTATION_GRACE": "1h",
    }
    env = {f"ARCADE_EMULATOR_{name}": value for name, value in variables.items()}
    with serve("--retention", "8d", env=env) as served:
        api = served.api
        assert (api.key, served.variables["ARCADE_PROJECT_ID"]) == ("it's$mine", "proj_file")
        settings = api.get("/_emulator/world")["settings"]
        assert settings == settings | {
            "clock": "frozen",
            "start_time": START,
            "signature_clock": "virtual",
            "retention": "8d",
            "delivery_timeout": "2.5s",
            "rotation_grace": "1h",
        }
        assert Slack(api).url.startswith("https://tunnel.invalid/v1/")
        assert (tmp_path / "kept.db").exists()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("impatient", [False, True])
def test_a_signal_stops_it_cleanly_while_a_receiver_hangs(number, impatient):
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        serve("--delivery-timeout", "1h", stderr=subprocess.PIPE) as served,
    ):
        Hook(served.api, f"http://127.0.0.1:{silent.getsockname()[1]}/")
        served.api.emit("order.paid")
        with silent.accept()[0]:
            served.process.send_signal(number)
            while impatient and served.process.poll() is None:
                served.process.send_signal(number)
                time.sleep(0.002)
            assert served.process.communicate(timeout=30)[1] == ""
        assert served.process.returncode == 0


def test_a_busy_port_is_one_line_and_nothing_has_happened(busy_port, tmp_path, receiver):
    config = write_config(
        tmp_path,
        webhooks=[{"url": receiver.url, "event_types": ["connected_account.created"]}],
        connections=[{"user_id": "ann", "provider_id": "google"}],
    )
    db = tmp_path / "new.db"
    line = one_line_error(run_command("serve", "--port", busy_port, "--config", config, "--db", db))
    assert f"127.0.0.1:{busy_port}" in line and "in use" in line
    assert (receiver.requests, db.exists()) == ([], False)


def test_it_refuses_the_default_key_on_any_other_address(busy_port):
    # The port is taken, so that not even a broken check could open it to the network.
    line = one_line_error(run_command("serve", "--host", "0.0.0.0", "--port", busy_port))
    assert "default API key" in line and "--api-key" in line


@pytest.mark.parametrize(
    "arguments",
    [
        ("--speed", "nan"),
        ("--speed", "2", "--clock", "frozen"),
        ("--start-time", "2026-01-05"),
        ("--api-key", "two words"),
        ("--public-url", "tunnel"),
        ("--retention", "0"),
        ("--clock", "paused"),
        ("--port", "70000"),
    ],
    ids=" ".join,
)
def test_a_bad_option_is_one_line_that_names_it(arguments):
    line = one_line_error(run_command("serve", "--port", 0, *arguments))
    assert arguments[0].removeprefix("--") in line


def test_a_misspelt_key_in_the_config_file_is_one_line(tmp_path):
    config = write_config(tmp_path, webhoks=[])
    line = one_line_error(run_command("serve", "--port", 0, "--config", config))
    assert line == f"Error: {config}:4: unknown key `webhoks`; did you mean `webhooks`?"


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *[(name, 200) for name in ("localhost", "LOCALHOST:1", "127.0.0.1:1", "[::1]:1")],
        *[(name, 403) for name in ("page.invalid", "localhost.invalid", "127.0.0.1.invalid:1", "")],
    ],
)
def test_with_the_default_key_only_a_loopback_host_is_answered(api, host, status):
    for path in ("/webhooks", "/v1/health", "/_emulator/clock"):
        assert api.send("GET", path, headers={"Host": host}).status_code == status


def test_a_callback_takes_any_host(api):
    slack = Slack(api)
    assert slack.post(slack.message(), Host="tunnel.invalid").status_code == 200


def test_with_a_key_of_ones_own_any_host_is_answered():
    with in_process(api_key="mine") as api:
        assert api.send("GET", "/webhooks", headers={"Host": "arcade:9099"}).status_code == 200


@pytest.mark.parametrize("method", ["GET", "OPTIONS"])
def test_it_sends_no_cors_headers(api, method):
    asking = {"Origin": "http://page.invalid", "Access-Control-Request-Method": "POST"}
    for path in ("/webhooks", "/v1/health", "/v1/swagger"):
        names = api.send(method, path, headers=asking).headers
        assert [name for name in names if name.startswith("access-control")] == []


def test_it_logs_a_line_for_each_attempt_and_no_secret(receiver):
    with serve(*FROZEN, stderr=subprocess.STDOUT) as served:
        api = served.api
        hook = Hook(api, receiver.url.replace("//", "//ann:password@"), "a\u202eb")
        hook.fault("fail")
        api.emit("a\u202eb")
        api.drain()
        delivery = hook.delivery()["id"]
        slack = Slack(api)
        slack.post(slack.message(), secret=f"not {SIGNING_SECRET}")
        api.send("GET", "/webhooks", headers={"Authorization": "Bearer arc_rejected"})
        with socket.create_connection(("127.0.0.1", api.http.base_url.port)) as client:
            client.sendall(b"GET / HTTP/1.1\r\nAuthorization: Bearer arc_rejected\x00\r\n\r\n")
            assert b" 400 " in client.recv(100)
        lines = served.process.stdout.readline() + served.process.stdout.readline()
        served.process.terminate()
        assert (lines + served.process.stdout.read()).splitlines() == [
            f"{START}  a\\u202eb  {delivery}  attempt 1  {receiver.url}  503 "
            "injected fail: never reached the receiver",
            f"{at(5)}  a\\u202eb  {delivery}  attempt 2  {receiver.url}  204",
        ]


@pytest.mark.parametrize("reader", ["slow", "gone"])
@pytest.mark.slow
def test_an_output_that_nobody_reads_holds_nothing_up(receiver, reader):
    with serve(*FROZEN) as served:
        if reader == "gone":
            served.process.stdout.close()
        Hook(served.api, receiver.url, "tick").fault("fail", times=10**6)
        schedule(served.api, interval_seconds=1)
        assert served.api.advance(1500) == at(1500)
        served.process.terminate()
        assert served.process.wait(30) == 0


@pytest.mark.slow
def test_a_long_advance_shows_its_progress_in_a_terminal(receiver):
    shown = threading.Event()
    receiver.respond = lambda request: shown.wait(30) and 204
    screen, terminal = (open(end, "r+b", buffering=0) for end in pty.openpty())  # noqa: SIM115
    with screen, terminal, serve(*FROZEN, stderr=terminal) as served, ThreadPoolExecutor() as pool:
        Hook(served.api, receiver.url, "tick")
        schedule(served.api, run_at=at(5))
        advance = pool.submit(served.api.advance, 60)
        assert f"advancing: {at(5)}".encode() in screen.read(1000)
        shown.set()
        assert advance.result() == at(60)


def test_deliveries_ignore_proxy_variables(receiver):
    with serve(*FROZEN, env={"http_proxy": receiver.url, "no_proxy": ""}) as served:
        Hook(served.api, receiver.url)
        served.api.emit("order.paid")
    # A proxy is asked for the whole URL.
    assert [request.url for request in receiver.requests] == ["/events"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux lets a signal name a thread")
def test_a_signal_that_lands_on_another_thread_stops_an_idle_server():
    with serve() as served:
        served.api.get("/events")
        threads = {thread.id for thread in psutil.Process(served.process.pid).threads()}
        os.kill(max(threads - {served.process.pid}), signal.SIGTERM)
        assert served.process.wait(10) == 0


@pytest.mark.slow
def test_a_long_advance_shows_progress_in_a_terminal():
    ours, theirs = pty.openpty()
    with (
        open(ours, "rb", buffering=0) as terminal,
        open(theirs, "wb") as stderr,
        socket.create_server(("127.0.0.1", 0)) as silent,
        serve(*FROZEN, "--delivery-timeout", "1h", stderr=stderr) as served,
    ):
        served.api.subscribe(f"http://127.0.0.1:{silent.getsockname()[1]}/", "a")
        served.api.emit("a", wait=False)
        with ThreadPoolExecutor() as pool:
            advance = pool.submit(served.api.advance, 0)
            assert b"advancing: 2026-01-05T12:00:00Z" in terminal.read(200)
            silent.close()
            advance.result()
