"""The result of a check."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from textwrap import indent

from arcade_harness.check.history.lack import Lack, waiver
from arcade_harness.check.report.evidence import Evidence
from arcade_harness.check.report.grid import Grid
from arcade_harness.check.report.verdicts import Outcome, Verdict, not_checked
from arcade_harness.errors import ArcadeError
from arcade_harness.inputs.arguments import for_caller, option
from arcade_harness.processes.programs.program import OUTPUT_ENDED
from arcade_harness.processes.trace import Moment

RATE_LIMITED = "Could not check: the receiver's rate limit answered 429"


def left_out(unchecked: Sequence[tuple[str, Sequence[str]]]) -> str:
    """The last line of a report, from the name of each thing that was not checked, and the
    keywords of the options that would check it."""
    if not unchecked:
        return ""
    line = f"Not checked: {', '.join(dict.fromkeys(name for name, _ in unchecked))}."
    gains = Counter(keyword for _, keywords in unchecked for keyword in keywords)
    return f"{line} To check the most, give {option(gains.most_common(1)[0][0])}" if gains else line


def told_once(verdict: Verdict, earlier: Mapping[str, Verdict]) -> Verdict:
    """One bug gives one finding. A later probe that finds it again points to the first."""
    for name, other in earlier.items():
        if verdict.bug and verdict.bug == other.bug:
            pointer = f"it {verdict.bug}; see {name}"
            if other.outcome == "failed":
                return not_checked(Lack(pointer))
            # A warning passes a strict check, so the second must too.
            if verdict.outcome == "warning":
                return Verdict("warning", pointer)
    return verdict


@dataclass(frozen=True)
class Probe:
    """What one probe of the check found."""

    name: str
    outcome: Outcome
    detail: str
    seconds: float = field(default=0, compare=False)
    """How long it took."""
    lack: Lack | None = field(default=None, compare=False, repr=False)
    """Why it was not checked."""
    summary: str = field(default="", compare=False, repr=False)
    """The verdict in one line."""
    evidence: Evidence | None = field(default=None, compare=False, repr=False)
    """For a finding: its event, its time, and all that happened around it."""
    has_caveat: bool = field(default=False, compare=False, repr=False)

    @classmethod
    def of(cls, name: str, verdict: Verdict, seconds: float = 0) -> "Probe":
        """The verdict of the probe with this name, and how to repeat or waive that."""
        detail = verdict.detail
        if evidence := verdict.evidence:
            detail = "\n".join([detail, *_lines_on(evidence, name, verdict.detail)])
        if verdict.lack and verdict.lack.is_final:
            detail += f". No verdict is possible; to allow that, give {waiver([name])}"
        summary = verdict.summary or detail.partition("\n")[0]
        return cls(
            name,
            verdict.outcome,
            detail,
            seconds,
            verdict.lack,
            summary,
            evidence,
            verdict.has_caveat,
        )

    @property
    def moments(self) -> tuple[Moment, ...]:
        """For a finding: its requests, steps, faults, jumps, effects and output, in order."""
        return self.evidence.moments if self.evidence else ()

    def __str__(self) -> str:
        head = f"{self.outcome.replace('_', ' '):<12} {self.name}"
        if "\n" in self.detail:
            return f"{head}\n{indent(self.detail, ' ' * 15)}"
        return f"{head:<39} {self.detail}"


def _lines_on(evidence: Evidence, probe: str, finding: str) -> Iterator[str]:
    yield f"{'Event' if evidence.at else 'Last request'}: {evidence.webhook_id}, at {evidence.when}"
    if OUTPUT_ENDED not in finding:
        yield from evidence.output_lines()
    if evidence.at:
        yield for_caller(
            command=f"Repeat: the same command with --only {probe} --at {shlex.quote(evidence.at)}",
            python=f'Repeat: arcade.check(..., only="{probe}", at={evidence.at!r})',
        )
    if evidence.scenario:
        label = probe.partition(":")[2]
        how = for_caller(
            command="arcade-emulator run FILE"
            + f" --event-type {shlex.quote(label)}" * bool(label),
            python="arcade.run" + f", with event_type={label!r}" * bool(label),
        )
        yield f"Test: save this, and play it against the same target with {how}:"
        yield indent(evidence.scenario, "    ")


@dataclass(frozen=True)
class Report:
    """What a check found. It is true when it is `ok`."""

    probes: list[Probe]
    waived: frozenset[str] = frozenset()
    """The names of the probes that even a strict check allows not to be checked."""
    rate_limited: frozenset[str] = frozenset()
    """The names of the probes that the receiver's rate limit kept from being checked, unless
    they are waived."""
    grids: list[Grid] = field(default_factory=list, compare=False, repr=False)
    must_not_warn: frozenset[str] = frozenset()
    """The names of the probes whose warnings count as failures."""

    @property
    def ok(self) -> bool:
        """No probe failed or met a rate limit. Others may warn, or not have been checked."""
        return not self.against(strict=False)

    def against(self, strict: bool) -> list[Probe]:
        """The probes that count against the receiver."""
        return [
            probe
            for probe in self.probes
            if probe.outcome == "failed"
            or (probe.outcome == "warning" and probe.name in self.must_not_warn)
            or probe.name in self.rate_limited
            or (strict and probe.outcome == "not_checked" and probe.name not in self.waived)
        ]

    @property
    def undone(self) -> str:
        """Why a check in which no probe failed is still no pass, or nothing."""
        if self.rate_limited and all(probe.outcome != "failed" for probe in self.probes):
            return RATE_LIMITED
        return ""

    def assert_ok(self, strict: bool = False) -> None:
        """With `strict`, a probe that was not checked fails too."""
        if self.undone:
            raise ArcadeError(f"{self.summary()}\n{self.left_out()}")
        if against := self.against(strict):
            raise AssertionError("\n".join([self.summary(), *map(str, against)]))

    def summary(self) -> str:
        """How many probes had each outcome, in one line."""
        counts = Counter(probe.outcome for probe in self.probes)
        warned = [each.name for each in self.against(strict=False) if each.outcome == "warning"]
        return (
            f"{counts['passed']} passed, {counts['failed']} failed, "
            f"{counts['warning']} with a warning, {counts['not_checked']} not checked"
        ) + (f". The warning of {', '.join(warned)} counts as a failure" if warned else "")

    def left_out(self) -> str:
        """One line on what was not checked, and on the one setting that would check the most."""
        unchecked = [probe for probe in self.probes if probe.outcome == "not_checked"]
        if self.rate_limited:
            names = ", ".join(probe.name for probe in unchecked)
            return f"Not checked: {names}. {RATE_LIMITED}, so this is no pass; lift the limit"
        return left_out([(each.name, each.lack.options if each.lack else ()) for each in unchecked])

    def __bool__(self) -> bool:
        # Without this, `assert arcade.check(...)` would always pass.
        return self.ok

    def __str__(self) -> str:
        return "\n".join([*map(str, self.probes), "", self.summary(), self.left_out()]).rstrip()
