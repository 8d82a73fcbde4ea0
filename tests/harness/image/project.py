"""A user's folder with a target file, and the image that it names."""

import json
import secrets
import shutil
import subprocess

from tests.support import SECRET
from tests.support.server import clean_environment, run_command

PSQL = "/.arcade-emulator/bin/psql"
TABLES = "CREATE TABLE inbox (id text PRIMARY KEY); CREATE TABLE payments (id text)"
# These let podman work inside another container, where it can make no bridge and no cgroup.
SETTINGS = """
[containers]
default_ulimits = ["nofile=4096:4096", "nproc=4096:4096"]
netns = "host"
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
tmp_dir = "{folder}/libpod"
"""
STORAGE = """
[storage]
driver = "overlay"
graphroot = "{folder}/storage"
runroot = "{folder}/run"
[storage.options.overlay]
skip_mount_home = "true"
"""


class Podman:
    def __init__(self, folder):
        self.folder = folder
        self.variables = {
            "CONTAINERS_CONF": f"{folder}/containers.conf",
            "CONTAINERS_STORAGE_CONF": f"{folder}/storage.conf",
            "XDG_CACHE_HOME": f"{folder}/cache",
            # A Docker on this machine is not to be asked.
            "DOCKER_HOST": f"unix://{folder}/no-docker",
        }

    def configure(self):
        self.folder.mkdir(exist_ok=True)
        (self.folder / "containers.conf").write_text(SETTINGS.format(folder=self.folder))
        (self.folder / "storage.conf").write_text(STORAGE.format(folder=self.folder))

    def __call__(self, *arguments):
        command, env = ["podman", *map(str, arguments)], clean_environment(**self.variables)
        done = subprocess.run(command, env=env, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def build(self, name, text, folder):
        (folder / "Containerfile").write_text(text)
        self("build", "--pull-never", "--network", "host", "--tag", name, folder)


class Project:
    def __init__(self, podman, folder):
        self.podman, self.folder = podman, folder
        self.image = f"shop-{secrets.token_hex(4)}"

    def of_node_app(self, *instructions, **options):
        target = {
            "setup-cmd": f'{PSQL} "$DATABASE_URL" -c "{TABLES}"',
            "effects-sql": "SELECT * FROM payments",
        }
        return self.of("node", *instructions, **target | options)

    def of_python_app(self, *instructions, **options):
        target = {"effects-sql": "SELECT count(*) FROM paid", "sql-store": "shop.db"}
        return self.of("python", *instructions, **target | options)

    def of(self, base, *instructions, **options):
        """Its label passes to its containers, which tells them from those of another worker."""
        (context := self.folder / "context").mkdir()
        lines = [f"FROM {base}", f"LABEL project={self.image}", *instructions]
        self.podman.build(self.image, "\n".join(lines), context)
        shutil.rmtree(context)
        target = {
            "image": self.image,
            "url": "http://127.0.0.1:8075/events",
            "secret": SECRET,
            "event-type": "order.paid",
            "data": {"order_id": "{{unique:int}}"},
            "postgres": "DATABASE_URL",
            "redis": "CACHE_URL",
            "env": {"SECRET": SECRET, "PORT": 8075},
        }
        self.write("target.yaml", json.dumps(target | options))
        return self

    def write(self, path, text):
        (file := self.folder / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
        return file

    def check(self, *arguments, **variables):
        return self.command("check", *arguments, **variables)

    def command(self, *arguments, **variables):
        env = self.podman.variables | variables
        return run_command(
            *arguments, "--target", "target.yaml", env=env, cwd=self.folder, timeout=360
        )

    def output_of(self, command, *arguments):
        """What a set-up prints. It then fails, which shows its output and ends the run early."""
        done = self.check("--setup-cmd", f"{command}; exit 9", *arguments)
        assert (done.returncode, "exited with 9" in done.stderr) == (2, True), done.stderr
        return [line.strip() for line in done.stderr.partition("output ended:\n")[2].splitlines()]

    def containers(self):
        return self.podman("ps", "--all", "--quiet", f"--filter=label=project={self.image}").split()
