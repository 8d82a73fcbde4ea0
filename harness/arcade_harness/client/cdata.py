"""A CData Arc Webhook connector, as a test handles it."""

from urllib.parse import quote

from arcade_emulator.protocol.cdata import ConnectorView, MessageView, Sample
from arcade_harness.client.awaiting import MustBeAwaited
from arcade_harness.client.project import ProjectApi
from arcade_harness.errors import InvalidInput


class AsyncConnector(MustBeAwaited):
    """A CData Arc Webhook connector of the config file."""

    def __init__(
        self, project: ProjectApi, connector_id: str, workspace: str | None = None
    ) -> None:
        server = project.session.emulator.server
        if server and not server.has_connectors:
            raise InvalidInput(
                "Connectors come from a config file with a `cdata:` section; name one with the "
                "ini option arcade_config, or with emulate(config=...)"
            )
        within = f"/workspaces/{quote(workspace, safe='')}" if workspace else ""
        self._project = project
        self._control = f"/_emulator/cdata{within}/connectors/{quote(connector_id, safe='')}"
        shown = project.get(self._control, ConnectorView)
        self.id: str = shown.id
        self.url: str = shown.url
        self.warnings: list[str] = shown.warnings
        """What its map names that its Sample Request lacks."""

    def __repr__(self) -> str:
        return f"<connector {self.url}>"

    async def messages(self) -> list[MessageView]:
        """Oldest first, once the flows that are running have ended."""
        await self._project.session.settle()
        return self._project.everything(f"{self._control}/messages", MessageView)

    async def resend(self, message: MessageView | str) -> MessageView:
        """Runs a message's file through the flow again, and returns how that ended."""
        message_id = message if isinstance(message, str) else message.id
        path = f"{self._control}/messages/{quote(message_id, safe='')}"
        await self._project.act("POST", f"{path}/resend")
        return self._project.get(path, MessageView)

    async def sample_xml(self) -> str:
        """The Sample Request, as the XML that the map sees."""
        return self._project.get(f"{self._control}/sample", Sample).xml
