"""An app in the test's own process, whose time is frozen."""

from collections.abc import AsyncIterator, Collection, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import cached_property

from arcade_harness.check.history.lack import Lack
from arcade_harness.check.receivers.base import Receiver
from arcade_harness.check.receivers.sqlite_clock import sqlite_on_pythons_clock
from arcade_harness.processes.own_process.drivers import unseen_drivers
from arcade_harness.processes.own_process.uses import connected_peers
from arcade_harness.relay.peer import Peer


class InTestReceiver(Receiver):
    def why_not_killable(self) -> Lack:
        return Lack("needs an app that it can kill and start again: give start=", ("start",))

    def how_to_see_steps(self) -> Lack:
        return Lack(
            "no relay saw a step: give start=, or let the app use arcade.relay(url)", ("start",)
        )

    def how_to_overlap(self, probes: list[str]) -> Lack:
        return Lack(
            "inside the test only an async app that yields allows that, so give start=", ("start",)
        )

    async def clock_doubts(self) -> list[Lack]:
        return [
            Lack("an app inside the test keeps its timers and its stores on real time", ("start",))
        ]

    async def doubts_of_recovery(self) -> list[Lack]:
        """With no store in another process, a claim goes by the test's own time."""
        return await self.clock_doubts() if self.app.host.stores else []

    @property
    def _peers(self) -> list[Peer]:
        assert self._session.own_process
        return self._session.own_process.peers

    @cached_property
    def _peers_of_deliveries(self) -> set[Peer]:
        return set()

    @contextmanager
    def watching_delivery(self) -> Iterator[None]:
        before = len(self._peers)
        yield
        self._peers_of_deliveries.update(self._peers[before:])

    async def unseen_steps(self) -> list[Lack]:
        addresses = self.app.host.guard.addresses
        peers = [
            each
            for each in self._peers_of_deliveries
            if not addresses.relay_at(each) and addresses.owners_at(each) != {"harness"}
        ]
        return await super().unseen_steps() + (
            [self._past_the_relays(sorted(map(str, peers)))] if peers else []
        )

    @asynccontextmanager
    async def watching_age(self) -> AsyncIterator[list[Lack]]:
        doubts: list[Lack] = []
        with sqlite_on_pythons_clock() as follows:
            yield doubts
        peers = {*self._peers, *connected_peers(self._session.real_start)}
        texts = await self.app.look_for_clock_doubts(peers)
        doubts += self._held_back()
        if texts:
            own = "Start that store with arcade_service, arcade.start, postgres=, mysql= or redis="
            doubts.append(Lack(f"{'; '.join(texts)}. {own}"))
        for driver in () if self.app.host.stores else unseen_drivers():
            unnamed = f"{driver} is loaded, and stores= does not name its store"
            doubts.append(Lack(unnamed, ("stores",)))
        if not (self.app.has_cleanup(self._target) or self._session.has_attached_scheduler):
            how = "give its periodic job as cleanup= or attach its scheduler"
            doubts.append(
                Lack(f"an app inside the test runs no timer of its own, so {how}", ("cleanup",))
            )
        if not follows:
            real_time = "SQLite's own 'now' keeps real time in this build of Python"
            doubts.append(Lack(real_time, is_final=True))

    async def may_have_part_on_real_time(self) -> bool:
        peers = connected_peers(self._session.real_start)
        return bool(await self.app.look_for_clock_doubts(peers))

    def what_aged(self) -> str:
        return "its jobs ran, but caches that expire by the monotonic clock were not tested"

    async def pass_time(self, seconds: float, ids: Collection[str] = ()) -> None:
        await self._jump(seconds, ids, moves_date=True)
