"""Makes what a sample event speaks of exist at the emulator, for an app that we start."""

from typing import NamedTuple

from arcade_emulator.protocol.accounts import Connection
from arcade_emulator.protocol.event_types import CREATED
from arcade_emulator.protocol.triggers import GITHUB, GMAIL, SLACK, Trigger
from arcade_emulator.protocol.webhooks import Webhook
from arcade_emulator.protocol.wire import Payload
from arcade_harness.client.project import ProjectApi
from arcade_harness.inputs.arguments import present
from arcade_harness.inputs.samples import fill_unique, marks_in, new_values
from arcade_harness.inputs.target import Target

__tracebackhide__ = True

SAMPLE_USER = "user@example.com"
SAMPLE_MAIL_ID = "e{{unique}}"
SAMPLE_MAIL = {
    "subject": "Invoice {{unique}}",
    "from": "billing@example.com",
    "body": "Invoice {{unique}} is due today.",
}
_PROVIDERS = {GMAIL: "google", SLACK: "slack", GITHUB: "github"}
_SCOPES = {
    GMAIL: [f"https://www.googleapis.com/auth/gmail.{each}" for each in ("readonly", "send")]
}


async def connect_sample_user(project: ProjectApi, target: Target) -> None:
    """Does nothing once the app would be sent an event for it, since that may have an effect."""
    event_type = target.event_type or ""
    if event_type not in _PROVIDERS or target.data is not None:
        return
    webhooks = project.everything(f"{project.scope}/webhooks", Webhook)
    provider = _PROVIDERS[event_type]
    if _connection(project, provider) or any(CREATED in each.event_types for each in webhooks):
        return
    account = present(user_id=SAMPLE_USER, provider_id=provider, scopes=_SCOPES.get(event_type))
    await project.cause_events(f"{project.control}/connections", account)


class NewData(NamedTuple):
    data: Payload
    marks: tuple[str, ...]
    mail: str | None
    """The path of the mail that was made for it."""


def data_of_new_event(project: ProjectApi, data: Payload, int64: int | None = None) -> NewData:
    """Fills in the marks. This may call the emulator, so keep it off the harness's thread."""
    processes, values = project.session.started_processes, new_values(int64)
    programs = processes.host.programs if processes else []
    has_app, quoted = any(each.role == "app" for each in programs), f'"{SAMPLE_MAIL_ID}"'
    mail = _new_mail(project, values) if has_app and quoted in data.text else None
    if mail:
        values["mail"] = mail.rpartition("/")[2]
        data = Payload(data.text.replace(quoted, f'"{values["mail"]}"'))
    data = fill_unique(data, values)
    marks = marks_in(data, values)
    if processes:
        processes.host.traffic.marks.extend(map(str.encode, marks))
    return NewData(data, marks, mail)


def _new_mail(project: ProjectApi, values: dict[str, str]) -> str | None:
    connection = _connection(project, _PROVIDERS[GMAIL])
    if connection is None:
        return None
    # A trigger would publish an event of its own for the mail, and so double each effect.
    triggers = project.everything(f"{project.scope}/triggers", Trigger)
    if any(each.connection_id == connection.id for each in triggers):
        return None
    path = f"{project.control}/connections/{connection.id}/gmail/messages"
    mail = project.call("POST", path, fill_unique(Payload.parse(SAMPLE_MAIL), values).load())
    return f"{path}/{mail['id']}"


def _connection(project: ProjectApi, provider: str) -> Connection | None:
    found = project.everything(f"{project.control}/connections", Connection, user_id=SAMPLE_USER)
    return next((each for each in found if each.provider_id == provider), None)
