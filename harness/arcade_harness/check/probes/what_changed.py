"""With no way to count effects: what one event changed, and the option that would count it."""

import re
import shlex
from collections import Counter
from contextlib import ExitStack, closing, suppress
from typing import NamedTuple

from arcade_harness.app.sql.app_databases import databases_of
from arcade_harness.app.sql.databases import QueryFailed
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.client.tools import all_tools
from arcade_harness.inputs.arguments import for_caller, option
from arcade_harness.output.text import printable

# A count of the ids would rise even if the work were lost, so such a table is no good offer.
_TABLE_OF_IDS = re.compile(r"(?i)inbox|outbox|webhook|deliver|event|dedup|idempot|processed|seen")
_MOST_SHOWN = 6
_MOST_OFFERED = 2


class _Counted(NamedTuple):
    """A table, or with no store, a tool."""

    name: str
    store: str = ""
    may_be_effect: bool = True


async def lack_of_count(context: ProbeContext) -> Lack:
    lack, app = Lack.of_option("effects"), context.receiver.app
    if not await app.programs():
        return lack
    await _let_it_work(context)
    before, _ = _counts(context)
    app.host.traffic.record()
    if not (await context.send_with_retries(context.message())).succeeded:
        return lack
    await _let_it_work(context)
    after, store_count = _counts(context)
    rises = after - before
    # Redis and HTTP have nothing that we could count, but their writes are a hint.
    others = (
        step.text
        for step in app.host.traffic.steps
        if step.access == "write" and _is_uncounted(context, step.store)
    )
    changes = [*(_describe(*each) for each in rises.items()), *dict.fromkeys(others)]
    if not changes:
        return lack._replace(text=f"{lack.text}; one event added no row, and called no tool")
    shown = ", ".join(changes[:_MOST_SHOWN]) + (", ..." if changes[_MOST_SHOWN:] else "")
    lines = [lack.text, f"One event changed: {shown}"]
    offers = [
        _option_for(each, rise, store_count) for each, rise in rises.items() if each.may_be_effect
    ]
    if offers:
        lines.append(f"To count its work, give {' or '.join(offers[:_MOST_OFFERED])}")
    else:
        lines.append("Count the work itself: a count of ids rises even when the work is lost")
    return lack._replace(text=printable("\n".join(lines), keep="\n"))


async def _let_it_work(context: ProbeContext) -> None:
    """With no count, nothing tells when a worker has finished."""
    app, patience = context.receiver.app, context.patience.seconds
    await app.finish_work(patience)
    if len(await app.programs()) > 1 or not context.receiver.has_timers:
        await context.session.sleep(patience)


def _counts(context: ProbeContext) -> tuple[Counter[_Counted], int]:
    """Returns them, and how many SQL stores there are."""
    project, counts = context.project, Counter[_Counted]()
    databases = [each for group in context.receiver.app.host.groups for each in databases_of(group)]
    with ExitStack() as stack:
        for database in databases:
            with suppress(QueryFailed):
                for table, rows in stack.enter_context(closing(database)).row_counts().items():
                    counts[_Counted(table, database.name, not _TABLE_OF_IDS.search(table))] = rows
    for tool in all_tools(project):
        counts[_Counted(tool.name, may_be_effect=not tool.read_only)] = tool.effects
    return counts, len(databases)


def _is_uncounted(context: ProbeContext, store: str) -> bool:
    relays = context.receiver.app.host.relays
    return any(store == each.name and each.protocol in ("redis", "http") for each in relays)


def _describe(counted: _Counted, rise: int) -> str:
    if counted.store:
        return f"{counted.name} +{rise}"
    return f"{'a call' if rise == 1 else f'{rise} calls'} of {counted.name}"


def _option_for(counted: _Counted, rise: int, store_count: int) -> str:
    given: dict[str, object] = {"effects_tool": counted.name}
    if counted.store:
        given = {"effects_sql": f"SELECT count(*) FROM {counted.name}"}
        given |= {"sql_store": counted.store} if store_count > 1 else {}
    given |= {"effects_per_event": rise} if rise > 1 else {}
    return for_caller(
        command=" ".join(f"{option(key)} {shlex.quote(str(each))}" for key, each in given.items()),
        python=", ".join(f"{key}={each!r}" for key, each in given.items()),
    )
