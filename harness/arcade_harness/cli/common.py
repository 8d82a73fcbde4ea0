"""What the subcommands share."""

from collections.abc import Callable
from typing import Any

import click

from arcade_harness.errors import NoSuchStep, ProcessFailed
from arcade_harness.output.text import printable


class CannotRun(click.ClickException):
    """The job could not be done. It is told in one line, which a command's output may follow."""

    exit_code = 2

    def __init__(self, cause: object) -> None:
        super().__init__(
            printable(
                str(cause), keep="\n" if isinstance(cause, ProcessFailed | NoSuchStep) else ""
            )
        )


class Parsed(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A value that one of the engine's own parsers reads."""

    def __init__(self, name: str, parse: Callable[[str], object]) -> None:
        self.name = name
        self._parse = parse

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self._parse(value) if isinstance(value, str) else value
        except ValueError as error:
            raise CannotRun(f"{param.opts[0] if param else self.name}: {error}") from None


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def decorate(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate
