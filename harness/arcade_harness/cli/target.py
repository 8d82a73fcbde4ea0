"""The options that describe a receiver in another process."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import click

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.wire import Duration, Payload, Secret, Url
from arcade_harness.cli.app_options import (
    as_flags,
    process_options,
    take_fields,
    take_process_fields,
    target_file_option,
)
from arcade_harness.cli.common import CannotRun, Parsed, stacked
from arcade_harness.inputs.options import CHECK_OPTIONS, GRADING_OPTIONS, STORE_OPTIONS
from arcade_harness.inputs.samples import filled_text, quote_bare_marks
from arcade_harness.inputs.sources import Reading, Source, numbered, reading_of_lines
from arcade_harness.output.passwords import remember_secret, remember_secrets_in
from arcade_harness.output.text import excerpt

if TYPE_CHECKING:
    from arcade_harness.inputs.settings import Settings
    from arcade_harness.inputs.target import Target


def _data(text: str) -> Payload:
    return wire.decode(quote_bare_marks(text), Payload)


_LONGEST_ANSWER = 64 * 2**20
_SECRET = Parsed("secret", Secret.parse)
next_secret_option = click.option(
    "--next-secret", type=_SECRET, help="A second secret that it accepts."
)


def target_options() -> Callable[[Any], Any]:
    return stacked(
        target_file_option,
        click.option(
            "--secret",
            type=_SECRET,
            envvar="ARCADE_EMULATOR_SECRET",
            show_envvar=True,
            help="The receiver's signing secret, unless the app makes its own subscription.",
        ),
        click.option(
            "--server",
            type=Parsed("url", Url.parse),
            help="A running emulator, at which the app has subscribed. Its key is "
            "ARCADE_EMULATOR_API_KEY.",
        ),
        click.option(
            "--data",
            type=Parsed("json", _data),
            help="Such an event's data, unless the type is one of Arcade's own. Mark a value that "
            "the handler is keyed by as {{unique}}.",
        ),
        click.option(
            "--sample",
            type=Parsed("json", _data),
            help="Fields to change in the data of one of Arcade's own types.",
        ),
        click.option(
            "--effects-url",
            type=Parsed("url", Url.parse),
            multiple=True,
            help="A GET that answers with a JSON array of the handler's effects, or their count.",
        ),
        click.option(
            "--effects-cmd",
            multiple=True,
            help="A shell command that prints a line for each effect, or their count.",
        ),
        as_flags(GRADING_OPTIONS),
        click.option("--break-cmd", help="A shell command that makes the handler fail."),
        click.option("--mend-cmd", help="A shell command that undoes that."),
        click.option("--state-cmd", help="A shell command that prints its view of an account."),
        click.option(
            "--delivery-timeout",
            type=Parsed("duration", Duration.from_text),
            help="How long it may take to answer: 15s.",
        ),
        process_options,
    )


def build_settings(given: dict[str, Any]) -> Settings:
    timeout = given["delivery_timeout"]
    if timeout and not timeout.micros:
        raise CannotRun("--delivery-timeout must be more than 0")
    return {"delivery_timeout": timeout.dump()} if timeout else {}


def build_target(url: str | None, given: dict[str, Any]) -> Target:
    from arcade_harness.inputs.events import as_target

    if not url and not given["server"]:
        raise CannotRun("Give the receiver's URL, or --server if the app has subscribed there")
    if not (given["secret"] or given["start"] or given["server"]):
        raise CannotRun("Give --secret; or --start or --server, for an app that subscribes itself")
    if given["server"] and any(given[name] for name in ("start", "services", *STORE_OPTIONS)):
        raise CannotRun(
            "With --server the app and its stores are running already; leave out --start, "
            "--service, --postgres, --mysql and --redis"
        )
    if given["state_cmd"] and given["state_sql"]:
        raise CannotRun("Give only one of --state-sql and --state-cmd")
    if bool(given["break_cmd"]) != bool(given["mend_cmd"]):
        raise CannotRun("--break-cmd and --mend-cmd go together")
    process_fields = take_process_fields(dict(given))
    remember_secrets_in(process_fields["env"])
    for secret in (given["secret"], given.get("next_secret")):
        remember_secret(secret or "")

    def shell(name: str, command: str = "") -> bytes:
        from arcade_harness.cli.commands import output_of

        # While a target's commands run, our own environment has its variables, all filled in.
        variables = {} if target.has_commands else process_fields["env"]
        flag = f"--{name.replace('_', '-')}"
        return output_of(flag, command or given[name], variables, process_fields["cwd"])

    def lines_of(command: str) -> Reading:
        lines = shell("effects_cmd", command).decode(errors="replace").split("\n")
        return reading_of_lines([line for line in lines if line.strip()])

    def with_functions(options: Mapping[str, Any]) -> dict[str, Any]:
        """For the command's own options, or those of one of `events` or `stories`."""
        options = dict(options)
        urls, commands = options.pop("effects_url", ()), options.pop("effects_cmd", ())
        sources = [
            Source(name, read=partial(read, each))
            for flag, values, read in (
                ("--effects-url", urls, _reading_at),
                ("--effects-cmd", commands, lines_of),
            )
            for name, each in zip(numbered(flag, len(values)), values, strict=True)
        ]
        if command := options.pop("state_cmd", None):
            options["state"] = partial(state, command)
        return options | ({"effects": sources} if sources else {})

    def state(command: str, marks: Mapping[str, str] | None = None) -> str:
        return shell("state_cmd", filled_text(command, marks or {})).decode(errors="replace")

    @contextmanager
    def break_handler() -> Iterator[None]:
        try:
            shell("break_cmd")
            yield
        finally:
            shell("mend_cmd")

    from_file = click.get_current_context().default_map or {}
    own = {name: given[name] for name in ("effects_url", "effects_cmd", "state_cmd")}
    target = as_target(
        url,
        secret=given["secret"],
        next_secret=given.get("next_secret"),
        data=given["data"],
        sample=given["sample"],
        events=list(map(with_functions, from_file.get("events", ()))),
        stories=list(map(with_functions, from_file.get("stories", ()))),
        break_handler=break_handler if given["break_cmd"] else None,
        **with_functions(own),
        **take_fields(dict(given), GRADING_OPTIONS | CHECK_OPTIONS),
        **process_fields,
    )
    return target


def _reading_at(url: str) -> Reading:
    body = _get(url)
    with suppress(ValueError):
        if isinstance(value := json.loads(body), list) or type(value) is int:
            return cast(Reading, value)
    got = excerpt(body.decode(errors="replace"), 60) or "nothing"
    raise CannotRun(f"--effects-url must give a JSON array or one whole number, and gave {got}")


def _get(url: str) -> bytes:
    from http.client import HTTPException
    from urllib.request import ProxyHandler, Request, build_opener

    from arcade_emulator.protocol.urls import address
    from arcade_harness.cli.commands import TIMEOUT_SECONDS

    where = address(url)
    headers = {"Authorization": where.authorization} if where.authorization else {}
    try:
        request = Request(str(where.url), headers=headers)
        with build_opener(ProxyHandler({})).open(request, timeout=TIMEOUT_SECONDS) as response:
            return bytes(response.read(_LONGEST_ANSWER))
    except (OSError, HTTPException, UnicodeError) as error:
        raise CannotRun(f"--effects-url cannot be read: {error}") from None
