"""The probe of an inbox that forgets: an id is still known months later."""

from contextlib import suppress

from arcade_emulator.protocol.times import DAY, HOUR, SECOND
from arcade_harness.check.after_time import require_still_working
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.probes.capacity import (
    OTHERS,
    Messages,
    after_many_events,
    finding_on_copies,
    keeps_many_ids,
)
from arcade_harness.check.probes.deduplication import duplicate_effect, finding_on_copy
from arcade_harness.check.probes.definition import needs_effects, needs_passed, probe
from arcade_harness.check.probes.restart import survives_restart
from arcade_harness.check.report.verdicts import Harm, NotChecked, Verdict, passed
from arcade_harness.inputs.target import as_list

_AGES = ((28 * HOUR, "28 hours"), (89 * DAY, "89 days"))
_YOUNG = 3 * HOUR
_GOES_BY_ITS_DATE = Harm(
    "once a day it starts afresh, so a retry that comes just after that does the work again. Its "
    "key holds its own date, or a daily job deletes even new ids",
    "deduplicate by the webhook-id. If the work belongs to a day, take that from the event's "
    "`timestamp`, and never from your own clock",
)
_FORGETS_IN_TIME = Harm(
    "it forgets ids too soon: retries go on for 28 hours and recovery for 90 days",
    "keep each webhook-id for more than 90 days",
)


@probe(
    needs_effects,
    needs_passed(duplicate_effect),
    moves_clock=True,
    may_disturb=True,
    is_for_all_types=True,
)
async def remembers_ids(context: ProbeContext) -> Verdict:
    async with context.receiver.watching_age() as doubts:
        messages = {each: await each.deliver() async for each in context.in_turn()}
        finding = await _forgets_with_age(context, messages)
    is_busy = keeps_many_ids.name not in as_list(context.target.skip)
    if is_busy and not finding:
        finding = await _forgets_after_traffic(context, messages)
    restarts = [doubt for doubt in doubts if doubt.is_like_a_restart]
    if finding and (not restarts or survives_restart.has_passed(context)):
        return finding
    if restarts:
        raise NotChecked(restarts[0])
    if doubts:
        together = Lack(
            "; ".join(doubt.text for doubt in doubts),
            tuple(keyword for doubt in doubts for keyword in doubt.options),
            is_final=any(doubt.is_final for doubt in doubts),
        )
        raise NotChecked(together.after("no id was seen to be forgotten, but"))
    after = "28 hours and 89 days" + (f", also after {OTHERS}" if is_busy else "")
    has_caveat = not (
        context.receiver.app.has_cleanup(context.target) and context.receiver.has_timers
    )
    return passed(f"an id is still known after {after}; {context.receiver.what_aged()}", has_caveat)


async def _forgets_with_age(context: ProbeContext, messages: Messages) -> Verdict | None:
    age = 0
    for wanted_age, words in _AGES:
        seconds, age = (wanted_age - age) / SECOND, wanted_age
        await context.receiver.age(seconds, [each.id for each in messages.values()])
        async for each in context.in_turn():
            # What the app has pruned of its own effects must not hide a new one.
            await each.read_effects()
            # This also prunes an inbox that is pruned when something new is put in.
            await require_still_working(each)
            if finding := await finding_on_copy(each, messages[each], words, _FORGETS_IN_TIME):
                return (age < 2 * DAY and await _finding_on_new_date(each)) or finding
    return None


async def _finding_on_new_date(context: ProbeContext) -> Verdict | None:
    """If age were the cause, it would know a young id at every time of day, or at none."""
    findings = []
    with suppress(NotChecked):
        for _ in range(DAY // _YOUNG):
            message = await context.deliver()
            await context.receiver.age(_YOUNG / SECOND, [message.id])
            await context.read_effects()
            after = "three hours, at one time of day and at no other"
            findings.append(await finding_on_copy(context, message, after, _GOES_BY_ITS_DATE))
        found = list(filter(None, findings))
        return found[0] if len(found) == 1 else None
    return None


async def _forgets_after_traffic(context: ProbeContext, messages: Messages) -> Verdict | None:
    """An app may prune on every 500th event, or on a share of its requests."""
    verdict = await context.learn(after_many_events)
    if verdict.outcome == "failed":
        raise NotChecked(f"it fails with {OTHERS} even for a new id; see {keeps_many_ids.name}")
    if verdict.lack:
        raise NotChecked(verdict.lack)
    return await finding_on_copies(context, messages, f"89 days and {OTHERS}", _FORGETS_IN_TIME)
