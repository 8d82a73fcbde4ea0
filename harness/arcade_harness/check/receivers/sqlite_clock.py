"""For an app inside the test: lets SQLite's own clock follow Python's."""

import _sqlite3
import ctypes
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_UNIX_EPOCH_IN_JULIAN_MILLISECONDS = 210_866_760_000_000
_ReadTime = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.POINTER(ctypes.c_int64))


class _FileSystem(ctypes.Structure):
    """The start of `sqlite3_vfs`, through which SQLite also asks for the time."""

    _fields_ = (
        ("sizes", ctypes.c_int * 3),
        ("before", ctypes.c_void_p * 15),
        ("read_time", ctypes.c_void_p),
    )


def _read_pythons_time(file_system: object, answer: Any) -> int:
    answer[0] = _UNIX_EPOCH_IN_JULIAN_MILLISECONDS + round(time.time() * 1000)
    return 0


# SQLite may call this from any thread, so it must never be freed.
_READ_PYTHONS_TIME = _ReadTime(_read_pythons_time)


@contextmanager
def sqlite_on_pythons_clock() -> Iterator[bool]:
    """Makes SQL's 'now' read `time.time()`. Yields False if this Python does not allow it."""
    find = getattr(ctypes.CDLL(getattr(_sqlite3, "__file__", None)), "sqlite3_vfs_find", None)
    if find is None:
        yield False
        return
    find.restype = ctypes.POINTER(_FileSystem)
    file_system = find(None).contents
    own = file_system.read_time
    file_system.read_time = ctypes.cast(_READ_PYTHONS_TIME, ctypes.c_void_p)
    try:
        yield True
    finally:
        file_system.read_time = own
