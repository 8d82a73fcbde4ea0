"""A receiver that somebody else has started."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from email.utils import mktime_tz, parsedate_tz

from arcade_emulator.protocol.received import Headers
from arcade_emulator.protocol.times import SECOND, wall_clock
from arcade_emulator.transport.sender import PostResult
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.receivers.base import Receiver
from arcade_harness.check.report.verdicts import NotChecked
from arcade_harness.inputs.arguments import for_caller, option


class RemoteReceiver(Receiver):
    def why_not_killable(self) -> Lack:
        return self._not_started().after("needs an app that it can kill and start again:")

    def how_to_see_steps(self) -> Lack:
        lack = self._not_started().after("no relay saw a step:")
        relay = for_caller(command="", python=", or let the app use arcade.relay(url)")
        return lack._replace(text=lack.text + relay)

    async def clock_doubts(self) -> list[Lack]:
        return [self._not_started().after("the receiver keeps real time:")]

    @asynccontextmanager
    async def watching_age(self) -> AsyncIterator[list[Lack]]:
        """Its stores may still be on our clock, or be a Redis whose keys we can age."""
        if not (self.app.host.programs or self._redis_beyond_clock):
            raise NotChecked(self._not_started().after("needs a receiver on our clock:"))
        yield await self.clock_doubts()

    def adopt_clock_of(self, refusal: PostResult) -> bool:
        """A running server may have started the receiver, which then lives on that server's
        clock."""
        if not self._session.emulator.joined:
            return False
        date = Headers(refusal.response_headers).get("date")
        parsed = date and parsedate_tz(date)
        now = mktime_tz(parsed) * SECOND if parsed else self._session.now()
        self.client.offset_of_server = now - wall_clock()
        return True

    def _not_started(self) -> Lack:
        if self._session.emulator.joined:
            return Lack("the app of a running server cannot be started here", is_final=True)
        if any(program.role == "app" for program in self.app.host.programs):
            return Lack(
                f"what listens at its URL is no process of {option('start')}. Give the "
                "server's own "
                "command, and not one that asks another process to launch it, as Compose and pm2 do"
            )
        return Lack(f"give {option('start')}", ("start",))
