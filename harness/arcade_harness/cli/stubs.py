"""The tools that `check` and `run` declare for the handler to call."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.tools import JsonValue
from arcade_harness.cli.common import CannotRun, Parsed

if TYPE_CHECKING:
    from arcade_harness.client.project import ProjectApi

Stubs = dict[str, JsonValue | None]
"""Each tool's result. With None, a tool that exists stays as it is."""


def _stub(text: str) -> tuple[str, JsonValue]:
    name, has_result, result = text.partition("=")
    if not has_result:
        raise ValueError("Expected NAME=JSON, as in Slack.SendMessage={}")
    return name, wire.decode(result, JsonValue)


tool_option = click.option(
    "--tool",
    "tools",
    multiple=True,
    metavar="NAME=JSON",
    type=Parsed("tool", _stub),
    help="A tool that the handler calls, and the result that it gets.",
)


def build_stubs(given: dict[str, Any]) -> Stubs:
    stubs: Stubs = dict.fromkeys(given["effects_tool"])
    if (stubs or given["tools"]) and not (given["start"] or given["server"]):
        option = "--effects-tool" if stubs else "--tool"
        raise CannotRun(f"{option} needs an app that calls our emulator: give --start or --server")
    return stubs | dict(given["tools"])


def declare_stubs(project: ProjectApi, stubs: Stubs) -> None:
    from arcade_harness.client.tools import declare_tool

    for name, result in stubs.items():
        declare_tool(project, name, result)
