"""Probes of the inbox's memory: an id is still known after a restart, and months later."""

from arcade_emulator.protocol.times import DAY, HOUR, SECOND
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.entries import Killed
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.message import Message
from arcade_harness.check.probes.deduplication import duplicate_effect
from arcade_harness.check.probes.definition import needs_effects, needs_passed, probe
from arcade_harness.check.report.verdicts import Harm, NotChecked, Verdict, describe, passed

_AGES = ((28 * HOUR, "28 hours"), (89 * DAY, "89 days"))
_FORGETS_AT_RESTART = Harm(
    "it keeps ids in memory, so after a deploy every retry does the work again",
    "keep each webhook-id in a store that outlives the process, beside the handler's work",
)
_FORGETS_IN_TIME = Harm(
    "it forgets ids too soon: retries go on for 28 hours and recovery for 90 days",
    "keep each webhook-id for more than 90 days",
)


def needs_killable_app(context: ProbeContext) -> Lack | None:
    return context.receiver.why_not_killable()


@probe(needs_effects, needs_passed(duplicate_effect), needs_killable_app)
async def survives_restart(context: ProbeContext) -> Verdict:
    message = await context.deliver()
    await context.receiver.restart()
    if context.history[-1] != Killed(was_seen_down=True):
        raise NotChecked("its port stayed open when it was killed, so something else serves it")
    # A count that the app keeps in memory has begun again.
    await context.count_now()
    await context.deliver()
    finding = await _send_again(context, message, "a restart", _FORGETS_AT_RESTART)
    return finding or passed("an id is still known after the app was killed and started again")


@probe(needs_effects, needs_passed(duplicate_effect), moves_clock=True)
async def remembers_ids(context: ProbeContext) -> Verdict:
    async with context.receiver.watching_age() as doubts:
        finding = await _forgets_with_age(context, await context.deliver())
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
    return passed(
        f"an id is still known after 28 hours and 89 days; {context.receiver.what_aged()}"
    )


async def _forgets_with_age(context: ProbeContext, message: Message) -> Verdict | None:
    age = 0
    for wanted_age, words in _AGES:
        seconds, age = (wanted_age - age) / SECOND, wanted_age
        await context.receiver.age(seconds, [message.id])
        # This also prunes an inbox that is pruned when something new is put in.
        await context.require_still_working()
        if finding := await _send_again(context, message, words, _FORGETS_IN_TIME):
            return finding
    return None


async def _send_again(
    context: ProbeContext, message: Message, after: str, harm: Harm
) -> Verdict | None:
    sent = f"the same id after {after}"
    answer = await context.send_with_retries(message)
    if await context.events_acted_on(0) > 0:
        return harm.failed(sent, f"{describe(answer)}, and a second effect")
    if not answer.succeeded:
        raise NotChecked(f"{sent} got {describe(answer)}, which does not show that it is known")
    return None
