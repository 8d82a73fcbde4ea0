"""The tutorial and the examples with a target file work as they are written."""

import re

import pytest

from tests.harness.started.examples import BLOCK, ROOT, copy_example, shell
from tests.support.programs import program
from tests.support.stores import postgresql_programs

pytestmark = pytest.mark.slow


def follow(page, folder, on_free_ports):
    """Writes the page's files, runs its commands, and returns their exit statuses."""
    statuses = []
    for language, text in BLOCK.findall(on_free_ports((ROOT / page).read_text())):
        if language == "sh":
            done = shell(text, folder)
            statuses.append(done.returncode)
        elif language == "text":
            assert text.rstrip() in done.stdout
        elif language != "shell":
            (folder / text.split()[1]).write_text(text)
    return statuses


def test_the_tutorial(tmp_path, on_free_ports):
    assert follow("docs/tutorial.md", tmp_path, on_free_ports) == [1, 1, 0, 0]


def test_the_page_on_gating_a_release(tmp_path, on_free_ports):
    postgresql_programs()
    program("npm")
    assert follow("docs/how-to/check.md", tmp_path, on_free_ports) == [0]


def test_express_on_redis_passes_a_strict_check(tmp_path, on_free_ports):
    program("redis-server")
    folder = copy_example("express-redis", tmp_path, on_free_ports)
    install = f"{program('npm')} install --no-audit --no-fund --prefer-offline"
    done = shell(f"{install} && arcade-emulator check --target target.yaml --strict", folder)
    assert done.returncode == 0, done.stdout


def test_fastapi_on_postgresql_passes_a_strict_check(tmp_path, on_free_ports):
    postgresql_programs()
    folder = copy_example("fastapi-postgresql", tmp_path, on_free_ports)
    done = shell("arcade-emulator check --target target.yaml --strict", folder)
    assert done.returncode == 0, done.stdout


@pytest.mark.timeout(900)
def test_django_with_celery_passes_a_strict_check(tmp_path, on_free_ports):
    postgresql_programs()
    program("redis-server")
    folder = copy_example("django-celery", tmp_path, on_free_ports)
    done = shell("arcade-emulator check --target target.yaml --strict", folder)
    assert done.returncode == 0, done.stdout
    # With this file, beat would next run its jobs in three months.
    assert "Removed celerybeat-schedule" in done.stdout
    assert list(folder.glob("celerybeat*")) == []


def test_flask_on_sqlite_passes_a_strict_check_twice_in_a_row(tmp_path, on_free_ports):
    folder = copy_example("flask-sqlite", tmp_path, on_free_ports)
    for _ in range(2):
        done = shell("arcade-emulator check --target target.yaml --strict", folder)
        assert done.returncode == 0, done.stdout


def test_one_sync_worker_passes_with_the_waivers_that_it_is_given(tmp_path, on_free_ports):
    folder = copy_example("flask-sqlite", tmp_path, on_free_ports)
    start = on_free_ports("gunicorn shop:app --bind 127.0.0.1:8075")
    check = f"arcade-emulator check --target target.yaml --start '{start}' --strict"
    done = shell(check, folder)
    assert (done.returncode, "`gunicorn --workers 2`" in done.stdout) == (1, True), done.stdout
    waivers = re.search(r"at a time, give((\s+--waive\s+\w+)+)", done.stdout)[1].split()
    done = shell(" ".join([check, *waivers]), folder)
    assert done.returncode == 0, done.stdout


@pytest.mark.timeout(900)
@pytest.mark.parametrize(
    ("version", "only"), [("6.9.0", ""), ("5.58.0", "--only crash_at_each_step")]
)
def test_bullmq_passes_a_strict_check(tmp_path, on_free_ports, version, only):
    postgresql_programs()
    program("redis-server")
    folder = copy_example("bullmq", tmp_path, on_free_ports)
    install = f"{program('npm')} install --no-audit --no-fund --prefer-offline bullmq@{version}"
    check = f"arcade-emulator check --target target.yaml --strict {only}"
    done = shell(f"{install} && {check}", folder)
    assert done.returncode == 0, done.stdout


@pytest.mark.timeout(900)
def test_the_helpdesk_passes_one_strict_check_of_mail_accounts_and_a_schedule(
    tmp_path, on_free_ports
):
    postgresql_programs()
    folder = copy_example("django-helpdesk", tmp_path, on_free_ports)
    # The example leaves gunicorn on its usual port, which may be taken here.
    address = on_free_ports("127.0.0.1:8000")
    check = "arcade-emulator check --target target.yaml --strict"
    done = shell(f"GUNICORN_CMD_ARGS='--bind {address}' {check}", folder)
    assert done.returncode == 0, done.stdout


def test_the_finding_in_the_readme_is_real_output(tmp_path, on_free_ports):
    postgresql_programs()
    copy_example("fastapi-postgresql", tmp_path, on_free_ports)
    blocks = BLOCK.findall(on_free_ports((ROOT / "README.md").read_text()))
    [command] = [text for _, text in blocks if "naive_shop" in text]
    [shown] = [text for language, text in blocks if language == "text"]
    done = shell(command, tmp_path)
    assert (done.returncode, shown in done.stdout) == (1, True), done.stdout
