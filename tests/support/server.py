"""`arcade-emulator` as a process, and its API over real HTTP."""

import os
import re
import shlex
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from tests.support import START

COMMAND = [sys.executable, "-m", "arcade_harness"]


def clean_environment(**extra):
    kept = {name: value for name, value in os.environ.items() if not name.startswith("ARCADE_")}
    return kept | extra


@contextmanager
def serve_for_the_session():
    with serve("--clock", "frozen", "--start-time", START) as served:
        # An open connection to another process would be taken for a store of a later test's app.
        served.api.http.headers["connection"] = "close"
        yield served


def run_command(*arguments, env=None, timeout=120, **options):
    """The lines of progress are left out of `stderr`, since they depend on the machine's speed."""
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)],
        env=clean_environment(**env or {}),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=timeout,
        **options,
    )
    done.stderr = re.sub(r"(?m)^\.\.\. .*\n", "", done.stderr)
    return done


class Api:
    """Paths are relative to the project's scope; `control` is the same for `/_emulator`."""

    def __init__(self, origin, key, org_id="org_123", project_id="proj_123"):
        self.origin, self.key = origin, key
        self.scope = f"/v1/orgs/{org_id}/projects/{project_id}"
        self.control_scope = f"/_emulator/orgs/{org_id}/projects/{project_id}"
        self.http = httpx.Client(
            base_url=origin,
            headers={"Authorization": f"Bearer {key}"},
            timeout=60,
            trust_env=False,
            verify=False,  # Plain HTTP; loading the CA bundle would take longer than most tests.
        )

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        self.http.close()

    def send(self, method, path, body=None, **options):
        """The raw response. A path under /v1 or /_emulator is taken as it is."""
        prefix = "" if path.startswith(("/v1/", "/_emulator/")) else self.scope
        return self.http.request(method, prefix + path, json=body, **options)

    def call(self, method, path, body=None, **options):
        """The JSON of a response that must be a 2xx."""
        response = self.send(method, path, body, **options)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    def get(self, path, **query):
        return self.call("GET", path, params=query)

    def control(self, method, path, body=None):
        return self.call(method, self.control_scope + path, body)

    def subscribe(self, url, *event_types):
        return self.call("POST", "/webhooks", {"url": url, "event_types": event_types})

    def emit(self, event_type, data=None, **options):
        return self.control("POST", "/events", {"type": event_type, "data": data or {}, **options})

    def advance(self, seconds):
        return self.call("POST", "/_emulator/clock/advance", {"seconds": seconds})["now"]

    def drain(self):
        return self.call("POST", "/_emulator/clock/drain")["now"]

    @contextmanager
    def new_world(self, **settings):
        made = self.call("POST", "/_emulator/worlds", settings)
        with Api(self.origin, made["api_key"], made["org_id"], made["project_id"]) as api:
            yield api
            api.send("DELETE", "/_emulator/world")


@dataclass
class Served:
    process: subprocess.Popen
    variables: dict
    """What its `export` lines said."""
    api: Api


@contextmanager
def serve(*arguments, env=None, **options):
    """Runs `serve` on a free port, and yields once it has said that it is ready."""
    with subprocess.Popen(
        [*COMMAND, "serve", "--port", "0", *map(str, arguments)],
        env=clean_environment(**env or {}),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        text=True,
        **options,
    ) as process:
        try:
            variables = {}
            while "SCOPE" not in variables:
                line = process.stdout.readline()
                assert line, "the server ended before it was ready"
                if line.startswith("export "):
                    name, _, value = shlex.split(line)[1].partition("=")
                    variables[name] = value
            names = ("API_ORIGIN", "API_KEY", "ORG_ID", "PROJECT_ID")
            with Api(*(variables[f"ARCADE_{name}"] for name in names)) as api:
                yield Served(process, variables, api)
        finally:
            process.terminate()
