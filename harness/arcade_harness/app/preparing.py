"""Turns a target's queries and commands for events and stories into functions."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from arcade_harness.app.sql.app_databases import Queries
from arcade_harness.backend.session import Session
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.arguments import option, payload
from arcade_harness.inputs.samples import filled_text, kinds_of_mark_in
from arcade_harness.inputs.target import Story, Target, as_list, commands_in, jobs_in
from arcade_harness.processes.group import Group
from arcade_harness.processes.programs.program import Command

Marks = Mapping[str, str]


@contextmanager
def with_functions(session: Session, target: Target, group: Group) -> Iterator[Target]:
    if target.state_sql and target.state:
        raise InvalidInput(f"Give {option('state_sql')} or {option('state')}, and not both")
    host = session.processes.host

    def queries_at(store: str | None) -> Queries:
        return stack.enter_context(closing(Queries(store or target.sql_store, group, host.guard)))

    def run(command: str, marks: Marks) -> None:
        # As a program of ours, it reaches only what is throwaway.
        [job] = Command.each([filled_text(command, marks)], "cleanup", option("prepare"))
        session.backend.submit(host.run_to_end(group, job)).result()

    def preparations(owner: Target | Story, queries: Queries) -> dict[str, Any]:
        jobs: list[Callable[..., object]] = [
            *(partial(queries.prepare, each) for each in as_list(owner.prepare_sql)),
            *(each if callable(each) else partial(run, each) for each in jobs_in(owner.prepare)),
        ]
        return {"prepare": jobs, "prepare_sql": ()}

    def of_event(event: Target) -> dict[str, Any]:
        _require_a_mark_of_the_data(event)
        queries = queries_at(event.sql_store)
        effects = [*event.effect_sources, *map(queries.source, as_list(event.effects_sql or ()))]
        return preparations(event, queries) | {"effects": effects, "effects_sql": None}

    def of_story(story: Story) -> Story:
        queries = queries_at(story.sql_store)
        state = partial(queries.state, story.state_sql) if story.state_sql else story.state
        return replace(story, **preparations(story, queries), state=state, state_sql=None)

    with ExitStack() as stack:
        events = [
            each._replace(fields=each.fields | of_event(replace(target, **each.fields)))
            for each in target.checked_events
        ]
        query = target.state_sql
        yield replace(
            target,
            **of_event(target),
            events=events,
            stories=list(map(of_story, target.checked_stories)),
            state=partial(queries_at(None).state, query, {}) if query else target.state,
            state_sql=None,
        )


def _require_a_mark_of_the_data(event: Target) -> None:
    """Each kind of mark has its own value, so the event would refer to nothing that was made."""
    used = kinds_of_mark_in(" ".join([*as_list(event.prepare_sql), *commands_in(event.prepare)]))
    if used and event.data and used.isdisjoint(kinds_of_mark_in(payload(event.data, "data").text)):
        raise InvalidInput(
            f"{min(used)} prepares for {event.event_type}, whose data has no such mark"
        )
