"""Routes for programs that keep step with the clock, as the harness does."""

from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.core.faults.queue import add_fault
from arcade_emulator.core.followers import add_alarm, follower_at
from arcade_emulator.core.subscriptions import Webhook
from arcade_emulator.protocol.faults import ByFollower
from arcade_emulator.protocol.followers import Callback, NewAlarm

routes = RouteTable()
# It hears of every project's deliveries, and sets the time in their signatures.
_FOLLOWER = "the clock's follower"


@routes.world_control("PUT /clock/follower", 204)
def set_follower(call: Call, body: Callback) -> None:
    """The URL is told the time before each delivery and each alarm, and after each advance."""
    call.access.require_first_project(_FOLLOWER)
    call.world.follower = follower_at(call.world, body.url)


@routes.world_control("DELETE /clock/follower", 204)
def remove_follower(call: Call) -> None:
    call.access.require_first_project(_FOLLOWER)
    call.world.follower = None


@routes.world_control("POST /clock/alarms", 204)
def set_alarm(call: Call, body: NewAlarm) -> None:
    """The URL gets a POST at that time, and an advance waits for its answer."""
    add_alarm(call.world, body)


@routes.control("POST /webhooks/{webhook_id}/follower_faults", 204)
def add_follower_fault(call: Call, webhook_id: str, body: ByFollower) -> None:
    """Queues a fault that the follower carries out, as the harness does for a fault at a step."""
    add_fault(call.world, call.get(Webhook, webhook_id), body)
