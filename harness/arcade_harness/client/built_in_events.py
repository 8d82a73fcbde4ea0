"""Sample data for Arcade's own event types, taken from what the emulator publishes.

The events are caused in a world of their own, so no subscription gets them and no clock moves.
"""

from typing import Any

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.event_types import BUILT_IN_TYPES
from arcade_emulator.protocol.times import format_time
from arcade_emulator.protocol.triggers import GITHUB, GMAIL, SLACK
from arcade_emulator.protocol.wire import Payload
from arcade_harness.client.arcade import ArcadeClient
from arcade_harness.client.project import ProjectApi
from arcade_harness.client.sample_accounts import SAMPLE_MAIL, SAMPLE_MAIL_ID, SAMPLE_USER
from arcade_harness.inputs import arguments
from arcade_harness.inputs.arguments import Json

_MARK = "{{unique}}"
_MARK_DIGITS = 15


class _ScratchProject(ProjectApi):
    """The same project in a new world, whose time the session never hears of."""

    def __init__(self, project: ProjectApi) -> None:
        super().__init__(project.session, f"{project.org_id}/{project.project_id}")
        start = format_time(project.session.now())
        settings = {"clock": "frozen", "preload": False, "start_time": start}
        self.api_key = self.call("POST", "/_emulator/worlds", settings)["api_key"]

    def call(self, method: str, path: str, body: object = None, kind: Any = None) -> Any:
        content = None if body is None else wire.encode(body)
        api, key = self.session.emulator.api, {"authorization": self.api_key}
        return (
            self.session.backend.submit(api.fetch(method, path, content, key)).result().read(kind)
        )

    async def act(self, method: str, path: str, body: object = None, kind: Any = None) -> Any:
        """That world has no subscription, so there is no attempt to wait for."""
        return self.call(method, path, body, kind)


async def data_or_sample(
    project: ProjectApi, event_type: str | None, data: Json | Payload | None
) -> Payload:
    """The data that was given, or else a built-in type's sample, with its ids marked as unique."""
    if data is not None or event_type not in BUILT_IN_TYPES:
        return arguments.payload(data, "data")
    scratch = _ScratchProject(project)
    try:
        sample = await _publish(scratch, event_type)
    finally:
        scratch.call("DELETE", "/_emulator/world")
    text = Payload.parse(sample).text
    for value, marked in _marked_ids(event_type, sample).items():
        text = text.replace(f'"{value}"', f'"{marked}"')
    return Payload(text)


async def _publish(scratch: _ScratchProject, event_type: str) -> Json:
    arcade = ArcadeClient[Any](scratch)
    if event_type == SLACK:
        slack = await arcade.ingress("slack", await arcade.connect(SAMPLE_USER, "slack"))
        await slack.send_message(f"Hello {_MARK}")
    elif event_type == GITHUB:
        github = await arcade.ingress("github", await arcade.connect(SAMPLE_USER, "github"))
        await github.push(f"Update the README {_MARK}")
    elif event_type == GMAIL:
        account = await arcade.connect(SAMPLE_USER, "google")
        await arcade.trigger(GMAIL, account)
        await account.receive_email(SAMPLE_MAIL["subject"], sender=SAMPLE_MAIL["from"])
        scratch.call("POST", "/_emulator/clock/advance", {"seconds": 60})
    else:
        account = await arcade.connect(SAMPLE_USER, "google")
        await account.expire()
        await account.reconnect()
    [event] = await arcade.events(event_type)
    return event.data


def _marked_ids(event_type: str, sample: Json) -> dict[str, str]:
    """The values that a handler may be keyed by, and each one's form with a mark in it."""
    if event_type == SLACK:
        stamp = sample["event"]["ts"]
        return {sample["event_id"]: f"Ev{_MARK}", stamp: f"{stamp.partition('.')[0]}.{_MARK}"}
    if event_type == GMAIL:
        return {sample["message_id"]: SAMPLE_MAIL_ID}
    if event_type == GITHUB:
        return {sample["after"]: sample["after"][:-_MARK_DIGITS] + _MARK}
    connection = sample["connection_id"]
    return {
        connection: connection[:-_MARK_DIGITS] + _MARK,
        SAMPLE_USER: SAMPLE_USER.replace("@", f"-{_MARK}@"),
    }
