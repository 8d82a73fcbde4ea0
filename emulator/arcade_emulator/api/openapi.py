"""The OpenAPI document, made from the types that the routes declare."""

import inspect
import re
from importlib.metadata import version
from typing import Any

import msgspec

from arcade_emulator.api.ingress import CALLBACK
from arcade_emulator.api.routing import SCOPE, Route
from arcade_emulator.protocol import wire

_ABOUT = (
    "This is the emulator's own schema, not Arcade's. `x-fidelity` tells whether Arcade documents "
    "that a route exists (`documented`), we assume it (`assumed`), or only the emulator has it "
    "(`emulator`). Schemas and status codes under /v1 are assumed, as `x-schema-fidelity` says."
)
_SECURITY_SCHEMES = {
    "key": {"type": "http", "scheme": "bearer"},
    "connectorToken": {"type": "apiKey", "in": "header", "name": "x-cdata-authtoken"},
    "connectorBasic": {"type": "http", "scheme": "basic"},
    "connectorDigest": {"type": "http", "scheme": "digest"},
}
_CONNECTOR_REQUEST = {
    "description": "A CData Arc Webhook connector's endpoint. It takes the connector's format.",
    "security": [{name: []} for name in _SECURITY_SCHEMES if name != "key"],
    "requestBody": {
        "content": {
            "application/json": {"schema": {}},
            "application/xml": {"schema": {"type": "string"}},
        }
    },
}


class Error(msgspec.Struct):
    name: str
    message: str


class Health(msgspec.Struct):
    healthy: bool


class AcceptedMessage(msgspec.Struct):
    message_id: str


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


def document(routes: list[Route]) -> bytes:
    used = [kind for route in routes for kind in (route.body, route.query, route.answer) if kind]
    kinds = list(dict.fromkeys([Error, Health, AcceptedMessage, dict[str, str], *used]))
    references, components = msgspec.json.schema_components(
        kinds, schema_hook=wire.scalar_schema, ref_template="#/components/schemas/{name}"
    )
    schemas = dict(zip(kinds, references, strict=True))
    refusals = {
        status: {"description": "Refused", **_json(schemas[Error])} for status in ("4XX", "507")
    }
    paths = _paths_without_api_key(schemas, refusals)
    for route in routes:
        operation = _operation(route, schemas, components)
        operation["responses"] |= refusals
        paths.setdefault(route.path, {})[route.method.lower()] = operation
    return wire.encode(
        {
            "openapi": "3.1.0",
            "info": {
                "title": "arcade-emulator",
                "version": version("arcade-emulator"),
                "description": _ABOUT,
            },
            "security": [{"key": []}],
            "paths": paths,
            "components": {
                "schemas": components,
                "securitySchemes": _SECURITY_SCHEMES,
            },
        }
    )


def _paths_without_api_key(
    schemas: dict[Any, Any], refusals: dict[str, Any]
) -> dict[str, dict[str, Any]]:
    def operation(name: str, tag: str, path: str, answer: Any, grade: str) -> dict[str, Any]:
        return {
            **_names(name, path),
            "tags": [tag],
            "security": [],
            "parameters": _path_parameters(path),
            "responses": {"200": {"description": "Done", **_json(schemas[answer])}, **refusals},
            "x-fidelity": grade,
        }

    path = CALLBACK + "{provider_id}"
    callback = operation("receive_callback", "ingress", path, dict[str, str], "assumed")
    callback["requestBody"] = _json({"type": "object"})
    callback["responses"]["503"] = refusals["4XX"]
    paths = {
        "/v1/health": {"get": operation("get_health", "health", "", Health, "documented")},
        path: {"post": callback},
    }
    for within in ("", "/{workspace}"):
        path = f"/connector{within}/{{connector_id}}/webhook.rsb"
        paths[path] = {
            method: operation(f"{method}_message", "cdata", path, AcceptedMessage, "assumed")
            | _CONNECTOR_REQUEST
            for method in ("post", "put")
        }
    return paths


def _names(handler_name: str, path: str) -> dict[str, str]:
    """A handler that serves two paths needs an id for each."""
    words = handler_name.split("_")
    if "{workspace}" in path:
        words += ["in", "workspace"]
    return {
        "operationId": words[0] + "".join(word.capitalize() for word in words[1:]),
        "summary": " ".join(words).capitalize(),
    }


def _path_parameters(path: str) -> list[dict[str, Any]]:
    return [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", path)
    ]


def _operation(route: Route, schemas: dict[Any, Any], components: dict[str, Any]) -> dict[str, Any]:
    answer = _json(schemas[route.answer]) if route.answer else {}
    name = route.handler.__name__
    if route.path.startswith("/v1") and not route.path.startswith(SCOPE):
        name += "_unscoped"
    operation: dict[str, Any] = {
        **_names(name, route.path),
        "description": inspect.getdoc(route.handler) or "",
        "tags": [
            "cdata" if "/cdata/" in route.path else route.handler.__module__.rpartition(".")[2]
        ],
        "parameters": _path_parameters(route.path),
        "responses": {str(route.status): {"description": "Done", **answer}},
        "x-fidelity": "emulator",
    }
    if route.path.startswith("/v1"):
        operation["x-fidelity"] = "documented" if route.documented else "assumed"
        operation["x-schema-fidelity"] = "assumed"
    if route.body:
        operation["requestBody"] = _json(schemas[route.body])
    if route.file_type:
        file = {"schema": {"type": "string", "format": "binary"}}
        operation["requestBody"] = {"required": True, "content": {route.file_type: file}}
    if route.query:
        query = components[schemas[route.query]["$ref"].rpartition("/")[2]]
        operation["parameters"] += [
            {"name": name, "in": "query", "required": name in query["required"], "schema": schema}
            for name, schema in query["properties"].items()
        ]
    return operation
