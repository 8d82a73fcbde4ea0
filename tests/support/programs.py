"""Outside programs that some tests need."""

import os
import shutil

import pytest


def lacking(what):
    """Skips a test on a developer's machine. In CI nothing may be skipped, so it fails."""
    if os.environ.get("CI"):
        pytest.fail(f"{what} is not installed, and CI may not skip this test")
    pytest.skip(f"{what} is not installed")


def program(*names):
    """The path of the first of these programs that is installed."""
    search = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
    found = (shutil.which(name, path=search) for name in names)
    return next(filter(None, found), None) or lacking(names[0])
