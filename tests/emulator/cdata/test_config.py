import subprocess
import sys

import pytest

from arcade_harness import emulate
from arcade_harness.errors import InvalidInput
from tests.emulator.cdata.arc import CONTACTS, entry, write_config

CONFIG = """\
cdata:
  connectors:
    - id: Contacts
      users: [{name: crm, authtoken: local-token}]
      output_dir: out
      sample_request: {data: [{id: 1, email: a, first: b}], total: 1}
      map:
        rows: /Items/data
        columns:
          id: id
          email: email
      database:
        url: sqlite:///crm.db
        table: contacts
        key: [id]
"""
USER = "{name: crm, authtoken: local-token}"


@pytest.fixture
def changed(tmp_path):
    def write(old, new):
        assert CONFIG.count(old) == 1
        path = tmp_path / "arcade.yaml"
        path.write_text(CONFIG.replace(old, new))
        return path

    return write


def refusal(config):
    with pytest.raises(InvalidInput) as caught, emulate(config=config):
        pass
    return str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("output_dir", "output_dri", 5, "did you mean `output_dir`?"),
        ("output_dir: out", "output_dir: arcade.yaml/out", 5, "Not a directory"),
        ("output_dir: out", "format: csv", 5, "csv"),
        ("output_dir: out", "sample_request_file: a.json", 5, "not both"),
        ("sample_request: {", "sample_request_file: a.json # {", 6, "No such file"),
        ("sample_request: {", "sample_request: '{' # {", 6, "The JSON cannot be read"),
        ("id: Contacts", "id: ../up", 3, "`id`"),
        (USER, "", 4, "`users`"),
        (USER, "{name: 'a:b', authtoken: t}", 4, "colon"),
        (USER, "{name: a, authtoken: ' '}", 4, "printable ASCII"),
        (USER, f"{USER}, {USER}", 4, "crm is listed twice"),
        (USER, f"{USER}, {USER.replace('crm', 'b')}", 4, "another user's token"),
        ("/Items/data", "/Items/[", 8, "is not valid"),
        ("/Items/data", "count(data)", 8, "must select elements"),
        ("email: email", "email: lower(email)", 11, "Unregistered function"),
        ("email: email", "email: x:email", 11, "Undefined namespace prefix"),
        ("email: email", "ID: email", 11, "given twice"),
        ("key: [id]", "key: [idd]", 15, "did you mean `id`?"),
        ("sqlite:///crm.db", "sqlite://", 13, "must name a file"),
        ("sqlite:///crm.db", "sqlite://crm.db", 13, "three slashes"),
        ("sqlite:///crm.db", "sqlite:///crm.db?uri=true", 13, "`timeout`"),
        ("sqlite:///crm.db", "postgresql://a:hunter2@127.0.0.1/b", 13, "must be sqlite"),
        ("sqlite:///crm.db", "mysql://a:hunter2", 13, "must be sqlite"),
        ("sqlite:///crm.db", "mysql://a:b@hunter2@127.0.0.1/b", 13, "%40"),
    ],
)
def test_a_mistake_is_one_line_with_its_place(changed, old, new, line, cause):
    config = changed(old, new)
    message = refusal(config)
    assert message.startswith(f"{config}:{line}: ")
    assert cause in message
    assert not any(text in message for text in ("\n", "hunter2", "local-token"))


def test_mistakes_between_entries(tmp_path):
    twice = write_config(tmp_path, entry("a"), entry("a", workspace="default"))
    assert "a is listed twice" in refusal(twice)
    for left_out, cause in [("map", "needs a `map`"), ("database", "needs a `database`")]:
        assert cause in refusal(write_config(tmp_path, entry("a", CONTACTS) | {left_out: None}))


@pytest.mark.parametrize(
    ("old", "new", "warning"),
    [
        ("/Items/data", "/Items/dta", "8: warning: the Sample Request has no `dta`"),
        ("email: email", "email: mail", "11: warning: the Sample Request has no `mail`"),
        ("email: email", "email: concat(first, last)", "11: warning: the Sample Request has no"),
        ("email: email", "email: total", "11: warning: the XPath `total` finds nothing"),
        ("email: email", "email: concat(first, ' and x', ../total div 2, child::id)", None),
    ],
)
def test_a_map_that_leaves_the_sample_gets_a_warning_at_start(changed, caplog, old, new, warning):
    config = changed(old, new)
    with emulate(config=config):
        expected = [True] if warning else []
        assert [each.startswith(f"{config}:{warning}") for each in caplog.messages] == expected


def test_a_missing_extra_names_the_fix(tmp_path):
    config = write_config(tmp_path, entry("a"))
    script = "import sys; sys.modules['lxml'] = None; from arcade_harness.cli import main; main()"
    command = [sys.executable, "-c", script, "serve", "--port", "0", "--config", config]
    ended = subprocess.run(command, capture_output=True, text=True, timeout=60)
    [line] = ended.stderr.splitlines()
    assert ended.returncode == 2
    assert line.endswith("needs lxml; run: pip install 'arcade-emulator[cdata]'")
