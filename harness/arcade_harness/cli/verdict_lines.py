"""Prints each probe or scenario as it ends."""

from __future__ import annotations

import sys
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from arcade_harness.output.console import show_progress
from arcade_harness.output.text import printable

if TYPE_CHECKING:
    from arcade_harness.check.report.report import Probe

_COLOURS = {"passed": "green", "failed": "red", "warning": "yellow"}


def show(outcome: str, text: str) -> None:
    word = outcome.replace("_", " ")
    styled = click.style(word, fg=_COLOURS.get(outcome), dim=outcome not in _COLOURS)
    line = styled + printable(text.removeprefix(word), keep="\n")
    encoding = sys.stdout.encoding
    click.echo(line.encode(encoding, "backslashreplace").decode(encoding))


class ProbeLines:
    def __init__(self, is_verbose: bool) -> None:
        self._is_verbose = is_verbose
        self._folds = sys.stdout.isatty() and not is_verbose
        self._folded: set[str] = set()
        self._first_with_reason: dict[str, str] = {}

    def add(self, probe: Probe) -> None:
        # The end of a run may change a verdict.
        self._folded.discard(probe.name)
        if self._folds and probe.outcome == "passed" and not probe.has_caveat:
            self._folded.add(probe.name)
            show_progress(f"{len(self._folded)} passed, the last of them {probe.name}")
            return
        if probe.lack and not self._is_verbose:
            first = self._first_with_reason.setdefault(probe.lack.text, probe.name)
            pointer = f"for the same reason as {first}"
            if first != probe.name and 2 * len(pointer) < len(probe.lack.text):
                probe = replace(probe, detail=probe.detail.replace(probe.lack.text, pointer, 1))
        show_progress(None)
        show(probe.outcome, str(probe))

    def finish(self) -> None:
        if self._folded:
            show_progress(None)
            show("passed", f"{'passed':<12} {len(self._folded)} probes, which --verbose lists")
