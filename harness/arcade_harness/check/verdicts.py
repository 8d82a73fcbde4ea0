"""How a probe ends: with a verdict, or with the reason why there is none."""

from dataclasses import dataclass
from typing import NamedTuple

from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.report import Outcome
from arcade_harness.text import before_traceback, excerpt


class Verdict(NamedTuple):
    outcome: Outcome
    detail: str


class NotChecked(Exception):
    """Ends a probe that cannot observe what it is about. The message says what would help."""


class RateLimited(NotChecked):
    def __init__(self) -> None:
        super().__init__("its rate limit answered 429; lift the limit for the check")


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

    def failed(self, sent: str, got: str | PostResult) -> Verdict:
        return Verdict("failed", self._tell(sent, got))

    def warning(self, sent: str, got: str | PostResult) -> Verdict:
        return Verdict("warning", self._tell(sent, got))

    def _tell(self, sent: str, got: str | PostResult) -> str:
        came = got if isinstance(got, str) else describe(got)
        return f"Sent: {sent}\nGot: {came}\nIn production: {self.production}\nFix: {self.fix}"


def passed(detail: str) -> Verdict:
    return Verdict("passed", detail)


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
