"""The probe of order: an event that comes late must not overwrite what a newer one has said."""

import inspect
import json
import time

from arcade_emulator.protocol.event_types import ACCOUNT_TYPES, CREATED, EXPIRED, RECONNECTED
from arcade_emulator.protocol.wire import Payload
from arcade_harness import arguments
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.message import Message
from arcade_harness.check.probes.definition import probe
from arcade_harness.check.report.verdicts import (
    Harm,
    NotChecked,
    Verdict,
    describe,
    is_server_error,
    passed,
)
from arcade_harness.client.built_in_events import SAMPLE_USER, data_or_sample
from arcade_harness.errors import InvalidInput
from arcade_harness.samples import fill_unique
from arcade_harness.text import excerpt

_POLL_SECONDS = 0.02
# A state that has not changed is watched for at least this long.
_LEAST_QUIET_SECONDS = 0.1


def _needs_state(context: ProbeContext) -> Lack | None:
    return None if context.target.state else Lack.of_option("state")


def _needs_accounts(context: ProbeContext) -> Lack | None:
    return None if context.event_type in ACCOUNT_TYPES else _needs_state(context)


@probe(_needs_state, applies_if=_needs_accounts, moves_clock=True)
async def late_event(context: ProbeContext) -> Verdict:
    await context.catch_up()
    account = _Account(context, await _account_data(context))
    try:
        return await _compare_orders(account)
    finally:
        # Which of these events count as effects is the receiver's own affair.
        if context.counts_effects:
            await context.events_acted_on(0)


async def _compare_orders(account: "_Account") -> Verdict:
    await account.introduce()
    expired, in_order = await account.expire_and_reconnect()
    if expired == in_order:
        raise NotChecked(
            f"the state was {_quoted(expired)} after both `expired` and `reconnected`; "
            f"{arguments.option('state')} must show the account of {account.user_id}"
        )
    late, newer = await account.event(EXPIRED), await account.event(RECONNECTED)
    before_late = await account.deliver(newer, must_change=False)
    reversed_order = await account.deliver(late, must_change=False, may_refuse=True)
    expired_again, in_order_again = await account.expire_and_reconnect()
    if in_order == reversed_order == expired_again:
        raise NotChecked(
            "it ignores an account's second `expired` even when that is its newest event, so a "
            "late one shows nothing"
        )
    if reversed_order == in_order:
        return passed(f"in order and reversed, the state ends as {_quoted(in_order)}")
    # Text that holds a time or a counter never ends the same, whatever the order.
    if in_order_again != in_order:
        if reversed_order == before_late:
            return passed("a late `expired` leaves the state as `reconnected` made it")
        raise NotChecked(
            "the state ends otherwise each time, even in order; leave times and counters out of "
            + arguments.option("state")
        )
    return Harm(
        "a retry brings an old event after a newer one, so a working account is taken for expired",
        "keep the timestamp of the newest event for each account, and ignore an older one",
    ).failed(
        "`expired` and then `reconnected`, delivered in the reverse order",
        f"the state {_quoted(reversed_order)}, where in order it was {_quoted(in_order)}",
    )


async def _account_data(context: ProbeContext) -> arguments.Json:
    """The user's own account if the data names one, and else one that `state` can look for."""
    if context.event_type in ACCOUNT_TYPES and context.target.data is not None:
        return fill_unique(context.data).load()
    sample = await data_or_sample(context.project, EXPIRED, None)
    return fill_unique(sample).load() | {"user_id": SAMPLE_USER}


class _Account:
    """Sends the events of one account, and reads the receiver's view of it."""

    def __init__(self, context: ProbeContext, data: arguments.Json) -> None:
        self._context = context
        self._data = data
        self.user_id = data.get("user_id", "the data")
        self._patience = arguments.seconds(context.target.effects_wait, "effects_wait")
        self._lag: float | None = None
        """The longest that the state has taken to change."""

    async def introduce(self) -> None:
        """A receiver may follow only the accounts that it was told of. Others may refuse this."""
        await self._context.send(self._message(CREATED), should_take_effect=False)

    async def event(self, event_type: str) -> Message:
        """A new event, a whole second after the last, as a receiver may keep no fractions."""
        await self._context.receiver.let_a_second_pass()
        return self._message(event_type)

    async def expire_and_reconnect(self) -> tuple[str, str]:
        """The state after each."""
        expired = await self.deliver(await self.event(EXPIRED), must_change=True)
        return expired, await self.deliver(await self.event(RECONNECTED), must_change=True)

    async def deliver(self, message: Message, must_change: bool, may_refuse: bool = False) -> str:
        """The state once the event has been worked on."""
        before = await self._read()
        answer = await self._context.send_with_retries(message, should_take_effect=False)
        if is_server_error(answer) or not (answer.succeeded or may_refuse):
            event_type = json.loads(message.body)["type"]
            raise NotChecked(f"an event of type {event_type} got {describe(answer)}")
        started, quiet = time.monotonic(), self._patience
        if self._lag is not None and not must_change:
            quiet = min(quiet, _LEAST_QUIET_SECONDS + 5 * self._lag)
        while await self._read() == before:
            if time.monotonic() - started >= quiet:
                return before
            await self._context.session.sleep(_POLL_SECONDS)
        self._lag = max(self._lag or 0, time.monotonic() - started)
        # The first change may be only a part of the work.
        await self._context.session.sleep(min(self._patience, _POLL_SECONDS + self._lag))
        return await self._read()

    def _message(self, event_type: str) -> Message:
        data = {name: value for name, value in self._data.items() if name != "reason"}
        data["status"] = "active"
        if event_type == EXPIRED:
            data |= {"status": "expired", "reason": self._data.get("reason", "refresh_failed")}
        return self._context.message(event_type=event_type, data=Payload.parse(data))

    async def _read(self) -> str:
        assert self._context.target.state
        state = self._context.target.state()
        if inspect.isawaitable(state):
            state = await self._context.session.dispatcher.run(state)
        if not isinstance(state, str):
            raise InvalidInput(f"`state` must return text, not {state!r:.80}")
        return state


def _quoted(state: str) -> str:
    return f'"{excerpt(state)}"'
