"""What was started together, and ends together."""

from dataclasses import dataclass, field
from pathlib import Path

from arcade_harness.processes.program import Program
from arcade_harness.processes.stores import Store
from arcade_harness.relay.port import Relay

START_SECONDS = 60.0


@dataclass(eq=False)
class Group:
    environment: dict[str, str]
    """It has the stores' real URLs. The app's own programs get those of the relays."""
    folder: Path | None = None
    start_seconds: float = START_SECONDS
    programs: list[Program] = field(default_factory=list)
    listens_at: Store | None = None
    """The group is up once this answers."""
    stores: list[Store] = field(default_factory=list)
    relays: list[Relay] = field(default_factory=list)
    cleanup_commands: list[str] = field(default_factory=list)
