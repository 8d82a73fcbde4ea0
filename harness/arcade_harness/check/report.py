"""The result of a check."""

from collections import Counter
from dataclasses import dataclass, field
from textwrap import indent
from typing import Literal

from arcade_harness.arguments import option
from arcade_harness.errors import ArcadeError

__tracebackhide__ = True

Outcome = Literal["passed", "failed", "warning", "not_checked"]
RATE_LIMITED = "Could not check: the receiver's rate limit answered 429"
_SETTINGS_THAT_SHOW_MORE = (
    "effects",
    "start",
    "postgres",
    "throwaway",
    "stores",
    "break_handler",
    "state",
    "data",
    "next_secret",
)


def left_out(unchecked: list[tuple[str, str]]) -> str:
    """The last line of a report, from the name of each thing that was not checked, and why."""
    if not unchecked:
        return ""
    line = f"Not checked: {', '.join(dict.fromkeys(name for name, _ in unchecked))}."
    gains = {
        setting: sum(setting in reason for _, reason in unchecked)
        for setting in map(option, _SETTINGS_THAT_SHOW_MORE)
    }
    best = max(gains, key=lambda setting: gains[setting])
    return f"{line} To check the most, give {best}" if gains[best] else line


@dataclass(frozen=True)
class Probe:
    """What one probe of the check found."""

    name: str
    outcome: Outcome
    detail: str
    seconds: float = field(default=0, compare=False)
    """How long it took."""

    def __str__(self) -> str:
        head = f"{self.outcome.replace('_', ' '):<12} {self.name}"
        if "\n" in self.detail:
            return f"{head}\n{indent(self.detail, ' ' * 15)}"
        return f"{head:<39} {self.detail}"


@dataclass(frozen=True)
class Report:
    """What a check found. It is true when it is `ok`."""

    probes: list[Probe]
    waived: frozenset[str] = frozenset()
    """The names of the probes that were skipped on purpose, which even a strict check allows."""
    rate_limited: frozenset[str] = frozenset()
    """The names of the probes that the receiver's rate limit kept from being checked."""

    @property
    def ok(self) -> bool:
        """No probe failed or met a rate limit. Others may warn, or not have been checked."""
        return not self.against(strict=False)

    def against(self, strict: bool) -> list[Probe]:
        """The probes that count against the receiver."""
        bad = ("failed", "not_checked") if strict else ("failed",)
        return [
            probe
            for probe in self.probes
            if (probe.outcome in bad or probe.name in self.rate_limited)
            and probe.name not in self.waived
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
        return (
            f"{counts['passed']} passed, {counts['failed']} failed, "
            f"{counts['warning']} with a warning, {counts['not_checked']} not checked"
        )

    def left_out(self) -> str:
        """One line on what was not checked, and on the one setting that would check the most."""
        unchecked = [(p.name, p.detail) for p in self.probes if p.outcome == "not_checked"]
        if self.rate_limited:
            names = ", ".join(name for name, _ in unchecked)
            return f"Not checked: {names}. {RATE_LIMITED}, so this is no pass; lift the limit"
        return left_out(unchecked)

    def __bool__(self) -> bool:
        # Without this, `assert arcade.check(...)` would always pass.
        return self.ok

    def __str__(self) -> str:
        return "\n".join([*map(str, self.probes), "", self.summary(), self.left_out()]).rstrip()
