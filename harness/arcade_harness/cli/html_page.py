"""One page with all that a run has found. It has no script, and loads nothing."""

import html
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from arcade_emulator.protocol.times import SECOND, format_duration
from arcade_harness.check.report.grid import Grid
from arcade_harness.cli.report_files import Case
from arcade_harness.output.text import passage, printable
from arcade_harness.processes.trace import Moment

_WORST_FIRST = ("failed", "warning", "not_checked", "skipped", "passed")
_FATES = {"once": "✓", "unknown": "?"}
_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
"""


def page_of(title: str, cases: list[Case], grids: list[Grid]) -> str:
    cases = sorted(cases, key=lambda case: _WORST_FIRST.index(case.outcome))
    findings = [each for each in cases if each.outcome in ("failed", "warning")]
    counts = Counter(case.outcome for case in cases)
    style = Path(__file__).with_suffix(".css").read_text("utf-8")
    parts = [
        f"{_HEAD}<title>{_text(title)}</title><style>{style}</style><h1>{_text(title)}</h1><p>",
        *(_badge(outcome, f"{count} ") for outcome, count in counts.items()),
        *(part for grid in grids if grid.faults for part in _grid(grid)),
        *(part for number, case in enumerate(findings) for part in _finding(number, case)),
        "<h2>All verdicts</h2><table>",
        *(_verdict(number, case, number < len(findings)) for number, case in enumerate(cases)),
        "</table>",
    ]
    return "\n".join(parts)


def _text(text: str) -> str:
    return html.escape(printable(text, keep="\n"))


def _badge(outcome: str, prefix: str = "") -> str:
    return f'<span class="badge {outcome}">{prefix}{outcome.replace("_", " ")}</span>'


def _verdict(number: int, case: Case, is_finding: bool) -> str:
    name = f'<a href="#finding-{number}">{_text(case.name)}</a>' if is_finding else _text(case.name)
    words = case.summary if is_finding else case.detail
    return f"<tr><td>{_badge(case.outcome)}<th><code>{name}</code><td class=words>{_text(words)}"


def _grid(grid: Grid) -> Iterator[str]:
    yield f"<h2>Steps and faults of {_text(grid.title)}</h2>"
    yield "<p class=note>A tick means one effect for each event. An empty place was not tried."
    yield "<div class=wide><table class=grid><tr><td>"
    yield from (f"<th scope=col>{fault}" for fault in grid.faults)
    for step, fates in grid.rows.items():
        yield f"<tr><th scope=row><code>{_text(step)}</code>"
        for fate in (fates.get(fault, "") for fault in grid.faults):
            yield f'<td class="{fate}">{_FATES.get(fate, fate)}'
    yield "</table></div>"


def _finding(number: int, case: Case) -> Iterator[str]:
    yield f'<h2 id="finding-{number}">{_badge(case.outcome)} {_text(case.name)}</h2>'
    yield f"<pre>{_text(case.detail)}</pre>"
    if case.moments:
        yield "<details open><summary>Timeline</summary><table class=timeline>"
        for moment in _with_jumps_joined(case.moments):
            since = format_duration(max(moment.time - case.moments[0].time, 0) // SECOND * SECOND)
            yield f'<tr class="{moment.kind}"><td>+{since}<td>{moment.kind}'
            yield f"<td class=words>{_text(passage(moment.text))}"
        yield "</table></details>"


def _with_jumps_joined(moments: tuple[Moment, ...]) -> Iterator[Moment]:
    """A week's wait has dozens, and the time beside the next line says where they led."""
    for kind, run in groupby(moments, lambda each: each.kind):
        first, *others = run
        if kind == "jump" and others:
            yield first._replace(text=f"the clock moves in {len(others) + 1} jumps")
        else:
            yield from (first, *others)
