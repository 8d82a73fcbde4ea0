"""The names that `arcade_harness` exports."""

from arcade_emulator.protocol.authorizations import Authorization
from arcade_emulator.protocol.cdata import MessageView as Message
from arcade_emulator.protocol.deliveries import AttemptTrace as Attempt
from arcade_emulator.protocol.deliveries import DeliveryTrace as Delivery
from arcade_emulator.protocol.events import Event
from arcade_emulator.protocol.received import Request
from arcade_emulator.protocol.tools import ToolCall, ToolError, ToolRequest
from arcade_harness.check.report.report import Probe, Report
from arcade_harness.client.cdata import AsyncConnector
from arcade_harness.client.ingress import AsyncIngress, Callback
from arcade_harness.client.processes import AsyncProcess
from arcade_harness.client.producers import AsyncAccount, AsyncSchedule, AsyncTrigger
from arcade_harness.client.tools import AsyncTool
from arcade_harness.errors import ArcadeError, ArcadeWarning
from arcade_harness.inputs.target import Target
from arcade_harness.interface.arcade import AsyncArcade
from arcade_harness.interface.blocking import (
    Account,
    Arcade,
    Connector,
    Hook,
    Ingress,
    Process,
    Schedule,
    Tool,
    Trigger,
)
from arcade_harness.interface.emulation import emulate
from arcade_harness.interface.hook import AsyncHook

__all__ = [
    "Account",
    "Arcade",
    "ArcadeError",
    "ArcadeWarning",
    "AsyncAccount",
    "AsyncArcade",
    "AsyncConnector",
    "AsyncHook",
    "AsyncIngress",
    "AsyncProcess",
    "AsyncSchedule",
    "AsyncTool",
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
    "Process",
    "Report",
    "Request",
    "Schedule",
    "Target",
    "Tool",
    "ToolCall",
    "ToolError",
    "ToolRequest",
    "Trigger",
    "emulate",
]
