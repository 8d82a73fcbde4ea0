"""The methods of a subscription that break its app at one step of a delivery."""

import math
from typing import TYPE_CHECKING

from yarl import URL

from arcade_emulator.protocol.deliveries import DeliveryTrace, in_order
from arcade_harness.client.resource import Switchable
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs import arguments
from arcade_harness.inputs.arguments import Span

# The imports inside the methods load all that starts processes, which most tests do not need.
if TYPE_CHECKING:
    from arcade_harness.app.running_app import RunningApp


class StepFaultMethods(Switchable):
    receiver_url: URL | None = None
    """Where the app listens, if the subscription has another URL."""

    @property
    def url(self) -> str:
        raise NotImplementedError

    async def deliveries(self) -> list[DeliveryTrace]:
        raise NotImplementedError

    async def crash(
        self, *, before: str | None = None, after: str | None = None, nth: int = 1
    ) -> None:
        """Kills the started app with SIGKILL.

        With `before` or `after`, this is a fault of the next attempt. The command that takes the
        `nth` step with that text is killed there, and is started again. With neither, the whole
        app is killed now, and attempts are refused until `restart`.
        """
        await self._app().require_crashable("crash")
        if before is None and after is None and nth == 1:
            await self._app().kill()
        else:
            await self._queue("crash", _one_of(before, after), nth, is_after=before is None)

    async def restart(self) -> None:
        """Kills that app if it still runs, starts it again, and waits until it listens."""
        await self._app().require_crashable("restart")
        await self._app().restart()

    async def cut(
        self, *, before: str | None = None, after: str | None = None, nth: int = 1
    ) -> None:
        """The next attempt loses its connection to a store at the `nth` step with that text.

        With `after`, the store has done the step, and only its reply is lost.
        """
        await self._queue("cut", _one_of(before, after), nth, is_after=before is None)

    async def stall(self, *, at: str, seconds: Span | None = None, nth: int = 1) -> None:
        """The `nth` step with that text in the next attempt is held for so long on the clock, or
        with no `seconds` for good."""
        held = math.inf if seconds is None else arguments.seconds(seconds, "seconds")
        await self._queue("stall", at, nth, seconds=held)

    async def answer(self, *, at: str, status: int = 503, nth: int = 1) -> None:
        """The `nth` HTTP request with that text in the next attempt gets this status, and never
        reaches its service."""
        if type(status) is not int or not 400 <= status <= 599:
            raise InvalidInput(f"`status` must be from 400 to 599, not {status!r:.80}")
        await self._queue("answer", at, nth, status=status)

    async def steps(self) -> list[str]:
        """The steps that the app and its workers have taken for the last attempt."""
        processes = self._session.started_processes
        if not processes:
            raise InvalidInput(f"`steps` {_NEEDS_RELAY}")
        sent = [each.id for each, attempt in in_order(await self.deliveries()) if attempt.sent]
        steps = await self._session.in_background(processes.steps_of(sent[-1])) if sent else []
        return list(map(str, steps))

    async def clear_faults(self) -> None:
        """Drops the faults that are queued for it."""
        await super().clear_faults()
        if processes := self._session.started_processes:
            processes.step_faults.drop(self.id)

    async def _queue(
        self,
        kind: str,
        text: str,
        nth: int,
        is_after: bool = False,
        seconds: float = 0,
        status: int = 0,
    ) -> None:
        from arcade_harness.backend.step_faults import StepFault
        from arcade_harness.relay.steps import StepName

        if not isinstance(text, str) or not text.strip():
            raise InvalidInput(f"`{kind}` needs a part of a step's text, not {text!r:.80}")
        if type(nth) is not int or nth < 1:
            raise InvalidInput(f"`nth` must be 1 or more, not {nth!r:.80}")
        app, processes = self._app(), self._session.processes
        if not (app.host.relays or await app.programs()):
            raise InvalidInput(f"`{kind}` {_NEEDS_RELAY}")
        processes.follow_attempts()
        await self._session.in_background(app.timekeeper.learn_polls())
        fault = StepFault(kind, StepName(text, nth, is_after), seconds, status)
        key = processes.step_faults.add(fault, self.id, await app.programs())
        body = {"kind": "by_follower", "name": kind, "key": key}
        self._project.call("POST", f"{self._control}/follower_faults", body)

    def _app(self) -> "RunningApp":
        from arcade_harness.app.running_app import RunningApp

        return RunningApp(self._session, self.receiver_url or URL(self.url))


_NEEDS_RELAY = "needs an app that was started here, or one that uses arcade.relay(url)"


def _one_of(before: str | None, after: str | None) -> str:
    if (before is None) == (after is None):
        raise InvalidInput("Give one of `before` and `after`, with a part of a step's text")
    return after or "" if before is None else before
