"""Makes the environment in which the npm package runs the emulator.

Usage: install.py WHEEL FOLDER uv|pip. Several workers may run this at once. One does the work, and
the others wait for it. Python does this because Node has no lock that ends with its process.
"""

import fcntl
import shutil
import subprocess
import sys
from pathlib import Path


def install(wheel: str, folder: Path, installer: str) -> None:
    python, finished = folder / "bin/python", folder / "installed"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if finished.exists() and python.exists():
            return
        print(f"arcade-emulator: Installing the emulator in {folder}, once.", flush=True)
        shutil.rmtree(folder, ignore_errors=True)
        steps = {
            "uv": [
                ["uv", "venv", "--quiet", "--no-project", "--python", sys.executable, folder],
                [
                    "uv",
                    "pip",
                    "install",
                    "--quiet",
                    "--compile-bytecode",
                    "--python",
                    python,
                    wheel,
                ],
            ],
            "pip": [
                [sys.executable, "-I", "-m", "venv", folder],
                [python, "-I", "-m", "pip", "install", "--quiet", wheel],
            ],
        }
        for step in steps[installer]:
            # A step shares the lock, since it may outlive this process. Its folder is not the
            # user's project, whose settings for uv are not meant for us.
            done = subprocess.run(
                step,
                cwd=folder.parent,
                pass_fds=[lock.fileno()],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            if done.returncode:
                sys.exit(done.stdout.strip() or f"{step[0]} ended with status {done.returncode}")
        finished.touch()


if __name__ == "__main__":
    install(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
