"""The names that `arcade_harness` exports."""

from arcade_harness.client.arcade import AsyncArcade
from arcade_harness.client.blocking import Account, Arcade, Hook, Ingress, Schedule, Trigger
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.ingress import AsyncIngress, Callback
from arcade_harness.client.producers import AsyncAccount, AsyncSchedule, AsyncTrigger
from arcade_harness.emulation import emulate
from arcade_harness.errors import ArcadeError
from arcade_harness.values import Attempt, Delivery, Event, Request

__all__ = [
    "Account",
    "Arcade",
    "ArcadeError",
    "AsyncAccount",
    "AsyncArcade",
    "AsyncHook",
    "AsyncIngress",
    "AsyncSchedule",
    "AsyncTrigger",
    "Attempt",
    "Callback",
    "Delivery",
    "Event",
    "Hook",
    "Ingress",
    "Request",
    "Schedule",
    "Trigger",
    "emulate",
]
