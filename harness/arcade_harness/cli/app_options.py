"""The options that make us start the user's app, and the file that can hold any option."""

import os
import re
import signal
import sys
from collections.abc import Callable, Mapping
from functools import reduce
from operator import getitem
from pathlib import Path
from typing import Any

import click

from arcade_emulator.protocol.errors import FileError, suggest
from arcade_emulator.protocol.wire import Duration, encode
from arcade_harness.cli.common import CannotRun, Parsed, stacked
from arcade_harness.inputs.arguments import present
from arcade_harness.inputs.options import PROCESS_OPTIONS, Option, Value

TARGET_FOLDER = "arcade_harness.target_folder"
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
# `check` takes the receiver's URL as an argument, and `run` as an option.
_OTHER_NAMES = {"url": "receiver", "receiver": "url"}
_LISTS = {"events", "stories"}
_PREPARING = {"prepare-sql", "prepare-cmd", "sql-store"}
_STORY_KEYS = {"events", "state-sql", "state-cmd", "expect", *_PREPARING}
_STORY_EVENT_KEYS = {"event-type", "data", "sample"}
_EVENT_KEYS = {*_STORY_EVENT_KEYS, *_PREPARING, "at-most-once", "waive"} | {
    f"effects-{each}" for each in ("sql", "cmd", "url", "tool", "per-event")
}


def _assignment(text: str) -> tuple[str, str]:
    if match := _ASSIGNMENT.fullmatch(text):
        return match[1], match[2]
    raise ValueError("Expected NAME=VALUE")


_CLICK_DETAILS: dict[Value, dict[str, Any]] = {
    "text": {},
    "texts": {"multiple": True},
    "flag": {"is_flag": True},
    "count": {"type": click.IntRange(1)},
    "duration": {"type": Parsed("duration", lambda text: Duration.from_text(text).dump())},
    "variables": {"multiple": True, "type": Parsed("env", _assignment)},
}


def as_flags(options: Mapping[str, Option]) -> Callable[[Any], Any]:
    return stacked(
        *(
            click.option(
                each.flag,
                keyword,
                metavar=each.placeholder or None,
                help=each.help,
                **_CLICK_DETAILS[each.value],
            )
            for keyword, each in options.items()
        )
    )


process_options = as_flags(PROCESS_OPTIONS)


def take_fields(given: dict[str, Any], options: Mapping[str, Option]) -> dict[str, Any]:
    """Takes some options out of a command's, as fields of `Target`."""
    return present(**{keyword: given.pop(keyword, None) for keyword in options})


def take_process_fields(given: dict[str, Any]) -> dict[str, Any]:
    fields, context = take_fields(given, PROCESS_OPTIONS), click.get_current_context()
    # Any other option replaces the file's value. A variable joins the file's other variables.
    from_file = map(_assignment, (context.default_map or {}).get("env", ()))
    env = dict([*from_file, *fields["env"]])
    return fields | {"env": env, "cwd": context.meta.get(TARGET_FOLDER)}


def _read_target_file(
    context: click.Context, parameter: click.Parameter, path: Path | None
) -> None:
    if path is None:
        return
    from arcade_emulator.documents import Document

    try:
        document = Document(path)
        if not isinstance(document.value, dict):
            raise document.error((), "expected options, such as `start: node server.js`")
        context.default_map = _defaults(context, document)
    except FileError as error:
        raise CannotRun(error) from None
    context.meta[TARGET_FOLDER] = path.absolute().parent


def _defaults(context: click.Context, document: Any) -> dict[str, object]:
    """One file serves every command, so each takes its own options and leaves the others'."""
    group: Any = context.find_root().command
    commands = (group.get_command(context, name) for name in group.list_commands(context))
    everyone = {key for command in commands for key in _parameters(command)}
    return _read_options(context, document, (), everyone | _LISTS, _parameters(context.command))


def _read_options(
    context: click.Context,
    document: Any,
    place: tuple[str | int, ...],
    keys: set[str],
    parameters: Mapping[str, click.Parameter],
) -> dict[str, object]:
    """Those of the mapping at a place. Inside `events` and `stories`, they are converted too."""
    options: dict[str, object] = {}
    spellings: dict[str, str] = {}
    mapping = reduce(getitem, place, document.value)
    if not isinstance(mapping, dict):
        raise document.error(place, "expected options, such as `event-type: order.paid`")
    for written, value in mapping.items():
        key, here = written.replace("_", "-"), (*place, written)
        if key not in keys or key == "target":
            raise document.error(here, f"unknown key `{written}`{suggest(key, sorted(keys))}")
        first = spellings.setdefault(min(key, _OTHER_NAMES.get(key, key)), written)
        if first != written:
            raise document.error(here, f"`{written}` and `{first}` are one option; keep one")
        parameter = parameters.get(key) or parameters.get(_OTHER_NAMES.get(key, ""))
        if value is None:
            continue
        if key in _LISTS and "data" in parameters:
            if not isinstance(value, list):
                raise document.error(here, f"`{written}`: expected a list")
            inner = _STORY_KEYS if key == "stories" else _STORY_EVENT_KEYS if place else _EVENT_KEYS
            options[key] = [
                _read_options(context, document, (*here, index), inner, parameters)
                for index in range(len(value))
            ]
        elif key == "expect":
            if isinstance(value, dict | list):
                raise document.error(here, "`expect`: expected the text of the state")
            options[key] = _text(value)
        elif parameter and parameter.name:
            try:
                typed = _as_typed(parameter, value)
                if any("\0" in text for text in ([typed] if isinstance(typed, str) else typed)):
                    raise ValueError("a NUL character cannot be part of an option")
                converted = parameter.type_cast_value(context, typed)
            except (ValueError, click.ClickException) as error:
                cause = str(error).removeprefix(f"{parameter.opts[0]}: ")
                raise document.error(here, f"`{written}`: {cause}") from None
            options[parameter.name] = converted if place else typed
    return options


def _parameters(command: click.Command) -> dict[str, click.Parameter]:
    return {each.opts[0].removeprefix("--"): each for each in command.params}


def _as_typed(parameter: click.Parameter, value: Any) -> str | list[str]:
    """A file's value, as it would stand on the command line."""
    if parameter.name in ("data", "sample"):
        return value if isinstance(value, str) else encode(value).decode()

    def typed(value: object) -> str:
        # A command gets the file's text as UTF-8, whatever the locale.
        is_query = str(parameter.name).endswith("_sql")
        return _text(value) if is_query else os.fsdecode(_text(value).encode())

    if parameter.name == "env" and isinstance(value, dict):
        return [f"{name}={typed(each)}" for name, each in value.items()]
    if parameter.multiple or parameter.nargs == -1:
        return [typed(each) for each in (value if isinstance(value, list) else [value])]
    return typed(value)


def _text(value: object) -> str:
    if isinstance(value, dict | list):
        raise ValueError("expected one value; quote a command that has `: ` in it")
    if value is None:
        return ""
    return value if isinstance(value, str) else encode(value).decode()


target_file_option = click.option(
    "--target",
    type=click.Path(path_type=Path),
    metavar="FILE",
    is_eager=True,
    expose_value=False,
    callback=_read_target_file,
    help="A YAML file that holds any of these options. Its commands run in its folder.",
)


def end_in_order_on_signals() -> None:
    """By default these signals end Python at once, before it can stop what it started."""

    def leave(number: int, frame: object) -> None:
        signal.signal(number, signal.SIG_IGN)
        sys.exit(128 + number)

    # Ctrl-C would end with status 1, which says that the receiver is at fault.
    defaults = signal.SIG_DFL, signal.default_int_handler
    for name in ("SIGTERM", "SIGHUP", "SIGINT"):
        if (number := getattr(signal, name, None)) and signal.getsignal(number) in defaults:
            signal.signal(number, leave)
