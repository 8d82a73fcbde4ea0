"""The app's own subscription while a scenario uses it."""

from contextlib import suppress
from datetime import datetime

from arcade_emulator.protocol.deliveries import DeliveryTrace
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import ArcadeError


class BorrowedHook(AsyncHook):
    """It shows only the scenario's deliveries, and is given back as it was found."""

    def __init__(
        self, project: ProjectApi, id: str, since: datetime, event_types: list[str]
    ) -> None:
        super().__init__(project, id)
        self._start = since
        self._scenario_types = event_types
        self._secret_before: str | None = None
        self._was_enabled = self.enabled

    async def rotate_secret(self, secret: str | None = None) -> str:
        """Only this rotation is undone. One that the app makes itself has to stay."""
        self._secret_before = self._secret_before or self.secret
        return await super().rotate_secret(secret)

    async def give_back(self) -> None:
        await self.clear_faults()
        if self._secret_before:
            self._project.call("PUT", f"{self._control}/secret", {"secret": self._secret_before})
        if any(each.status == "pending" for each in self._deliveries()):
            # They would reach the receiver during the next scenario, so they die unsent.
            await self.refuse(duration="30d")
            with suppress(ArcadeError):
                await self.enable()
                await self._session.call_and_serve("/_emulator/clock/drain")
            await self.clear_faults()
        if self.enabled != self._was_enabled:
            await (self.enable() if self._was_enabled else self.disable())

    def _deliveries(self) -> list[DeliveryTrace]:
        return [
            each
            for each in super()._deliveries()
            if each.created_at >= self._start and each.event_type in self._scenario_types
        ]
