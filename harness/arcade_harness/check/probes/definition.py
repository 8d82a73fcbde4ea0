"""How a probe is declared: what it does, what it needs, and when it may run."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.report.verdicts import Outcome, Verdict

Run = Callable[[ProbeContext], Awaitable[Verdict]]
Need = Callable[[ProbeContext], Lack | None]
"""Returns None if the probe can run, or else why it is not checked."""


def _always(context: ProbeContext) -> None:
    return None


@dataclass(frozen=True)
class ProbeDefinition:
    run: Run
    needs: tuple[Need, ...]
    applies_if: Need = _always
    """Where this is not met, the probe is left out of the report, unless it was asked for."""
    moves_clock: bool = False
    """Such probes run last, because a receiver may not work any more months later."""
    may_disturb: bool = False
    """Such probes run after even those, as they may use up a rate limit or block a queue."""
    stops_check: str = ""
    """If this is set and the probe does not pass, it is why no other probe is checked."""
    is_for_all_types: bool = False
    """It runs once, with events of each type that `ProbeContext.in_turn` gives."""
    is_reported_once: bool = False
    """It runs for each type, and the worst of its verdicts is the one in the report."""

    @property
    def name(self) -> str:
        return self.run.__name__

    @property
    def rests_on(self) -> set[str]:
        """The names of the probes that have to run before this one."""
        earlier = [need.earlier for need in self.needs if isinstance(need, _RestsOn)]
        return {name for probe in earlier for name in (probe.name, *probe.rests_on)}

    @property
    def has_one_line(self) -> bool:
        return self.is_for_all_types or self.is_reported_once

    @property
    def is_optional(self) -> bool:
        return self.applies_if is not _always

    def outcome(self, context: ProbeContext) -> Outcome:
        verdict = context.verdicts.get(self.name)
        return verdict.outcome if verdict else "not_checked"

    def has_passed(self, context: ProbeContext) -> bool:
        return self.outcome(context) == "passed"

    def has_failed(self, context: ProbeContext) -> bool:
        return self.outcome(context) == "failed"


def probe(*needs: Need, **traits: Any) -> Callable[[Run], ProbeDefinition]:
    """Declares a probe. The first of its `needs` that is not met is why it is not checked."""
    return lambda run: ProbeDefinition(run, needs, **traits)


def needs_effects(context: ProbeContext) -> Lack | None:
    return context.why_effects_are_not_counted()


@dataclass(frozen=True)
class _RestsOn:
    earlier: ProbeDefinition
    must_pass: bool

    def __call__(self, context: ProbeContext) -> Lack | None:
        if self.must_pass and self.earlier.outcome(context) not in ("passed", "warning"):
            return Lack(f"{self.earlier.name} has to pass first")
        return None


def needs_passed(earlier: ProbeDefinition) -> Need:
    return _RestsOn(earlier, must_pass=True)


def uses_outcome_of(earlier: ProbeDefinition) -> Need:
    """Always met, but the earlier probe is run too when only this one was asked for."""
    return _RestsOn(earlier, must_pass=False)


def needs_no_failure(earlier: ProbeDefinition) -> Need:
    """For a probe that would only show the earlier one's fault again."""
    reason = Lack(f"mend what {earlier.name} found first")
    return lambda context: reason if earlier.has_failed(context) else None
