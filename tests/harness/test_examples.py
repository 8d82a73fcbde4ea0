"""The demo, the example receivers and the code in the docs all run."""

import os
import re
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from arcade_harness.cli import main
from arcade_harness.demo.receiver import Receiver
from tests.support import SECRET
from tests.support.programs import program
from tests.support.server import run_command, serve
from tests.support.shop import Shop

# The examples of these pages need files of their own, and so have tests of their own.
RUN_ELSEWHERE = {"tutorial.md", "cdata.md"}
DOCUMENTED_URL = "http://127.0.0.1:8000/events"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def test_the_demo_tells_its_story():
    done = run_command("demo")
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("connection refused") == 8
    assert "attempt 9  200 handled" in done.stdout
    assert "attempt 2  200 duplicate" in done.stdout


def test_the_demo_fails_if_the_story_does_not_happen(monkeypatch):
    monkeypatch.setattr(Receiver, "receive", lambda self, request: (200, "ignored"))
    result = CliRunner().invoke(main, ["demo"])
    assert result.exit_code == 1
    assert "The story did not happen" in result.output


@pytest.mark.parametrize(
    ("framework", "tests", "plugins"),
    [("fastapi", 2, []), ("flask", 2, []), ("django", 3, ["django"]), ("aiohttp", 2, [])],
)
@pytest.mark.slow
def test_an_example_receiver(pytester, run_pytest, examples, framework, tests, plugins):
    shutil.copytree(examples / "receivers" / framework, pytester.path, dirs_exist_ok=True)
    run_pytest(plugins=["asyncio", *plugins]).assert_outcomes(passed=tests)


@pytest.mark.slow
def test_the_python_in_the_docs(pytester, run_pytest, examples):
    root, expected = examples.parent, 0
    shutil.copy(examples / "receivers/fastapi/shop.py", pytester.path)
    for page in [root / "README.md", *root.glob("docs/**/*.md")]:
        if page.name not in RUN_ELSEWHERE and (code := "\n\n".join(blocks(page, "python"))):
            (pytester.path / f"test_{page.stem.replace('-', '_')}.py").write_text(code)
            expected += code.count("def test_")
    assert expected > 10
    run_pytest(plugins=["asyncio"]).assert_outcomes(passed=expected)


@pytest.mark.slow
def test_the_python_on_the_page_of_cdata(pytester, run_pytest, examples):
    shutil.copytree(examples / "cdata", pytester.path, dirs_exist_ok=True)
    pytester.makepyfile(test_page=blocks(examples.parent / "docs/how-to/cdata.md", "python")[0])
    run_pytest("-o", "arcade_config=contacts.yaml").assert_outcomes(passed=1)


def test_the_curl_session_in_the_docs(receiver, examples):
    program("curl")
    [script] = blocks(examples.parent / "docs/how-to/server.md", "bash")
    shop = Shop()
    receiver.respond = shop.over_http
    with serve() as served:
        variables = served.variables | {"RECEIVER_URL": receiver.url, "SECRET": SECRET}
        environment = {"PATH": os.environ["PATH"]} | variables
        shown = subprocess.check_output(
            [program("bash"), "-ec", script], env=environment, text=True
        )
    assert '"number":9' in shown
    assert shop.count() == 1


def test_the_script_on_the_page_of_the_api(receiver, examples):
    program("curl")
    script = blocks(examples.parent / "docs/reference/api.md", "sh")[0]
    receiver.respond = lambda request: 503
    with serve() as served:
        subprocess.run(
            [program("bash"), "-ec", script.replace(DOCUMENTED_URL, receiver.url)],
            env={"PATH": os.environ["PATH"]} | served.variables,
            check=True,
        )
    assert len(receiver.requests) == 3


def test_the_config_file_in_the_docs(receiver, examples, tmp_path):
    config = blocks(examples.parent / "docs/reference/config.md", "yaml")[0]
    (tmp_path / "arcade.yaml").write_text(config.replace(DOCUMENTED_URL, receiver.url))
    receiver.respond = (shop := Shop()).over_http
    with serve("--config", tmp_path / "arcade.yaml", "--clock", "frozen") as served:
        served.api.emit("order.paid", {"order_id": 7})
        assert [each["name"] for each in served.api.get("/schedules")["items"]] == ["Nightly"]
    assert shop.count() == 1


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def leads_somewhere(page, link):
    path, _, anchor = link.partition("#")
    file = page.parent / path if path else page
    return file.exists() and (not anchor or anchor in anchors(file))


def test_the_links_in_the_docs_lead_somewhere(examples):
    root = examples.parent
    pages = [*root.glob("*.md"), *root.glob("docs/**/*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\((?!http)([^)]+)", page.read_text())
    ]
    assert len(links) > 30
    assert [(page.name, link) for page, link in links if not leads_somewhere(page, link)] == []


def test_the_scenarios_in_the_docs(arcade, examples, tmp_path):
    pages = ["docs/how-to/scenarios.md", "docs/reference/scenario-file.md"]
    written = [text for page in pages for text in blocks(examples.parent / page, "yaml")]
    assert written
    for text in written:
        file = tmp_path / "documented.arcade.yaml"
        file.write_text(text)
        assert arcade.run(file, None).outcome == "passed"
