"""Puts the check's requests into the timeline, which a failed test shows."""

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.report import Outcome
from arcade_harness.check.verdicts import describe
from arcade_harness.text import excerpt

_SHOWN_OF_A_FINDING = 6


def log_requests(context: ProbeContext, outcome: Outcome) -> None:
    """A check sends hundreds of requests, so only those that end in a finding get a line each."""
    exchanges, lines = context.exchanges, context.session.check_requests
    if outcome not in ("failed", "warning"):
        return
    if (earlier := len(exchanges) - _SHOWN_OF_A_FINDING) > 0:
        lines.append((exchanges[0].time, f"check {context.running}  ({earlier} earlier requests)"))
    for moment, message, answer in exchanges[-_SHOWN_OF_A_FINDING:]:
        body = excerpt(message.body.decode(), 140)
        lines.append((moment, f"check {context.running}  {message.id}  {body}  {describe(answer)}"))


def log_total(context: ProbeContext) -> None:
    line = f"check  {context.requests_sent} requests in all, sent straight to the receiver"
    context.session.check_requests.append((context.session.now(), line))
