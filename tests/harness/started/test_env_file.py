"""`--env-file`."""

import re

import pytest

from tests.support import SECRET
from tests.support.server import run_command

SHOWN = "FROM_FILE GIVEN BUILT QUOTED IN_SHELL ARCADE_ORG_ID LITERAL NO_PROXY"


def check(receiver, folder, *options):
    return run_command(
        *("check", receiver.url, "--secret", SECRET, "--event-type", "a.b"),
        *("--only", "valid_delivery", "--effects-wait", "0.01", "--env-file", ".env", *options),
        env={"IN_SHELL": "shell"},
        cwd=folder,
    )


@pytest.mark.slow
def test_what_we_set_wins_over_the_file_and_the_file_over_the_shell(receiver, tmp_path):
    lines = [
        "\ufeffFROM_FILE=file # a comment",
        "export GIVEN=file",
        "BUILT=${GIVEN}/${FROM_FILE}",
        'QUOTED="a # b"',
        "",
        "IN_SHELL=file",
        "ARCADE_ORG_ID=production",
        "LITERAL='ab${cd}ef'",
        "HTTP_PROXY=http://127.0.0.1:9",
    ]
    (tmp_path / ".env").write_bytes("\r\n".join(lines).encode())
    (tmp_path / "seen.setup.log").touch()
    commands = ["--setup-cmd", f"printenv {SHOWN} >> $OUT.setup.log"]
    commands += ["--effects-cmd", "printenv FROM_FILE > $OUT.count.log; echo 0"]
    check(receiver, tmp_path, "--env", "GIVEN=option", "--env", "OUT=seen", *commands)
    seen = (tmp_path / "seen.setup.log").read_text().splitlines()
    assert seen[:-1] == ["file", "option", "option/file", "a # b", "file", "org_123", "ab${cd}ef"]
    assert "127.0.0.1" in seen[-1]
    assert (tmp_path / "seen.count.log").read_text() == "file\n"


def test_a_line_that_cannot_be_read_is_named_and_not_shown(receiver, tmp_path):
    (tmp_path / ".env").write_text('A=1\n\nPASSWORD="hunter2\n')
    done = check(receiver, tmp_path)
    assert (done.returncode, receiver.requests) == (2, [])
    assert ".env, line 3: expected NAME=VALUE" in done.stderr and "hunter2" not in done.stderr


def test_a_variable_of_the_file_cannot_be_called_throwaway(receiver, tmp_path):
    (tmp_path / ".env").write_text("DATABASE_URL=sqlite:///dev.db\n")
    done = check(receiver, tmp_path, "--throwaway", "DATABASE_URL")
    assert (done.returncode, "only if --env sets it" in done.stderr) == (2, True), done.stderr


def test_a_part_of_a_store_that_the_run_lacks_is_refused(receiver, tmp_path):
    (tmp_path / ".env").write_text("HOST=${DATABASE_URL.host}\n")
    done = check(receiver, tmp_path)
    assert (done.returncode, "names no store of this run" in done.stderr) == (2, True), done.stderr


def test_any_value_that_could_be_a_secret_is_hidden(receiver, tmp_path):
    lines = [
        "SLACK_WEBHOOK_URL=https://hooks.example/services/T0123456/abcdefghijklmnop",
        "JWT_SALT=pepper",
        "PEPPERS=first12345,second12345",
        "STAGE=development",
        "ORIGIN=http://127.0.0.1:3000",
    ]
    (tmp_path / ".env").write_text("\n".join(lines))
    whole = "$SLACK_WEBHOOK_URL $JWT_SALT $STAGE $ORIGIN"
    parts = "${SLACK_WEBHOOK_URL#*e/} ${PEPPERS#*,}"
    done = check(receiver, tmp_path, "--setup-cmd", f"echo {whole} {parts}; exit 1")
    assert "*** *** development http://127.0.0.1:3000 services/***/*** ***" in done.stderr


@pytest.mark.slow
def test_a_dollar_is_expanded_as_next_js_does_or_its_line_is_named(receiver, tmp_path):
    lines = [
        'TWO_LINES="a\nb"',
        "URL=http://$IN_SHELL:${PORT_NUMBER:-80}/$GIVEN",
        "KEY=k$unset-$1$_",
        "QUOTED='$IN_SHELL'",
        r"ESCAPED=\$IN_SHELL",
        "OTHER_FORM=${IN_SHELL:+yes}",
        r"ESCAPED_BRACES=\${IN_SHELL}",
        "EMPTY=",
        "DEFAULTED=${EMPTY:-80}",
    ]
    (tmp_path / ".env").write_text("\n".join(lines))
    names = "URL DEFAULTED KEY QUOTED ESCAPED OTHER_FORM ESCAPED_BRACES"
    showing = ["--setup-cmd", f"printenv {names} >> seen.log"]
    (tmp_path / "seen.log").touch()
    done = check(receiver, tmp_path, "--env", "GIVEN=$IN_SHELL", *showing)
    seen = (tmp_path / "seen.log").read_text().splitlines()
    kept = ["k$unset-$1$_", "$IN_SHELL", r"\$IN_SHELL", "${IN_SHELL:+yes}", r"\${IN_SHELL}"]
    assert seen == ["http://shell:80/$IN_SHELL", "80", *kept]
    assert re.findall(r"\.env, line (\d+), a `\$` is kept", done.stderr) == ["4", "6", "7", "8"]
    assert "$unset" not in done.stderr
