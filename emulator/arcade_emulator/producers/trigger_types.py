"""The registry of trigger types: Arcade's three, and those that a project declares."""

from typing import Any, ClassVar

from arcade_emulator.core.records import Record
from arcade_emulator.core.world import World
from arcade_emulator.producers.providers import named_provider
from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import BadInput, Conflict, suggest
from arcade_emulator.protocol.triggers import GITHUB, GMAIL, SLACK, TriggerType
from arcade_emulator.protocol.wire import Payload


class DeclaredType(Record):
    kind: ClassVar[str] = "trigger_type"
    declaration: TriggerType


def _object_schema(properties: dict[str, Any], **keywords: Any) -> Payload:
    return Payload.parse({"type": "object", "properties": properties, **keywords})


_TEXT = {"type": "string"}
_TEXTS = {"type": "array", "items": _TEXT}
_FILTER = {"type": "string", "minLength": 1}
_SAMPLE_MAIL = {
    "message_id": "19a4c2f07be31d55",
    "thread_id": "19a4c2f07be31d55",
    "subject": "Invoice 7",
    "from": "billing@example.com",
    "to": ["user@example.com"],
    "cc": [],
    "received_at": "2026-08-28T21:00:00Z",
}
BUILT_IN = {
    GMAIL: TriggerType(
        GMAIL,
        "poll",
        "google",
        name="Gmail message received",
        description="New mail in the account's mailbox, filtered by subject, sender or recipient.",
        scopes=["https://www.googleapis.com/auth/gmail.readonly"],
        poll_interval_seconds=60,
        config_schema=_object_schema(
            dict.fromkeys(["subject_contains", "from", "to"], _FILTER), additionalProperties=False
        ),
        payload_schema=_object_schema(
            dict.fromkeys(_SAMPLE_MAIL, _TEXT) | {"to": _TEXTS, "cc": _TEXTS},
            required=list(_SAMPLE_MAIL),
        ),
        sample_payload=Payload.parse(_SAMPLE_MAIL),
    ),
    SLACK: TriggerType(
        SLACK,
        "webhook",
        "slack",
        name="Slack message received",
        description="A message event from the pinned Slack workspace, filtered by channel.",
        scopes=["channels:history"],
        config_schema=_object_schema({"channel": _FILTER}, additionalProperties=False),
        payload_schema=_object_schema(
            {"team_id": _TEXT, "event_id": _TEXT, "event": {"type": "object"}},
            required=["team_id", "event_id", "event"],
        ),
        sample_payload=Payload(
            '{"type":"event_callback","team_id":"T0001","event_id":"Ev0001",'
            '"event":{"type":"message","channel":"C0001","user":"U0001","text":"Hello"}}'
        ),
    ),
    GITHUB: TriggerType(
        GITHUB,
        "webhook",
        "github",
        name="GitHub push received",
        description="A push to the pinned GitHub installation, repository or organization.",
        config_schema=_object_schema({}, additionalProperties=False),
        payload_schema=_object_schema({"ref": _TEXT, "repository": {"type": "object"}}),
        sample_payload=Payload(
            '{"ref":"refs/heads/main","repository":{"id":1,"full_name":"example/app"},"commits":[]}'
        ),
    ),
}


def trigger_types(world: World, project: str) -> dict[str, TriggerType]:
    declared = world.records.all(DeclaredType, project).values()
    return BUILT_IN | {each.declaration.slug: each.declaration for each in declared}


def named_type(world: World, project: str, slug: str) -> TriggerType:
    known = trigger_types(world, project)
    if slug not in known:
        raise BadInput(f"`type_slug` names no trigger type: {slug}{suggest(slug, known)}")
    return known[slug]


def scopes_for_triggers(world: World, project: str, provider: str) -> list[str]:
    types = trigger_types(world, project).values()
    return [scope for each in types if each.provider_id == provider for scope in each.scopes]


def declare_type(
    world: World, project: str, declaration: TriggerType, replace: bool = False
) -> DeclaredType:
    slug = declaration.slug
    if slug in (BUILT_IN if replace else trigger_types(world, project)):
        raise Conflict(f"The trigger type `{slug}` exists already")
    if (declaration.kind == "poll") != bool(declaration.poll_interval_seconds):
        raise BadInput("A `poll` type needs `poll_interval_seconds`, and a `webhook` type has none")
    declaration.provider_id = named_provider(world, project, declaration.provider_id).name
    declaration.name = declaration.name or slug
    for field in ("config_schema", "payload_schema"):
        _check_against(None, getattr(declaration, field), field)
    if declaration.sample_payload:
        _check_against(declaration.payload_schema, declaration.sample_payload, "sample_payload")
    record = DeclaredType(id=f"{project}/type/{slug}", project=project, declaration=declaration)
    return world.records.save(record)


def check_config(trigger_type: TriggerType, config: Payload) -> None:
    _check_against(trigger_type.config_schema, config, "config")


def check_observation(trigger_type: TriggerType, data: Payload) -> None:
    _check_against(trigger_type.payload_schema, data, "data")


def _check_against(schema: Payload | None, value: Payload, field: str) -> None:
    """With no schema, checks that the value is itself a JSON Schema."""
    # These are slow to load, and most servers have no trigger.
    from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
    from referencing import Registry

    document = (schema or value).load()
    try:
        checker = validators.validator_for(document, default=Draft202012Validator)
        if schema is None:
            checker.check_schema(document)
        else:
            # An empty registry, so that a `$ref` never goes to the network.
            checker(document, registry=Registry()).validate(value.load())
    except (SchemaError, ValidationError) as error:
        place = ".".join([field, *map(str, error.absolute_path)])
        raise BadInput(f"`{place}` does not fit its schema: {error.message:.300}") from None
    except Exception as error:
        # A schema can pass its own check and still break the checker, in assorted ways.
        cause = wire.encode(str(error)[:200]).decode()
        raise BadInput(f"`{field}` cannot be checked against its schema: {cause}") from None
