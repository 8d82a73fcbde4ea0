"""What happened, as a few lines of text made from what the API recorded."""

import sys
from datetime import datetime

from arcade_emulator.protocol.deliveries import AttemptTrace, DeliveryTrace, in_order
from arcade_emulator.protocol.event_types import misspellings
from arcade_emulator.protocol.events import EventTrace
from arcade_emulator.protocol.times import EPOCH, format_time, from_datetime, to_datetime
from arcade_emulator.protocol.tools import ToolCall
from arcade_emulator.protocol.webhooks import Webhook
from arcade_harness.backend.session import Session
from arcade_harness.client.project import ProjectApi, all_projects
from arcade_harness.output.text import (
    TRACEBACK_FRAME,
    before_traceback,
    excerpt,
    passage,
    printable,
)

MAX_LINES = 30


def outcome(attempt: AttemptTrace) -> str:
    parts = [str(attempt.status_code or "no answer")]
    if attempt.error:
        parts.append(f"({excerpt(attempt.error)})")
    if attempt.fault and not (attempt.error or "").startswith("injected"):
        parts.append(f"(injected {attempt.fault})")
    if attempt.response_body:
        parts.append(excerpt(before_traceback(attempt.response_body)))
    return " ".join(parts)


def describe_call(call: ToolCall) -> str:
    parts = [str(call.status_code or "no answer"), call.outcome]
    if call.error:
        parts.append(f"{call.error.kind}: {excerpt(call.error.message or '')}")
    if call.fault:
        parts.append(f"(injected {call.fault})")
    elif call.refusal:
        parts.append(excerpt(call.refusal, 400))
    user = f" for {call.user_id}" if call.user_id else ""
    return f"{call.tool_name}{user}  {excerpt(call.payload.text, 100)}  {' '.join(parts)}"


def last_lines(session: Session, since: datetime) -> tuple[list[tuple[datetime, str]], str]:
    """Those of every project's history, and the receiver's last traceback."""
    lines: list[tuple[datetime, int, str]] = []
    frames = ""
    for project in all_projects(session):
        page = project.newest(f"{project.control}/events", EventTrace, MAX_LINES + 1)
        events = [each for each in page.items if each.timestamp >= since]
        deliveries: list[DeliveryTrace] = []
        for event in reversed(events):
            deliveries += event.deliveries
            if not event.deliveries:
                text = f"{event.type}  {event.id}  matched no subscription"
                text = ". ".join([text, *_near_misses(project, event.type, page.items)])
                lines.append((event.timestamp, -1, text))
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
        for call in project.newest(f"{project.control}/tool_calls", ToolCall, MAX_LINES + 1).items:
            if call.called_at >= since:
                lines.append((call.called_at, call.sequence, f"  tool call  {describe_call(call)}"))
    for micros, requests in session.checks:
        if to_datetime(micros) >= since:
            text = f"check  {requests} requests in all, sent straight to the receiver"
            lines.append((to_datetime(micros), sys.maxsize, text))
    lines.sort(key=lambda line: line[:2])
    return [(moment, text) for moment, _, text in lines], frames


def render(session: Session, since: datetime = EPOCH) -> str:
    lines, frames = last_lines(session, since)
    shown = [f"{_clock(moment)}  {printable(text)}" for moment, text in lines[-MAX_LINES:]]
    if len(lines) > MAX_LINES:
        shown.insert(0, "(earlier lines are left out)")
    processes = session.started_processes
    if processes and processes.host.traffic.steps and not session.checks:
        from arcade_harness.relay.steps import numbered_lines

        steps = numbered_lines(processes.host.traffic.steps[:MAX_LINES])
        shown += ["", "The steps of the last attempt:", *steps]
    if frames:
        exception = passage(frames.rstrip())
        shown += ["", f"The receiver's last exception: {exception}"]
    return "\n".join(shown) or "No event was published."


def _near_misses(project: ProjectApi, event_type: str, events: list[EventTrace]) -> list[str]:
    """The subscriptions that would have got an event but for a slip in their types."""
    published = {event.type for event in events}
    return [
        f"In {webhook.id}, {words}"
        for webhook in project.everything(f"{project.scope}/webhooks", Webhook)
        for words in misspellings(webhook.event_types, published)
        if f"`{event_type}`" in words
    ]


def _clock(moment: datetime) -> str:
    return format_time(from_datetime(moment))
