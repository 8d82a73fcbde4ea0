"""The folder that holds all of a run's own files."""

import os
import re
import tempfile
from pathlib import Path

from arcade_harness.processes.stores.own_stores import is_open_to_all

# The path of a Unix socket holds about 100 bytes, and programs put theirs into TMPDIR.
_LONGEST_PARENT = 30


def make_run_folder() -> Path:
    parent = Path(tempfile.gettempdir()).resolve()
    # LD_PRELOAD cannot name a file with a space or a colon in its path.
    is_fit = len(os.fsencode(parent)) <= _LONGEST_PARENT and not re.search("[ :]", str(parent))
    # Under root, a store runs as another user.
    is_fit &= os.geteuid() != 0 or is_open_to_all(parent)
    folder = tempfile.mkdtemp(prefix="arcade-emulator-", dir=parent if is_fit else "/tmp")
    os.chmod(folder, 0o711)
    return Path(folder).resolve()
