"""The config file as a whole."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from arcade_emulator.config import entries
from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.defaults import DEFAULT_API_KEY, DEFAULT_ORG_ID, DEFAULT_PROJECT_ID
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import Refusal, StartError
from arcade_emulator.protocol.wire import Input, Slug

if TYPE_CHECKING:
    from arcade_emulator.documents import Document

# In the order in which they are applied: each may name what comes before it.
SECTIONS = (
    "providers",
    "trigger_types",
    "webhooks",
    "schedules",
    "connections",
    "triggers",
    "ingress",
    "emails",
    "tools",
)
_BAD_KEY = "An API key must be printable ASCII with no spaces"


class ProjectEntry(Input):
    org_id: Slug = DEFAULT_ORG_ID
    project_id: Slug = DEFAULT_PROJECT_ID
    api_key: str | None = None
    providers: list[entries.ProviderEntry] | None = None
    trigger_types: list[entries.TriggerTypeEntry] | None = None
    webhooks: list[entries.WebhookEntry] | None = None
    schedules: list[entries.ScheduleEntry] | None = None
    connections: list[entries.ConnectionEntry] | None = None
    triggers: list[entries.TriggerEntry] | None = None
    ingress: list[entries.IngressEntry] | None = None
    emails: list[entries.EmailEntry] | None = None
    tools: list[entries.ToolEntry] | None = None

    @property
    def project(self) -> str:
        return f"{self.org_id}/{self.project_id}"


class ConfigFile(Input):
    projects: list[ProjectEntry] | None = None
    cdata: dict[str, Any] | None = None
    """Read by the CData package."""


class Applied(Record):
    """An entry that a store has seen, so that a restart duplicates nothing."""

    kind: ClassVar[str] = "config_entry"
    slot: str
    """Its section and key. Several entries may share one."""
    digest: str
    made: str

    def labels(self) -> Iterable[str]:
        return [self.slot]


class Config:
    def __init__(self, path: Path | None = None, api_key: str | None = None) -> None:
        """`api_key` replaces the key of the first project."""
        self.document: Document | None = None
        file = ConfigFile()
        if path:
            from arcade_emulator.documents import Document

            self.document = Document(path)
            file = self.document.read(ConfigFile)
        self.has_cdata = file.cdata is not None
        self._projects = file.projects or [ProjectEntry()]
        self.keys: dict[str, str] = {}
        """The project of each API key, in the file's order."""
        if api_key is not None:
            if not _is_key(api_key.strip()):
                raise StartError(f"--api-key: {_BAD_KEY}")
            self._projects[0].api_key = api_key
        elif self._projects[0].api_key is None:
            self._projects[0].api_key = DEFAULT_API_KEY
        for index, entry in enumerate(self._projects):
            key = (entry.api_key or "").strip()
            if problem := self._problem_with(entry, key):
                assert self.document
                raise self.document.error(("projects", index), problem)
            self.keys[key] = entry.project

    def preload(self, world: World, project: str, at_start: bool) -> None:
        for index, entry in enumerate(self._projects):
            if entry.project == project:
                for section in SECTIONS:
                    self._apply_section(world, index, section, at_start)

    def _apply_section(self, world: World, index: int, section: str, at_start: bool) -> None:
        project = self._projects[index].project
        unmatched: dict[str, list[Applied]] = {}
        changed = []
        # Unchanged entries are matched first, so that adding or moving one disturbs no other.
        for position, entry in enumerate(getattr(self._projects[index], section) or []):
            slot, digest = (
                f"{section}/{entry.key()}",
                hashlib.sha256(wire.encode(entry)).hexdigest(),
            )
            earlier = unmatched.setdefault(
                slot, [*world.records.all(Applied, project, slot).values()]
            )
            if same := next((each for each in earlier if each.digest == digest), None):
                earlier.remove(same)
            else:
                changed.append((position, entry, slot, digest))
        for position, entry, slot, digest in changed:
            assert self.document
            before = unmatched[slot].pop(0) if unmatched[slot] else None
            folder = self.document.path.parent
            context = entries.EntryContext(
                world, project, folder, before.made if before else "", at_start
            )
            try:
                made = entry.apply(context)
            except Refusal as error:
                raise self.document.error(("projects", index, section, position), error) from None
            name = before.id if before else world.new_id("cfg")
            world.records.save(
                Applied(id=name, project=project, slot=slot, digest=digest, made=made)
            )

    def _problem_with(self, entry: ProjectEntry, key: str) -> str | None:
        if not _is_key(key):
            return f"`api_key`: {_BAD_KEY}" if key else "`api_key` is missing"
        if key in self.keys:
            return "`api_key` is another project's key too"
        if entry.project in self.keys.values():
            return f"`project_id`: {entry.project} is listed twice"
        return None


def _is_key(key: str) -> bool:
    return bool(key) and key.isascii() and key.isprintable() and " " not in key
