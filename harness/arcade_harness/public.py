"""The names that `arcade_harness` exports."""

from arcade_harness.check.report import Probe, Report
from arcade_harness.client.arcade import AsyncArcade
from arcade_harness.client.blocking import (
    Account,
    Arcade,
    Connector,
    Hook,
    Ingress,
    Schedule,
    Trigger,
)
from arcade_harness.client.cdata import AsyncConnector, Message
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.ingress import AsyncIngress, Callback
from arcade_harness.client.producers import AsyncAccount, AsyncSchedule, AsyncTrigger
from arcade_harness.emulation import emulate
from arcade_harness.errors import ArcadeError
from arcade_harness.target import Target
from arcade_harness.values import Attempt, Authorization, Delivery, Event, Request

__all__ = [
    "Account",
    "Arcade",
    "ArcadeError",
    "AsyncAccount",
    "AsyncArcade",
    "AsyncConnector",
    "AsyncHook",
    "AsyncIngress",
    "AsyncSchedule",
    "AsyncTrigger",
    "Attempt",
    "Authorization",
    "Callback",
    "Connector",
    "Delivery",
    "Event",
    "Hook",
    "Ingress",
    "Message",
    "Probe",
    "Report",
    "Request",
    "Schedule",
    "Target",
    "Trigger",
    "emulate",
]
