"""How a probe ends: with a verdict, or with the reason why there is none."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.outcome import Outcome as EventsOutcome
from arcade_harness.check.report.evidence import Evidence
from arcade_harness.output.text import before_traceback, excerpt

Outcome = Literal["passed", "failed", "warning", "not_checked"]


class Verdict(NamedTuple):
    outcome: Outcome
    detail: str
    bug: str = ""
    """What the receiver does wrong, in words that fit "it ...". One bug is reported once."""
    lack: Lack | None = None
    """Why it is not checked."""
    lost: EventsOutcome | None = None
    """For a trial's loss, which stays open until the run ends."""
    summary: str = ""
    """For a finding: what came of what, in one line."""
    evidence: Evidence | None = None
    has_caveat: bool = False
    """For a pass: whether its words tell of something that it does not cover."""

    @property
    def is_ok(self) -> bool:
        """Whether a strict check takes it."""
        return self.outcome in ("passed", "warning")

    def lacking(self, lack: Lack) -> "Verdict":
        """A strict check takes a warning, so that must not stand in for a lacking verdict."""
        is_warning = self.outcome == "warning"
        return not_checked(lack.after(f"{self.detail}\nBeyond that,") if is_warning else lack)


class NotChecked(Exception):
    """Ends a probe that cannot observe what it is about."""

    def __init__(self, lack: Lack | str) -> None:
        self.lack = Lack(lack) if isinstance(lack, str) else lack
        super().__init__(self.lack.text)


RATE_LIMIT = Lack("its rate limit answered 429; lift the limit for the check")


class RateLimited(NotChecked):
    def __init__(self) -> None:
        super().__init__(RATE_LIMIT)


class Found(Exception):
    """Ends a probe with a finding that is not about what the probe has tried."""

    def __init__(self, verdict: Verdict) -> None:
        self.verdict = verdict


class DeliveriesFail(Exception):
    """Plain valid deliveries, like the first that worked, work no more. The message says how."""

    def __init__(self, got: str, after: str = "") -> None:
        super().__init__(got)
        self.sent = f"{after}, and then a plain valid event" if after else "a plain valid event"


class ReceiverHangs(Exception):
    """Requests time out, so every further one would cost the whole timeout."""


@dataclass(frozen=True)
class Harm:
    """Why a finding matters, and what to do about it."""

    production: str
    fix: str
    bug: str = ""
    """It is set where several probes can find the same bug."""

    def failed(self, sent: str, got: str | PostResult) -> Verdict:
        return self._finding("failed", sent, got)

    def warning(self, sent: str, got: str | PostResult) -> Verdict:
        return self._finding("warning", sent, got)

    def _finding(self, outcome: Outcome, sent: str, got: str | PostResult) -> Verdict:
        came = got if isinstance(got, str) else describe(got)
        detail = f"Sent: {sent}\nGot: {came}\nIn production: {self.production}\nFix: {self.fix}"
        return Verdict(outcome, detail, self.bug, summary=self.production)


def passed(detail: str, has_caveat: bool = False) -> Verdict:
    return Verdict("passed", detail, has_caveat=has_caveat)


def not_checked(lack: Lack) -> Verdict:
    return Verdict("not_checked", lack.text, lack=lack)


def describe(answer: PostResult) -> str:
    if answer.status_code is None:
        return f"no answer ({excerpt(answer.error or '')})"
    text = excerpt(before_traceback(answer.response_body or ""), 120)
    return f"{answer.status_code} {text}".strip()


def is_refusal(answer: PostResult) -> bool:
    return answer.status_code is not None and 400 <= answer.status_code < 500


def is_server_error(answer: PostResult) -> bool:
    """A 5xx, or no answer at all."""
    return answer.status_code is None or answer.status_code >= 500
