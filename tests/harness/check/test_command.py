import json
import re
import shlex
import sys
import threading
from urllib.parse import urlsplit
from xml.etree import ElementTree

import pytest

from tests.support import SECRET
from tests.support.receiver import closed_port, receiving, self_signed
from tests.support.server import run_command
from tests.support.shop import Shop


def check(url, *options, **details):
    return run_command(
        "check", url, "--secret", f"{SECRET}\n", "--event-type", "order.paid", *options, **details
    )


def effects_url(server):
    return "--effects-url", server.url.replace("/events", "/effects")


@pytest.mark.slow
def test_a_sound_receiver_exits_0_and_strict_fails_on_what_was_not_checked(receiver):
    receiver.respond = Shop().over_http
    done = check(receiver.url, *effects_url(receiver), "--json")
    report = json.loads(done.stdout)
    assert (done.returncode, report["ok"]) == (0, True)
    assert {tuple(probe) for probe in report["probes"]} == {("name", "outcome", "detail")}
    assert {probe["outcome"] for probe in report["probes"]} == {"passed", "not_checked"}

    strict = check(receiver.url, *effects_url(receiver), "--json", "--strict")
    assert (strict.returncode, json.loads(strict.stdout)["ok"]) == (1, False)


@pytest.mark.slow
def test_a_faulty_receiver_exits_1_with_a_junit_failure(receiver, tmp_path):
    shop = Shop("no_dedup")
    receiver.respond = shop.over_http
    data = ("--data", '{"order_id": {{unique}}, "price": 1.0, "note": "#{{unique}}"}')
    junit = tmp_path / "reports/check.xml"
    done = check(receiver.url, *effects_url(receiver), *data, "--junit", junit)
    assert done.returncode == 1
    assert "failed       duplicate_effect" in done.stdout
    assert isinstance(shop.handled[0]["data"]["order_id"], int)
    assert b'"price":1.0,' in receiver.requests[1].body
    failed = ElementTree.parse(junit).findall(".//testcase[failure]")
    assert [case.get("name") for case in failed] == ["duplicate_effect"]


@pytest.mark.slow
def test_shell_commands_count_effects_and_break_the_handler(receiver, tmp_path):
    shop = Shop("records_first")
    count, flag = tmp_path / "count", tmp_path / "broken"
    count.write_text("0")
    writing = threading.Lock()

    def respond(request):
        shop._broken = flag.exists()
        answer = shop.over_http(request)
        with writing:
            count.write_text(str(shop.count()))
        return answer

    receiver.respond = respond
    commands = ("--effects-cmd", "cat count", "--break-cmd", "touch broken")
    done = check(receiver.url, *commands, "--mend-cmd", "rm broken", "--json", cwd=tmp_path)
    failed = [p["name"] for p in json.loads(done.stdout)["probes"] if p["outcome"] == "failed"]
    assert failed == ["retry_after_failure"]
    assert not flag.exists()


@pytest.mark.slow
def test_a_receivers_text_stays_text(tmp_path):
    with receiving(lambda request: (400, b"\x1b[2J\x00]]></failure><b>\xff", {})) as server:
        done = check(server.url, "--junit", tmp_path / "junit.xml")
    assert done.returncode == 1
    assert "\x1b" not in done.stdout
    assert r"\x1b[2J\x00]]></failure><b>" in done.stdout
    assert "</failure><b>" in ElementTree.parse(tmp_path / "junit.xml").find(".//failure").text


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--data", "{"], "--data"),
        (["--data", "[]"], "JSON object"),
        (["--secret", "hunter2"], "whsec_"),
        (["--effects-cmd", shlex.join([sys.executable, "-c", "exit(3)"])], "exited with 3"),
        (["--break-cmd", "true"], "--mend-cmd"),
    ],
)
@pytest.mark.slow
def test_a_bad_option_exits_2_in_one_line_before_anything_is_sent(receiver, options, cause):
    done = check(receiver.url, *options)
    assert (done.returncode, done.stdout, receiver.requests) == (2, "", [])
    [line] = done.stderr.splitlines()
    assert cause in line
    assert "hunter2" not in line


@pytest.mark.slow
def test_nobody_listening_exits_2():
    with closed_port() as url:
        done = check(url)
    assert done.returncode == 2
    assert "Cannot reach the receiver: connection refused" in done.stderr


@pytest.mark.slow
def test_a_certificate_that_is_not_trusted_is_named_with_its_cure(tmp_path):
    certificate, tls = self_signed(tmp_path)
    with receiving(tls=tls) as server:
        url = f"https://localhost:{urlsplit(server.url).port}/"
        refused = check(url, "--only", "valid_delivery")
        trusted = check(url, "--only", "valid_delivery", env={"SSL_CERT_FILE": str(certificate)})
    assert (refused.returncode, trusted.returncode) == (2, 0)
    assert re.search("certificate is refused .self.signed.*SSL_CERT_FILE", refused.stderr)
    assert "listening" not in refused.stderr
