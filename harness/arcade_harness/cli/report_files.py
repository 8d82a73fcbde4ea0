"""The files that `check` and `run` write beside their output."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from arcade_harness.check.report.grid import Grid
    from arcade_harness.processes.trace import Moment


class Case(NamedTuple):
    """A probe or a scenario."""

    name: str
    outcome: str
    counts_against: bool
    detail: str
    summary: str
    seconds: float
    moments: "tuple[Moment, ...]" = ()


class ReportFiles(NamedTuple):
    junit: Path | None
    html: Path | None

    def empty(self) -> None:
        """A bad path must show before anything is sent, and an earlier report must not stay."""
        for path in filter(None, self):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(b"")

    def write(self, title: str, cases: list[Case], grids: "list[Grid]") -> None:
        from arcade_harness.cli.html_page import page_of
        from arcade_harness.cli.junit import write_junit

        if self.junit:
            write_junit(self.junit, title, cases)
        if self.html:
            self.html.write_text(page_of(title, cases, grids), "utf-8")
