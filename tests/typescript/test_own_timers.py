"""A runner without fake timers gets the clock, and a server of the user's does not feel it."""

import json
import re
import socketserver
import sqlite3
import threading
from contextlib import closing

import pytest

from tests.support.node import run, run_with_report

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

REFUSAL = "so its date may not move"
NOTICE = "keeps real time"


class Database(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            self.server.statements.append(line.decode().strip())
            self.wfile.write(b"OK\n")


@pytest.fixture
def database(request, tmp_path):
    """A server in this process, at a port unless the test asks for a path."""
    if getattr(request, "param", "port") == "path":
        server = socketserver.UnixStreamServer(str(tmp_path / "db"), Database)
        server.address = server.server_address
    else:
        server = socketserver.TCPServer(("127.0.0.1", 0), Database)
        server.address = str(server.server_address[1])
    server.statements = []
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    with server:
        yield server
        server.shutdown()


def run_file(project, runner, name, **variables):
    """`passed` lists the names of tests, and `failed` maps names to messages."""
    if runner == "jest":
        return run_with_report(project, "jest", f"--testRegex=runners/{name}", **variables)
    done = run(project, "node", "--test", "--test-reporter=tap", f"runners/{name}", **variables)
    done.passed = re.findall(r"^ok \d+ - (.*)", done.stdout, re.MULTILINE)
    done.failed = dict(
        re.findall(r"^not ok \d+ - (.*)\n((?: .*\n|\n)*)", done.stdout, re.MULTILINE)
    )
    return done


@pytest.mark.parametrize("runner", ["node", "jest"])
def test_a_days_retries_show_a_short_memory(project, runner):
    done = run_file(project, runner, "own-timers.cjs")
    assert (len(done.passed), len(done.failed)) == (5, 4), done.stdout
    for name, message in done.failed.items():
        assert name.startswith("wrong") and "the order was paid 2 times" in message, done.stdout
    assert NOTICE not in done.stdout


@pytest.mark.parametrize(
    ("runner", "database", "connects", "settings"),
    [
        ("node", "port", "before the test", {}),
        ("node", "port", "during the advance", {}),
        ("node", "path", "before the test", {"startTime": "2090-01-01T00:00:00Z"}),
        ("jest", "path", "during the advance", {}),
    ],
    indirect=["database"],
)
def test_the_date_does_not_move_beside_a_users_server(
    project, runner, database, connects, settings
):
    variables = {"ADDRESS": database.address, "CONNECTS": connects}
    done = run_file(project, runner, "database.cjs", SETTINGS=json.dumps(settings), **variables)
    assert (done.passed, len(done.failed), database.statements) == ([], 2, []), done.stdout
    for message in done.failed.values():
        assert f"{database.address}, {REFUSAL}" in message
        assert "{ throwaway: true }" in message


@pytest.mark.parametrize(
    ("runner", "consent"), [("node", {"SETTINGS": '{"throwaway": true}'}), ("jest", {"FAKES": "1"})]
)
def test_with_consent_it_moves_and_the_server_is_named_once(project, runner, database, consent):
    done = run_file(project, runner, "database.cjs", ADDRESS=database.address, **consent)
    assert (len(done.passed), database.statements) == (2, ["DELETE"] * 2), done.stdout
    assert done.stdout.count(f"{database.address} {NOTICE}") == 1


def advance_beside(project, opening, *before_node, **variables):
    """The app runs `opening` in its first hour, and would clean up in its third."""
    (project / "script.cjs").write_text(f"""
        const {{ emulate }} = require("arcade-emulator");
        emulate((arcade) => {{
          setTimeout(() => {{ {opening} }}, 3_600_000).unref();
          setTimeout(() => console.log("DELETE"), 3 * 3_600_000).unref();
          return arcade.advance("4h");
        }}).catch(console.log);
    """)
    return run(project, *before_node, "node", "script.cjs", **variables)


@pytest.mark.parametrize(("folder", "is_refused"), [("project", True), ("temporary", False)])
def test_the_date_moves_beside_a_sqlite_file_only_if_that_is_temporary(
    new_project, tmp_path_factory, folder, is_refused
):
    temporary = tmp_path_factory.mktemp("temporary")
    file = (new_project if folder == "project" else temporary) / "dev.db"
    with closing(sqlite3.connect(file)) as db:
        db.execute("CREATE TABLE inbox (id)")
    opening = f"require('node:fs').openSync('{file}', 'r+')"
    done = advance_beside(new_project, opening, TMPDIR=str(temporary.parent))
    assert (f"SQLite file {file}, {REFUSAL}" in done.stdout) == is_refused, done.stdout
    assert ("DELETE" in done.stdout) != is_refused


def test_a_connection_that_node_did_not_make_is_seen(new_project, database):
    connecting = f'exec 99<>/dev/tcp/127.0.0.1/{database.address}; exec "$@"'
    done = advance_beside(new_project, "", "bash", "-c", connecting, "bash")
    assert f"127.0.0.1:{database.address}, {REFUSAL}" in done.stdout
    assert "DELETE" not in done.stdout


def run_vitest(project, database, tests):
    (project / "app.test.ts").write_text(f"""
        import {{ once }} from "node:events";
        import {{ connect }} from "node:net";
        import {{ test }} from "arcade-emulator/vitest";
        async function cleanUp() {{
          const socket = connect({database.address}, "127.0.0.1");
          socket.write("DELETE\\n");
          await once(socket, "data");
        }}
        {tests}
    """)
    return run_with_report(project, "vitest", "run")


def test_vitest_names_a_throwaway_server_once(new_project, database):
    tests = """
        await cleanUp();
        const vouched = test.extend({ arcadeSettings: { throwaway: true } });
        vouched("first", ({ arcade }) => arcade.advance("1h"));
        test("second", ({ arcade }) => arcade.advance("1h"));
    """
    done = run_vitest(new_project, database, tests)
    assert len(done.passed) == 2, done.stdout
    assert done.stdout.count(f"{database.address} {NOTICE}") == 1


def test_vitest_keeps_a_moved_date_from_a_users_server_in_later_tests_too(new_project, database):
    tests = """
        test("alone", ({ arcade }) => arcade.advance("90d"));
        test("without the fixture", cleanUp);
        test("without an advance", ({ arcade }) => cleanUp());
    """
    done = run_vitest(new_project, database, tests)
    assert (done.passed, len(done.failed), database.statements) == (["alone"], 2, []), done.stdout
    assert all(REFUSAL in message for message in done.failed.values())


def test_a_refused_command_cannot_be_sent_again_after_the_test(new_project, database):
    (new_project / "script.cjs").write_text(f"""
        const {{ emulate }} = require("arcade-emulator");
        const send = () => require("node:net").connect({database.address}, "127.0.0.1")
          .on("error", () => console.log("cut off")).end("DELETE\\n").resume();
        setTimeout(send, 3_600_000);
        emulate((arcade) => arcade.advance("1h")).catch(send);
    """)
    done = run(new_project, "node", "script.cjs")
    assert (done.stdout.count("cut off\n"), database.statements) == (2, []), done.stdout
