"""The three kinds of receiver behind one interface, so that no probe asks which it has."""

from arcade_harness.app.running_app import RunningApp, url_of
from arcade_harness.backend.session import Session
from arcade_harness.check.history.entries import History
from arcade_harness.check.receivers.base import Receiver
from arcade_harness.check.receivers.client import ProbeClient
from arcade_harness.check.receivers.in_test import InTestReceiver
from arcade_harness.check.receivers.remote import RemoteReceiver
from arcade_harness.check.receivers.started import StartedReceiver
from arcade_harness.inputs.target import Target


async def receiver_of(session: Session, target: Target, history: History) -> Receiver:
    client, app = ProbeClient(session, target), RunningApp(session, url_of(target))
    kind: type[Receiver] = RemoteReceiver
    if client.shares_clock:
        kind = InTestReceiver
    elif await app.can_be_crashed():
        kind = StartedReceiver
    return kind(session, target, client, app, history)
