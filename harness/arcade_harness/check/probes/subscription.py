"""The probe of the subscription itself: it must bring the events, and bring each one once."""

from arcade_emulator.protocol.event_types import misspellings
from arcade_emulator.protocol.urls import address
from arcade_harness.app.running_app import url_of
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.probes.definition import probe
from arcade_harness.check.report.verdicts import Harm, NotChecked, Verdict, passed
from arcade_harness.client.own_subscription import (
    current_subscription,
    doubles,
    is_same_server,
    lacking_types,
)

_NEVER_SENT = Harm(
    "types match letter for letter, so the event is never sent and nothing reports that",
    "subscribe to the event's exact type",
)


def _types(context: ProbeContext) -> list[str]:
    return list(dict.fromkeys(str(each.event_type) for each in context.target.all_events))


def _needs_something_to_grade(context: ProbeContext) -> Lack | None:
    if context.target.webhook_id or misspellings(_types(context)):
        return None
    return Lack("needs a subscription that the app has made at this emulator")


@probe(applies_if=_needs_something_to_grade, is_for_all_types=True)
async def subscription(context: ProbeContext) -> Verdict:
    sent = "nothing; this reads the subscription"
    if not context.target.webhook_id:
        misspelt = " ".join(misspellings(_types(context)))
        return _NEVER_SENT.warning("nothing; this reads the event type", misspelt)
    webhook = current_subscription(context.project, context.target.webhook_id)
    if webhook is None:
        raise NotChecked("the subscription has been deleted")
    if lacking := lacking_types(webhook, _types(context)):
        return _NEVER_SENT.failed(sent, lacking)
    if near_misses := misspellings(webhook.event_types):
        return _NEVER_SENT.warning(sent, " ".join(near_misses))
    if not webhook.enabled:
        return Harm(
            "a disabled subscription gets no event", "enable it, and replay what it has missed"
        ).warning(sent, f"{webhook.id} is disabled")
    subscribed, checked = address(webhook.url).url, url_of(context.target)
    if checked and is_same_server(subscribed, checked) and subscribed.path != checked.path:
        return Harm(
            "deliveries go to another path than the one that is checked here",
            "subscribe the receiver's own URL; mind a trailing slash",
        ).warning(sent, f"{webhook.id} points at {subscribed.path}, not at {checked.path}")
    if others := doubles(context.project, webhook):
        return Harm(
            "each event comes once for each subscription, under ids that differ",
            "look for your subscription at start-up, and make one only if there is none",
        ).warning(sent, f"{', '.join(others)} and {webhook.id} bring the same events to one URL")
    listed = [each.event_type for each in context.types]
    if left_out := [each for each in webhook.event_types if each not in listed]:
        return Harm(
            "the handlers of those types have not been checked, and may lose events",
            "list each type under `events`. A story tries only the order of its events",
        ).warning(sent, f"{webhook.id} also takes {', '.join(left_out)}")
    return passed(f"{webhook.id} takes {', '.join(webhook.event_types)}")
