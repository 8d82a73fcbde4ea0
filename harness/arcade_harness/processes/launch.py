"""Starts a target's services and then its app, in the order in which they need each other."""

import asyncio
import os
import re
from contextlib import suppress
from pathlib import Path

from arcade_emulator.protocol.times import real_seconds
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.arguments import option, seconds
from arcade_harness.inputs.target import Target, as_list, commands_in
from arcade_harness.output.passwords import remember_secrets_in, remember_settings
from arcade_harness.processes.group import Group
from arcade_harness.processes.guard.throwaway import Throwaway
from arcade_harness.processes.host import ARCADE, ProcessHost, require_running
from arcade_harness.processes.programs.connections import Connections, pids_of
from arcade_harness.processes.programs.program import Command, Program
from arcade_harness.processes.stores.own_stores import PLANS
from arcade_harness.processes.stores.store import Store
from arcade_harness.processes.variables.env_file import variables_in
from arcade_harness.processes.variables.environment import PROXIES, past_any_proxy
from arcade_harness.processes.variables.references import filled_in

_POLL_SECONDS = 0.05


def plan_group(
    host: ProcessHost,
    target: Target,
    variables: dict[str, str],
    allowed_hosts: list[str],
    temporary_folder: Path | None = None,
) -> Group:
    """Checks all that can be checked before anything is started."""
    folder = Path(target.cwd or ".")
    if not folder.is_dir():
        raise InvalidInput(f"The commands cannot run in {folder}: there is no such folder")
    group = Group({}, folder.resolve(), seconds(target.start_timeout, "start_timeout"))
    group.start_seconds += seconds(target.debugger, "debugger")
    ours = {"TMPDIR": os.fspath(temporary_folder or host.new_folder(group))}
    stores = _plan_own_stores(host, group, target)
    group.variables = ours | stores | filled_in(target.env, ours | stores)
    files = [group.folder / name for name in as_list(target.env_file)]
    group.file_variables = variables_in(files, variables | group.variables, host.guard.notices.add)
    group.environment = os.environ | group.file_variables | variables | group.variables
    remember_secrets_in(group.environment)
    remember_secrets_in(stores)
    remember_settings(group.file_variables.values(), group.folder)
    if origin := variables.get("ARCADE_API_ORIGIN"):
        group.emulator = Store.at(ARCADE, origin).peer
        # The user's files and options may name a proxy too.
        if any(name.lower() in PROXIES for name in group.file_variables | group.variables):
            group.environment |= past_any_proxy({"ARCADE_API_ORIGIN": origin}, group.environment)
    for name in dict.fromkeys([*stores, *_variable_names(target, "stores")]):
        if not group.environment.get(name):
            raise InvalidInput(
                f"The variable {name} is not set to a store's URL. Set it, or let the run start "
                f"that store with {' or '.join(map(option, PLANS))}"
            )
        allowed = [*allowed_hosts, *as_list(target.allowed_hosts)]
        group.stores.append(Store.parse(name, stores.get(name) or group.environment[name], allowed))
    group.throwaway = Throwaway.parse(target.throwaway_names, group.variables, group.folder)
    group.cleanup_commands = Command.each(commands_in(target.cleanup), "cleanup", option("cleanup"))
    return group


def _plan_own_stores(host: ProcessHost, group: Group, target: Target) -> dict[str, str]:
    """Returns the URL for each variable."""
    urls = {}
    for keyword, plan in PLANS.items():
        for name in _variable_names(target, keyword):
            if name in urls:
                raise InvalidInput(f"{name} is given for two stores; each needs its own variable")
            if name in target.env and not re.search(rf"\$\{{{name}\b", str(target.env[name])):
                raise InvalidInput(
                    f"{option('env')} would lead {name} away from the store of {option(keyword)}. "
                    f"Leave it out, or build it from that URL, as in scheme://${{{name}.rest}}"
                )
            urls[name], command = plan(f"`{option(keyword)}` ({name})", host.new_folder(group))
            group.own_stores[Store.at(name, urls[name]).peer] = command
    return urls


def _variable_names(target: Target, keyword: str) -> list[str]:
    names = list(dict.fromkeys(as_list(getattr(target, keyword))))
    if not all(isinstance(name, str) and name.isidentifier() for name in names):
        raise InvalidInput(f"{option(keyword)} takes the name of a variable, such as DATABASE_URL")
    return names


async def refuse_if_listening(listener: Store) -> None:
    """Whatever answers there would be tested in place of what we start."""
    if await listener.answers():
        raise InvalidInput(
            f"Something listens at {listener.address} already, before the command was started. "
            "Stop it, or use another port"
        )


async def start_services(host: ProcessHost, group: Group, target: Target) -> None:
    """Returns when the stores answer, and are fit for the target's set-up."""
    own = [await host.start(group, command) for command in group.own_stores.values()]
    commands = Command.each(as_list(target.services), "service", option("services"))
    services = [await host.start(group, command) for command in commands]
    if services:
        await _wait_for_services(host, group, services)
    for store in group.stores:
        await host.wait_for_answer(group, store, own + services)
    require_running(own + services)
    _require_throwaway_stores(host, group, target)


def _require_throwaway_stores(host: ProcessHost, group: Group, target: Target) -> None:
    """A function, or a program that does not load the library, would reach them unasked."""
    commands = Command.each(as_list(target.start), "app", option("start"))
    for store in group.stores:
        if not host.guard.addresses.is_throwaway(store.peer):
            refusal = host.guard.addresses.refusal_of(store.peer, group)
            if target.setup:
                raise InvalidInput(refusal._replace(who=f"`{option('setup')}`").in_full)
            if commands and not target.real_time:
                raise InvalidInput(refusal.of(commands[0]).in_full)


async def _wait_for_services(host: ProcessHost, group: Group, services: list[Program]) -> None:
    deadline = real_seconds() + group.start_seconds
    while silent := await asyncio.to_thread(_not_listening, services):
        require_running(services)
        if real_seconds() > deadline:
            # Another process may listen for it, as Docker's does for a container.
            waited = f"{option('start_timeout')} ({group.start_seconds:g} s)"
            host.guard.notices.add(f"{silent[0].label} was not seen to listen within {waited}")
            break
        await asyncio.sleep(_POLL_SECONDS)
    await host.settle()
    # A store may listen well before it takes clients. Its URL tells how to ask it.
    for name, value in group.variables.items():
        with suppress(InvalidInput):
            store = Store.parse(name, value, allowed_hosts=())
            if host.guard.addresses.owners_at(store.peer) & set(services):
                await host.wait_for_answer(group, store, services)


def _not_listening(services: list[Program]) -> list[Program]:
    """A program that does not load our library has not told us that it listens."""
    silent = [each for each in services if not each.has_listened]
    return [each for each in silent if not Connections([each]).ports_of(pids_of([each]))]


def setup_commands(target: Target) -> list[Command]:
    return Command.each(commands_in(target.setup), "setup", option("setup"))


async def start_app(
    host: ProcessHost, group: Group, target: Target, listener: Store | None
) -> None:
    if not target.start:
        return
    variables = await _relayed_variables(host, group, target) if group.relays_all else {}
    commands = Command.each(as_list(target.start), "app", option("start"), target.real_time)
    programs = [await host.start(group, command, variables) for command in commands]
    group.listens_at = listener
    await host.wait_until_up(group, programs)
    require_running(group.programs)


async def _relayed_variables(host: ProcessHost, group: Group, target: Target) -> dict[str, str]:
    """These lead even a program that does not load our library through the relays."""
    urls = {store.name: await host.add_relay(group, store) for store in group.stores}
    own = {store.name: urls[store.name] for store in group.stores if store.peer in group.own_stores}
    given = filled_in(target.env, {"TMPDIR": group.variables["TMPDIR"]} | own)
    variables = given | urls | {name: given[name] for name in own if name in given}
    # Through this, a call of one of Arcade's tools is a step too.
    api = Store.at(ARCADE, group.environment["ARCADE_API_ORIGIN"])
    if not api.starts_with_tls:
        origin = await host.add_relay(group, api, "arcade")
        variables |= {"ARCADE_API_ORIGIN": origin, "ARCADE_BASE_URL": origin}
    return variables


async def start_one(host: ProcessHost, group: Group, command: Command, url: str | None) -> Program:
    """Starts a command that is a group by itself."""
    if url:
        group.listens_at = Store.listener(url)
        await refuse_if_listening(group.listens_at)
    program = await host.start(group, command)
    if url:
        await host.wait_until_up(group, [program])
        return program
    await host.settle(group.start_seconds)
    assert host.clock
    program.up_at = host.clock.now()
    # With no URL it may be a job that has done its work already.
    require_running([program] if program.exit_status else [])
    return program
