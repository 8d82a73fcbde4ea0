"""In a check, the app reaches no host beyond loopback unless that is allowed.

Each test runs in a network namespace of its own, which has no way out.
"""

import json
import shlex
import subprocess

import pytest

from tests.harness.started.shops import PYTHON
from tests.support.programs import lacking, program
from tests.support.server import COMMAND, clean_environment

pytestmark = pytest.mark.slow

ADDRESS, PORT = "192.0.2.7", 9443
HOST = f"""
import select, socket
server = socket.create_server(("{ADDRESS}", {PORT}))
udp = socket.socket(type=socket.SOCK_DGRAM)
udp.bind(("{ADDRESS}", {PORT}))
print(flush=True)
while True:
    udp.recv(99) if udp in select.select([server, udp], [], [])[0] else server.accept()[0].close()
    print("reached", flush=True)
"""


def in_a_namespace(project, *arguments, **variables):
    """Runs the command beside `payments.example`. Returns also how often that was reached."""
    unshare = [program("unshare"), "--map-root-user", "--net", "--mount"]
    if subprocess.run([*unshare, "true"], capture_output=True).returncode:
        lacking("A network namespace")
    hosts = f"127.0.0.1 localhost\n{ADDRESS} payments.example\n{ADDRESS} test.example\n"
    (project.folder / "hosts").write_text(hosts)
    ip = program("ip")
    script = f"""
        set -e
        {ip} link set lo up; {ip} address add {ADDRESS}/32 dev lo; mount --bind hosts /etc/hosts
        {PYTHON} -c {shlex.quote(HOST)} > host.log &
        trap 'kill $!' EXIT
        until [ -s host.log ]; do :; done
        {shlex.join([*COMMAND, *arguments])}
    """
    done = subprocess.run(
        [*unshare, "sh", "-c", script],
        cwd=project.folder,
        env=clean_environment(**project.env, HOST_PORT=str(PORT), **variables),
        capture_output=True,
        text=True,
    )
    return done, (project.folder / "host.log").read_text().count("reached")


def check(project, design, *more):
    options = project.options(design, "--only", "duplicate_effect", "--json", *more)
    return in_a_namespace(project, "check", project.url, *options)


def test_a_delivery_that_needs_a_refused_host_cannot_be_checked(project):
    done, reached = check(project, "needs_a_host")
    assert (done.returncode, reached) == (2, 0)
    assert "--allow-host payments.example" in done.stderr


def test_nor_can_a_scenario_be_played(project):
    options = ["--receiver", project.url, *project.options("needs_a_host")]
    done, reached = in_a_namespace(project, "run", "lost-response", *options)
    assert (done.returncode, reached) == (2, 0)
    assert "--allow-host payments.example" in done.stderr


@pytest.mark.parametrize("design", ["needs_a_host", "sends_datagrams"])
@pytest.mark.parametrize(
    "options",
    [
        ["--allow-host", "payments.example", "--throwaway", f"payments.example:{PORT}"],
        ["--allow-host", ADDRESS, "--real-time"],
    ],
)
def test_a_host_that_is_allowed_is_reached(project, design, options):
    done, reached = check(project, design, *options)
    assert (done.returncode, reached > 0) == (0, True), done.stderr


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        (["--allow-host", "payments.example"], f"throwaway: payments.example:{PORT}"),
        (["--throwaway", f"payments.example:{PORT}"], "allow-host: payments.example"),
        (["--real-time"], "allow-host: payments.example"),
    ],
)
def test_one_option_alone_does_not_open_a_host(project, options, cure):
    done, reached = check(project, "needs_a_host", *options)
    assert (done.returncode, reached, cure in done.stderr) == (2, 0, True), done.stderr


def test_a_host_does_not_open_another_at_the_same_address(project):
    looking_up = f"{PYTHON} -c 'import socket; socket.getaddrinfo(\"test.example\", 1)'"
    options = ["--allow-host", "test.example", "--throwaway", f"test.example:{PORT}"]
    done, reached = check(project, "needs_a_host", *options, "--setup-cmd", looking_up)
    assert (done.returncode, reached) == (2, 0)
    assert f"throwaway: payments.example:{PORT}" in done.stderr


def test_no_datagram_reaches_another_host(project):
    done, reached = check(project, "sends_datagrams")
    assert (done.returncode, reached) == (0, 0)
    assert "not allowed to reach payments.example" in done.stderr


def test_a_refusal_excuses_no_finding(project):
    done, reached = check(project, "reports_to_a_host")
    assert (done.returncode, json.loads(done.stdout)["probes"][-1]["outcome"]) == (1, "failed")
    assert (reached, done.stderr.count("allow-host: payments.example")) == (0, 1)
