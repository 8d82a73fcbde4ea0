"""What was started together, and ends together."""

from dataclasses import dataclass, field
from pathlib import Path

from arcade_harness.processes.guard.advice import Refusal
from arcade_harness.processes.guard.throwaway import Throwaway
from arcade_harness.processes.programs.program import Command, Program
from arcade_harness.processes.stores.store import Store
from arcade_harness.relay.peer import Peer
from arcade_harness.relay.port import Relay

START_SECONDS = 60.0


@dataclass(eq=False)
class Group:
    environment: dict[str, str]
    """It has the stores' real URLs. The app's own programs get those of the relays."""
    folder: Path = field(default_factory=Path.cwd)
    start_seconds: float = START_SECONDS
    variables: dict[str, str] = field(default_factory=dict)
    """The part of the environment that we set: the target's, TMPDIR, and our own stores' URLs."""
    file_variables: dict[str, str] = field(default_factory=dict)
    """Those of `--env-file`. Such a file differs from machine to machine, as a shell does."""
    temporary_folders: list[Path] = field(default_factory=list)
    """These are removed when the group ends."""
    programs: list[Program] = field(default_factory=list)
    listens_at: Store | None = None
    """The group is up once this answers."""
    emulator: Peer | None = None
    stores: list[Store] = field(default_factory=list)
    """Those whose variables were named, which includes our own."""
    own_stores: dict[Peer, Command] = field(default_factory=dict)
    relays: list[Relay] = field(default_factory=list)
    relays_all: bool = False
    """Whether every store that its app connects to gets a relay."""
    cleanup_commands: list[Command] = field(default_factory=list)
    sqlite_files: set[str] = field(default_factory=set)
    """The databases whose write lock its app or one of its jobs has asked for."""

    throwaway: Throwaway = field(default_factory=Throwaway)
    allowed_hosts: list[str] | None = None
    """The hosts beyond loopback that a started program may reach. None allows all."""
    run: str = ""
    """The name of the check or the scenarios at whose end its new files are removed, if any."""
    throwaway_files: dict[str, object] = field(default_factory=dict)
    """The version of each that was named, from before it was first opened for a change."""
    refusals: dict[str, Refusal] = field(default_factory=dict)
    """The first for each place."""

    def relays_steps_of(self, program: Program) -> bool:
        return self.relays_all and program.role in ("app", "unknown")
