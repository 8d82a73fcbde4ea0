"""Probes of a handler that fails once: the event must still take effect, and only once."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractContextManager, AsyncExitStack, asynccontextmanager, suppress
from dataclasses import replace

from arcade_emulator.protocol.deliveries import RETRY_DELAYS
from arcade_emulator.protocol.times import SECOND
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.races import CopyThenCut
from arcade_harness.check.disturbances.store_failures import Cut, FailAttempt
from arcade_harness.check.history import judge
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.message import Message
from arcade_harness.check.history.plan import Place
from arcade_harness.check.probes.concurrency import AT_ONCE, concurrent_duplicates, rounds
from arcade_harness.check.probes.deduplication import distinct_events, duplicate_effect
from arcade_harness.check.probes.definition import (
    needs_effects,
    needs_no_failure,
    needs_passed,
    probe,
    uses_outcome_of,
)
from arcade_harness.check.probes.each_step import judgements_of, plan_of, verdict_on
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import NotChecked, RateLimited, Verdict, describe, passed
from arcade_harness.inputs.arguments import option

_SENT = "a delivery while the handler was broken"


def _needs_a_way_to_break(context: ProbeContext) -> Lack | None:
    if context.target.break_handler:
        return None
    if lack := context.receiver.why_no_steps():
        text = f"needs {option('break_handler')}" + (
            "" if lack.is_final else f", since {lack.text}"
        )
        return Lack(text, ("break_handler", *lack.options))
    if distinct_events.has_failed(context) or duplicate_effect.has_failed(context):
        return Lack("distinct_events and duplicate_effect have to pass first")
    return None


@probe(_needs_a_way_to_break, needs_effects, moves_clock=True)
async def failure_is_reported(context: ProbeContext) -> Verdict:
    if not context.target.break_handler:
        return await _by_relay(
            context, Cut, _is_about_the_answer, "a failed handler gets no 2xx, or is made up for"
        )
    _, answer = await _send_while_broken(context)
    if not answer.succeeded:
        await context.events_acted_on(0)
        return passed(
            f"a failed handler gets {answer.status_code or 'no answer'}, so Arcade retries"
        )
    if await _recovers_by_itself(context):
        return passed("it answers first, and makes up for a failed handler by itself")
    harm = replace(
        bugs.HIDES_FAILURE,
        production=(
            "it answers 2xx when the handler failed, so Arcade never retries and the event is lost"
        ),
        fix="answer 500 when the handler fails, or store the event and retry it yourself; if such "
        f"a retry takes longer than was waited, raise {option('effects_wait')}",
    )
    return harm.failed(_SENT, f"{describe(answer)}, and the effect never came")


@probe(
    needs_no_failure(failure_is_reported), _needs_a_way_to_break, needs_effects, moves_clock=True
)
async def retry_after_failure(context: ProbeContext) -> Verdict:
    holds = "the retry after a failed handler takes effect once"
    if not context.target.break_handler:
        return await _by_relay(context, Cut, _was_retried, holds, otherwise=FailAttempt(0))
    message, answer = await _send_while_broken(context)
    if answer.succeeded:
        await _recovers_by_itself(context)
        answer = await context.send_with_retries(message)
        acted = 1 + await context.events_acted_on(0)
    else:
        # A claim on the id may take a while to lapse, and Arcade keeps trying.
        for delay in RETRY_DELAYS if context.receiver.feels_time else [0]:
            await context.receiver.pass_time(delay / SECOND, [message.id])
            if (answer := await context.send_with_retries(message)).succeeded:
                break
        acted = await context.events_acted_on(1)
    if acted == 1 and answer.succeeded:
        return passed(holds)
    if not answer.succeeded and (lack := await context.receiver.why_claims_may_not_lapse()):
        raise NotChecked(
            lack.after(f"the retry got {describe(answer)}, and later ones need time, but")
        )
    sent, got = f"{_SENT}, then its retry", f"{describe(answer)}, and {acted:g} effects"
    if acted > 1:
        return bugs.WORKS_BEFORE_RECORDING.failed(sent, got)
    if not answer.succeeded:
        return bugs.NEVER_RECOVERS.failed(sent, got)
    is_chosen = await _may_choose_loss(context)
    return (
        bugs.chosen_loss().warning(sent, got)
        if is_chosen
        else bugs.RECORDS_ID_FIRST.failed(sent, got)
    )


def _needs_sound_retries(context: ProbeContext) -> Lack | None:
    """A warning of an earlier probe is no reason to leave this one out."""
    for earlier in (failure_is_reported, retry_after_failure):
        if earlier.outcome(context) not in ("passed", "warning"):
            return Lack(f"{earlier.name} has to pass first")
    return None


@probe(
    _needs_a_way_to_break,
    needs_effects,
    uses_outcome_of(failure_is_reported),
    uses_outcome_of(retry_after_failure),
    _needs_sound_retries,
    needs_passed(concurrent_duplicates),
    moves_clock=True,
)
async def copies_during_failure(context: ProbeContext) -> Verdict:
    if not context.target.break_handler:
        holds = "no event is lost when a copy comes and the first then fails"
        return await _by_relay(context, CopyThenCut, lambda each: each.fate != "doubled", holds)
    await context.deliver()
    acknowledged = None
    async with _broken(context):
        for _ in rounds(context, least=2, most=5):
            answers = await context.send_together([context.message()] * AT_ONCE)
            if all(each.status_code == 429 for each in answers):
                raise RateLimited
            if acknowledged := next((each for each in answers if each.succeeded), None):
                await _watch_for_work(context)
                break
    if not acknowledged:
        await context.events_acted_on(0)
        return passed(f"of {AT_ONCE} copies at once, none gets a 2xx while the handler fails")
    if await _recovers_by_itself(context):
        return passed("a copy gets a 2xx, and it makes up for the failed handler by itself")
    sent = f"{AT_ONCE} copies at once while the handler was broken"
    got = f"{describe(acknowledged)} for one of them, and the effect never came"
    is_chosen = await _may_choose_loss(context)
    return (
        bugs.chosen_loss().warning(sent, got)
        if is_chosen
        else bugs.ACCEPTS_COPY_TOO_SOON.failed(sent, got)
    )


async def _by_relay(
    context: ProbeContext,
    kind: type[Disturbance],
    concerns: Callable[[Judgement], bool],
    holds: str,
    otherwise: Disturbance | None = None,
) -> Verdict:
    """A relay fails the handler by cutting a step. `otherwise` is tried if no cut concerns us."""
    plan = await plan_of(context)
    judgements = await judgements_of(
        context, [*map(kind, plan.within_limit(plan.statements))], concerns
    )
    if not judgements and otherwise and plan.steps:
        judgements = await judgements_of(context, [otherwise], concerns)
    return verdict_on(context, plan, plan.statements, judgements, f"{holds}, whichever step fails")


async def _may_choose_loss(context: ProbeContext) -> bool:
    """Only an effect in a second system leaves that choice. Where steps are seen, they tell."""
    if not context.target.at_most_once or context.receiver.why_no_steps():
        return context.target.at_most_once
    plan = await plan_of(context)
    calls = [index for index in plan.everywhere if plan.is_before_call(Place(index))]
    # With two writes to the first system before the call, the broken one may be the second.
    return bool(calls) and sum(step.may_last for step in plan.steps[: calls[0]]) == 1


def _is_about_the_answer(judgement: Judgement) -> bool:
    """What becomes of a retry, and a second effect, are the next probe's subject."""
    return judgement.fate == "once" or (
        judgement.first_answer.succeeded and judgement.fate != "doubled"
    )


def _was_retried(judgement: Judgement) -> bool:
    return not judgement.first_answer.succeeded


@asynccontextmanager
async def _broken(context: ProbeContext) -> AsyncIterator[None]:
    assert context.target.break_handler
    breaker = context.target.break_handler()
    if isinstance(breaker, AbstractContextManager):
        with breaker:
            yield
        return
    dispatcher, stack = context.session.dispatcher, AsyncExitStack()
    await dispatcher.run(stack.enter_async_context(breaker))
    try:
        yield
    finally:
        await dispatcher.run(stack.aclose())


async def _send_while_broken(context: ProbeContext) -> tuple[Message, PostResult]:
    await context.deliver()
    message = context.message()
    async with _broken(context):
        answer = await context.send(message)
        if answer.succeeded:
            await _watch_for_work(context)
    return message, answer


async def _watch_for_work(context: ProbeContext) -> None:
    """A receiver that works after it answers has to meet the broken handler too."""
    effects = context.require_effects()
    await context.session.sleep(effects.quiet_seconds)
    before = count = judge.last_count(context.history)
    # What breaks the handler may break the counting.
    with suppress(Exception):
        count = await effects.read()
    if count > before:
        raise NotChecked("the event took effect although the handler was to be broken")


async def _recovers_by_itself(context: ProbeContext) -> bool:
    """Its own retry may wait for time to pass, or for the next request."""
    if context.receiver.feels_time:
        await context.receiver.pass_hours()
    await context.send_with_retries(context.message())
    return await context.events_acted_on(2) >= 2
