"""`check`, `run` and `schema`."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from arcade_emulator.protocol.times import real_seconds
from arcade_emulator.protocol.wire import Url
from arcade_harness.cli.app_options import as_flags, end_in_order_on_signals
from arcade_harness.cli.common import CannotRun, Parsed, stacked
from arcade_harness.cli.report_files import Case, ReportFiles
from arcade_harness.cli.stubs import build_stubs, declare_stubs, tool_option
from arcade_harness.cli.target import (
    build_settings,
    build_target,
    next_secret_option,
    target_options,
)
from arcade_harness.cli.verdict_lines import ProbeLines, show
from arcade_harness.errors import ArcadeError
from arcade_harness.inputs.arguments import called_from_command_line
from arcade_harness.inputs.options import CHECK_OPTIONS
from arcade_harness.output.text import printable

if TYPE_CHECKING:
    from arcade_harness.check.report.report import Probe, Report
    from arcade_harness.scenarios.play import Result

_STOPPED = "the run was stopped"
_JSON_FIELDS = ("name", "outcome", "detail", "notes")
_report_options = stacked(
    click.option(
        "--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write JUnit XML."
    ),
    click.option(
        "--html",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Write one page with each finding's timeline.",
    ),
    click.option("--json", "as_json", is_flag=True, help="Print JSON."),
)
_image_option = click.option(
    "--image", metavar="NAME", help="Run all of it in a container of this image of your app."
)


@contextmanager
def _job(files: ReportFiles) -> Iterator[None]:
    """What keeps the job from being done ends it with status 2."""
    try:
        files.empty()
        end_in_order_on_signals()
        with called_from_command_line():
            yield
    except (ArcadeError, OSError) as error:
        raise CannotRun(error) from None


def _exit_after_run_in_image(files: ReportFiles) -> NoReturn:
    from arcade_harness.cli.image import run_in_image

    with _job(files):
        sys.exit(run_in_image(files))


def _fields(result: object) -> dict[str, Any]:
    """What the JSON report shows of a probe or a scenario."""
    fields = {name: value for name, value in vars(result).items() if name in _JSON_FIELDS}
    if evidence := getattr(result, "evidence", None):
        fields |= {"webhook_id": evidence.webhook_id, "time": evidence.when}
        fields |= {"output": evidence.output, "scenario": evidence.scenario or None}
    return fields


@click.command()
@click.argument("url", required=False, type=Parsed("url", Url.parse))
@target_options()
@_image_option
@tool_option
@as_flags(CHECK_OPTIONS)
@click.option("--strict", is_flag=True, help="Fail on probes that were not checked, too.")
@click.option("--verbose", is_flag=True, help="Give each probe its own line, with all its words.")
@_report_options
def check(url: str | None, strict: bool, verbose: bool, as_json: bool, **given: Any) -> None:
    """Grade the receiver at URL.

    Exits 0 when all holds, 1 when the receiver is at fault, 2 when it could not be checked.
    """
    from arcade_harness.check.run import check_target, partial_report
    from arcade_harness.cli.worlds import open_world
    from arcade_harness.interface.blocking import run_to_end

    files = ReportFiles(given["junit"], given["html"])
    if given["image"]:
        _exit_after_run_in_image(files)
    ended, lines = list["Probe"](), ProbeLines(verbose)

    def on_probe(probe: Probe) -> None:
        ended.append(probe)
        # After a refused valid delivery, every other probe would say the same.
        if not as_json and not any(map(_is_refused_delivery, ended[:-1])):
            lines.add(probe)

    with _job(files):
        target, stubs = build_target(url, given), build_stubs(given)
        if not (target.event_type or target.start or given["server"]):
            raise CannotRun("The check needs your event type: --event-type")
        try:
            with open_world(given["server"], build_settings(given)) as project:
                declare_stubs(project, stubs)
                report = run_to_end(check_target(project, target, on_probe))
        except BaseException as error:
            # A signal or an error has stopped it. That is no pass, so the rest counts against it.
            if isinstance(error, SystemExit) or {"failed", "warning"} & {p.outcome for p in ended}:
                _write_report(
                    partial_report(target, ended), True, files, None if as_json else lines
                )
            raise
        against = _write_report(report, strict, files, None if as_json else lines)
    if report.undone:
        raise CannotRun(report.undone)
    sys.exit(1 if against else 0)


def _is_refused_delivery(probe: Probe) -> bool:
    return probe.outcome == "failed" and probe.name.startswith("valid_delivery")


def _write_report(
    report: Report, strict: bool, files: ReportFiles, lines: ProbeLines | None
) -> list[Probe]:
    """Returns the probes that count against the receiver. With no `lines`, it prints JSON."""
    against = report.against(strict)
    cases = [
        Case(p.name, p.outcome, p in against, p.detail, p.summary, p.seconds, p.moments)
        for p in report.probes
    ]
    files.write("arcade-emulator check", cases, report.grids)
    if lines:
        lines.finish()
        click.echo(f"\n{report.summary()}\n{report.left_out()}".rstrip())
    else:
        click.echo(json.dumps({"ok": not against, "probes": [_fields(p) for p in report.probes]}))
    return against


def _list_library(context: click.Context, parameter: click.Parameter, wanted: bool) -> None:
    if wanted:
        from arcade_harness.scenarios.file import library, load

        for name, path in library().items():
            click.echo(f"{name:<17} {load(path).description}")
        context.exit()


@click.command()
@click.argument("scenarios", nargs=-1)
@click.option("--receiver", type=Parsed("url", Url.parse), help="Its URL.")
@target_options()
@_image_option
@tool_option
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
@click.option("--strict", is_flag=True, help="Fail on scenarios that were not checked, too.")
@_report_options
def run(
    scenarios: tuple[str, ...],
    receiver: str | None,
    chaos: bool,
    seed: int | None,
    runs: int,
    strict: bool,
    as_json: bool,
    **given: Any,
) -> None:
    """Play SCENARIOS against a receiver: files, folders, names from the library, or `all`.

    Exits 0 when all holds, 1 when the receiver is at fault, 2 when they could not be played.
    """
    from arcade_harness.cli.playing import Player

    files = ReportFiles(given["junit"], given["html"])
    if not scenarios and not chaos:
        raise CannotRun("Name a scenario, `all` for the library (see --list), or give --chaos")
    if seed is not None and not chaos:
        raise CannotRun("--seed goes with --chaos")
    if given["image"]:
        _exit_after_run_in_image(files)
    has_events = "events" in (click.get_current_context().default_map or {})
    if chaos and not (given["event_type"] or has_events or given["start"] or given["server"]):
        raise CannotRun("Chaos needs your event type: --event-type")
    if given["server"] and given["delivery_timeout"]:
        raise CannotRun("That server sends the deliveries, so give --delivery-timeout to `serve`")
    results, cases = [], []
    bad = {"failed", "not_checked"} if strict else {"failed"}
    with (
        _job(files),
        Player(
            build_target(receiver, given),
            given["server"],
            build_settings(given),
            build_stubs(given),
        ) as player,
    ):
        player.rehearse(scenarios)
        began = real_seconds()
        try:
            for result in player.results(chaos, seed, runs):
                results.append(result)
                seconds, began = real_seconds() - began, real_seconds()
                cases.append(_case_of(result, result.outcome in bad, seconds))
                if not as_json:
                    show(result.outcome, str(result))
        except BaseException:
            cases.append(Case("The rest", "not_checked", True, _STOPPED, _STOPPED, 0))
            files.write("arcade-emulator run", cases, [])
            raise
        files.write("arcade-emulator run", cases, [])
        left_out = _left_out(results)
    outcomes, undone = [result.outcome for result in results], _why_undone(results)
    if as_json:
        ok = bad.isdisjoint(outcomes) and not undone
        click.echo(json.dumps({"ok": ok, "scenarios": [_fields(each) for each in results]}))
    else:
        counts = [f"{outcomes.count(word)} {word}" for word in ("passed", "failed", "skipped")]
        if "not_checked" in outcomes:
            counts.append(f"{outcomes.count('not_checked')} not checked")
        click.echo(printable(f"\n{', '.join(counts)}\n{left_out}".rstrip(), keep="\n"))
    if undone:
        raise CannotRun(undone)
    sys.exit(0 if bad.isdisjoint(outcomes) else 1)


def _case_of(result: Result, counts_against: bool, seconds: float) -> Case:
    name, summary = result.name, result.detail.partition("\n")[0]
    return Case(name, result.outcome, counts_against, str(result), summary, seconds, result.moments)


def _why_undone(results: list[Result]) -> str:
    """Why a run with no failure has not shown that all holds, or nothing."""
    from arcade_harness.check.report.report import RATE_LIMITED

    if any(result.outcome == "failed" for result in results):
        return ""
    if any(result.ends_run for result in results):
        return RATE_LIMITED
    if all(result.outcome == "skipped" for result in results):
        return "Nothing was played"
    return ""


def _left_out(results: list[Result]) -> str:
    """One line on what was not checked, and on the one option that would check the most."""
    from arcade_harness.check.report.report import left_out
    from arcade_harness.scenarios.play import no_effects, no_next_secret

    subjects = {
        no_effects(): ("effects", ["effects"]),
        no_next_secret(): ("rotation", ["next_secret"]),
    }
    unplayed = [
        (f'"{each.name}"', subjects[each.detail][1] if each.detail in subjects else [])
        for each in results
        if each.outcome in ("skipped", "not_checked")
    ]
    notes = [note for result in results for note in result.notes]
    return left_out(unplayed + [subjects[note] for note in notes if note in subjects])


@click.command()
def schema() -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from arcade_harness.scenarios.file import json_schema

    click.echo(json.dumps(json_schema(), indent=1))
