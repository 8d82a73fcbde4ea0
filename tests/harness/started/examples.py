"""Runs the examples and the manual's pages as a reader would, in a folder of the test's."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.server import clean_environment

ROOT = Path(__file__).parents[3]
BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def shell(command, folder):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return subprocess.run(
        command,
        shell=True,
        cwd=folder,
        env=clean_environment(PATH=path),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def copy_example(name, folder, on_free_ports):
    copy = shutil.copytree(ROOT / "fixtures/receivers" / name, folder / "fixtures/receivers" / name)
    (copy / "target.yaml").write_text(on_free_ports((copy / "target.yaml").read_text()))
    return copy
