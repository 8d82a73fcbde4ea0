"""Reads a scenario file. All that can be known before it runs is checked here."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from arcade_emulator.documents import Document, Place
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import FileError, suggest
from arcade_emulator.protocol.times import EPOCH
from arcade_emulator.protocol.wire import Input, Time
from arcade_harness.errors import InvalidInput
from arcade_harness.scenarios.context import NAMED_KINDS, NamingStep, ScenarioStep, fixed_moment
from arcade_harness.scenarios.steps import STEPS
from arcade_harness.scenarios.steps.deliveries import Subscribe
from arcade_harness.scenarios.steps.expect import Check, Expect

SUFFIX = ".arcade.yaml"
LIBRARY = Path(__file__).parent / "library"


class _Outline(Input):
    steps: list[Any]
    name: str = ""
    description: str = ""
    start_time: Time | None = None
    webhooks: dict[str, Any] | None = None


@dataclass
class Scenario:
    name: str
    description: str
    start_time: Time | None
    document: Document
    steps: list[tuple[Place, ScenarioStep]]

    @property
    def is_from_library(self) -> bool:
        return self.document.path.parent == LIBRARY

    def where(self, place: Place) -> str:
        path = self.document.path
        return f"{path.name if self.is_from_library else path}:{self.document.line(place)}"


def library() -> dict[str, Path]:
    return {path.name.removesuffix(SUFFIX): path for path in sorted(LIBRARY.glob(f"*{SUFFIX}"))}


def load(file_or_name: str | Path) -> Scenario:
    path, shipped = Path(file_or_name), library()
    if not path.is_file() and path.name == str(file_or_name) and not path.suffix:
        name = path.name.replace("_", "-")
        if name not in shipped:
            raise InvalidInput(f"There is no scenario `{path}`{suggest(name, shipped)}")
        path = shipped[name]
    try:
        return _read(Document(path))
    except FileError as error:
        raise InvalidInput(str(error)) from None


def _read(document: Document) -> Scenario:
    outline = document.read(_Outline)
    steps: list[tuple[Place, ScenarioStep]] = []
    for name, fields in (document.value.get("webhooks") or {}).items():
        subscribe = document.convert(
            {} if fields is None else fields, Subscribe, ("webhooks", name)
        )
        steps.append((("webhooks", name), msgspec.structs.replace(subscribe, known_as=name)))
    steps += [_read_step(document, index) for index in range(len(outline.steps))]
    if not any(isinstance(step, Expect | Check) for _, step in steps):
        raise document.error(("steps",), "there is no `expect` step, so this could never fail")
    _resolve_names(document, steps)
    name = outline.name or document.path.name.removesuffix(SUFFIX)
    return Scenario(name, outline.description, outline.start_time, document, steps)


def _read_step(document: Document, index: int) -> tuple[Place, ScenarioStep]:
    written = document.value["steps"][index]
    if isinstance(written, str):
        written = {written: None}
    if not isinstance(written, dict) or len(written) != 1:
        cause = "a step is one key, such as `advance: 5s`; indent its fields under that key"
        raise document.error(("steps", index), cause)
    [(key, fields)] = written.items()
    place = ("steps", index, key)
    if key not in STEPS:
        raise document.error(place, f"unknown step `{key}`{suggest(key, STEPS)}")
    kind = STEPS[key]
    if fields is None:
        fields = {}
    elif kind.shorthand and not isinstance(fields, dict):
        fields = {kind.shorthand: fields}
    if kind is Expect and isinstance(fields, dict):
        for field, value in fields.items():
            if value is None:
                raise document.error(place, f"`{field}` has no value, so it would expect nothing")
    return place, document.convert(fields, kind, place)


def _resolve_names(document: Document, steps: list[tuple[Place, ScenarioStep]]) -> None:
    """Names what has no name, and fills in a name that was left out where only one fits."""
    known: defaultdict[str, list[str]] = defaultdict(list)

    def require(place: Place, field: str, kind: str, name: str) -> None:
        if name not in known[kind]:
            cause = f"unknown {kind} `{name}`{suggest(name, known[kind])}"
            raise document.error((*place, field), cause)

    for place, step in steps:
        fields = wire.given(step)
        names_another = any(fields.get(kind) for kind in ("schedule", "trigger", "account", "tool"))
        for kind in NAMED_KINDS:
            if fields.get(kind):
                require(place, kind, kind, fields[kind])
            elif fields.get(kind) == "" and not (names_another and hasattr(step, "subjects")):
                if len(known[kind]) != 1:
                    cause = f"name the {kind}: {len(known[kind])} come before this step"
                    raise document.error(place, cause)
                setattr(step, kind, known[kind][0])
        for name in fields.get("order") or []:
            require(place, "order", "event", name)
        for field in ("since", "run_at"):
            if fields.get(field) not in (None, "start", "now", *known["event"]):
                try:
                    fixed_moment(fields[field], EPOCH)
                except InvalidInput as error:
                    nearest = suggest(str(fields[field]), ["start", "now", *known["event"]])
                    raise document.error(place, f"`{field}`: {error}{nearest}") from None
        if isinstance(step, NamingStep) and step.makes:
            if step.known_as in known[step.makes]:
                cause = f"`as`: there is a {step.makes} `{step.known_as}` already"
                raise document.error(place, cause)
            step.known_as = step.known_as or f"{step.makes} {len(known[step.makes]) + 1}"
            known[step.makes].append(step.known_as)


def json_schema() -> dict[str, Any]:
    """For editors."""
    kinds = [_Outline, *STEPS.values()]
    (_, *references), definitions = msgspec.json.schema_components(
        kinds, schema_hook=wire.scalar_schema
    )
    forms, bare = {}, []
    for (key, kind), reference in zip(STEPS.items(), references, strict=True):
        definition = definitions[kind.__name__]
        forms[key] = {"anyOf": [reference]}
        if kind.shorthand:
            forms[key]["anyOf"].append(definition["properties"][kind.shorthand])
        if not definition["required"]:
            forms[key]["anyOf"].append({"type": "null"})
            bare.append(key)
    one_key = {"minProperties": 1, "maxProperties": 1, "additionalProperties": False}
    outline: dict[str, Any] = definitions.pop(_Outline.__name__)
    outline["properties"]["steps"] = {
        "type": "array",
        "items": {"anyOf": [{"enum": bare}, {"type": "object", "properties": forms, **one_key}]},
    }
    outline["properties"]["webhooks"] = {
        "type": "object",
        "additionalProperties": forms["subscribe"],
    }
    header: dict[str, Any] = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return header | outline | {"title": "arcade-emulator scenario", "$defs": definitions}
