"""`--image`, with real podman on Debian images."""

import json
import os
import pty
import signal
import socket
import subprocess
from itertools import takewhile
from xml.etree import ElementTree

import psutil
import pytest

from tests.harness.image.project import PSQL
from tests.support import SECRET
from tests.support.imitations import imitate
from tests.support.server import COMMAND, clean_environment

# The first test to run waits for the images.
pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]


def outcomes(done):
    return {each["name"]: each["outcome"] for each in json.loads(done.stdout)["probes"]}


def test_a_sound_node_app_on_postgresql_passes_strictly_from_an_imitated_mac(project):
    project.of_node_app(waive="own_data")
    done = project.check("--strict", "--json", **imitate("macos", project.folder))
    assert done.returncode == 0, done.stdout + done.stderr
    assert outcomes(done)["remembers_ids"] == outcomes(done)["crash_at_each_step"] == "passed"


def test_a_sound_python_app_passes_strictly_as_a_plain_user_with_its_own_older_file(project):
    project.of_python_app("RUN python3 -c 'import shop'")
    mine = project.write("shop.db", "mine")
    done = project.check("--strict", "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert outcomes(done)["remembers_ids"] == outcomes(done)["race_at_each_step"] == "passed"
    # A changed image needs no new layer, and no file of the user's is said to be removed.
    assert (done.stderr, mine.read_text()) == ("", "mine")


def test_a_wrong_app_fails_with_its_finding_in_both_reports(project):
    project.of_node_app(start="node shop.js claim_then_work")
    done = project.check("--only", "crash_at_each_step", "--junit", "reports/check.xml")
    assert done.returncode == 1, done.stdout + done.stderr
    [failure] = ElementTree.parse(project.folder / "reports/check.xml").iter("failure")
    for report in (done.stdout, failure.text):
        assert "killed here" in report
        assert "the effect never came" in report


def test_commands_see_the_images_own_user_folder_programs_and_variables(project):
    project.of_node_app("USER daemon", "ENV PYTHONHOME=/nowhere GREETING='a b'")
    of_any_run = "ARCADE_.*|HOSTNAME|PWD|TMPDIR|LD_PRELOAD|PYTHONUNBUFFERED|GUNICORN_CMD_ARGS"
    look = (
        "id -un; pwd; for name in python3 gcc psql redis-server; do command -v $name; done; "
        f"dpkg -l | md5sum; env | sort | grep -vE '^({of_any_run}|SECRET|PORT|.*_URL)='"
    )
    plain = project.podman("run", "--rm", "--entrypoint=sh", project.image, "-c", look).splitlines()
    assert (plain[:2], "GREETING=a b" in plain) == (["daemon", "/srv/shop"], True)
    assert project.output_of(look) == plain


def test_the_stores_work_for_a_plain_user_in_an_image_with_no_time_zones(project):
    project.of_python_app("USER root", "RUN rm -rf /usr/share/zoneinfo", "USER shop")
    query = "SELECT timestamptz '2026-01-05 12:00Z' AT TIME ZONE 'Europe/Paris'"
    redis = '/.arcade-emulator/bin/redis-cli -u "$CACHE_URL" ping'
    output = project.output_of(f'{PSQL} "$DATABASE_URL" -Atc "{query}"; {redis}')
    assert output == ["2026-01-05 13:00:00", "PONG"]


def test_every_file_is_throwaway_also_for_bun_and_there_is_no_network(project):
    project.of_node_app("RUN cp /bin/echo /usr/local/bin/bun")
    ran, network = project.output_of("rm shop.js && bun ran; readlink /proc/self/ns/net")
    assert ran == "ran"
    assert network.startswith("net:") and network != os.readlink("/proc/self/ns/net")


def test_an_allowed_host_brings_the_network_but_is_not_throwaway(project):
    """In these tests the engine's usual network is the host's, so loopback stands for a host."""
    with socket.create_server(("127.0.0.1", 0)) as store:
        address = f"127.0.0.1:{store.getsockname()[1]}"
        connect = f"bash -c 'echo >/dev/tcp/{address.replace(':', '/')}'"
        done = project.of_node_app().check("--allow-host", "127.0.0.1", "--setup-cmd", connect)
    assert done.returncode == 2
    assert f"connect to the store at {address}, which is not throwaway" in done.stderr


MAIL_SCENARIO = """
webhooks: {receiver: {}}
steps:
  - connect: {as: ann, user_id: ann@example.com, provider_id: google}
  - receive_email: {eml: ../mail/hello.eml}
  - emit
  - expect: {effects: EFFECTS}
"""


def test_run_takes_scenarios_mail_and_variables_from_an_imitated_windows(project):
    project.of_python_app(env={}, **{"env-file": "it's local.env"})
    project.write("it's local.env", f"SECRET={SECRET}")
    project.write("mail/hello.eml", "From: bob@example.com\nSubject: Hello\n\nHi")
    project.write("plays/right.arcade.yaml", MAIL_SCENARIO.replace("EFFECTS", "1"))
    wrong = project.write("more/wrong.arcade.yaml", MAIL_SCENARIO.replace("EFFECTS", "2"))
    windows = imitate("windows", project.folder)
    done = project.command("run", "plays", wrong, "lost-response", "--json", **windows)
    assert done.returncode == 1, done.stdout + done.stderr
    results = json.loads(done.stdout)["scenarios"]
    assert [each["outcome"] for each in results] == ["passed", "failed", "passed"]
    assert results[1]["detail"].startswith("more/wrong.arcade.yaml:7")


def test_a_file_of_the_image_is_still_there_when_an_aged_app_is_started_anew(project):
    project.of_python_app("RUN python3 -c 'import shop' && echo 1 >starts")
    for name, year in (("a", 2040), ("b", 2039)):
        start = f"start_time: {year}-01-01T00:00:00Z"
        steps = "steps: [emit, {advance: 2d}, {expect: {effects: 1}}]"
        project.write(f"{name}.arcade.yaml", f"{start}\nwebhooks: {{receiver: {{}}}}\n{steps}")
    start = "test -e starts && echo 1 >>starts && exec python3 -m flask --app shop run --port 8075"
    done = project.command("run", ".", "--start", start)
    assert (done.returncode, "2 passed" in done.stdout) == (0, True), done.stdout + done.stderr


def test_what_chaos_saves_reaches_the_host(project):
    project.of_python_app("USER root", "RUN sed -i 's/OR IGNORE/OR REPLACE/' shop.py", "USER shop")
    done = project.command("run", "--chaos", "--seed", "7")
    assert (done.returncode, "Saved as chaos-7.arcade.yaml" in done.stdout) == (1, True), done
    assert "expect" in (project.folder / "chaos-7.arcade.yaml").read_text()


def check_under_way(project, **options):
    command = [*COMMAND, "check", "--target", "target.yaml", "--junit", "check.xml"]
    env = clean_environment(**project.podman.variables)
    # A shell starts a job in the background with Ctrl-C ignored, and the check would inherit that.
    options["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    return subprocess.Popen(command, env=env, cwd=project.folder, start_new_session=True, **options)


def test_ctrl_c_at_a_terminal_leaves_the_report_so_far_and_no_container(project):
    ours, theirs = pty.openpty()
    # The terminal closes first, or after a failure the check would wait forever to write to it.
    with (
        check_under_way(project.of_python_app(), stdout=theirs, stderr=theirs) as check,
        open(ours) as terminal,
    ):
        os.close(theirs)
        next(line for line in terminal if "1 passed, the last of them" in line)
        os.killpg(check.pid, signal.SIGINT)
        # The lines of progress come through another stream, and may land anywhere.
        report = list(takewhile(lambda line: "Not checked:" not in line, terminal))
        assert any("\x1b[32m" in line and "which --verbose lists" in line for line in report)
        assert check.wait(60) == 130
    cases = list(ElementTree.parse(project.folder / "check.xml").iter("testcase"))
    assert (cases[0].find("failure"), cases[-1].find("failure") is not None) == (None, True)


def test_no_secret_is_on_a_command_line_and_a_killed_check_leaves_no_container(project):
    with check_under_way(project.of_python_app(), stdout=subprocess.PIPE) as check:
        assert check.stdout.readline().startswith(b"passed")
        clients = psutil.Process(check.pid).children()
        assert (len(clients), len(project.containers())) == (2, 1)
        assert not any(SECRET in word for each in clients for word in each.cmdline())
        [container] = json.loads(project.podman("inspect", *project.containers()))
        assert (container["Mounts"], SECRET in json.dumps(container)) == ([], False)
        check.kill()
    while any(map(is_running, clients)):
        psutil.wait_procs(clients, timeout=0.1)
    assert project.containers() == []


def is_running(process):
    """An orphan stays a zombie on a machine whose first process reaps none."""
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize(
    "before", ["true", "LD_PRELOAD= touch /proc/$PPID/cwd/.status"], ids=["no status", "empty"]
)
def test_a_run_that_is_killed_in_the_container_is_no_verdict(project, before):
    done = project.of_node_app().check("--setup-cmd", f"{before}; kill -9 $PPID")
    assert (done.returncode, "ended without a result" in done.stderr) == (2, True), done.stderr


# The 19th byte of a program names its processor, and no emulator knows the number 255.
FOREIGN_SHELL = (
    r"RUN cp /bin/dash /other && printf '\377' | dd of=/other bs=1 seek=18 conv=notrunc"
    " && mv /other /bin/sh"
)


@pytest.mark.parametrize(
    ("instructions", "cause"),
    [
        (["CMD true", "RUN rm /usr/bin/apt-get"], "with apt or apk, and this one has neither"),
        (["CMD true", "RUN rm /bin/sh"], "needs an image with a shell"),
        (["CMD true", FOREIGN_SHELL], "which podman cannot run here"),
        ([], "has no command of its own; give --start"),
    ],
    ids=["no apt", "no shell", "another processor", "no command"],
)
def test_an_image_that_cannot_be_used_is_refused_with_the_cause(project, instructions, cause):
    done = project.of("base", *instructions).check()
    assert (done.returncode, cause in done.stderr) == (2, True), done.stderr


def test_an_unknown_image_is_not_pulled(project):
    done = project.of_node_app().check("--image=--misspelt")
    assert (done.returncode, "The image --misspelt was not found" in done.stderr) == (2, True)
