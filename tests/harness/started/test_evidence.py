"""What is not ours to kill, or cannot be seen, is no pass."""

import os
import shlex
import signal
import subprocess
from xml.etree import ElementTree

import psutil
import pytest

from arcade_harness import emulate
from arcade_harness.processes.preload import NoLibrary
from tests.harness.started.shops import PYTHON, STEP_PROBES, detail, outcomes
from tests.harness.started.test_command import without_a_compiler
from tests.support import SECRET
from tests.support.server import COMMAND, clean_environment


def test_an_app_that_another_process_launches_is_neither_killed_nor_aged(arcade, shop_on, tmp_path):
    """The command only writes to a pipe, as Compose and pm2 only ask their daemons."""
    shop, pipe = shop_on(), shlex.quote(str(tmp_path / "pipe"))
    os.mkfifo(tmp_path / "pipe")
    daemon = f"read line < {pipe}; exec {PYTHON} shop.py set_in_memory"
    probes = ["survives_restart", "remembers_ids"]
    with subprocess.Popen(daemon, shell=True, cwd=shop.apps, env=os.environ | shop.env) as launcher:
        try:
            report = arcade.check(shop.target(f"echo > {pipe}; exec sleep 1000d"), only=probes)
        finally:
            launcher.kill()
    assert [outcomes(report)[probe] for probe in probes] == ["not_checked"] * 2
    assert "is no process of start=" in detail(report, "survives_restart")
    assert "give start=" not in str(report)


@pytest.fixture
def like_macos(monkeypatch):
    """Without root it lists no sockets but those of one process, and it has no library."""

    def denied(kind):
        raise psutil.AccessDenied

    def no_library(path):
        raise NoLibrary("the clock of a started process can be moved only on Linux")

    monkeypatch.setattr(psutil, "net_connections", denied)
    monkeypatch.setattr("arcade_harness.processes.clock.process_clock.place_library", no_library)
    with emulate() as arcade:
        yield arcade


@pytest.mark.slow
def test_on_macos_an_app_that_goes_past_the_relay_does_not_pass(like_macos, shop_on):
    target = shop_on("postgresql redis").node("lease", stores=["DATABASE_URL"], effects_wait=0.5)
    report = like_macos.check(target, only=STEP_PROBES[2])
    assert outcomes(report)[STEP_PROBES[2]] == "not_checked"
    assert "also talks to 127.0.0.1:" in detail(report, STEP_PROBES[2])


@pytest.mark.slow
def test_on_macos_a_loss_is_still_found(like_macos, shop_on):
    report = like_macos.check(
        shop_on("redis").python("redis_expiry", effects_wait=0.5), only=STEP_PROBES[0]
    )
    assert outcomes(report)[STEP_PROBES[0]] == "failed"


def test_on_macos_a_crash_spares_the_store(like_macos, shop_on):
    shop = shop_on("redis")
    store = like_macos.start(shop.services[0])
    app = like_macos.start(
        f"{PYTHON} shop.py redis_expiry", url=shop.url, env=shop.env, cwd=shop.apps
    )
    like_macos.subscribe(shop.url, ["order.paid"], secret=SECRET).crash()
    assert (store.exit_status, app.exit_status) == (None, -signal.SIGKILL)


@pytest.mark.parametrize(("strict", "status"), [([], 0), (["--strict"], 1)])
@pytest.mark.slow
def test_a_scenario_whose_app_has_no_clock_is_no_pass(project, tmp_path, strict, status):
    done = project.run("manual-retry", "in_memory", *strict, **without_a_compiler(tmp_path))
    assert (done.returncode, "0 passed, 0 failed, 0 skipped, 1 not checked" in done.stdout) == (
        status,
        True,
    )
    assert "needs a C compiler" in done.stdout


@pytest.mark.slow
def test_advice_to_an_app_with_no_store_is_not_to_give_what_was_given(project):
    done = project.check("in_memory", only="store_failure_at_each_step")
    assert done.detail.endswith("to allow that, give --waive store_failure_at_each_step")
    assert "--start" not in done.detail


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.slow
def test_a_check_that_is_stopped_reports_what_it_has_found(project, number):
    arguments = [project.url, *project.options("in_memory", "--junit", "junit.xml")]
    with subprocess.Popen(
        [*COMMAND, "check", *arguments],
        env=clean_environment(**project.env),
        cwd=project.folder,
        stdout=subprocess.PIPE,
        text=True,
    ) as check:
        assert any("duplicate_effect" in line for line in check.stdout)
        check.send_signal(number)
        rest = check.stdout.read()
    assert (check.returncode, "remembers_ids" in rest.splitlines()[-1]) == (128 + number, True)
    cases = {
        each.get("name"): each
        for each in ElementTree.parse(project.folder / "junit.xml").iter("testcase")
    }
    assert cases["duplicate_effect"].find("failure") is None
    assert cases["keeps_many_ids"].find("failure").text == "the check was stopped"
