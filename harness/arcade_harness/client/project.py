"""The API of one project, as the client's classes call it."""

from typing import Any, TypeVar
from urllib.parse import urlencode

from arcade_emulator.protocol.paging import Page
from arcade_harness.backend.session import Session
from arcade_harness.inputs import arguments

T = TypeVar("T")
_PAGE_SIZE = 100


class ProjectApi:
    """`kind` is the protocol's type for an answer. Without it, an answer is plain JSON."""

    def __init__(self, session: Session, name: str | None = None) -> None:
        name = name or session.emulator.project
        self.session = session
        self.api_key = session.project_keys[name]
        self.org_id, self.project_id = name.split("/")
        self.scope = f"/v1/orgs/{self.org_id}/projects/{self.project_id}"
        self.control = f"/_emulator/orgs/{self.org_id}/projects/{self.project_id}"

    def get(self, path: str, kind: type[T]) -> T:
        answer: T = self.call("GET", path, kind=kind)
        return answer

    def call(self, method: str, path: str, body: object = None, kind: Any = None) -> Any:
        return self.session.call_now(method, path, body, self.api_key, kind)

    async def act(self, method: str, path: str, body: object = None, kind: Any = None) -> Any:
        """Calls, then waits for the attempts that the call caused."""
        answer = self.call(method, path, body, kind)
        await self.session.settle()
        return answer

    async def cause_events(self, path: str, body: arguments.Json) -> Any:
        """`act`, for a route that would itself wait, while the test's receivers could not run."""
        return await self.act("POST", path, body | {"wait": False})

    def newest(self, path: str, kind: type[T], limit: int, **filters: object) -> Page[T]:
        query = urlencode(arguments.present(limit=limit, **filters))
        return self.get(f"{path}?{query}", Page[kind])  # type: ignore[valid-type]

    def everything(self, path: str, kind: type[T], **filters: str | None) -> list[T]:
        """All the pages of a list, oldest first."""
        items: list[T] = []
        while True:
            page = self.newest(path, kind, _PAGE_SIZE, offset=len(items), **filters)
            items += page.items
            if len(items) >= page.total_count:
                return items[::-1]


def all_projects(session: Session) -> list[ProjectApi]:
    return [ProjectApi(session, name) for name in session.project_keys]
