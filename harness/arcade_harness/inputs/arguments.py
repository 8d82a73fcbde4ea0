"""Turns what a test passes into what the API takes, or says at once what is wrong with it."""

import datetime as dt
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from arcade_emulator.protocol import times
from arcade_emulator.protocol.urls import address
from arcade_emulator.protocol.wire import Payload, Secret, Url
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.options import OPTIONS
from arcade_harness.output.passwords import remember_secret

Json = dict[str, Any]
Span = float | dt.timedelta | str
Moment = dt.datetime | str

LAYER = "/.arcade-emulator"
"""Where the harness and its Python lie in a container of `--image`."""

_caller_is_command = False


@contextmanager
def called_from_command_line() -> Iterator[None]:
    """Inside this block, messages name the command's options in place of Python's keywords."""
    global _caller_is_command
    _caller_is_command = True
    try:
        yield
    finally:
        _caller_is_command = False


def is_called_from_command_line() -> bool:
    return _caller_is_command


def for_caller(*, command: str, python: str) -> str:
    """The one of two wordings that fits the way in which we were called."""
    return command if _caller_is_command else python


def option(keyword: str) -> str:
    """How the caller gives a setting: `--effects-wait` to the command, `effects_wait=` in Python.

    Call it when the message is made. At import the caller is not known yet.
    """
    flag = OPTIONS[keyword].flag if keyword in OPTIONS else f"--{keyword.replace('_', '-')}"
    return for_caller(command=flag, python=f"{keyword}=")


def seconds(span: Span, name: str = "duration") -> float:
    value = span.total_seconds() if isinstance(span, dt.timedelta) else span
    try:
        return times.parse_duration(value) / times.SECOND
    except ValueError as error:
        raise InvalidInput(f"`{name}`: {error}") from None


def optional_seconds(span: Span | None, name: str = "duration") -> float | None:
    return None if span is None else seconds(span, name)


def moment(value: Moment, name: str) -> str:
    if isinstance(value, dt.datetime):
        if value.utcoffset() is None:
            raise InvalidInput(
                f"`{name}` is a naive datetime; give it a timezone, as in "
                "datetime(2026, 1, 5, tzinfo=timezone.utc), or start from arcade.now"
            )
        return times.format_time(times.from_datetime(value))
    try:
        times.parse_time(value)
    except ValueError as error:
        raise InvalidInput(f"`{name}`: {error}") from None
    return value


def secret(value: str) -> str:
    try:
        parsed = str(Secret.parse(value))
    except ValueError as error:
        raise InvalidInput(f"`secret`: {error}") from None
    remember_secret(parsed)
    return parsed


def receiver_url(url: str, path: str) -> str:
    """`path` is added to a URL that has none of its own."""
    try:
        checked = Url.parse(url)
        if path == "/":
            return str(checked)
        if address(checked).url.path_qs != "/":
            raise ValueError("Give the path in the URL or as `path`, not both")
        return str(Url.parse(f"{url.rstrip('/')}/{path.removeprefix('/')}"))
    except ValueError as error:
        raise InvalidInput(str(error)) from None


def payload(value: dict[str, Any] | Payload | None, name: str) -> Payload:
    if isinstance(value, Payload):
        return value
    try:
        # The standard encoder refuses NaN, where msgspec's would quietly write null.
        return Payload(json.dumps({} if value is None else value, allow_nan=False))
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidInput(f"`{name}` must be plain JSON: {error}") from None


def present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}
