"""The npm package builds, is up to date, and works in a user's project under each runner."""

import re
import shutil

import psutil
import pytest
from standardwebhooks.webhooks import Webhook

from tests.support import SECRET
from tests.support.node import ROOT, npm, run, run_with_report
from tests.support.programs import program

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

EXEC = ("arcade-emulator", "exec", "--")
METHOD = r"\b(?:GET|POST|PUT|PATCH|DELETE)\b"
PASSING_TESTS = 72


@pytest.fixture
def outside_url(receiver):
    """A receiver in this process, which verifies signatures by the wall clock."""

    def verify(request):
        Webhook(SECRET).verify(request.body, request.headers)
        return 204

    receiver.respond = verify
    return receiver.url


def test_it_passes_its_linter(package):
    npm(package, "run", "lint")


def test_the_generated_types_are_not_stale(package, tmp_path):
    shutil.copy(package / "package.json", tmp_path)
    shutil.copytree(package / "scripts", tmp_path / "scripts")
    (tmp_path / "node_modules").symlink_to(package / "node_modules")
    (tmp_path / "src").mkdir()
    npm(tmp_path, "run", "generate")
    is_current = (tmp_path / "src/openapi.ts").read_text() == (
        package / "src/openapi.ts"
    ).read_text()
    assert is_current, "The API has changed. In clients/typescript, run: npm i && npm run generate"


def test_a_users_tests_type_check(project):
    done = run(project, "tsc")
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize("pool", ["forks", "threads"])
def test_plain_vitest_starts_emulators_and_leaves_none(project, outside_url, receiver, pool):
    # These stand for the values of a production account.
    production = {"ARCADE_API_ORIGIN": outside_url.rstrip("/"), "ARCADE_API_KEY": "arc_live"}
    options = ["--maxWorkers=2", f"--pool={pool}"]
    variables = production | {"OUTSIDE_URL": outside_url, "TEST_RUN": f"{project} {pool}"}
    done = run_with_report(project, "vitest", "run", "passing", *options, **variables)
    assert (done.returncode, len(done.passed)) == (0, PASSING_TESTS), done.stdout
    assert len(receiver.requests) == 1
    assert not re.search(r"^std(out|err) \||attempt \d", done.stdout, re.MULTILINE)
    started = [
        each
        for each in psutil.process_iter(["environ"])
        if (each.info["environ"] or {}).get("TEST_RUN") == variables["TEST_RUN"]
    ]
    # An orphan that has exited stays listed until somebody reaps it.
    _, alive = psutil.wait_procs(started, timeout=5)
    assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []


def test_two_workers_share_the_server_of_exec(project, outside_url):
    command = [*EXEC, "vitest", "run", "passing", "--maxWorkers=2"]
    done = run_with_report(project, *command, OUTSIDE_URL=outside_url)
    assert (done.returncode, len(done.passed)) == (0, PASSING_TESTS), done.stdout
    assert "attempt 9" in done.stdout, "the server of exec has logged no delivery"


def test_each_mistake_fails_its_test_and_names_its_cause(project):
    done = run_with_report(project, "vitest", "run", "failing")
    assert (done.passed, len(done.failed)) == ([], 26), done.stdout
    for name, message in done.failed.items():
        assert name.split(": ", 1)[1] in message, f"{name}\n{message}"
    assert "Arcade's timeline:" in done.stdout
    assert "Unhandled" not in done.stdout


def test_an_emulator_that_cannot_start_says_why(project):
    done = run(project, "vitest", "run", "time", ARCADE_EMULATOR_CONFIG="absent.yaml")
    assert done.returncode == 1
    assert re.search(r"The emulator cannot be used.*absent\.yaml", done.stdout)


def test_under_node_test(project):
    node = ["node", "--import=arcade-emulator/setup", "--test", "--test-reporter=tap"]
    done = run(project, *node, "runners/node.mjs")
    assert re.findall(r"^(ok|not ok) \d+ - (.*)", done.stdout, re.MULTILINE) == [
        ("ok", "an outage: fetch"),
        ("ok", "an outage: express"),
        ("not ok", "wrong secret"),
        ("not ok", "wrong without await"),
    ], done.stdout
    assert "attempt 1  500 WebhookVerificationError" in done.stdout


def test_under_jest(project):
    jest = ["jest", "--setupFiles=arcade-emulator/setup", "--testRegex=runners/jest.cjs"]
    done = run_with_report(project, *jest)
    assert len(done.passed) == 3, done.stdout
    assert "attempt 1  500 WebhookVerificationError" in done.failed["wrong secret"]
    assert "hook.assertDead() was never awaited" in done.failed["wrong without await"]


@pytest.mark.parametrize("runner", ["node --test ", "jest --testRegex="])
def test_an_emulate_that_is_not_awaited_fails_the_run(project, runner):
    done = run(project, *f"{runner}runners/forgotten.cjs".split())
    assert done.returncode == 1
    assert "emulate() was never awaited" in done.stdout


def test_the_example_under_vitest_3(installed, tarball):
    example = installed(ROOT / "fixtures/receivers/hono", tarball)
    done = run_with_report(example, program("npm"), "test", "--")
    assert (done.returncode, len(done.passed)) == (0, 9), done.stdout
    assert not re.search(
        r"\$SCOPE|\$CONTROL|/_emulator", (example / "helpdesk.test.ts").read_text()
    )


def test_the_code_in_the_docs(new_project, outside_url):
    def blocks(language):
        return re.findall(rf"^```{language}\n(.*?)^```", manual, re.DOTALL | re.MULTILINE)

    manual = (ROOT / "docs/how-to/typescript.md").read_text()
    manual = manual.replace("http://127.0.0.1:3000/api/events", outside_url)
    (new_project / "manual.test.ts").write_text("\n".join(blocks("ts")))
    (new_project / "script.mjs").write_text("\n".join(blocks("js")))
    for command in (["tsc"], ["node", "--test", "script.mjs"]):
        done = run(new_project, *command)
        assert done.returncode == 0, done.stdout
    done = run_with_report(new_project, "vitest", "run")
    assert (done.returncode, len(done.passed)) == (0, len(blocks("ts"))), done.stdout


def routes_in_tables():
    """A route's methods stand before its path, or in the next cell."""
    sections = (ROOT / "docs/reference/api.md").read_text().split("\n## ")
    for section in sections:
        if not (under := re.search(r"These paths are under `(.+?)`", section)):
            continue
        for first, second in re.findall(r"^\| (`.*?) \| (.*?) ?\|", section, re.MULTILINE):
            for group in first.split(";"):
                methods = re.findall(METHOD, group) or re.findall(METHOD, second)
                for path in re.findall(r"[` ](/[^`]*)`", group):
                    yield from (f"{method} {under[1]}{path}" for method in methods)


def test_the_routes_in_the_docs_compile(new_project):
    routes = set(routes_in_tables())
    for page in (ROOT / "docs").rglob("*.md"):
        routes |= set(re.findall(rf"{METHOD} \$(?:SCOPE|CONTROL)/[\w/{{}}]+", page.read_text()))
    assert "POST $CONTROL/connections/{connection_id}/expire" in routes
    assert "DELETE $SCOPE/schedules/{schedule_id}" in routes
    lines = [f'"{route}" satisfies import("arcade-emulator").Route;' for route in sorted(routes)]
    (new_project / "routes.ts").write_text("\n".join(lines))
    done = run(new_project, "tsc")
    assert done.returncode == 0, done.stdout
