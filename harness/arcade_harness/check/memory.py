"""Probes of the inbox's memory: an id is still known after a restart, and months later."""

from contextlib import ExitStack

from arcade_emulator.protocol.times import DAY, HOUR, SECOND
from arcade_harness.arguments import for_caller, option
from arcade_harness.check import own_process
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.deduplication import duplicate_effect
from arcade_harness.check.message import Message
from arcade_harness.check.probe import needs_effects, needs_passed, probe
from arcade_harness.check.scheduled_jobs import run_rare_jobs
from arcade_harness.check.time_passing import (
    expire_keys,
    how_to_share_the_clock,
    redis_beyond_clock,
    require_still_working,
)
from arcade_harness.check.verdicts import Harm, NotChecked, Verdict, describe, passed
from arcade_harness.processes.family import is_alive
from arcade_harness.relay.peer import Peer

_AGES = ((28 * HOUR, "28 hours"), (89 * DAY, "89 days"))
# This holds the first of a month, wherever it begins.
_LAST_PART_SECONDS = 34 * DAY / SECOND
_FORGETS_AT_RESTART = Harm(
    "it keeps ids in memory, so after a deploy every retry does the work again",
    "keep each webhook-id in a store that outlives the process, beside the handler's work",
)
_FORGETS_IN_TIME = Harm(
    "it forgets ids too soon: retries go on for 28 hours and recovery for 90 days",
    "keep each webhook-id for more than 90 days",
)


async def require_started_app(context: ProbeContext) -> None:
    if not await context.app.can_be_crashed():
        how = for_caller(command="--start", python="start=")
        raise NotChecked(f"needs an app that it can kill and start again: give {how}")


@probe(needs_effects, needs_passed(duplicate_effect))
async def survives_restart(context: ProbeContext) -> Verdict:
    await require_started_app(context)
    message = await context.deliver()
    await context.app.restart()
    # A count that the app keeps in memory has begun again.
    context.count = await context.require_effects().read()
    await context.deliver()
    finding = await _send_again(context, message, "a restart", _FORGETS_AT_RESTART)
    return finding or passed("an id is still known after the app was killed and started again")


@probe(needs_effects, needs_passed(duplicate_effect), moves_clock=True)
async def remembers_ids(context: ProbeContext) -> Verdict:
    in_test = context.client.shares_clock
    if not (in_test or context.app.host.programs or await redis_beyond_clock(context)):
        raise NotChecked(f"needs a receiver on our clock: {how_to_share_the_clock()}")
    with ExitStack() as watching:
        peers, sqlite_follows = set[Peer](), True
        if in_test:
            peers = watching.enter_context(own_process.noting_peers())
            sqlite_follows = watching.enter_context(own_process.sqlite_on_pythons_clock())
        message, processes = await context.deliver(), await context.app.processes()
        finding = await _forgets_with_age(context, message)
    was_replaced = not all(map(is_alive, processes))
    if finding and (not was_replaced or survives_restart.has_passed(context)):
        return finding
    if held_back := context.app.guard_doubts():
        raise NotChecked(f"no id was seen to be forgotten, but {held_back[0]}")
    if was_replaced:
        raise NotChecked(
            "a process of the app ended at a jump, and its memory and its jobs with it. Turn off "
            "the timeout or the watchdog that ends it"
        )
    doubts = await _doubts(context, peers)
    if not sqlite_follows:
        doubts.append("SQLite's own 'now' keeps real time in this build of Python")
    if doubts:
        raise NotChecked(
            f"no id was seen to be forgotten, but {'; '.join(doubts)}. "
            f"For a verdict, {how_to_share_the_clock(await context.app.can_be_crashed())}"
        )
    return passed(f"an id is still known after 28 hours and 89 days; {_what_ran(context)}")


async def _forgets_with_age(context: ProbeContext, message: Message) -> Verdict | None:
    age = 0
    for wanted_age, words in _AGES:
        seconds, age = (wanted_age - age) / SECOND, wanted_age
        await _advance_with_jobs(context, seconds)
        await expire_keys(context, seconds, [message.id])
        # This also prunes an inbox that is pruned when something new is put in.
        await require_still_working(context)
        if finding := await _send_again(context, message, words, _FORGETS_IN_TIME):
            return finding
    return None


async def _advance_with_jobs(context: ProbeContext, seconds: float) -> None:
    """The jobs of a started app run near the end, when the id is old."""
    last_part = min(seconds, _LAST_PART_SECONDS)
    if last_part < seconds:
        await context.advance(seconds - last_part)
        await run_rare_jobs(context, last_part)
    await context.advance(last_part)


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


async def _doubts(context: ProbeContext, noted_peers: set[Peer]) -> list[str]:
    survey = await context.app.survey()
    if not context.client.shares_clock:
        not_started = [] if survey.runs_receiver else ["the receiver keeps real time"]
        return not_started + survey.clock_doubts()
    doubts = survey.clock_doubts(noted_peers | survey.own_peers())
    for driver in own_process.unseen_drivers({store.protocol for store in context.app.host.stores}):
        doubts.append(f"{driver} is loaded, and {option('stores')} does not name its store")
    if not _runs_outside_jobs(context):
        doubts.append(
            "an app inside the test runs no timer of its own, so give its periodic job as "
            "cleanup= or attach its scheduler"
        )
    return doubts


def _runs_outside_jobs(context: ProbeContext) -> bool:
    return context.app.has_cleanup(context.target) or context.session.has_attached_scheduler


def _what_ran(context: ProbeContext) -> str:
    if context.client.shares_clock:
        return "its jobs ran, but caches that expire by the monotonic clock were not tested"
    if _runs_outside_jobs(context):
        return "every process felt the jumps, and the clean-up ran after each"
    return (
        "every process felt the jumps, but no outside job was run, and a scheduler's job at an "
        f"unusual time may not have been ({option('cleanup')})"
    )
