"""The manual's YAML works with a real app. A part of a file is joined to that of an example."""

import json
import shutil

import pytest
from ruamel.yaml import YAML

from tests.harness.started.examples import BLOCK, ROOT, copy_example, shell
from tests.harness.started.shops import APPS
from tests.support import SECRET
from tests.support.programs import program
from tests.support.stores import postgresql_programs

pytestmark = pytest.mark.slow

STAND_IN = """
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path == "/v1/models" else 404)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"data": []}')

HTTPServer(("127.0.0.1", int(sys.argv[2])), Handler).serve_forever()
"""


def block(page, words):
    """The page's one YAML block that has these words."""
    blocks = BLOCK.findall((ROOT / page).read_text())
    [found] = [text for language, text in blocks if language in ("yaml", "yml") and words in text]
    return found


def assert_passes(folder, lines, base, probe="survives_restart", before=""):
    """The lines stay as they are, and the rest of the target comes from `base`."""
    own = YAML().load(lines)
    rest = "".join(f"{key}: {json.dumps(each)}\n" for key, each in base.items() if key not in own)
    (folder / "target.yaml").write_text(lines + rest)
    check = f"arcade-emulator check --target target.yaml --env SECRET={SECRET} --strict"
    done = shell(f"{before} {check} --only {probe} --json 2>errors", folder)
    assert done.returncode == 0, done.stdout + (folder / "errors").read_text()
    assert probe in [each["name"] for each in json.loads(done.stdout)["probes"]]


def target_in(folder):
    return YAML(typ="safe").load(folder / "target.yaml")


@pytest.fixture
def flask_shop(tmp_path, on_free_ports):
    return copy_example("flask-sqlite", tmp_path, on_free_ports)


def test_the_target_in_the_readme(tmp_path, on_free_ports):
    postgresql_programs()
    folder = copy_example("django-helpdesk", tmp_path, on_free_ports)
    # It leaves gunicorn on its usual port, which may be taken here.
    bind = on_free_ports("GUNICORN_CMD_ARGS='--bind 127.0.0.1:8000'")
    assert_passes(folder, on_free_ports(block("README.md", "url:")), {}, before=bind)


@pytest.mark.parametrize("page", ["safety.md", "stacks.md"])
def test_a_sqlite_file_in_the_runs_folder(flask_shop, page):
    postgresql_programs()
    program("redis-server")
    code = flask_shop / "shop.py"
    code.write_text(code.read_text().replace('"shop.db"', 'os.environ["SQLITE_FILE"]'))
    base = target_in(flask_shop) | {"sql-store": "SQLITE_FILE"}
    assert_passes(flask_shop, block(f"docs/how-to/{page}", "SQLITE_FILE"), base)


def test_effects_in_redis(tmp_path, on_free_ports):
    program("redis-server")
    folder = copy_example("express-redis", tmp_path, on_free_ports)
    install = f"{program('npm')} install --no-audit --no-fund --prefer-offline >errors &&"
    lines = block("docs/how-to/stacks.md", "redis-cli")
    assert_passes(folder, lines, target_in(folder), before=install)


def test_the_parts_of_a_url(flask_shop):
    postgresql_programs()
    uses = [
        'pg_isready --host "$DB_HOST" --port "$DB_PORT"',
        'psql "postgresql://${DATABASE_URL#postgresql+asyncpg://}" --command "SELECT 1"',
    ]
    base = target_in(flask_shop) | {"setup-cmd": uses, "sql-store": "shop.db"}
    assert_passes(flask_shop, block("docs/how-to/stacks.md", "DB_HOST"), base)


def test_a_worker_beside_the_web_server(tmp_path, on_free_ports):
    postgresql_programs()
    program("redis-server")
    folder = copy_example("django-celery", tmp_path, on_free_ports)
    bind = on_free_ports("GUNICORN_CMD_ARGS='--bind 127.0.0.1:8074'")
    assert_passes(folder, block("docs/how-to/stacks.md", "celery"), target_in(folder), before=bind)


def test_a_stand_in_for_a_model(flask_shop, on_free_ports):
    (flask_shop / "stand_in.py").write_text(STAND_IN)
    lines = block("docs/how-to/stacks.md", "stand_in").replace("8090", on_free_ports("8009"))
    use = "python -c 'import openai; openai.OpenAI().models.list()'"
    assert_passes(flask_shop, lines, target_in(flask_shop) | {"setup-cmd": use})


@pytest.mark.parametrize(
    ("words", "probe"), [("prepare-sql", "survives_restart"), ("stories", "late_event")]
)
def test_a_whole_app(tmp_path, on_free_ports, words, probe):
    shutil.copy(APPS / "whole_shop.py", tmp_path)
    base = {
        "url": on_free_ports("http://127.0.0.1:8000/"),
        "secret": SECRET,
        "env": {"PORT": on_free_ports("8000")},
        "start": "python whole_shop.py",
        "events": [{"event-type": "report.due", "data": {"report": "r{{unique}}"}}],
        "effects-sql": "SELECT * FROM audit",
    }
    assert_passes(tmp_path, block("docs/how-to/whole-app.md", words), base, probe)


@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("how-to/scenarios.md", "outlasts the retries"),
        ("how-to/scenarios.md", "- crash"),
        ("reference/scenario-file.md", "overtaken"),
    ],
)
def test_a_scenario(flask_shop, page, words):
    (flask_shop / "page.arcade.yaml").write_text(block(f"docs/{page}", words))
    done = shell("arcade-emulator run page.arcade.yaml --target target.yaml --strict", flask_shop)
    assert done.returncode == 0, done.stdout


@pytest.mark.parametrize(
    ("page", "file"),
    [("tools.md", "scenarios/tools.arcade.yaml"), ("cdata.md", "cdata/contacts.yaml")],
)
def test_a_block_that_is_quoted_from_an_example_which_other_tests_run(page, file):
    assert block(f"docs/how-to/{page}", ":") in (ROOT / "fixtures" / file).read_text()
