"""Whether an app still handles a new event after time has passed, and if not, why."""

from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.message import Message
from arcade_harness.check.report.verdicts import Found, Harm, describe
from arcade_harness.check.trials.recovery import pass_hours

_CACHE_EXPIRES = Harm(
    "something that it has cached, such as a token or a connection, expires while it runs",
    "renew it before it expires, or when it is refused, and then try the event again",
    "keeps something that expires",
)


async def require_still_working(context: ProbeContext) -> None:
    """Raises if a new event takes no effect. That is the app's fault only if every part of it
    has felt the time, and a restart cures it."""
    receiver = context.receiver
    await context.take_turn()
    await context.finish_earlier_events()
    start, message = len(context.history), context.message()
    if not (problem := await _problem_of(context, message, start)):
        return
    if not (receiver.why_not_killable() or await receiver.may_have_part_on_real_time()):
        # An app may renew what has expired only after an error, and try again later.
        await pass_hours(context)
        if not await _problem_of(context, message, start):
            return
        cure = "the next event took effect"
        if has_stopped := await problem_of_new_event(context):
            await receiver.restart()
            cure = "only a restart cured it"
        is_cured = not (has_stopped and await problem_of_new_event(context))
        if (
            is_cured
            and (has_stopped or "service" in context.callees)
            and not receiver.app.guard_doubts()
        ):
            context.stopped = "it stops working when time has passed"
            sent = "a plain event, after time had passed with no restart"
            raise Found(_CACHE_EXPIRES.failed(sent, f"{problem}, also hours later; {cure}"))
    raise await receiver.stopped_after_jump(problem)


async def problem_of_new_event(context: ProbeContext) -> str:
    """What a plain event gets if it does not work, and otherwise nothing."""
    if context.counts_effects:
        await context.read_effects()
    return await _problem_of(context, context.message(), len(context.history))


async def _problem_of(context: ProbeContext, message: Message, start: int) -> str:
    """Sends it, unless it has been accepted."""
    accepted = [each.answer for each in context.accepted if each.message is message]
    answer = accepted[0] if accepted else await context.send_with_retries(message)
    if not answer.succeeded:
        return describe(answer)
    is_lost = context.counts_effects and (await context.outcome(start)).lost
    return f"{answer.status_code}, and no effect" if is_lost else ""
