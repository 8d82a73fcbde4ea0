"""Answers the library's questions, and keeps what it has refused."""

import asyncio
import errno
import os
import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path

from arcade_harness.processes.group import Group
from arcade_harness.processes.guard import advice
from arcade_harness.processes.guard.addresses import Addresses
from arcade_harness.processes.guard.advice import Refusal
from arcade_harness.processes.guard.exempt import is_exempt_peer
from arcade_harness.processes.guard.files import Files, UsersFile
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
# The app's thread stands still meanwhile, so a store that does not answer must not hold it long.
_CONNECT_SECONDS = 5
_MOST_REFUSALS_TOLD = 10


class Guard:
    def __init__(
        self,
        groups: list[Group],
        relay_to: Callable[[Group, Peer], Awaitable[Relay]],
        sqlite: SqliteSteps,
    ) -> None:
        self._groups = groups
        self._relay_to = relay_to
        self._sqlite = sqlite
        self.addresses = Addresses(groups)
        self.files = Files(groups)
        self.notices = Notices()

    @property
    def refusals(self) -> list[Refusal]:
        return [refusal for group in self._groups for refusal in group.refusals.values()]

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
        if question == "send":
            peer = Peer.of(words[0], int(words[1]))
            is_free = is_exempt_peer(peer) or peer.place is not None
            return _GO_ON if is_free or self._may_reach(group, program, peer) else _NO_CONNECTION
        if question == "listen":
            host, port, inode = words
            self.addresses.listeners.add(program, Peer(host, int(port)), int(inode))
            program.note_listener(int(port))
        elif question == "timeout":
            program.has_socket_timeout = True
        elif question == "name":
            self.addresses.add_name(*words)
        elif program.command.is_on_real_time:
            return _GO_ON
        elif question != "bun":
            return self._change_file(group, program, question, words)
        elif not {os.path.realpath(group.folder / "bun"), "/"} & {*group.throwaway.paths}:
            self._refuse(group, program, "bun", advice.of_bun())
            return _NO_ACCESS
        return _GO_ON

    async def _connect(self, group: Group, program: Program, peer: Peer) -> Answer:
        addresses = self.addresses
        if is_exempt_peer(peer):
            return _GO_ON
        owners, relay = addresses.owners_at(peer), addresses.relay_at(peer)
        if not owners and peer.place is not None and not relay:
            if error := await _error_of_connecting(peer):
                # A client that tries `::1` before `127.0.0.1` has not used a store there.
                return Answer(error)
            # One of our programs may have begun to listen there since the first look.
            owners = addresses.owners_at(peer)
        if not self._may_reach(group, program, relay.store if relay else peer, owners):
            return _NO_CONNECTION
        if program in owners or any(
            isinstance(owner, Program) and owner.role == "app" for owner in owners
        ):
            return _GO_ON
        if relay:
            program.peers.add(peer)
            return Answer(relay=await relay.address_for(program.library_name))
        if not group.relays_steps_of(program):
            program.peers.add(peer)
            return _GO_ON
        relay = await self._relay_to(group, peer)
        try:
            await asyncio.wait_for(relay.connect_ahead(), _CONNECT_SECONDS)
        except (OSError, asyncio.TimeoutError) as failure:
            return Answer(getattr(failure, "errno", None) or errno.ETIMEDOUT)
        return Answer(relay=await relay.address_for(program.library_name))

    def _may_reach(
        self, group: Group, program: Program, peer: Peer, owners: set[Owner] | None = None
    ) -> bool:
        addresses, owners = self.addresses, owners or set()
        is_free = program.command.is_on_real_time or addresses.is_throwaway(peer, owners)
        if (not owners or "somebody else" in owners) and (host := addresses.forbidden_host(peer)):
            refusal = advice.of_host(
                host, None if is_free else str(addresses.unnamed(peer) or peer)
            )
        elif is_free:
            return True
        else:
            refusal = addresses.refusal_of(peer, group)
        self._refuse(group, program, refusal.action, refusal)
        return False

    def _change_file(self, group: Group, program: Program, action: str, paths: list[str]) -> Answer:
        try:
            return Answer(afterwards=self.files.permit(group, program, action, *paths))
        except UsersFile as file:
            # A prune, a build or a service's store has many files, so their folder stands for them.
            is_one_of_many = file.verb == "delete" or program.role in ("service", "setup")
            parent = Path(file.path).parent
            too_much = group.folder, Path.home(), Path(tempfile.gettempdir())
            can_be_named = not any(each.is_relative_to(parent) for each in too_much)
            can_be_named &= ".git" not in parent.parts
            named = os.fspath(parent) if is_one_of_many and can_be_named else file.path
            refusal = advice.of_file(file.verb, file.path, named, group.folder)
            self._refuse(group, program, named, refusal)
            return _NO_ACCESS

    def _refuse(self, group: Group, program: Program, place: str, refusal: Refusal) -> None:
        refusal = refusal.of(program.command)
        program.output.mark(f"refused to {refusal.action}")
        if place not in group.refusals:
            group.refusals[place] = refusal
            if len(group.refusals) <= _MOST_REFUSALS_TOLD:
                self.notices.add(refusal.in_full)


async def _error_of_connecting(peer: Peer) -> int:
    """A listener in a container may not be in our tables, so only a connection can tell."""
    try:
        _, writer = await open_connection(peer)
    except OSError as error:
        return error.errno or errno.ECONNREFUSED
    writer.close()
    return 0
