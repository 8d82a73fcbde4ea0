"""The probes of different events that overlap: each takes effect once, and with its own data."""

import json

from arcade_emulator.protocol.times import SECOND
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.races import RaceWithOtherEvent
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.outcome import Outcome
from arcade_harness.check.probes.concurrency import AT_ONCE, require_overlap, rounds, send_again
from arcade_harness.check.probes.definition import probe
from arcade_harness.check.probes.each_step import (
    NEEDS_OF_A_TRIAL,
    judgements_of,
    plan_of,
    verdict_on,
)
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import Harm, NotChecked, Verdict, passed
from arcade_harness.inputs.arguments import for_caller, option
from arcade_harness.inputs.samples import has_unique


def _needs_marked_effects(context: ProbeContext) -> Lack | None:
    if not has_unique(context.data):
        data = context.data.load()
        key = next((key for key in data if key.lower().endswith("id")), None) or "order_id"
        mark = "{{unique}}" if isinstance(data.get(key), str) else "{{unique:int}}"
        line = for_caller(command="data: ", python="data=") + json.dumps(data | {key: mark})
        return Lack(f"all events have the same data; mark a value that the effect holds: {line}")
    if not context.ledger.shows_marks(of_data=True):
        return Lack(
            "no effect shows a mark from its event's data. Let the source give one item for each "
            f"effect, with that value, as {option('effects_sql')} does with SELECT * FROM paid. "
            "A plain counter cannot",
            is_final=True,
        )
    return None


@probe(*NEEDS_OF_A_TRIAL, _needs_marked_effects, moves_clock=True)
async def own_data(context: ProbeContext) -> Verdict:
    sent, outcome = await context.learn(_overlap_events)
    if outcome.is_mixed:
        return bugs.MIXES_EVENTS.failed(sent, f"a 2xx for each, and {outcome}")
    holds = f"each effect has its own event's data, after {sent}"
    if not context.receiver.why_no_steps():
        plan = await plan_of(context)
        races = [*map(RaceWithOtherEvent, plan.within_limit(plan.statements))]
        # Any other finding is for `race_at_each_step`, unless that will not get to run.
        findings = await judgements_of(
            context, races, lambda each: each.fate == "mixed" or bool(context.stopped)
        )
        if findings:
            return verdict_on(context, plan, None, findings, holds)
        holds += ", and with one held at each step"
    if outcome.lost:
        raise NotChecked(f"there was {outcome}, which may have gone to another event")
    await require_overlap(context)

    async def count_lacking_data() -> int:
        await context.read_effects()
        now = context.ledger.outcome(outcome.span[0])
        return 0 if now.lost else sum(each.effects for each in now.lacking_data)

    if await context.patience.wait_in_real_time(count_lacking_data, context.patience.seconds):
        words = context.ledger.outcome(outcome.span[0]).lacking_data[0].words("without its data")
        raise NotChecked(f"{words}, though that of the first event held it. Look at those effects")
    return passed(holds)


# It follows `own_data`, which gives the better cause where both would fail.
@probe(*NEEDS_OF_A_TRIAL, moves_clock=True)
async def concurrent_events(context: ProbeContext) -> Verdict:
    sent, outcome = await context.learn(_overlap_events)
    got = f"a 2xx for each, and {outcome}"
    if outcome.is_mixed:
        return bugs.MIXES_EVENTS.failed(sent, got)
    if outcome.lost:
        return bugs.LOSES_UPDATES.failed(sent, got)
    twice = Harm("events that overlap make it do some work twice", bugs.LOSES_UPDATES.fix)
    if failure := context.failure_of_extra(twice, outcome, sent, got):
        return failure
    await require_overlap(context)
    return passed(f"{sent}, all took effect")


async def _overlap_events(context: ProbeContext) -> tuple[str, Outcome]:
    """Returns words for what was sent, and its outcome."""
    events = 0
    for _ in rounds(context, least=1, most=4, effects_in_each=AT_ONCE):
        events += AT_ONCE
        # They share one time, so that a guard against late events has none to ignore.
        now = context.client.now() * SECOND
        messages = [context.message(at=now) for _ in range(AT_ONCE)]
        for message, answer in zip(messages, await context.send_together(messages), strict=True):
            if not answer.succeeded:
                await send_again(context, message)
    return f"{events} different events, {AT_ONCE} at once", await context.outcome()
