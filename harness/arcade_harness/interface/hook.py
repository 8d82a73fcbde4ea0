"""A subscription with the check, scenarios and chaos added, which then grade that very one."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from arcade_emulator.protocol.urls import address, is_loopback
from arcade_harness.client import hook
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.arguments import Json
from arcade_harness.inputs.events import as_target
from arcade_harness.inputs.target import Target

if TYPE_CHECKING:
    from arcade_harness.check.report.report import Report
    from arcade_harness.interface.arcade import AsyncArcade
    from arcade_harness.scenarios.play import Result


class AsyncHook(hook.AsyncHook):
    """A subscription: its deliveries, the operations on it, its faults, and assertions.

    A fault lasts for `times` attempts (1 unless told) or for a `duration`. Faults apply in the
    order in which they were given.
    """

    async def check(
        self, /, event_type: str | None = None, data: Json | None = None, **details: Any
    ) -> Report:
        """`arcade.check` of its receiver, with its secret, and by default its first event type.

        `details` are the fields of `Target`.
        """
        url = address(self.url)
        allowed = url.url.host in (self._session.settings.get("allowed_hosts") or [])
        if not (
            allowed or url.origin in self._session.mounted_apps or is_loopback(url.url.host or "")
        ):
            raise InvalidInput(
                f"This subscription points at {url.origin}, which is not loopback, so nothing was "
                "sent. Serve it from the test with arcade.mount(app, origin)"
            )
        return await self._arcade().check(self._target(event_type, data, details))

    async def run(self, /, scenario: str | os.PathLike[str], **details: Any) -> Result:
        """`arcade.run`, with this as the scenario's first subscription. It is left as it was."""
        event_type, data = details.pop("event_type", None), details.pop("data", None)
        return await self._arcade().run(scenario, self._target(event_type, data, details))

    async def chaos(
        self,
        /,
        event_type: str | None = None,
        data: Json | None = None,
        *,
        seed: int | None = None,
        runs: int = 50,
        save_in: str | os.PathLike[str] | None = None,
        **details: Any,
    ) -> Result:
        """`arcade.chaos` through this subscription, which is left as it was."""
        target = self._target(event_type, data, details)
        return await self._arcade().chaos(target, seed=seed, runs=runs, save_in=save_in)

    def _target(self, event_type: str | None, data: Json | None, details: dict[str, Any]) -> Target:
        if taken := sorted(details.keys() & {"secret", "path", "receiver", "webhook_id"}):
            raise InvalidInput(f"Leave out `{taken[0]}`: the subscription has its own")
        from arcade_harness.client.own_subscription import with_subscription

        target = as_target(None, event_type=event_type, data=data, **details)
        return with_subscription(self._project, target, self._read())

    def _arcade(self) -> AsyncArcade:
        # That module imports this one, for the subscriptions that it hands out.
        from arcade_harness.interface.arcade import AsyncArcade

        return AsyncArcade(self._project)
