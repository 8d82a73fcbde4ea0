"""`check`, `run` and `schema`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arcade_emulator.protocol.wire import Url
from arcade_harness.arguments import called_from_command_line
from arcade_harness.cli.app_options import end_in_order_on_signals
from arcade_harness.cli.common import CannotRun, Parsed, stacked
from arcade_harness.cli.target import build_target, next_secret_option, target_options
from arcade_harness.errors import ArcadeError
from arcade_harness.text import printable

if TYPE_CHECKING:
    pass

_COLOURS = {"passed": "green", "failed": "red", "warning": "yellow"}
_report_options = stacked(
    click.option(
        "--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML."
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON."),
)


@contextmanager
def _job(junit: Path | None) -> Iterator[None]:
    """What keeps the job from being done ends it with status 2."""
    try:
        if junit:
            # A bad path must show before anything is sent, and an earlier report must not stay.
            junit.parent.mkdir(parents=True, exist_ok=True)
            junit.write_bytes(b"")
        end_in_order_on_signals()
        with called_from_command_line():
            yield
    except (ArcadeError, OSError) as error:
        raise CannotRun(error) from None


def _fields(result: object) -> dict[str, Any]:
    return {name: value for name, value in vars(result).items() if name != "seconds"}


def _show(outcome: str, text: str) -> None:
    word = outcome.replace("_", " ")
    styled = click.style(word, fg=_COLOURS.get(outcome), dim=outcome not in _COLOURS)
    line = styled + printable(text.removeprefix(word), keep="\n")
    encoding = sys.stdout.encoding
    click.echo(line.encode(encoding, "backslashreplace").decode(encoding))


@click.command()
@click.argument("url", type=Parsed("url", Url.parse))
@target_options(event_type_required=True)
@click.option("--only", multiple=True, metavar="PROBE", help="Run just this probe.")
@click.option("--strict", is_flag=True, help="Fail on probes that were not checked, too.")
@_report_options
def check(url: str, strict: bool, junit: Path | None, as_json: bool, **given: Any) -> None:
    """Grade the receiver at URL.

    Exits 0 when all holds, 1 when the receiver is at fault, 2 when it could not be checked.
    """
    from arcade_harness.cli.junit import Case, write_junit
    from arcade_harness.emulation import emulate

    with _job(junit), emulate(freeze_time=False) as arcade:
        report = arcade.check(build_target(url, given))
        against = report.against(strict)
        if junit:
            cases = [
                Case(probe.name, probe in against, probe.outcome == "not_checked", probe.detail)
                for probe in report.probes
            ]
            write_junit(junit, "arcade-emulator check", cases)
    if as_json:
        click.echo(json.dumps({"ok": not against, "probes": [_fields(p) for p in report.probes]}))
    else:
        refused = report.probes[0].outcome == "failed"
        for probe in report.probes[:1] if refused else report.probes:
            _show(probe.outcome, str(probe))
        click.echo(f"\n{report.summary()}")
    sys.exit(1 if against else 0)


def _list_library(context: click.Context, parameter: click.Parameter, wanted: bool) -> None:
    if wanted:
        from arcade_harness.scenarios.file import library, load

        for name, path in library().items():
            click.echo(f"{name:<17} {load(path).description}")
        context.exit()


@click.command()
@click.argument("scenarios", nargs=-1)
@click.option("--receiver", required=True, type=Parsed("url", Url.parse), help="Its URL.")
@target_options(event_type_required=False)
@next_secret_option
@click.option("--chaos", is_flag=True, help="Play random scenarios, and shrink one that fails.")
@click.option("--seed", type=click.IntRange(0), help="Repeat an earlier chaos run.")
@click.option("--runs", type=click.IntRange(1), default=50, help="Scenarios for chaos to try: 50.")
@click.option(
    "--list",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_list_library,
    help="List the library's scenarios.",
)
@_report_options
def run(
    scenarios: tuple[str, ...],
    receiver: str,
    chaos: bool,
    seed: int | None,
    runs: int,
    junit: Path | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Play SCENARIOS against a receiver: files, folders, names from the library, or `all`.

    Exits 0 when all holds, 1 when the receiver is at fault, 2 when they could not be played.
    """
    from arcade_harness.cli.junit import Case, write_junit
    from arcade_harness.cli.playing import Player

    if not scenarios and not chaos:
        raise CannotRun("Name a scenario, `all` for the library (see --list), or give --chaos")
    if seed is not None and not chaos:
        raise CannotRun("--seed goes with --chaos")
    if chaos and not given["event_type"]:
        raise CannotRun("Chaos needs your event type: --event-type")
    results = []
    with _job(junit), Player(build_target(receiver, given)) as player:
        player.rehearse(scenarios)
        for result in player.results(chaos, seed, runs):
            results.append(result)
            if not as_json:
                _show(result.outcome, str(result))
        if junit:
            cases = [
                Case(each.name, each.outcome == "failed", each.outcome == "skipped", str(each))
                for each in results
            ]
            write_junit(junit, "arcade-emulator run", cases)
    outcomes = [result.outcome for result in results]
    ok = "failed" not in outcomes
    if as_json:
        click.echo(json.dumps({"ok": ok, "scenarios": [vars(result) for result in results]}))
    else:
        counts = (f"{outcomes.count(word)} {word}" for word in ("passed", "failed", "skipped"))
        click.echo(f"\n{', '.join(counts)}")
    sys.exit(0 if ok else 1)


@click.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from arcade_harness.scenarios.file import json_schema

    click.echo(json.dumps(json_schema(), indent=1))
