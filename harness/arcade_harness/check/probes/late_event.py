"""The probe of order: however a story's events arrive, the state must end as it does in order."""

from collections.abc import Iterable

from arcade_emulator.protocol.event_types import ACCOUNT_TYPES, CREATED
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.probes.definition import probe
from arcade_harness.check.report.verdicts import (
    NotChecked,
    RateLimited,
    Verdict,
    not_checked,
    passed,
)
from arcade_harness.check.stories import findings, plays
from arcade_harness.check.stories.event_times import EventTimes
from arcade_harness.check.stories.findings import quoted
from arcade_harness.check.stories.player import Player, Refused
from arcade_harness.check.stories.plays import Play
from arcade_harness.check.stories.subjects import Account, NewThing, Subject
from arcade_harness.inputs.arguments import option
from arcade_harness.inputs.target import Target

_IF_IT_ASKS = (
    "The check must not change that account at the emulator. If the app asks the emulator for its "
    "status, give data with a user who has no account there"
)


def _needs_state(context: ProbeContext) -> Lack | None:
    return None if context.target.state or context.target.stories else Lack.of_option("state")


def _has_accounts(events: Iterable[Target | ProbeContext]) -> bool:
    return any(each.event_type in ACCOUNT_TYPES for each in events)


def _needs_a_story(context: ProbeContext) -> Lack | None:
    return None if _has_accounts(context.types) else _needs_state(context)


@probe(_needs_state, applies_if=_needs_a_story, moves_clock=True, is_for_all_types=True)
async def late_event(context: ProbeContext) -> Verdict:
    # Which of these events count as effects is the receiver's own affair.
    search = _Search(context := await context.with_no_effects())
    context.patience.note_effect()
    if context.receiver.app.host.relays:
        await context.session.in_background(context.receiver.app.timekeeper.learn_polls())
    stories = context.target.checked_stories
    has_own_history = context.target.state or any(_has_accounts(each.events) for each in stories)
    if _has_accounts(context.types) and not has_own_history:
        search.doubts.append(f"the history of an account needs {option('state')}")
    try:
        for story in stories:
            if failure := await search.failure_of(await NewThing.of(context, story)):
                return failure
        return (
            context.target.state and await _account_failure(context, search)
        ) or search.verdict()
    finally:
        await search.times.leave_the_second()


async def _account_failure(context: ProbeContext, search: "_Search") -> Verdict | None:
    account = await Account.of(context)
    try:
        # A receiver may follow only the accounts that it was told of. Others may refuse this.
        created = account.change(CREATED, *await search.times.seconds_apart(1))
        await context.send(created, should_take_effect=False)
        await context.patience.let_work_end()
        stories = account.stories()
        if CREATED not in stories[-1].types:
            search.notes.add("a late `created` was not tried, since the data names one connection")
        for story in stories:
            doubts = len(search.doubts)
            failure = await search.failure_of(story, is_optional=CREATED in story.types)
            if account.emulated.is_fixed and (failure or search.doubts[doubts:]):
                seen = (
                    failure.detail.partition("\nIn production")[0] if failure else search.doubts[-1]
                )
                raise NotChecked(f"{seen}. {_IF_IT_ASKS}")
            if failure:
                return failure
            if search.doubts[doubts:]:
                hint = f"; {option('state')} must show the account of {account.user}"
                search.doubts[-1] += hint if story is stories[0] else ""
                break
    finally:
        account.emulated.leave_as_found()
    return None


class _Search:
    """Looks for a play after which the state is wrong.

    Events are a millisecond apart, which takes no waiting. A play that ends wrong is repeated
    with whole seconds, which tells a missing guard from one that only drops the fraction.
    """

    def __init__(self, context: ProbeContext) -> None:
        self._context, self.times = context, EventTimes(context)
        self._whole_seconds = self._has_overlapped = False
        self._warning: Verdict | None = None
        self.doubts: list[str] = []
        """Why there can be no pass, although there is no finding."""
        self.notes: set[str] = set()
        """What a pass says of the parts that cannot be tried on every receiver."""

    def verdict(self) -> Verdict:
        # A warning passes a strict check, so it must not stand in for a verdict that is lacking.
        if self.doubts:
            return not_checked(Lack(self.doubts[0]))
        holds = "in every order and with repeats, the state ends as it does in order"
        if self._has_overlapped:
            holds += ", also with an event held at each step that a relay saw"
        else:
            lack = self._context.receiver.why_no_steps()
            why = (
                lack.text
                if lack
                else "the other always waited; two processes of the app may overlap"
            )
            self.notes.add(f"no event was held while another passed, since {why}")
        return self._warning or passed("; ".join([holds, *sorted(self.notes)]), bool(self.notes))

    async def failure_of(self, subject: Subject, is_optional: bool = False) -> Verdict | None:
        player = Player(self._context, subject, self.times)
        story = Play(tuple(range(len(subject.types)))).words(subject.types)
        try:
            return await self._search(player, story)
        except RateLimited:
            raise
        except NotChecked as reason:
            if is_optional:
                self.notes.add(f"a late `created` was not tried, since {reason}")
            else:
                self.doubts.append(f"of {story}: {reason}")
            return None
        finally:
            self._has_overlapped |= player.was_overtaken

    async def _search(self, player: Player, story: str) -> Verdict | None:
        subject, state = player.subject, await player.one_at_a_time()
        if subject.expect not in (None, state):
            state = await self._steady_state(player)
        if len(set(player.states)) == 1:
            raise NotChecked(f"the state stayed {quoted(state)} all the while")
        if subject.expect is not None and subject.expect != state:
            got = f"the state {quoted(state)}, where {quoted(subject.expect)} is expected"
            return findings.UNEXPECTED.failed(story, got)
        candidates = plays.every_order(len(subject.types))
        if not self._context.receiver.why_no_steps():
            candidates += plays.overlaps(player.steps, subject.pairs)
        for number, play in enumerate(candidates, 1):
            self._context.progress.show_part("order", number, len(candidates))
            if await self._ends_wrong(player, play) and (
                found := await self._explain(player, play)
            ):
                return found
        return None

    async def _ends_wrong(self, player: Player, play: Play) -> bool:
        try:
            return await player.wrong_state_after(play, self._whole_seconds) is not None
        except Refused:
            if self._whole_seconds:
                raise
        # It may refuse any time that has a fraction, which is the finding of `time_formats`.
        self._whole_seconds = True
        self.notes.add("events within one second were not all accepted")
        await player.one_at_a_time()
        return await self._ends_wrong(player, play)

    async def _explain(self, player: Player, play: Play) -> Verdict | None:
        """For a play that has ended wrong once. Returns only a failure, as that ends the search."""
        types = player.subject.types
        if (state := await self._wrong_twice(player, play, whole_seconds=True)) is not None:
            return findings.failure(play, types, state, player.states[-1])
        if not self._whole_seconds:
            state = await self._wrong_twice(player, play, whole_seconds=False)
        if state is None:
            words = play.words(types)
            self.doubts.append(f"the state was wrong after {words}, but not when that was repeated")
        else:
            expected = quoted(player.states[-1])
            self._warning = findings.WHOLE_SECONDS.warning(
                f"within one second, {play.words(types)}",
                f"the state {quoted(state)}, where a second apart it was {expected}",
            )
            self._whole_seconds = True
            await player.one_at_a_time()
        return None

    async def _wrong_twice(self, player: Player, play: Play, whole_seconds: bool) -> str | None:
        """The wrong state, if it comes twice, and each time after events in order have worked."""
        for _ in range(2):
            await self._steady_state(player)
            if (state := await player.wrong_state_after(play, whole_seconds)) is None:
                break
        return state

    async def _steady_state(self, player: Player) -> str:
        """The first may have been read while the receiver was still at other work."""
        for _ in range(2):
            if player.states[-1] == await player.one_at_a_time():
                return player.states[-1]
        raise NotChecked(
            "the state ends otherwise each time, even in order; leave times and counters out of it"
        )
