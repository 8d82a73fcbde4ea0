"""What subscriptions, schedules, triggers and accounts have in common."""

from typing import Any
from urllib.parse import quote

from arcade_harness.client.awaiting import MustBeAwaited
from arcade_harness.client.project import ProjectApi
from arcade_harness.inputs import arguments
from arcade_harness.inputs.arguments import Span


class Resource(MustBeAwaited):
    """Something of a project's that has an id."""

    collection: str

    def __init__(self, project: ProjectApi, id: str) -> None:
        self.id = id
        self._project = project
        self._session = project.session
        self._scoped = f"{project.scope}/{self.collection}/{quote(id, safe='')}"
        self._control = f"{project.control}/{self.collection}/{quote(id, safe='')}"

    def __repr__(self) -> str:
        return f"<{self.id}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Resource) and other.id == self.id

    def __hash__(self) -> int:
        return hash(self.id)


class FaultTarget(Resource):
    """Something for which faults can be queued."""

    async def clear_faults(self) -> None:
        """Drops the faults that are queued for it."""
        self._project.call("DELETE", f"{self._control}/faults")

    def _inject(self, kind: str, times: int | None, duration: Span | None, **details: Any) -> None:
        extent = arguments.present(times=times, duration=arguments.optional_seconds(duration))
        self._project.call("POST", f"{self._control}/faults", {"kind": kind, **extent, **details})


class Switchable(FaultTarget):
    """A subscription, schedule or trigger."""

    @property
    def enabled(self) -> bool:
        """Whether it is enabled now."""
        return bool(self._project.call("GET", self._scoped)["enabled"])

    async def enable(self) -> None:
        """Enables it, and returns after the attempts that were held back."""
        await self._project.act("PATCH", self._scoped, {"enabled": True})

    async def disable(self) -> None:
        """Disables it. A subscription holds its pending deliveries and gets no new ones."""
        self._project.call("PATCH", self._scoped, {"enabled": False})

    async def delete(self) -> None:
        """Deletes it. A subscription's pending deliveries are canceled."""
        self._project.call("DELETE", self._scoped)
