"""Puts the check's requests into the timeline, which a failed test shows."""

from collections.abc import Sequence

from arcade_harness.backend.session import Session
from arcade_harness.check.history import judge
from arcade_harness.check.history.entries import Entry, Sent
from arcade_harness.check.report.verdicts import describe
from arcade_harness.output.text import excerpt

_SHOWN_OF_A_FINDING = 6


def log_requests(session: Session, probe_name: str, history: Sequence[Entry]) -> None:
    """A check sends hundreds of requests, so only those that end in a finding get a line each."""
    requests, lines = judge.entries(Sent, history), session.check_requests
    if (earlier := len(requests) - _SHOWN_OF_A_FINDING) > 0:
        lines.append((requests[0].time, f"check {probe_name}  ({earlier} earlier requests)"))
    for sent in requests[-_SHOWN_OF_A_FINDING:]:
        body = excerpt(sent.message.body.decode(), 140)
        lines.append(
            (sent.time, f"check {probe_name}  {sent.message.id}  {body}  {describe(sent.answer)}")
        )


def log_total(session: Session, history: Sequence[Entry]) -> None:
    line = (
        f"check  {len(judge.entries(Sent, history))} requests in all, sent straight to the receiver"
    )
    session.check_requests.append((session.now(), line))
