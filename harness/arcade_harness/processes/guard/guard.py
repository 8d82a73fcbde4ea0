"""Answers the library's questions, and tells whether the date may move."""

import asyncio
import errno
import os
from collections.abc import Awaitable, Callable
from pathlib import Path

from arcade_emulator.protocol.times import MINUTE
from arcade_harness.processes.clock.process_clock import ProcessClock
from arcade_harness.processes.group import Group
from arcade_harness.processes.guard import advice
from arcade_harness.processes.guard.addresses import Addresses
from arcade_harness.processes.guard.advice import UsersStore
from arcade_harness.processes.guard.exempt import is_exempt_file, is_exempt_peer, is_log
from arcade_harness.processes.guard.files import CreatedFiles, main_file
from arcade_harness.processes.guard.listeners import Owner
from arcade_harness.processes.guard.notices import Notices
from arcade_harness.processes.guard.questions import Answer, Later
from arcade_harness.processes.programs.program import Program
from arcade_harness.processes.stores.sqlite_steps import SqliteSteps
from arcade_harness.relay.peer import Peer
from arcade_harness.relay.port import Relay, open_connection

_GO_ON = Answer()
_NO_CONNECTION = Answer(errno.ECONNREFUSED)
_NO_ACCESS = Answer(errno.EACCES)
# These hold data and are no logs, so to append to one is to change a store.
_APPENDED_STORES = (".aof", ".jsonl", ".ndjson", ".csv")
# The app's thread stands still meanwhile, so a store that does not answer must not hold it long.
_CONNECT_SECONDS = 5
_MOST_REFUSALS_TOLD = 10
# Timers that have run no further than this have done only what a check's real minutes would do.
_HARMLESS_TIMER_LEAD = 5 * MINUTE


class Guard:
    def __init__(
        self,
        groups: list[Group],
        clock: Callable[[], ProcessClock | None],
        relay_to: Callable[[Group, Peer], Awaitable[Relay]],
        sqlite: SqliteSteps,
    ) -> None:
        self._groups = groups
        self._clock = clock
        self._relay_to = relay_to
        self._sqlite = sqlite
        self.addresses = Addresses(groups)
        self.notices = Notices()
        self.scratch_folders: list[Path] = []
        """Nothing in these is the user's."""
        self._created = CreatedFiles()

    def why_date_stays(self) -> list[str]:
        """Asked when the date is to move. The user is told each reason."""
        used = (item for group in self._groups for item in group.users_stores.items())
        reasons = [store.why_date_stays for place, store in used if not self._is_named(place)]
        # One store's cure is enough to read at a time, and an app may have changed many files.
        for reason in reasons[:1]:
            self.notices.add(reason)
        return list(dict.fromkeys(reasons))

    @property
    def refusals(self) -> list[str]:
        """What was kept from a store or a file, and so may not have done its work."""
        refusals = (item for group in self._groups for item in group.refusals.items())
        return [text for place, text in refusals if isinstance(place, Peer) or not is_log(place)]

    @property
    def refused_hosts(self) -> list[str]:
        return list({host: None for group in self._groups for host in group.refused_hosts})

    def note_named_store(self, group: Group, peer: Peer) -> UsersStore | None:
        """For a store that the app is said to use. Returns it, unless it is throwaway."""
        if self._is_throwaway(peer, self.addresses.owners_at(peer)):
            return None
        return group.users_stores.setdefault(peer, self._store_at(group, peer))

    def remove_aged_files(self, group: Group) -> str | None:
        """Returns what to tell the user, if anything was removed."""
        is_aged = any(map(self._has_seen_future, group.programs))
        if not is_aged and any(not self._is_named(place) for place in group.users_stores):
            # The app may have moved the user's data into a new file.
            return None
        files = [each for each in group.state_files if is_aged or each in self._created]
        if removed := self._created.remove(filter(os.path.lexists, files)):
            return advice.removed_files(removed, group.folder)
        return None

    async def answer(self, words: list[str]) -> Answer | Later:
        asker, question, *rest = words
        for group in self._groups:
            for program in group.programs:
                if program.library_name == asker:
                    return await self._answer(group, program, question, rest)
        return _NO_ACCESS

    async def _answer(
        self, group: Group, program: Program, question: str, words: list[str]
    ) -> Answer | Later:
        if question == "sqlite":
            return await self._sqlite.answer(group, program, *words)
        if question == "connect":
            return await self._connect(group, program, Peer.of(words[0], int(words[1])))
        if question == "listen":
            host, port, inode = words
            self.addresses.listeners.add(program, Peer(host, int(port)), int(inode))
            program.has_listened = True
            program.ports |= {int(port)} - {0}
        elif question == "bun":
            return _GO_ON if self._may_run_bun(group, program) else _NO_ACCESS
        elif question == "name":
            self.addresses.add_name(*words)
        elif question == "file":
            action, path, age = words
            return _GO_ON if self._may_change(group, program, action, path, age) else _NO_ACCESS
        elif not self._may_name(group, program, question, *words):
            return _NO_ACCESS
        return _GO_ON

    async def _connect(self, group: Group, program: Program, peer: Peer) -> Answer:
        addresses = self.addresses
        if is_exempt_peer(peer):
            return _GO_ON
        owners = addresses.owners_at(peer)
        is_ours = bool(owners) and "somebody else" not in owners
        if not is_ours and (host := addresses.forbidden_host(peer)):
            group.refused_hosts[host] = None
            return _NO_CONNECTION
        relay = addresses.relay_at(peer)
        if not owners and peer.place is not None and not relay:
            if error := await _error_of_connecting(peer):
                # A client that tries `::1` before `127.0.0.1` has not used a store there.
                return Answer(error)
            # One of our programs may have begun to listen there since the first look.
            owners = addresses.owners_at(peer)
        is_within_app = any(isinstance(owner, Program) and owner.role == "app" for owner in owners)
        wants_relay = group.relays_all and program.role == "app" and not (relay or is_within_app)
        if not self._may_reach(group, program, relay.store if relay else peer, owners):
            return _NO_CONNECTION
        if not wants_relay:
            if not is_within_app:
                program.peers.add(peer)
            return _GO_ON
        relay = await self._relay_to(group, peer)
        try:
            await asyncio.wait_for(relay.connect_ahead(), _CONNECT_SECONDS)
        except (OSError, asyncio.TimeoutError) as failure:
            return Answer(getattr(failure, "errno", None) or errno.ETIMEDOUT)
        return Answer(relay=relay.address)

    def _may_reach(self, group: Group, program: Program, peer: Peer, owners: set[Owner]) -> bool:
        if self._is_throwaway(peer, owners, for_job=program.role == "job"):
            return True
        return self._may_use(group, program, "connect to", peer, self._store_at(group, peer))

    def _may_change(self, group: Group, program: Program, action: str, path: str, age: str) -> bool:
        if self._is_scratch(group, path):
            return True
        # A command such as `app > app.log` empties the log before any time has passed.
        is_emptied_log = (
            action == "write"
            and is_log(path)
            and not self._why_only_throwaway(group, program, path)
        )
        if age == "new" or is_emptied_log:
            self._created.add(path)
        is_service = program.role == "service"
        if (
            action == "append"
            and not is_service
            and (is_log(path) or not path.endswith(_APPENDED_STORES))
        ):
            return True
        store = main_file(path)
        if store not in self._created and not self._is_named(store):
            verb = "delete" if action == "delete" else "change"
            describe = UsersStore.in_file_of_service if is_service else UsersStore.in_file
            if not self._may_use(group, program, verb, store, describe(store, group.folder)):
                return False
            self._created.leave_to_user(path)
        elif is_service:
            # In a folder that was named, a service's files make one store, which is left whole.
            if store in group.throwaway.paths or not self._is_named(store):
                group.state_files.add(path)
        elif is_log(path):
            return True
        elif action == "update" or (
            action in ("write", "append") and self._has_seen_future(program)
        ):
            group.state_files.add(path)
        return True

    def _may_run_bun(self, group: Group, program: Program) -> bool:
        """Its files cannot be guarded, so they all count as one store, which has the name `bun`."""
        place = os.fspath(group.folder / "bun")
        is_harmless_job = program.role == "job" and not self._has_seen_future(program)
        if is_harmless_job or self._is_named(place):
            return True
        return self._may_use(group, program, "take the moved date to", place, advice.files_of_bun())

    def _may_name(
        self, group: Group, program: Program, action: str, path: str, new_path: str, new_age: str
    ) -> bool:
        """For a file that is moved, exchanged with another, or given a second link."""
        is_users = not (
            self._is_scratch(group, path) or path in self._created or self._is_named(path)
        )
        if action != "link" and not self._may_change(group, program, "delete", path, "old"):
            return False
        if is_users and new_age == "new":
            self._created.leave_to_user(new_path)
            return True
        return self._may_change(group, program, "write", new_path, new_age)

    def _may_use(
        self, group: Group, program: Program, verb: str, place: Peer | str, store: UsersStore
    ) -> bool:
        """Decides on something that is not throwaway."""
        because = self._why_only_throwaway(group, program, place)
        if because is None:
            group.users_stores.setdefault(place, store)
            program.uses_users_store = True
            return True
        # A clean-up may go through thousands of files, so one stands for its folder.
        folders = {os.path.dirname(each) for each in group.refusals if isinstance(each, str)}
        is_told = place in group.refusals or (
            isinstance(place, str) and os.path.dirname(place) in folders
        )
        if not self.refusals or not (is_told or len(group.refusals) >= _MOST_REFUSALS_TOLD):
            group.refusals[place] = store.refused(program.label, verb, because)
            self.notices.add(group.refusals[place])
        return False

    def _why_only_throwaway(self, group: Group, program: Program, place: Peer | str) -> str | None:
        if program.role == "job":
            return "a set-up or a clean-up may delete what it reaches"
        if program.role == "service":
            return "all that a service reaches is moved into the future"
        if self._has_seen_future(program):
            return "its date is or was ahead"
        # A daily job that keeps the newest seven backups needs no date to delete all the old ones.
        is_new_file = isinstance(place, str) and place not in group.users_stores
        clock = self._clock()
        if (
            is_new_file
            and clock
            and clock.timer_offset - group.timer_offset_at_start > _HARMLESS_TIMER_LEAD
        ):
            return "its timers have run ahead"
        # What a test has started may be a tunnel that connects only when the set-up comes.
        if program.role == "unknown" and any(group.is_setting_up for group in self._groups):
            return "a set-up is running, which may delete what it reaches"
        return None

    def _has_seen_future(self, program: Program) -> bool:
        """A process whose date was put back may still act on what it worked out before."""
        clock = self._clock()
        return bool(
            clock and not clock.missing and clock.was_ahead_since(program.really_started_at)
        )

    def _is_throwaway(self, peer: Peer, owners: set[Owner], for_job: bool = False) -> bool:
        if relay := self.addresses.relay_at(peer):
            return self._is_throwaway(relay.store, owners, for_job)
        if self._is_named(peer):
            return True
        leads_on = any(isinstance(owner, Program) and owner.uses_users_store for owner in owners)
        return bool(owners) and "somebody else" not in owners and not (for_job and leads_on)

    def _is_named(self, place: Peer | str) -> bool:
        if isinstance(place, Peer):
            return self.addresses.is_named_throwaway(place)
        return any(group.throwaway.has_path(place) for group in self._groups)

    def _is_scratch(self, group: Group, path: str) -> bool:
        """Whether a file needs neither guarding nor removing."""
        if self._created.is_users(path):
            return False
        in_scratch = any(Path(path).is_relative_to(folder) for folder in self.scratch_folders)
        return in_scratch or is_exempt_file(path, os.fspath(group.folder))

    def _store_at(self, group: Group, peer: Peer) -> UsersStore:
        address = str(self.addresses.spellings(peer)[0])
        own = [store.name for store in group.stores if store.peer in group.own_stores]
        return UsersStore.at_address(address, self.addresses.variable_for(peer), own)


async def _error_of_connecting(peer: Peer) -> int:
    """A listener in a container may not be in our tables, so only a connection can tell."""
    try:
        _, writer = await open_connection(peer)
    except OSError as error:
        return error.errno or errno.ECONNREFUSED
    writer.close()
    return 0
