"""The probe of order: an event that comes late must not overwrite what a newer one has said."""

from arcade_emulator.protocol.event_types import ACCOUNT_TYPES, EXPIRED, RECONNECTED
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.plan import StepPlan
from arcade_harness.check.probes.definition import probe
from arcade_harness.check.probes.order import findings, plays
from arcade_harness.check.probes.order.account import IF_IT_ASKS, Account, quoted
from arcade_harness.check.probes.order.plays import Play
from arcade_harness.check.report.verdicts import NotChecked, RateLimited, Verdict, passed
from arcade_harness.inputs.arguments import option


def _needs_state(context: ProbeContext) -> Lack | None:
    return None if context.target.state else Lack.of_option("state")


def _needs_accounts(context: ProbeContext) -> Lack | None:
    return None if context.event_type in ACCOUNT_TYPES else _needs_state(context)


@probe(_needs_state, applies_if=_needs_accounts, moves_clock=True)
async def late_event(context: ProbeContext) -> Verdict:
    account = await Account.of(context)
    try:
        await account.introduce()
        await account.learn_texts()
        return await _Search(context, account).verdict()
    finally:
        await account.finish()
        # Which of these events count as effects is the receiver's own affair.
        if context.counts_effects:
            await context.outcome()


class _Search:
    """Looks for a play after which the state is wrong.

    Events are a millisecond apart, which takes no waiting. A play that ends wrong is repeated
    with whole seconds, which tells a missing guard from one that only drops the fraction.
    """

    def __init__(self, context: ProbeContext, account: Account) -> None:
        self._context = context
        self._account = account
        self._whole_seconds = False
        self._warning: Verdict | None = None
        self._doubt = ""
        """Why there can be no pass, although there is no finding."""
        self._notes: list[str] = []
        """What a pass says of the parts that cannot be tried on every receiver."""

    async def verdict(self) -> Verdict:
        failure = (
            await self._first_failure(plays.LATER_EVENTS)
            or await self._hold_at_each_step()
            or await self._create_late()
        )
        if failure:
            return failure
        # A warning passes a strict check, so it must not stand in for a verdict that is lacking.
        if self._doubt:
            raise NotChecked(self._doubt)
        if self._warning:
            return self._warning
        holds = "in every order, the state ends as the newest event left it"
        return passed("; ".join([holds, *self._notes]))

    async def _hold_at_each_step(self) -> Verdict | None:
        account, receiver = self._account, self._context.receiver
        untried = "no event was held while a newer one passed"
        if account.texts_vary:
            self._notes.append(f"{untried}, since {_leave_out_times()}")
            return None
        if lack := receiver.why_no_steps():
            self._notes.append(f"{untried}, since {lack.text}")
            return None
        tried = total = 0
        for older, newer in ((EXPIRED, RECONNECTED), (RECONNECTED, EXPIRED)):
            plan = StepPlan(await account.learn_steps(older, self._whole_seconds), answered_after=0)
            steps = [plan.steps[index] for index in plan.within_limit(plan.everywhere)]
            held = [plays.in_order(older, newer, held_at=step) for step in steps]
            account.missed_steps.clear()
            if failure := await self._first_failure(held):
                return failure
            tried, total = tried + len(steps) - len(account.missed_steps), total + len(plan.steps)
        if not tried:
            self._notes.append(f"{untried}, since no relay saw a step of these events")
        elif not account.was_overtaken:
            self._notes.append(
                f"{untried}, since the newer always waited; two processes of the app may overlap"
            )
        else:
            where = "each step that a relay saw" if tried == total else f"{tried} of {total} steps"
            self._notes.append(f"also with the older event held at {where}")
        return None

    async def _create_late(self) -> Verdict | None:
        """This comes last, because the state may not follow the user's new connections."""
        untried = "a late `created` was not tried"
        if self._account.texts_vary:
            self._notes.append(f"{untried}, for the same reason")
        elif not self._account.can_connect_anew:
            self._notes.append(f"{untried}, since the data names one `connection_id`")
        elif not await self._follows_new_connections():
            self._notes.append(f"{untried}, since the state does not follow a new connection")
        else:
            return await self._first_failure(plays.FIRST_EVENTS)
        return None

    async def _follows_new_connections(self) -> bool:
        try:
            for play in plays.FIRST_EVENTS_IN_ORDER:
                if await self._account.wrong_state_after(play, self._whole_seconds) is not None:
                    return False
        except RateLimited:
            raise
        except NotChecked:
            return False
        return True

    async def _first_failure(self, candidates: list[Play]) -> Verdict | None:
        for number, play in enumerate(candidates, 1):
            self._context.progress.show_part("order", number, len(candidates))
            if await self._ends_wrong(play) and (failure := await self._explain(play)):
                return failure
        return None

    async def _ends_wrong(self, play: Play) -> bool:
        try:
            return await self._account.wrong_state_after(play, self._whole_seconds) is not None
        except RateLimited:
            raise
        except NotChecked:
            if self._whole_seconds:
                raise
        # It may refuse any time that has a fraction, which is the finding of `time_formats`.
        self._whole_seconds = True
        self._notes.append("events within one second were not all accepted")
        await self._account.learn_texts()
        return await self._ends_wrong(play)

    async def _explain(self, play: Play) -> Verdict | None:
        """For a play that has ended wrong once. Returns only a failure, as that ends the search."""
        account, texts_varied = self._account, self._account.texts_vary
        if (state := await self._wrong_twice(play, whole_seconds=True)) is not None:
            if account.texts_vary:
                raise NotChecked(_leave_out_times())
            found = account.emulated.found
            if found and account.emulated.is_fixed and found.connection_status != account.status:
                raise NotChecked(f"the state ended as {quoted(state)} after {play}. {IF_IT_ASKS}")
            return findings.failure(play, state, account.texts[account.status])
        if account.texts_vary and not texts_varied:
            # Such a text only shows that a late event changes nothing, which would also hold for
            # a receiver that ignores all events of one second.
            self._whole_seconds = True
            self._notes.append("events within one second were not tried")
            return None
        if not self._whole_seconds:
            state = await self._wrong_twice(play, whole_seconds=False)
        if state is None:
            self._doubt = f"the state was wrong after {play}, but not when that was repeated"
        else:
            expected = account.texts[account.status]
            self._warning = findings.whole_seconds_warning(play, state, expected)
            self._whole_seconds = True
            await account.learn_texts()
        return None

    async def _wrong_twice(self, play: Play, whole_seconds: bool) -> str | None:
        """The wrong state, if it comes twice, and each time after events in order have worked."""
        for _ in range(2):
            await self._account.learn_texts()
            if (state := await self._account.wrong_state_after(play, whole_seconds)) is None:
                break
        return state


def _leave_out_times() -> str:
    return (
        "the state ends otherwise each time, even in order; leave times and counters out of "
        + option("state")
    )
