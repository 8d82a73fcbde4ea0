"""What the check can do to a receiver, and what it cannot be sure of."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from contextlib import AbstractAsyncContextManager, AbstractContextManager, nullcontext
from functools import cached_property

from arcade_emulator.protocol.times import DAY, HOUR, SECOND
from arcade_emulator.transport.sender import PostResult
from arcade_harness.app.running_app import RunningApp, run_cleanup_functions
from arcade_harness.backend.session import Session
from arcade_harness.check.history.entries import History, Jumped, Killed
from arcade_harness.check.history.lack import Lack, waiver
from arcade_harness.check.receivers.client import ProbeClient
from arcade_harness.check.report.verdicts import NotChecked
from arcade_harness.errors import ArcadeError, ProcessFailed
from arcade_harness.inputs.arguments import option
from arcade_harness.inputs.target import Target
from arcade_harness.processes.programs.program import Program
from arcade_harness.processes.stores.redis_expiry import CannotExpire, age_keys
from arcade_harness.processes.stores.store import Store


class Receiver(ABC):
    blocked_seconds = 0.2
    """With no new step for this long, a request is taken to be waiting for another."""

    def __init__(
        self,
        session: Session,
        target: Target,
        client: ProbeClient,
        app: RunningApp,
        history: History,
    ) -> None:
        self._session = session
        self._target = target
        self.client = client
        self.app = app
        """What was started for it. Even beside an app inside the test, that may be a store."""
        self._history = history

    @property
    def has_timers(self) -> bool:
        """Whether we can make its timers fire."""
        return self.client.clock_offset() is not None

    @property
    def feels_time(self) -> bool:
        """Whether its own process can be made to feel that time has passed."""
        return self.client.shares_clock or self.has_timers

    @abstractmethod
    def why_not_killable(self) -> Lack | None: ...

    @abstractmethod
    def how_to_see_steps(self) -> Lack: ...

    @abstractmethod
    async def clock_doubts(self) -> list[Lack]:
        """Each reason why a timer or an expiry that it rests on may not feel a jump."""

    @abstractmethod
    def watching_age(self) -> AbstractAsyncContextManager[list[Lack]]:
        """For the time in which it is aged. Afterwards, the list holds each reason why an id may
        still be known only because something did not feel the time."""

    def how_to_overlap(self, probes: list[str]) -> Lack:
        """`probes` are those that have to be waived if it is to stay as it is."""
        how = "run two processes of it, as `gunicorn --workers 2` and Node's `cluster` do"
        if any(group.sqlite_files for group in self.app.host.groups):
            how += ", with a busy timeout for SQLite"
        return Lack(f"{how}. If production too takes one request at a time, give {waiver(probes)}")

    async def serves_from_one_process(self) -> bool:
        return True

    def how_to_see_tool_calls(self) -> Lack:
        if any(relay.protocol == "arcade" for relay in self.app.host.relays):
            return Lack("it does not call the same tool in every delivery", is_final=True)
        return Lack(
            f"its calls of tools pass no relay: give its command as {option('start')}", ("start",)
        )

    def why_no_steps(self) -> Lack | None:
        host = self.app.host
        return None if host.relays and host.traffic.step_count else self.how_to_see_steps()

    def watching_delivery(self) -> AbstractContextManager[object]:
        """For an undisturbed delivery, from which `unseen_steps` learns."""
        return nullcontext()

    async def unseen_steps(self) -> list[Lack]:
        """Each reason why it may take steps that no relay sees."""
        survey = await self.app.survey()
        lacks = [lack] if (lack := self.why_no_steps()) else []
        if peers := survey.unrelayed_peers():
            lacks.append(self._past_the_relays(peers))
        if strangers := survey.strangers():
            worker = f"if that is a worker, let {option('start')} run it too"
            lacks.append(Lack(f"{', '.join(strangers)} uses a store too; {worker}"))
        return lacks

    async def doubts_of_recovery(self) -> list[Lack]:
        """Each reason why a claim on an id, or a job that waits, may not have had its time."""
        return await self.clock_doubts()

    async def may_have_part_on_real_time(self) -> bool:
        return bool(await self.app.look_for_clock_doubts())

    def what_aged(self) -> str:
        """What a pass of `remembers_ids` rests on."""
        raise NotImplementedError

    def adopt_clock_of(self, refusal: PostResult) -> bool:
        """For a first delivery that was refused. Returns whether it may now be worth another."""
        return False

    async def pass_time(self, seconds: float, ids: Collection[str] = ()) -> None:
        """For a wait within a probe, such as that for a retry of the deliveries with these ids.

        The date must not run away from a store that keeps real time, so then only timers fire.
        """
        await self._jump(seconds, ids, moves_date=not await self.clock_doubts())

    async def age(self, seconds: float, ids: Collection[str]) -> None:
        """Moves the date of all that lives on our clock, and runs the app's periodic jobs."""
        await self._jump(seconds, ids, moves_date=True)
        await self.run_cleanup()

    async def run_cleanup(self) -> None:
        if self.app.host.groups:
            await self._session.in_background(self.app.timekeeper.run_cleanup())
        await run_cleanup_functions(self._session, self._target)

    async def run_hourly_jobs(self) -> None:
        """Lets an hour pass, in such a way that a scheduler's sweep can run."""
        await self.pass_time(HOUR / SECOND)

    async def run_daily_jobs(self) -> None:
        await self.pass_time(DAY / SECOND)

    async def restart(self, programs: list[Program] | None = None) -> list[Program]:
        """Kills some of its commands, by default all, and starts them again. Returns them."""
        programs = programs or await self.app.programs()
        self._history.append(Killed(was_seen_down=await self.app.restart(programs)))
        return programs

    async def restart_if_killable(self) -> None:
        if self.why_not_killable() is None:
            await self.restart()

    async def restart_what_exited(self, has_settled: bool = False) -> list[Program]:
        """Does what a supervisor would."""
        if not has_settled:
            await self._session.in_background(self.app.host.settle())
        exited = [each for each in await self.app.programs() if each.exit_status is not None]
        return await self.restart(exited) if exited else []

    async def stopped_after_jump(self, got: str) -> ArcadeError:
        cause = "A part of the app may have stalled at the jump. Or " + (
            "a part that keeps real time, such as a worker that was not started here, takes new "
            "work for future work"
            if not self.app.host.programs or await self.may_have_part_on_real_time()
            else "something that it has stored, such as a token, has expired"
        )
        if refusals := self.app.guard_doubts():
            cause = f"Before that, {refusals[0]}"
        elif strangers := (await self.app.survey()).strangers():
            cause = (
                f"{strangers[0]} uses a store and keeps real time. If it is a worker, it takes new "
                f"work for future work, so let {option('start')} run it too"
            )
        problem = f"Valid events stopped taking effect after the clock jumped: a new one got {got}"
        return ProcessFailed(f"{problem}. {cause}.{await self.app.end_of_output()}")

    def require_no_refusal(self) -> None:
        """For an undisturbed delivery that did not work."""
        if refusals := self.app.host.guard.refusals:
            cause = max(refusals, key=lambda each: each.may_hide_work).brief
            raise ArcadeError(
                f"Cannot check this receiver: an undisturbed delivery did not work, and {cause}"
            )

    def _past_the_relays(self, peers: list[str]) -> Lack:
        how = "give it the URL of arcade.relay(url) for that store"
        return Lack(f"it also talks to {', '.join(peers)}; {how}")

    def _held_back(self) -> list[Lack]:
        """The guard's words hold their own cure."""
        return [Lack(text, ("throwaway",)) for text in self.app.guard_doubts()]

    async def _jump(self, seconds: float, ids: Collection[str], moves_date: bool) -> None:
        session, traffic = self._session, self.app.host.traffic
        steps = traffic.step_count
        # A running server's clock is the user's, and no request of the check goes through it.
        if moves_date and not session.emulator.joined:
            await session.advance(seconds)
        else:
            await session.in_background(
                self.app.timekeeper.jump(round(seconds * SECOND), moves_date)
            )
        for store in self._redis_beyond_clock:
            for webhook_id in ids:
                try:
                    await session.in_background(age_keys(store, webhook_id, seconds))
                except CannotExpire as error:
                    raise NotChecked(str(error)) from None
        await self._note_jump(seconds, moves_date, traffic.step_count > steps)

    async def _note_jump(self, seconds: float, moves_date: bool, saw_steps: bool) -> None:
        self._history.append(
            Jumped(
                seconds,
                moved_date=moves_date and (self.feels_time or bool(self.app.host.programs)),
                doubts=tuple(await self.doubts_of_recovery()),
                saw_polls=bool(self.app.host.traffic.polls) or saw_steps,
                was_felt=self.feels_time,
            )
        )

    @cached_property
    def _redis_beyond_clock(self) -> list[Store]:
        """It is found out only once, since one of ours would look like such while it is down."""
        host = self.app.host
        others = (each for each in host.stores if not host.guard.addresses.is_ours(each.peer))
        return [each for each in others if each.protocol == "redis"]
