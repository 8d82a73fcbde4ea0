"""A service that the handler calls answers with an error, or never answers."""

import asyncio

from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.disturbances.lasting import HourOfOutage, MinuteOfOutage
from arcade_harness.check.disturbances.store_failures import Cut
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import Harm
from arcade_harness.processes.programs.connections import titles_of_lasting_processes
from arcade_harness.processes.programs.program import Program


class Answer503(Disturbance):
    mark = "the service answered 503 here"
    in_a_scenario = "answer: {at: $step, status: 503}"
    status = 503
    parts = [Cut]
    loss_with_no_retry = bugs.IGNORES_STATUS

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.answer(self.status)


class Answer429(Answer503):
    mark = "the service answered 429 here, with Retry-After"
    in_a_scenario = "answer: {at: $step, status: 429}"
    status = 429


class MinuteOf503(MinuteOfOutage):
    mark = "the service answered 503 from here on, for a minute"
    status = 503
    parts = [Answer503]


class MinuteOf429(MinuteOfOutage):
    mark = "the service answered 429 from here on, for a minute"
    status = 429
    parts = [Answer429]


class HourOf503(HourOfOutage):
    mark = "the service answered 503 from here on, for an hour"
    status = 503
    parts = [MinuteOf503]


class HourOf429(HourOfOutage):
    mark = "the service answered 429 from here on, for an hour"
    status = 429
    parts = [MinuteOf429]


class NoAnswer(Disturbance):
    mark = "this request was never answered, and another event came"
    in_a_scenario = "stall: {at: $step}"
    is_at_one_place = False
    is_endless = True
    other_events = 1
    parts = [Cut]
    loss = refusal = Harm(
        "the call has no timeout, so one request that hangs holds events up until a restart",
        "give each call a timeout, and try the event again after it",
        "waits for ever for a call",
    )

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.let_answer_out()
        programs, is_in_request = await delivery.holders(), not delivery.answered_first
        delivery.hold_for_good(await asyncio.to_thread(_doubt_of, programs, is_in_request))
        await delivery.wait_for_answers()
        delivery.send_others(1)


def _doubt_of(programs: list[Program], is_in_request: bool) -> Lack | None:
    """Why a timeout that the app does have may not have felt the clock."""
    if any(each.has_socket_timeout for each in programs):
        return Lack("it sets SO_RCVTIMEO, a timeout that keeps real time", is_final=True)
    if is_in_request and "gunicorn" in " ".join(titles_of_lasting_processes(programs).values()):
        return Lack("gunicorn's own timeout is turned off here; give the call a timeout of its own")
    return None
