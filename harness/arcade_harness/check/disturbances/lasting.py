"""Faults that last: time passes for the app while a store is down, or while a step is held."""

from itertools import accumulate
from typing import ClassVar

from arcade_emulator.protocol.deliveries import RETRY_DELAYS
from arcade_emulator.protocol.times import SECOND
from arcade_harness.check.disturbances.base import Disturbance
from arcade_harness.check.disturbances.delivery import HeldDelivery
from arcade_harness.check.disturbances.races import Pause, RaceWithCopy
from arcade_harness.check.disturbances.store_failures import Cut
from arcade_harness.check.history.judge import Judgement
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.report import bugs
from arcade_harness.check.report.verdicts import Harm
from arcade_harness.processes.held_step import ARCADE_TIMEOUT

_RETRY_SECONDS = list(accumulate(delay // SECOND for delay in RETRY_DELAYS))
# A pause ends once for each stop of the clock, so a worker gets to try this often in an outage.
_STOPS = [*range(3, 61, 3), *range(360, 3601, 360)]


class MinuteOfOutage(Disturbance):
    mark = "the store failed from here on, for a minute"
    is_at_one_place = False
    seconds: ClassVar[int] = 60
    parts = [Cut]
    loss_with_no_retry = bugs.GIVES_UP

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.let_answer_out()
        with delivery.store_failing(self.status):
            await delivery.release("cut")
            now = 0
            for moment in sorted({*_STOPS, *_RETRY_SECONDS}):
                is_acknowledged = await delivery.is_acknowledged()
                is_retry = moment in _RETRY_SECONDS and not is_acknowledged
                # Until it has answered with a 2xx, only Arcade tries again.
                if moment <= self.seconds and (
                    is_acknowledged or is_retry or moment == self.seconds
                ):
                    await delivery.pass_time(moment - now)
                    now = moment
                    if is_retry:
                        delivery.send_retry()
            delivery.note_end_of_outage()


class HourOfOutage(MinuteOfOutage):
    mark = "the store failed from here on, for an hour"
    seconds = 3600
    is_loss_a_choice = True
    parts = [MinuteOfOutage]
    loss = Harm(
        "it outlasts an outage of a minute, but gives the event up within an hour",
        "if such events go to a dead-letter queue that somebody watches, none. Otherwise go on "
        "trying",
        "gives an event up within an hour",
    )


class Stall(Disturbance):
    mark = "held here for 22 s, as by a slow store, while the attempt timed out and its retry came"
    in_a_scenario = "stall: {at: $step, seconds: 22s}"
    is_at_one_place = False
    parts = [Pause, RaceWithCopy]
    loss = Harm(
        "a slow store makes it, or its worker, drop the event",
        f"treat a timeout as a failure that is tried again; {bugs.ONE_TRANSACTION}",
        "drops an event whose step is slow",
    )

    async def disturb(self, delivery: HeldDelivery) -> None:
        await delivery.let_answer_out()
        await delivery.pass_time(ARCADE_TIMEOUT)
        has_timed_out = delivery.time_out()
        await delivery.pass_time(_RETRY_SECONDS[0])
        if has_timed_out or not await delivery.is_acknowledged():
            await delivery.wait_until_blocked(delivery.send_retry())
        await delivery.pass_time(2)
        await delivery.release("pass")

    def harm_of_repeat(self, plan: StepPlan, judgement: Judgement, at_most_once: bool) -> Harm:
        fix = (
            "make the last write conditional on still holding the lease, in one "
            "transaction with the work"
        )
        if plan.makes_calls:
            across = super().harm_of_repeat(plan, judgement, at_most_once).fix
            fix += f". That is enough if the work is in the lease's own store. If not: {across}"
        return Harm(
            "a lease runs out under its holder, so the retry or another worker does the work too",
            fix,
            "works on after its lease has run out",
        )
