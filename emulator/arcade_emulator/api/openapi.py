"""The OpenAPI document, made from the types that the routes declare."""

import inspect
import re
from functools import cache
from importlib.metadata import version
from typing import Any

import msgspec

from arcade_emulator.api.all_routes import ROUTES
from arcade_emulator.api.ingress import CALLBACK
from arcade_emulator.api.routing import Route
from arcade_emulator.protocol import wire

_ABOUT = (
    "Arcade publishes no schema for these routes. `x-fidelity` tells whether Arcade documents "
    "that a route exists (`documented`), we assume it (`assumed`), or only the emulator has it "
    "(`emulator`). Schemas and status codes under /v1 are assumed, as `x-schema-fidelity` says."
)


class Error(msgspec.Struct):
    name: str
    message: str


class Health(msgspec.Struct):
    healthy: bool


def _json(schema: dict[str, Any]) -> dict[str, Any]:
    return {"content": {"application/json": {"schema": schema}}}


@cache
def document() -> bytes:
    used = [kind for route in ROUTES for kind in (route.body, route.query, route.answer) if kind]
    kinds = list(dict.fromkeys([Error, Health, *used]))
    references, components = msgspec.json.schema_components(
        kinds, schema_hook=wire.scalar_schema, ref_template="#/components/schemas/{name}"
    )
    schemas = dict(zip(kinds, references, strict=True))
    refusals = {
        status: {"description": "Refused", **_json(schemas[Error])} for status in ("4XX", "507")
    }
    paths: dict[str, dict[str, Any]] = {
        "/v1/health": {"get": _public("Health", _json(schemas[Health]), refusals)},
        CALLBACK + "{provider_id}": {
            "parameters": _path_parameters("{provider_id}"),
            "post": _public(
                "A provider's signed callback",
                _json({"type": "object"}),
                refusals | {"503": refusals["4XX"]},
            )
            | {"x-fidelity": "assumed"},
        },
    }
    for route in ROUTES:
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
                "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            },
        }
    )


def _public(summary: str, content: dict[str, Any], refusals: dict[str, Any]) -> dict[str, Any]:
    responses = {"200": {"description": "Done", **content}, **refusals}
    return {"summary": summary, "security": [], "x-fidelity": "documented", "responses": responses}


def _path_parameters(path: str) -> list[dict[str, Any]]:
    return [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)}", path)
    ]


def _operation(route: Route, schemas: dict[Any, Any], components: dict[str, Any]) -> dict[str, Any]:
    answer = _json(schemas[route.answer]) if route.answer else {}
    operation: dict[str, Any] = {
        "summary": route.handler.__name__.replace("_", " ").capitalize(),
        "description": inspect.getdoc(route.handler) or "",
        "tags": [route.handler.__module__.rpartition(".")[2]],
        "parameters": _path_parameters(route.path),
        "responses": {str(route.status): {"description": "Done", **answer}},
        "x-fidelity": "emulator",
    }
    if route.path.startswith("/v1"):
        operation["x-fidelity"] = "documented" if route.documented else "assumed"
        operation["x-schema-fidelity"] = "assumed"
    if route.body:
        operation["requestBody"] = _json(schemas[route.body])
    if route.query:
        query = components[schemas[route.query]["$ref"].rpartition("/")[2]]
        operation["parameters"] += [
            {"name": name, "in": "query", "required": name in query["required"], "schema": schema}
            for name, schema in query["properties"].items()
        ]
    return operation
