"""Makes what a sample event speaks of exist at the emulator, for an app that we start."""

from arcade_emulator.protocol.accounts import Connection
from arcade_emulator.protocol.event_types import CREATED
from arcade_emulator.protocol.triggers import GITHUB, GMAIL, SLACK, Trigger
from arcade_emulator.protocol.webhooks import Webhook
from arcade_emulator.protocol.wire import Payload
from arcade_harness.client.project import ProjectApi
from arcade_harness.inputs.arguments import present
from arcade_harness.inputs.target import Target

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
    for event in target.all_events:
        event_type = event.event_type or ""
        if event_type not in _PROVIDERS or event.data is not None:
            continue
        webhooks = project.everything(f"{project.scope}/webhooks", Webhook)
        provider, scopes = _PROVIDERS[event_type], _SCOPES.get(event_type)
        if not _connection(project, provider) and all(
            CREATED not in w.event_types for w in webhooks
        ):
            account = present(user_id=SAMPLE_USER, provider_id=provider, scopes=scopes)
            await project.cause_events(f"{project.control}/connections", account)


def new_mail(project: ProjectApi, fields: Payload) -> str | None:
    """Returns its path."""
    connection = _connection(project, _PROVIDERS[GMAIL])
    if connection is None:
        return None
    # A trigger would publish an event of its own for the mail, and so double each effect.
    triggers = project.everything(f"{project.scope}/triggers", Trigger)
    if any(each.connection_id == connection.id for each in triggers):
        return None
    path = f"{project.control}/connections/{connection.id}/gmail/messages"
    return f"{path}/{project.call('POST', path, fields.load())['id']}"


def _connection(project: ProjectApi, provider: str) -> Connection | None:
    found = project.everything(f"{project.control}/connections", Connection, user_id=SAMPLE_USER)
    return next((each for each in found if each.provider_id == provider), None)
