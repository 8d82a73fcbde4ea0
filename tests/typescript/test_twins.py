"""Each public name of the Python fixture has a twin in TypeScript, or a reason to have none."""

import re

import pytest

import arcade_harness
from arcade_harness.interface.blocking import _BlockingWrapper
from tests.support.node import run

pytestmark = [pytest.mark.slow, pytest.mark.timeout(600)]

GRADES = "The command does this, as in `npx arcade-emulator check`"
STARTS = "Starting an app on the clock takes the harness, as in `npx arcade-emulator serve --start`"
CDATA = "Connectors need the `cdata` extra, which the npm package does not install"
WITHOUT_TWIN = {
    **dict.fromkeys(["Arcade.check", "Arcade.run", "Arcade.chaos"], GRADES),
    **dict.fromkeys(["Hook.check", "Hook.run", "Hook.chaos"], GRADES),
    **dict.fromkeys(["Arcade.start", "Hook.crash", "Hook.restart", "Process"], STARTS),
    **dict.fromkeys(["Hook.cut", "Hook.stall", "Hook.answer", "Hook.steps"], STARTS),
    **dict.fromkeys(["Arcade.connector", "Connector"], CDATA),
    "Arcade.relay": "Only the harness can break a step",
    "Arcade.attach": "It is for APScheduler. In Node, all timers follow the clock",
}


def python_names():
    exported = (getattr(arcade_harness, name) for name in arcade_harness.__all__)
    for kind in filter(lambda each: issubclass(each, _BlockingWrapper), exported):
        attributes = {
            name for each in kind.__mro__ for name in getattr(each, "__annotations__", {})
        }
        for name in sorted(attributes | set(dir(kind))):
            if not name.startswith("_"):
                yield kind.__name__, name


def test_each_name_has_a_twin_or_a_reason(new_project):
    names = list(python_names())
    assert {("Account", "receive_email"), ("Tool", "effects"), ("Hook", "id")} <= set(names)
    twins = [
        f'twin.{kind}["{re.sub("_(.)", lambda found: found[1].upper(), name)}"]'
        for kind, name in names
    ]
    lines = ['import type * as twin from "arcade-emulator";']
    lines += [f"type Twin{number} = {twin};" for number, twin in enumerate(twins)]
    (new_project / "twins.ts").write_text("\n".join(lines))
    errors = run(new_project, "tsc").stdout
    lacking = [names[int(line) - 2] for line in re.findall(r"^twins.ts\((\d+),", errors, re.M)]
    assert {kind if kind in WITHOUT_TWIN else f"{kind}.{name}" for kind, name in lacking} == set(
        WITHOUT_TWIN
    ), errors
