"""The API of one project, as the client's classes call it."""

from typing import Any
from urllib.parse import quote, urlencode

from arcade_harness import arguments
from arcade_harness.arguments import Span
from arcade_harness.client.awaiting import MustBeAwaited
from arcade_harness.runtime.session import Session
from arcade_harness.values import Json

__tracebackhide__ = True

_PAGE = 100


class Project:
    def __init__(self, session: Session, name: str) -> None:
        self.session = session
        self.api_key = session.project_keys[name]
        self.org_id, self.project_id = name.split("/")
        self.scope = f"/v1/orgs/{self.org_id}/projects/{self.project_id}"
        self.control = f"/_emulator/orgs/{self.org_id}/projects/{self.project_id}"

    def call(self, method: str, path: str, body: object = None) -> Any:
        return self.session.call_now(method, path, body, self.api_key)

    async def act(self, method: str, path: str, body: object = None) -> Any:
        """Calls, then waits for the attempts that the call caused."""
        answer = self.call(method, path, body)
        await self.session.settle()
        return answer

    def newest(self, path: str, limit: int = _PAGE, **query: object) -> Json:
        page: Json = self.call(
            "GET", f"{path}?{urlencode(arguments.present(limit=limit, **query))}"
        )
        return page

    def everything(self, path: str, **filters: str | None) -> list[Json]:
        """All the pages of a list, oldest first."""
        items: list[Json] = []
        while True:
            page = self.newest(path, _PAGE, offset=len(items), **filters)
            items += page["items"]
            if len(items) >= page["total_count"]:
                return items[::-1]


def all_projects(session: Session) -> list[Project]:
    return [Project(session, name) for name in session.project_keys]


class Resource(MustBeAwaited):
    """Something of a project's that has an id."""

    collection: str

    def __init__(self, project: Project, id: str) -> None:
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


class Switchable(Resource):
    """A subscription, schedule or trigger."""

    @property
    def enabled(self) -> bool:
        return bool(self._read()["enabled"])

    async def enable(self) -> None:
        await self._project.act("PATCH", self._scoped, {"enabled": True})

    async def disable(self) -> None:
        self._project.call("PATCH", self._scoped, {"enabled": False})

    async def delete(self) -> None:
        self._project.call("DELETE", self._scoped)

    async def clear_faults(self) -> None:
        self._project.call("DELETE", f"{self._control}/faults")

    def _read(self) -> Json:
        shown: Json = self._project.call("GET", self._scoped)
        return shown

    def _inject(self, kind: str, times: int | None, duration: Span | None, **details: Any) -> None:
        extent = arguments.present(times=times, duration=arguments.optional_seconds(duration))
        self._project.call("POST", f"{self._control}/faults", {"kind": kind, **extent, **details})
