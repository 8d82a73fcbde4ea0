"""The tools that people start their apps with leave nothing that holds a second check back."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.harness.started.test_examples import ROOT, shell
from tests.support.programs import program
from tests.support.stores import free_port

pytestmark = pytest.mark.slow

PROJECT = '[project]\nname = "shop"\nversion = "1"\nrequires-python = ">=3.10"\n'
TSCONFIG = '{"compilerOptions": {"outDir": "dist", "incremental": true, "types": []}}'


@pytest.mark.parametrize("is_root", [True, False])
@pytest.mark.parametrize("tool", ["uv", "tsc", "gunicorn"])
def test_two_checks_in_a_row_pass(project, apps, tool, is_root):
    folder, port = project.folder, free_port()
    for file in (ROOT / "fixtures/receivers/flask-sqlite").glob("*.*"):
        project.write(file.name, file.read_text().replace("8075", str(port)))
    project.write("pyproject.toml", PROJECT)
    project.write("tsconfig.json", TSCONFIG)
    project.write("src/server.ts", "export const port: number = 1;")
    uv, flask = (shutil.which(name, path=Path(sys.executable).parent) for name in ("uv", "flask"))
    options = {
        "uv": f"--start '{uv} run --offline -p {sys.executable} {flask} --app shop run -p {port}'",
        "tsc": f"--setup-cmd 'date +//%N > src/new.ts; {apps}/node_modules/.bin/tsc'",
        "gunicorn": f"--start 'gunicorn shop:app -w 2 --pid a.pid -b 127.0.0.1:{port} -b unix:s'",
    }[tool]
    user = 0 if is_root else 1000
    as_user = f"{program('unshare')} --map-user={user} --map-group={user}"
    if (os.geteuid() == 0) == is_root:
        as_user = ""
    check = "arcade-emulator check --target target.yaml --strict --only crash_at_each_step"
    before = project.contents()
    for _ in range(2):
        done = shell(f"{as_user} {check} {options}", folder)
        assert (done.returncode, "not allowed" in done.stdout) == (0, False), done.stdout
    left = {path.partition("/")[0] for path in project.contents().keys() - before.keys()}
    assert left <= {"__pycache__", ".venv", "dist", "tsconfig.tsbuildinfo"}
