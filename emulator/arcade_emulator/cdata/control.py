"""The control API's routes for connectors and their messages."""

import asyncio

from aiohttp import web

from arcade_emulator.api.paging import newest_first
from arcade_emulator.api.routing import Call, Route
from arcade_emulator.cdata.connector import DEFAULT_WORKSPACE, Connector, full_name
from arcade_emulator.cdata.flows import Flows
from arcade_emulator.cdata.messages import NO_PROJECT, Message
from arcade_emulator.protocol.cdata import (
    ConnectorView,
    MessageContent,
    MessageQuery,
    MessageView,
    Sample,
)
from arcade_emulator.protocol.dashboard import Unaccepted
from arcade_emulator.protocol.errors import Forbidden, NotFound, suggest
from arcade_emulator.protocol.paging import Page, Paging
from arcade_emulator.protocol.wire import Input, Time

FLOWS = web.AppKey("cdata_flows", Flows)


def list_connectors(call: Call, query: Paging) -> Page[ConnectorView]:
    """Empty for any world but the server's own."""
    flows = call.request.app.get(FLOWS)
    connectors = list(flows.connectors.values()) if flows and call.world is flows.world else []
    return newest_first(connectors, lambda each: _show_connector(call, each), query)


def get_connector(call: Call, **path: str) -> ConnectorView:
    return _show_connector(call, _connector(call, path))


def get_sample(call: Call, **path: str) -> Sample:
    connector = _connector(call, path)
    if connector.sample_xml is None:
        raise NotFound(f"The connector `{connector.name}` has no `sample_request` in the config")
    return Sample(connector.sample_xml)


def list_messages(call: Call, query: MessageQuery, **path: str) -> Page[MessageView]:
    connector = _connector(call, path)
    messages = call.world.records.all(Message, NO_PROJECT, connector.name).values()
    wanted = [each for each in messages if each.status == query.status] if query.status else None
    return newest_first(
        messages if wanted is None else wanted, lambda each: _show_message(connector, each), query
    )


def get_message(call: Call, message_id: str, **path: str) -> MessageView:
    connector = _connector(call, path)
    return _show_message(connector, _message(call, connector, message_id))


async def get_message_content(call: Call, message_id: str, **path: str) -> MessageContent:
    connector = _connector(call, path)
    # It may be an event of any project.
    call.access.require_first_project("a message's body")
    file = connector.folder / _message(call, connector, message_id).file
    # This needs the `cdata` extra, which a server with a connector has.
    from arcade_emulator.cdata.inspection import read_content

    return await asyncio.to_thread(read_content, file, connector.format)


def list_unaccepted_requests(call: Call, query: Paging, **path: str) -> Page[Unaccepted]:
    """The latest requests that the endpoint refused, since the server started."""
    found = call.world.unaccepted.at(_connector(call, path).endpoint)
    return newest_first(found, lambda each: each, query)


def resend_message(call: Call, message_id: str, body: Input, **path: str) -> MessageView:
    connector = _connector(call, path)
    message = _message(call, connector, message_id)
    _flows(call).resend(message)
    return _show_message(connector, message)


def _flows(call: Call) -> Flows:
    flows = call.request.app.get(FLOWS)
    if flows is None:
        raise NotFound("There are no connectors: the config file has no `cdata` section")
    if call.world is not flows.world:
        raise Forbidden("Connectors belong to the server's own world, and this key is another's")
    return flows


def _connector(call: Call, path: dict[str, str]) -> Connector:
    connectors = _flows(call).connectors
    name = full_name(path["connector_id"], path.get("workspace", DEFAULT_WORKSPACE))
    if name not in connectors:
        raise NotFound(f"There is no connector `{name}`{suggest(name, connectors)}")
    return connectors[name]


def _message(call: Call, connector: Connector, message_id: str) -> Message:
    message = call.world.records.find(Message, message_id)
    if message is None or message.connector != connector.name:
        raise NotFound(f"The connector `{connector.name}` has no message `{message_id}`")
    return message


def _show_connector(call: Call, connector: Connector) -> ConnectorView:
    return ConnectorView(
        connector.id,
        connector.workspace,
        connector.format,
        call.site.public_origin(call.request) + connector.endpoint,
        str(connector.folder / connector.output_dir),
        connector.warnings,
        connector.flow.show_map() if connector.flow else None,
    )


def _show_message(connector: Connector, message: Message) -> MessageView:
    return MessageView(
        message.id,
        message.status,
        message.error,
        message.rows,
        message.runs,
        message.user,
        Time(message.received_at),
        str(connector.folder / message.file),
    )


def _routes() -> list[Route]:
    routes = [Route("GET", "/_emulator/cdata/connectors", list_connectors, 200, False)]
    for within in ("", "/workspaces/{workspace}"):
        one = f"/_emulator/cdata{within}/connectors/{{connector_id}}"
        routes += [
            Route("GET", one, get_connector, 200, False),
            Route("GET", one + "/sample", get_sample, 200, False),
            Route("GET", one + "/messages", list_messages, 200, False),
            Route("GET", one + "/messages/{message_id}", get_message, 200, False),
            Route("GET", one + "/messages/{message_id}/content", get_message_content, 200, False),
            Route("GET", one + "/unaccepted", list_unaccepted_requests, 200, False),
            Route("POST", one + "/messages/{message_id}/resend", resend_message, 202, False),
        ]
    return routes


ROUTES = _routes()
"""Every server has these, with or without connectors."""
