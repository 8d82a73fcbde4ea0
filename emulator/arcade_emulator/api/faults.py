"""Routes that queue, list and clear faults."""

from msgspec import Struct

from arcade_emulator.api.paging import Page, Paging, newest_first
from arcade_emulator.api.routing import Call, control
from arcade_emulator.core.faults import queue
from arcade_emulator.core.faults.registry import DeliveryFault
from arcade_emulator.core.records import Record
from arcade_emulator.core.subscriptions import Webhook
from arcade_emulator.core.wire import Payload, Time
from arcade_emulator.producers import triggers
from arcade_emulator.producers.schedules import Late, Schedule


class QueuedFault(Struct):
    fault: Payload
    times_left: int | None
    until: Time | None


def _show(queued: queue.QueuedFault) -> QueuedFault:
    return QueuedFault(Payload(queued.fault), queued.left, Time.maybe(queued.until))


@control("POST /webhooks/{webhook_id}/faults", 201)
def add_webhook_fault(call: Call, webhook_id: str, body: DeliveryFault) -> QueuedFault:
    return _show(queue.add_fault(call.world, call.get(Webhook, webhook_id), body))


@control("POST /schedules/{schedule_id}/faults", 201)
def add_schedule_fault(call: Call, schedule_id: str, body: Late) -> QueuedFault:
    return _show(queue.add_fault(call.world, call.get(Schedule, schedule_id), body))


@control("POST /triggers/{trigger_id}/faults", 201)
def add_trigger_fault(call: Call, trigger_id: str, body: triggers.FailPoll) -> QueuedFault:
    return _show(triggers.fail_poll(call.world, call.get(triggers.Trigger, trigger_id), body))


def _add_shared_routes(kind: type[Record]) -> None:
    parameter = f"{kind.kind}_id"
    path = f"/{kind.kind}s/{{{parameter}}}/faults"

    @control(f"GET {path}")
    def list_faults(call: Call, query: Paging, **ids: str) -> Page[QueuedFault]:
        queued, now = (
            queue.queued_faults(call.world, call.get(kind, ids[parameter])),
            call.world.clock.now(),
        )
        return newest_first([each for each in queued if each.lasts_at(now)], _show, query)

    @control(f"DELETE {path}", 204)
    def clear_faults(call: Call, **ids: str) -> None:
        queue.clear_faults(call.world, call.get(kind, ids[parameter]))


for _kind in (Webhook, Schedule, triggers.Trigger):
    _add_shared_routes(_kind)
