"""The config file as a whole."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

from arcade_emulator.config import entries, removal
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
    removed: bool = False
    """The entry has left the file, and what it made was disabled then."""

    def labels(self) -> Iterable[str]:
        return [self.slot]


class _Change(NamedTuple):
    """An entry that is new, edited, or back in the file."""

    place: tuple[str, int, str, int]
    entry: Any
    slot: str
    digest: str
    earlier: Applied | None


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

    def preload(self, world: World, projects: Collection[str], at_start: bool) -> list[str]:
        """Brings a world in line with the file. Returns a line for each resource it disabled."""
        if self.document is None:
            return []
        unmatched = {each.id: each for each in world.records if isinstance(each, Applied)}
        changes = [
            change
            for index, entry in enumerate(self._projects)
            if entry.project in projects
            for section in SECTIONS
            for change in self._match_section(world, index, section, unmatched)
        ]
        lines = self._disable(world, unmatched) if unmatched else []
        for change in changes:
            self._apply(world, change, at_start)
        return lines

    def _match_section(
        self, world: World, index: int, section: str, unmatched: dict[str, Applied]
    ) -> list[_Change]:
        """Takes the records that the section's entries account for out of `unmatched`."""
        project = self._projects[index]

        def take(slot: str, digest: str | None = None) -> Applied | None:
            in_slot = world.records.all(Applied, project.project, slot).values()
            for each in sorted(in_slot, key=lambda each: each.removed):
                if each.id in unmatched and digest in (None, each.digest):
                    return unmatched.pop(each.id)
            return None

        # Unchanged entries are matched first, so that adding or moving one disturbs no other.
        changes = []
        for position, entry in enumerate(getattr(project, section) or []):
            slot = f"{section}/{entry.key()}"
            digest = hashlib.sha256(wire.encode(entry)).hexdigest()
            same = take(slot, digest)
            if same is None or same.removed:
                place = ("projects", index, section, position)
                changes.append(_Change(place, entry, slot, digest, same))
        return [each._replace(earlier=each.earlier or take(each.slot)) for each in changes]

    def _disable(self, world: World, gone: dict[str, Applied]) -> list[str]:
        assert self.document
        path, lines = self.document.path, []
        # Two entries may name one resource, such as a connection.
        wanted = {
            each.made for each in world.records if isinstance(each, Applied) and each.id not in gone
        }
        # Webhooks go first, so that they get no event of what follows.
        for applied in sorted(
            gone.values(), key=lambda each: not each.slot.startswith("webhooks/")
        ):
            if applied.removed or applied.made in wanted:
                continue
            context = entries.EntryContext(world, applied.project, path.parent, applied.made, True)
            if done := removal.disable(context):
                lines.append(f"{path} no longer has its entry, so {done}")
                applied.removed = True
                world.records.touch(applied)
        return lines

    def _apply(self, world: World, change: _Change, at_start: bool) -> None:
        assert self.document
        project, earlier = self._projects[change.place[1]].project, change.earlier
        context = entries.EntryContext(
            world, project, self.document.path.parent, earlier.made if earlier else "", at_start
        )
        try:
            made = change.entry.apply(context)
        except Refusal as error:
            raise self.document.error(change.place, error) from None
        name = earlier.id if earlier else world.new_id("cfg")
        world.records.save(
            Applied(id=name, project=project, slot=change.slot, digest=change.digest, made=made)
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
