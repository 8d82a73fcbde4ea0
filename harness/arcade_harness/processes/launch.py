"""Starts a target's services and then its app, in the order in which they need each other."""

import asyncio
import os
import time
from pathlib import Path

from yarl import URL

from arcade_emulator.protocol.errors import suggest
from arcade_harness import arguments
from arcade_harness.errors import InvalidInput
from arcade_harness.processes.connections import Connections, pids_of
from arcade_harness.processes.group import Group
from arcade_harness.processes.host import ProcessHost, require_running
from arcade_harness.processes.program import Program, Role
from arcade_harness.processes.stores import Store
from arcade_harness.target import Target, as_list, commands_in

ARCADE = "Arcade"
"""The name of the relay in front of the emulator's own API."""
_POLL_SECONDS = 0.05


def plan_group(target: Target, variables: dict[str, str], allowed_hosts: list[str]) -> Group:
    """Checks all that can be checked before anything is started."""
    environment = os.environ | variables | {name: str(value) for name, value in target.env.items()}
    folder = Path(target.cwd) if target.cwd else None
    if folder and not folder.is_dir():
        raise InvalidInput(f"The commands cannot run in {folder}: there is no such folder")
    group = Group(environment, folder, arguments.seconds(target.start_timeout, "start_timeout"))
    for name in dict.fromkeys(as_list(target.stores)):
        if not name.isidentifier():
            option = arguments.option("stores")
            raise InvalidInput(f"{option} takes the name of a variable, such as DATABASE_URL")
        if not environment.get(name):
            nearest = suggest(name, [each for each in environment if each.endswith("URL")])
            raise InvalidInput(f"The variable {name} is not set to a store's URL{nearest}")
        allowed = [*allowed_hosts, *as_list(target.allowed_hosts)]
        group.stores.append(Store.parse(name, environment[name], allowed))
    group.cleanup_commands = commands_in(target.cleanup)
    return group


async def refuse_if_listening(listener: Store) -> None:
    """Whatever answers there would be tested in place of what we start."""
    if await listener.answers():
        raise InvalidInput(
            f"Something listens at {listener.address} already, before the command was started. "
            "Stop it, or use another port"
        )


async def start_services(host: ProcessHost, group: Group, target: Target) -> None:
    already_up = [store for store in group.stores if await store.answers()]
    services = [await host.start(group, each, "service") for each in as_list(target.services)]
    await host.settle()
    require_running(services)
    for store in group.stores:
        await host.wait_for_answer(group, store, services)
    if already_up:
        await _require_other_ports(group, services, already_up)


async def _require_other_ports(
    group: Group, services: list[Program], already_up: list[Store]
) -> None:
    """A service may be slow to find that its port is taken. Until it has, the store that has the
    port would be set up and tested in its place, and that one's data may matter."""
    new_ports = {store.port for store in group.stores if store not in already_up}
    deadline = time.monotonic() + group.start_seconds
    while True:
        require_running(services)
        connections = await asyncio.to_thread(Connections)
        ports = [connections.ports_of(pids_of([service])) for service in services]
        # The port of a service in a container belongs to another process.
        if ports.count(set()) <= len(new_ports.difference(*ports)):
            return
        if time.monotonic() > deadline:
            names = ", ".join(f"{store.name} ({store.address})" for store in already_up)
            raise InvalidInput(
                f"{names} answered before the services were started, and a service listens "
                "nowhere. Stop that store, or give the service another port"
            )
        await asyncio.sleep(_POLL_SECONDS)


async def start_app(
    host: ProcessHost, group: Group, target: Target, listener: Store | None, relayed: bool
) -> None:
    if not target.start:
        return
    variables = {}
    if relayed:
        variables = {store.name: await host.add_relay(group, store) for store in group.stores}
        # Through this, a call of one of Arcade's tools is a step too.
        api = Store.parse(ARCADE, group.environment["ARCADE_API_ORIGIN"], _hosts_of_api(group))
        if not api.starts_with_tls:
            origin = await host.add_relay(group, api, "arcade")
            variables |= {"ARCADE_API_ORIGIN": origin, "ARCADE_BASE_URL": origin}
    programs = [await host.start(group, each, "app", variables) for each in as_list(target.start)]
    group.listens_at = listener
    await host.wait_until_up(group, programs)
    require_running(group.programs)


def _hosts_of_api(group: Group) -> list[str]:
    return [URL(group.environment["ARCADE_API_ORIGIN"]).host or ""]


async def start_one(
    host: ProcessHost, group: Group, command: str, role: Role, url: str | None
) -> Program:
    """Starts a command that is a group by itself."""
    if url:
        group.listens_at = Store.listener(url)
        await refuse_if_listening(group.listens_at)
    program = await host.start(group, command, role)
    if url:
        await host.wait_until_up(group, [program])
        return program
    await host.settle(group.start_seconds)
    assert host.clock
    program.up_at = host.clock.now()
    # With no URL it may be a job that has done its work already.
    require_running([program] if program.exit_status else [])
    return program
