"""A user's project folder, in which the command runs `apps/pruning_shop.py`."""

import json
import shlex
import sqlite3
import time
from contextlib import closing

from arcade_emulator.protocol.times import SECOND, wall_clock
from tests.harness.started.shops import APPS, PYTHON
from tests.support import SECRET
from tests.support.server import run_command
from tests.support.stores import free_port


class Project:
    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}/"
        self.env = {"PORT": str(self.port), "SECRET": SECRET, "EFFECTS_FILE": "paid.log"}

    def start_command(self, design):
        return f"{PYTHON} {shlex.quote(str(APPS / 'pruning_shop.py'))} {design}"

    def options(self, design, *more):
        counting = ["--effects-cmd", "cat paid.log 2>/dev/null | wc -l"]
        return [
            *("--secret", SECRET, "--event-type", "order.paid", "--effects-wait", "0.5"),
            *("--start", self.start_command(design)),
            *([] if "--effects-cmd" in more else counting),
            *more,
        ]

    def check(self, design, *more, only="remembers_ids", **variables):
        """The finished command, with `outcome` and `detail` of the one probe if it got that far."""
        arguments = [self.url, *self.options(design, *more), "--only", only, "--json"]
        if only == "remembers_ids":
            arguments += ["--skip", "keeps_many_ids"]
        done = run_command("check", *arguments, env=self.env | variables, cwd=self.folder)
        probe = json.loads(done.stdout)["probes"][-1] if done.stdout else {}
        done.outcome, done.detail = probe.get("outcome"), probe.get("detail")
        return done

    def run(self, scenario, design, *more, **variables):
        arguments = [scenario, "--receiver", self.url, *self.options(design, *more)]
        return run_command("run", *arguments, env=self.env | variables, cwd=self.folder)

    def write(self, path, text="mine"):
        (file := self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def add_uploads(self):
        """Returns what counts them."""
        for number in range(20):
            self.write(f"uploads/{number}.jpg")
        return lambda: len(list(self.folder.glob("uploads/*")))

    def contents(self):
        """For each path, the bytes of a file, or None."""
        return {
            str(path.relative_to(self.folder)): path.read_bytes() if path.is_file() else None
            for path in self.folder.rglob("*")
        }


def fill_sqlite(path):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("CREATE TABLE inbox (id PRIMARY KEY, at)")
        db.executemany("INSERT INTO inbox VALUES (?, ?)", [(n, time.time()) for n in range(500)])


def users_and_future_rows(path):
    with closing(sqlite3.connect(path)) as db:
        query = "SELECT sum(typeof(id) = 'integer'), sum(at > ?) FROM inbox"
        return db.execute(query, [wall_clock() / SECOND + 90]).fetchone()


def output_of(arcade, command, **details):
    """Runs a command to its end, whatever its status."""
    process = arcade.start(f"({command}); echo ended", **details)
    while "ended" not in process.output:
        arcade.start("true")
    return process.output.removesuffix("ended\n")
