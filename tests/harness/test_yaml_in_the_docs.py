"""The command reads every YAML block of the manual. A part of a file is first made whole."""

import json
import re
import shlex
import shutil
import textwrap
from pathlib import Path

import pytest
from click.testing import CliRunner

from arcade_emulator.documents import Document
from arcade_harness.cli import main
from arcade_harness.processes.variables.references import filled_in
from tests.support import SECRET
from tests.support.server import serve

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^ *(```|~~~) *ya?ml\b.*?\n(.*?)^ *\1", re.DOTALL | re.MULTILINE | re.I)
BLOCKS = [
    pytest.param(textwrap.dedent(text), id=f"{page.relative_to(ROOT)}-{number}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    for number, (_, text) in enumerate(BLOCK.findall(page.read_text()), start=1)
]
TARGET = {"url": "http://127.0.0.1:8000/events", "secret": SECRET, "start": "node server.js"}
EVENT = {"event-type": "order.paid", "data": {"order_id": 7}, "effects-sql": "SELECT * FROM paid"}


class AboutToStart(Exception):
    """The command has accepted its files, and would now start an app that does not exist."""


@pytest.fixture(autouse=True)
def in_a_project(tmp_path, monkeypatch):
    def stop(*arguments):
        raise AboutToStart(*arguments)

    monkeypatch.setattr("arcade_harness.check.run.check_target", stop)
    monkeypatch.setattr("arcade_harness.cli.playing.Player.results", stop)
    # The command runs in this process, and must leave no handlers and no secrets behind.
    monkeypatch.setattr("arcade_harness.cli.grading.end_in_order_on_signals", lambda: None)
    monkeypatch.setattr("arcade_harness.output.passwords._known", set())
    monkeypatch.chdir(tmp_path)
    Path("target.yaml").write_text(as_lines(TARGET | EVENT))


def as_lines(mapping):
    return "".join(f"{key}: {json.dumps(value)}\n" for key, value in mapping.items())


def run_until_the_start(*arguments):
    result = CliRunner().invoke(main, arguments)
    assert isinstance(result.exception, AboutToStart), result.output or result.exception
    return result.exception.args


def read_target(text, value):
    usual = TARGET if "events" in value else TARGET | EVENT
    missing = {key: each for key, each in usual.items() if key not in value}
    Path("target.yaml").write_text(text + as_lines(missing))
    _, target, _ = run_until_the_start("check", "--target", "target.yaml")
    stores = [*target.postgres, *target.mysql, *target.redis]
    ours = dict.fromkeys(stores, "postgresql://shop@127.0.0.1:5432/shop") | {"TMPDIR": "/tmp"}
    assert "${" not in str(filled_in(target.env, ours))


def read_scenario(text):
    Path("block.arcade.yaml").write_text(text)
    run_until_the_start("run", "block.arcade.yaml", "--target", "target.yaml")


def read_config():
    shutil.copytree(ROOT / "fixtures/cdata", ".", dirs_exist_ok=True)
    with serve("--config", Path("block.yaml").absolute(), "--clock", "frozen") as served:
        assert served.api.send("GET", "/webhooks").status_code == 200


def read_command_lines(lines):
    ours = [words[1:] for words in lines if words[:1] == ["arcade-emulator"]]
    assert ours
    for name, *arguments in ours:
        group = main.make_context("arcade-emulator", [name])
        main.get_command(group, name).make_context(name, arguments, parent=group)


def read(text):
    """What is of no other kind is taken for a target file, so no block goes unread."""
    Path("block.yaml").write_text(text)
    value = Document(Path("block.yaml")).value
    if isinstance(value, list):
        read_scenario(f"webhooks:\n  orders:\nsteps:\n{text}")
    elif "steps" in value:
        read_scenario(text)
    elif "projects" in value or "cdata" in value:
        read_config()
    elif "jobs" in value:
        steps = [step for job in value["jobs"].values() for step in job["steps"]]
        lines = [line for step in steps for line in step.get("run", "").splitlines()]
        read_command_lines(map(shlex.split, lines))
    elif "services" in value:
        read_command_lines(each.get("command", []) for each in value["services"].values())
    else:
        read_target(text, value)


@pytest.mark.parametrize("text", BLOCKS)
def test_a_block(text):
    read(text)


def test_the_blocks_are_found():
    assert len(BLOCKS) > 15


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("efects-sql: SELECT 1\n", "unknown key"),
        ('postgres: DB\nenv: {HOST: "${DB.hots}"}\n', "a URL has the parts"),
        ("- emitt\n- expect: {dead: 0}\n", "emitt"),
        ("jobs: {check: {steps: [{run: arcade-emulator check --strikt}]}}\n", "strikt"),
    ],
)
def test_a_wrong_block_is_noticed(text, complaint):
    with pytest.raises(Exception, match=complaint):
        read(text)
