"""Tests a webhook receiver against the emulator. `public` lists the names that this exports.

They load on first use, because pytest imports this package on every run.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from arcade_harness.public import *  # noqa: F403
else:

    def __getattr__(name):
        # Other names are asked for too: submodules by `import`, and dunders by tools.
        if name in ("emulate", "__all__") or name[:1].isupper():
            return getattr(import_module("arcade_harness.public"), name)
        raise AttributeError(f"module 'arcade_harness' has no attribute {name!r}")
