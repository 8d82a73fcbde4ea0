"""No secret is in what the harness prints."""

import json

import pytest

from arcade_harness import ArcadeError
from arcade_harness.output.text import excerpt
from tests.support import SECRET
from tests.support.server import run_command


@pytest.mark.parametrize(
    "text",
    [
        "postgres://ann:hunter2@db/shop",
        "redis://:hun@ter2@db",
        "requirepass 'hun ter2'",
        "PGPASSWORD=hunter2 psql",
        "DB_PASS=sword;ter2",
        "host=db password='hunter2'",
        "{'PASSWORD': 'hunter2'}",
        '{"error": "{\\"token\\": \\"hunter2\\"}"}',
        "Authorization: Bearer hunter2",
        "> node server.js --token hunter2",
        "> curl -u admin:hunter2 localhost",
        "https://hunter2@sentry.example/1",
        'login failed for "s3cret/ter2"',
        'login failed for "s3cret\\/ter2"',
        "x" * 150 + " s3cret/ter2",
    ],
)
def test_a_password_is_hidden_in_each_form(text, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://ann:s3cret%2Fter2@db")
    monkeypatch.setenv("DB_PASS", "sword;ter2")
    hidden = excerpt(text)
    assert ("ter2" in hidden, "s3c" in hidden, "***" in hidden) == (False, False, True)


def test_a_password_that_is_a_word_is_hidden_only_as_a_password(monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgres://shop:shop@db/shop")
    assert (
        excerpt("shop:app at postgres://shop:shop@db/shop")
        == "shop:app at postgres://shop:***@db/shop"
    )


@pytest.mark.parametrize("command", [["check"], ["run", "lost-response", "--receiver"]])
@pytest.mark.parametrize("form", [[], ["--json"]])
def test_an_answer_that_holds_the_apps_settings_is_in_no_report(receiver, tmp_path, command, form):
    settings = {"pw": "c0rrect-horse", "key": SECRET.removeprefix("whsec_"), "S": SECRET}
    receiver.respond = lambda request: (500, json.dumps(settings).encode(), {})
    done = run_command(
        *(*command, receiver.url, "--secret", SECRET, "--event-type", "a", *form),
        *("--env", "DATABASE_URL=postgres://ann:c0rrect-horse@db", "--junit", tmp_path / "junit"),
    )
    printed = done.stdout + done.stderr + (tmp_path / "junit").read_text()
    assert (done.returncode, "pw" in printed) == (1, True)
    assert ("horse" in printed, SECRET[6:16] in printed) == (False, False)


@pytest.mark.parametrize("keyword", ["start", "services", "setup"])
def test_a_command_that_fails_is_named_and_never_shown(arcade, keyword):
    commands = ["sleep 9" if keyword != "setup" else "true", "false -u ann:sesame --token sesame"]
    with pytest.raises(ArcadeError, match=r"= #2` \(false\) exited with 1") as failure:
        arcade.check(lambda request: 204, "a", secret=SECRET, **{keyword: commands})
    assert "sesame" not in str(failure.value)
