"""What happened, as a few lines of text made from what the API recorded."""

from datetime import datetime

from arcade_emulator.core.times import EPOCH, format_time, from_datetime
from arcade_harness.client.project import all_projects
from arcade_harness.runtime.session import Session
from arcade_harness.text import TRACEBACK_FRAME, before_traceback, excerpt, printable
from arcade_harness.values import Attempt, Delivery, in_order, read_delivery, read_time

MAX_LINES = 30


def outcome(attempt: Attempt) -> str:
    parts = [str(attempt.status_code or "no answer")]
    if attempt.error:
        parts.append(f"({excerpt(attempt.error)})")
    elif attempt.fault:
        parts.append(f"(injected {attempt.fault})")
    if attempt.response_body:
        parts.append(excerpt(before_traceback(attempt.response_body)))
    return " ".join(parts)


def render(session: Session, since: datetime = EPOCH) -> str:
    """The last lines of every project's history."""
    lines: list[tuple[datetime, int, str]] = []
    frames = ""
    for project in all_projects(session):
        page = project.newest(f"{project.control}/events", MAX_LINES + 1)
        events = [each for each in page["items"] if read_time(each["timestamp"]) >= since]
        deliveries: list[Delivery] = []
        for event in reversed(events):
            deliveries += map(read_delivery, event["deliveries"])
            if not event["deliveries"]:
                text = f"{event['type']}  {event['id']}  matched no subscription"
                lines.append((read_time(event["timestamp"]), -1, text))
        for delivery in deliveries:
            if not delivery.attempts:
                text = f"{delivery.event_type}  {delivery.id}  {delivery.status}, not attempted"
                lines.append((delivery.created_at, -1, text))
        for delivery, attempt in in_order(deliveries):
            text = f"{delivery.event_type}  {delivery.id}  attempt {attempt.number}  "
            text += outcome(attempt)
            if attempt is delivery.attempts[-1]:
                due = delivery.next_attempt_at
                text += f"  -> next at {_clock(due)}" if due else f"  -> {delivery.status}"
            lines.append((attempt.attempted_at, attempt.sequence, text))
            if TRACEBACK_FRAME in (attempt.response_body or ""):
                frames = attempt.response_body or ""
    lines.sort(key=lambda line: line[:2])
    shown = [f"{_clock(moment)}  {printable(text)}" for moment, _, text in lines[-MAX_LINES:]]
    if len(lines) > MAX_LINES:
        shown.insert(0, "(earlier lines are left out)")
    if frames:
        shown += ["", f"The receiver's last exception: {printable(frames.rstrip(), keep=chr(10))}"]
    return "\n".join(shown) or "No event was published."


def _clock(moment: datetime) -> str:
    return format_time(from_datetime(moment))
