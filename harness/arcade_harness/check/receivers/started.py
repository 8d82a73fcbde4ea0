"""An app whose listener is a process that we started, and so may kill and move through time."""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager

from arcade_emulator.protocol.times import DAY, HOUR, MINUTE, SECOND
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.receivers import scheduled_jobs
from arcade_harness.check.receivers.base import Receiver
from arcade_harness.inputs.arguments import option
from arcade_harness.processes.evidence import Survey, watchdog_advice
from arcade_harness.processes.programs.connections import (
    count_serving_processes,
    titles_of_lasting_processes,
)
from arcade_harness.processes.programs.family import is_alive

# This holds the first of a month, wherever it begins.
_SECONDS_WITH_RARE_JOBS = 34 * DAY / SECOND
_OWN_STORES = ("postgres", "mysql", "redis", "services")


class StartedReceiver(Receiver):
    # Its threads can be seen to be asleep, so it needs little time beyond that.
    blocked_seconds = 0.02
    _process_doubts: list[Lack] | None = None

    @property
    def _has_library(self) -> bool:
        host = self.app.host
        return self.has_timers or any(
            self.app.port in each.ports and each.has_listened for each in host.on_real_time
        )

    @property
    def _why_no_library(self) -> str:
        clock = self.app.host.clock
        return (clock and clock.missing) or "it does not load our library"

    def why_not_killable(self) -> None:
        return None

    async def serves_from_one_process(self) -> bool:
        counting = asyncio.to_thread(count_serving_processes, await self.app.programs())
        return await self._session.in_background(counting) == 1

    def how_to_see_steps(self) -> Lack:
        host = self.app.host
        if not any(group.relays_all and group.programs for group in host.groups):
            how = "give its command as start=, or let the app use arcade.relay(url)"
            return Lack(f"no relay saw a step: {how}", ("start",))
        if not self._has_library and not host.stores:
            how = f"{self._why_no_library}, so name each store's variable with {option('stores')}"
            return Lack(f"no relay saw a step: {how}", ("stores",))
        where = "in memory, or in a file that is no SQLite database with the usual locks"
        return Lack(f"no relay saw a step, so it keeps its data {where}", is_final=True)

    @contextmanager
    def watching_delivery(self) -> Iterator[None]:
        self.app.host.sqlite.name_tables()
        yield

    async def unseen_steps(self) -> list[Lack]:
        lacks = await super().unseen_steps()
        for name in self.app.host.sqlite.polled_files():
            lacks.append(
                Lack(
                    f"it takes the write lock of {name} while it is idle too, so a poll may have "
                    "been broken in place of a step; let it look for work with a plain SELECT "
                    "first, and turn any heartbeat off"
                )
            )
        reasons = (
            await self.app.look_for(Survey.without_library)
            if self._has_library
            else [self._why_no_library]
        )
        if reasons:
            unseen = f"a short connection past the relays would go unseen, because {reasons[0]}"
            lacks.append(Lack(unseen, is_final=True))
        return lacks

    async def clock_doubts(self) -> list[Lack]:
        """The processes are looked at when this is first asked, which is after a delivery."""
        if self._process_doubts is None:
            self._process_doubts = await self._look_at_processes()
        return self._held_back() or self._process_doubts

    @asynccontextmanager
    async def watching_age(self) -> AsyncIterator[list[Lack]]:
        doubts: list[Lack] = []
        # The timekeeper watches only long jumps, and a schedule divides an advance into short ones.
        listing = asyncio.to_thread(titles_of_lasting_processes, await self.app.programs())
        titles = await self._session.in_background(listing)
        yield doubts
        if ended := [title for process, title in titles.items() if not is_alive(process)]:
            doubts.append(Lack(watchdog_advice(ended), is_like_a_restart=True))
        doubts += self._held_back() + await self._look_at_processes()

    def what_aged(self) -> str:
        if self.app.has_cleanup(self._target):
            return "every process felt the jumps, and the clean-up ran after each"
        return (
            "every process felt the jumps, but no outside job was run, and a scheduler's job at an "
            f"unusual time may not have been ({option('cleanup')})"
        )

    async def age(self, seconds: float, ids: Collection[str]) -> None:
        """Its daily, weekly and monthly jobs run near the end, when an id is old."""
        last_part = min(seconds, _SECONDS_WITH_RARE_JOBS)
        if last_part < seconds:
            await super().age(seconds - last_part, ids)
            await scheduled_jobs.run_rare_jobs(self._session, self.app, last_part)
        await super().age(last_part, ids)

    async def run_hourly_jobs(self) -> None:
        await self._stop_on_each(MINUTE, during=HOUR)

    async def run_daily_jobs(self) -> None:
        await self._stop_on_each(30 * MINUTE, during=DAY)

    async def _stop_on_each(self, interval: int, during: int) -> None:
        moves_date, steps = not await self.clock_doubts(), self.app.host.traffic.step_count
        await scheduled_jobs.stop_on_each(self._session, self.app, interval, during, moves_date)
        await self._note_jump(during / SECOND, moves_date, self.app.host.traffic.step_count > steps)

    def _past_the_relays(self, peers: list[str]) -> Lack:
        if self._has_library:
            return super()._past_the_relays(peers)
        how = f"name that store's variable with {option('stores')}"
        return Lack(f"it also talks to {', '.join(peers)}; {how}")

    async def _look_at_processes(self) -> list[Lack]:
        """Gives the doubts the cure that fits, if there is one."""
        if not (text := "; ".join(await self.app.look_for_clock_doubts())):
            return []
        host = self.app.host
        if host.on_real_time:
            return [Lack(f"{text}. Leave that out, and give it throwaway stores")]
        stores = [*(relay.store for relay in host.relays), *(store.peer for store in host.stores)]
        stores += [peer for program in host.programs for peer in program.peers]
        if (await self.app.survey()).strangers():
            return [Lack(f"{text}. If that is a worker, let {option('start')} run it too")]
        if not all(map(host.guard.addresses.is_ours, stores)):
            own = " or ".join(map(option, _OWN_STORES))
            return [Lack(f"{text}. Let the run start that store, with {own}", _OWN_STORES)]
        if not self.app.has_cleanup(self._target) and any(
            map(host.guard.addresses.is_ours, stores)
        ):
            text += f". A prune that runs in its store can still be found, with {option('cleanup')}"
        return [Lack(text, is_final=True)]
