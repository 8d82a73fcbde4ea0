"""A user's project folder, in which the command runs `apps/pruning_shop.py`."""

import json
import shlex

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
        done = run_command("check", *arguments, env=self.env | variables, cwd=self.folder)
        probe = json.loads(done.stdout)["probes"][-1] if done.stdout else {}
        done.outcome, done.detail = probe.get("outcome"), probe.get("detail")
        return done

    def run(self, scenario, design, *more, **variables):
        arguments = [scenario, "--receiver", self.url, *self.options(design, *more)]
        return run_command("run", *arguments, env=self.env | variables, cwd=self.folder)
