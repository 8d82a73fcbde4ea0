"""A finding can be read, repeated, and kept as a test."""

import json
import os
import pty
import re
import shlex
import signal
import subprocess
from textwrap import dedent
from xml.etree import ElementTree

import pytest

from tests.harness.started.shops import PYTHON
from tests.support import SECRET
from tests.support.server import COMMAND, clean_environment, run_command

pytestmark = pytest.mark.slow


@pytest.fixture
def target_file(shop_on):
    def write(design="claims_apart", **variables):
        shop = shop_on(**variables)
        target = {
            "url": shop.url,
            "secret": SECRET,
            "event-type": "order.paid",
            "data": {"order_id": "{{unique:int}}"},
            "env": shop.env,
            "start": f"exec {PYTHON} {shop.apps}/orders_shop.py {design}",
            "effects-sql": "SELECT * FROM paid",
            "effects-wait": "0.3s",
        }
        (file := shop.folder / "target.yaml").write_text(json.dumps(target))
        return file

    return write


def test_a_finding_in_each_kind_of_report(target_file, tmp_path):
    page, junit = tmp_path / "check.html", tmp_path / "check.xml"
    check = ["check", "--target", target_file()]
    done = run_command(
        *check, "--only", "crash_at_each_step", "--json", "--html", page, "--junit", junit
    )
    finding = json.loads(done.stdout)["probes"][-1]
    assert f"Event: {finding['webhook_id']}, at {finding['time']}" in finding["detail"]
    assert f"for {finding['webhook_id']}" in finding["detail"]
    assert re.search(r"Its output:\n    handling \d+ <b>for</b> whsec_\*\*\*", finding["detail"])
    assert finding["output"].count("handling") == 3
    message = ElementTree.parse(junit).find(".//failure").get("message")
    assert message.startswith("the retry was answered 204, and the effect never came")

    text = page.read_text()
    assert SECRET.removeprefix("whsec_") not in text + done.stdout
    assert "&lt;b&gt;for" in text
    assert not re.search("<b>|<script|<link|src=", text)
    assert '<td class="lost">' in text
    kinds = re.findall(r'<tr class="(\w+)">', text)
    assert list(dict.fromkeys(kinds)) == [
        "request",
        "log",
        "step",
        "fault",
        "answer",
        "jump",
        "effect",
    ]

    repeat = shlex.split(re.search("Repeat: the same command with (.*)", finding["detail"])[1])
    assert repeat == ["--only", "crash_at_each_step", "--at", "paid"]
    assert "the effect never came" in run_command(*check, *repeat).stdout
    mended = ["check", "--target", target_file(MENDED=1), *repeat[:3]]
    assert "no other step was tried" in run_command(*mended, "paid", "--strict").stdout
    assert "The steps are now:\n  1" in run_command(*mended, "refunds").stderr


@pytest.mark.parametrize(
    ("stores", "wrong", "cure", "probe", "fault"),
    [
        ("postgresql", "claim_then_work", "one_transaction", "crash", "crash: {before"),
        ("postgresql", "work_then_claim", "one_transaction", "store_failure", "cut: {before"),
        ("postgresql redis", "short_lease", "lease", "stall", "stall: {at"),
        ("redis", "list_queue", None, "crash", 'crash: {after: "taking the job"}'),
    ],
)
def test_its_scenario_fails_until_the_bug_is_mended(
    arcade, shop_on, stores, wrong, cure, probe, fault
):
    shop = shop_on(stores if cure else f"file {stores}")
    target = shop.node(wrong, worker=not cure, effects_wait=0.3)
    finding = arcade.check(target, only=f"{probe}_at_each_step").probes[-1]
    scenario = dedent(finding.detail.partition("same target with arcade.run:\n")[2])
    assert fault in scenario, finding.detail
    (file := shop.folder / "kept.arcade.yaml").write_text(scenario)
    with pytest.raises(AssertionError, match=r"effects: expected 1, got [02]"):
        arcade.run(file, target)
    if cure:
        arcade.run(file, shop.node(cure))


def test_the_page_of_a_scenario_has_its_timeline(target_file, tmp_path):
    file, page = tmp_path / "crash.arcade.yaml", tmp_path / "run.html"
    steps = [{"crash": {"after": "inbox"}}, "emit", "drain", {"expect": {"effects": 1}}]
    file.write_text(json.dumps({"name": "<i>", "webhooks": {"app": None}, "steps": steps}))
    assert run_command("run", file, "--target", target_file(), "--html", page).returncode == 1
    kinds = set(re.findall(r'<tr class="(\w+)">', page.read_text()))
    assert kinds == {"request", "log", "step", "fault", "answer", "jump", "effect"}
    assert "<i>" not in page.read_text()


def in_a_terminal(*arguments):
    ours, theirs = pty.openpty()
    command = [*COMMAND, *map(str, arguments)]
    subprocess.run(command, stdout=theirs, stderr=subprocess.DEVNULL, env=clean_environment())
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        output = b""
        while not re.search(rb"\d+ not checked", output):
            output += terminal.read(4096)
    return re.sub(r"\x1b\[\d+m|\r", "", output.decode())


def test_a_terminal_folds_what_passed_but_for_a_caveat(target_file):
    check = ["check", "--target", target_file("pay_once"), "--only", "race_at_each_step"]
    lines = in_a_terminal(*check).splitlines()
    assert "One process took every request" in lines[0]
    assert lines[1] == "passed       4 probes, which --verbose lists"
    assert in_a_terminal(*check, "--verbose").count("passed       ") == 5


def test_a_stop_keeps_what_the_trials_have_found(target_file, tmp_path):
    # By the app's fifth start, one trial has lost its event, and its repeat has begun.
    file = target_file()
    target = json.loads(file.read_text())
    stop = f"echo >> {tmp_path}/starts; [ $(wc -l < {tmp_path}/starts) = 5 ] && kill $PPID"
    file.write_text(json.dumps(target | {"start": f"{stop}; {target['start']}"}))
    done = run_command("check", "--target", file, "--only", "crash_at_each_step")
    assert done.returncode == 128 + signal.SIGTERM
    assert re.search(r"(?s)stopped before it had made sure.*the effect never came", done.stdout)


@pytest.mark.parametrize(("options", "status"), [([], 1), (["--debugger", "1m"], 0)])
def test_a_debugger_may_pause_the_worker(target_file, options, status):
    file = target_file("pauses_after_its_answer")
    done = run_command("check", "--target", file, "--only", "distinct_events", *options)
    assert done.returncode == status, done.stdout


@pytest.mark.arcade(delivery_timeout=1)
def test_a_debugger_may_pause_the_app_in_a_scenario(arcade, shop_on, tmp_path):
    shop, file = shop_on(), tmp_path / "two.arcade.yaml"
    file.write_text("webhooks: {app: }\nsteps: [emit, emit, expect: {attempts: 2, succeeded: 2}]")
    command = f"exec {PYTHON} {shop.apps}/orders_shop.py pauses_before_its_answer"
    arcade.run(file, shop.target(command, cwd=tmp_path, debugger="1m"))
