"""`check` and `run` leave the folder as they found it."""

import os
import subprocess

import psutil
import pytest

from arcade_harness.processes.programs.family import is_alive
from tests.harness.started.project import fill_sqlite, users_and_future_rows
from tests.harness.started.shops import PYTHON
from tests.support.programs import program
from tests.support.server import COMMAND, clean_environment, serve

pytestmark = pytest.mark.slow
DAY = 86400


def check(project, *options):
    return project.check("sqlite", *options, only="duplicate_effect")


def test_all_that_the_first_start_creates_is_removed(project):
    project.write("old.log", "old\n")
    first_start = """test -e .env || { mkdir -p keys/__pycache__; echo 1 > keys/key
        touch keys/__pycache__/a; echo KEY=keys/key > .env; mkfifo pipe; ln -s keys link
        cp -r keys $TMPDIR; mv $TMPDIR/keys copy; }
        echo new >> old.log; exec sleep 1000d > new.log"""
    done = check(project, "--start", first_start)
    assert (done.outcome, project.contents()) == ("passed", {"old.log": b"old\nnew\n"})
    assert "Removed .env, copy, dev.db, keys, link and 3 more" in done.stderr


def test_a_link_to_a_file_that_does_not_exist_yet_stays_and_the_file_goes(project):
    (project.folder / "data").mkdir()
    (project.folder / "data/hop").symlink_to("state")
    (project.folder / "state.bin").symlink_to("data/hop")
    before = project.contents()
    done = project.check("sqlite", DB="state.bin")
    assert (done.outcome, project.contents()) == ("failed", before)
    assert os.readlink(project.folder / "state.bin") == "data/hop"


def test_a_file_that_the_user_moves_into_a_folder_of_the_run_stays(project):
    project.write("photo")
    moving = "test -e photo && mv photo uploads; cat paid.log | wc -l"
    options = ["--start", "mkdir -p uploads; touch uploads/ours; exec sleep 1000d"]
    done = project.check("in_memory", *options, "--effects-cmd", moving)
    assert project.contents() == {"uploads": None, "uploads/photo": b"mine"}
    assert done.outcome == "not_checked"


def test_git_still_works_after_a_set_up_that_refreshes_its_index(project):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
        subprocess.run([program("git"), *identity, *words], cwd=project.folder, check=True)

    tracked = project.write("tracked")
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "1"], ["tag", "-am", "1", "v1"]):
        git(*words)
    os.utime(tracked, (1, 1))
    before = project.contents()
    done = project.check("sqlite", "--setup-cmd", "git describe --dirty", only="keeps_many_ids")
    assert (done.outcome, project.contents()) == ("passed", before)
    git("add", ".")


def test_the_set_up_alone_may_rewrite_a_build_and_what_the_app_keeps_there_goes(project):
    project.write("dist/server.js", "old")
    building = ["--setup-cmd", "rm dist/*; echo new > dist/server.js; touch dist/dev.db"]
    for _ in range(2):
        assert check(project, *building, "--env", "DB=dist/dev.db").outcome == "passed"
        assert project.contents() == {"dist": None, "dist/server.js": b"new\n"}
    done = check(project, "--start", "rm dist/server.js && exec sleep 1000d")
    assert (done.returncode, (project.folder / "dist/server.js").exists()) == (2, True)


def test_the_files_go_after_the_check_itself_was_killed(project):
    project.write("mine")
    counting = "test -e paid.log && sleep 1000; echo 0"
    options = project.options("sqlite", "--effects-cmd", counting)
    with subprocess.Popen(
        [*COMMAND, "check", project.url, *options],
        cwd=project.folder,
        env=clean_environment(**project.env),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as checking:
        while not (project.folder / "paid.log").exists():
            assert checking.poll() is None
        children = psutil.Process(checking.pid).children()
        checking.kill()
    while any(map(is_alive, children)):
        pass
    assert project.contents() == {"mine": b"mine"}


def test_a_job_store_that_the_run_made_does_not_hide_a_prune_from_the_next(project):
    variables = {"JOB_STORE": "sqlite:///jobs.db"}
    done = project.run("retention-edge", "in_memory", **variables)
    assert (done.returncode, "Removed jobs.db" in done.stderr) == (0, True), done.stderr
    assert [project.check("in_memory", **variables).outcome for _ in range(2)] == ["failed"] * 2
    assert project.contents() == {}


@pytest.mark.parametrize(
    "options",
    [
        ["--throwaway", "dev.db"],
        ["--env", "DB=dev.db", "--throwaway", "DB"],
        ["--env", "URL=sqlite:///dev.db", "--throwaway", "URL"],
    ],
)
def test_a_file_that_is_named_is_aged_and_removed(project, options):
    fill_sqlite(project.folder / "dev.db")
    done = project.check("sqlite", *options)
    assert (done.outcome, (project.folder / "dev.db").exists()) == ("failed", False)
    assert "Removed dev.db," in done.stderr


def test_a_file_that_is_named_stays_if_the_app_has_only_read_it(project):
    fill_sqlite(project.folder / "geo.db")
    reading = "import sqlite3; sqlite3.connect('geo.db').execute('SELECT * FROM inbox')"
    beside = ["--start", f'{PYTHON} -c "{reading}"; exec sleep 1000d', "--throwaway", "geo.db"]
    done = project.run("retention-edge", "in_memory", *beside)
    assert done.returncode == 0, done.stdout + done.stderr
    assert users_and_future_rows(project.folder / "geo.db") == (500, 0)


def test_a_url_of_a_database_in_memory_names_no_file(project):
    count_uploads = project.add_uploads()
    project.check("in_memory", "--env", "URL=sqlite://", "--throwaway", "URL")
    assert count_uploads() == 20


def test_serve_removes_no_file(project):
    with serve("--start", "echo 1 <> state.db; exec sleep 1000d", cwd=project.folder) as served:
        served.api.advance(60 * DAY)
    assert (project.folder / "state.db").exists()


def test_a_file_that_is_named_stays_if_no_time_has_passed(project):
    fill_sqlite(project.folder / "dev.db")
    assert check(project, "--throwaway", "dev.db").outcome == "passed"
    assert users_and_future_rows(project.folder / "dev.db") == (500, 0)


def test_the_job_store_that_serve_has_left_is_the_users(project):
    variables = {"JOB_STORE": "sqlite:///jobs.db"}
    command = project.start_command("in_memory")
    with serve("--start", command, env=project.env | variables, cwd=project.folder):
        pass
    before = project.contents()
    done = project.run("retention-edge", "in_memory", **variables)
    assert ("jobs.db" in before, project.contents()) == (True, before)
    assert "throwaway: jobs.db" in done.stderr


def test_a_file_under_tmpdir_is_aged_and_goes_with_it(project):
    noted = project.write("where.log", "")
    noting = ["--setup-cmd", 'echo "$TMPDIR" >> where.log']
    done = project.check("sqlite", "--env", "DB=${TMPDIR}/shop.db", *noting)
    assert (done.outcome, os.path.exists(noted.read_text().strip())) == ("failed", False)


@pytest.mark.parametrize("option", ["--start", "--setup-cmd"])
def test_no_refusal_that_is_hidden_lets_a_probe_of_time_pass(project, option):
    """A file with the name of a log may hold ids, and a set-up may leave an old build in place."""
    log = project.write("seen.log")
    hiding = "echo > seen.log; " + ("exec sleep 1000d" if option == "--start" else "true")
    done = project.check("in_memory", option, hiding, only="graceful_stop")
    assert (done.outcome, log.read_text()) == ("not_checked", "mine")


@pytest.mark.parametrize(
    ("path", "command"),
    [("data/build/orders.csv", ": > data/build/orders.csv"), ("dist/up/a", "mv dist/up keep")],
)
def test_what_a_set_up_may_not_take_for_its_build(project, path, command):
    project.write(path)
    before = project.contents()
    assert (check(project, "--setup-cmd", command).returncode, project.contents()) == (2, before)
