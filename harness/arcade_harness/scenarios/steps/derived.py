"""Makes a step from a method of the client, so that the two cannot take different options.

The method says which options there are. The API's request type says what each may hold.
"""

import inspect
from collections.abc import Callable
from typing import Any, get_type_hints

import msgspec

from arcade_emulator.protocol.wire import Duration, Name
from arcade_harness.errors import InvalidInput
from arcade_harness.scenarios.context import NAMED_KINDS, NamingStep, ScenarioContext, ScenarioStep

# A file says these otherwise than a test does; `_as_argument` converts them.
_TYPES_IN_A_FILE: dict[str, Any] = {"run_at": str | float, "eml": str}


def step_for(
    method: Callable[..., Any],
    request: type[msgspec.Struct] | None = None,
    *,
    on: str = "",
    makes: str = "",
    shorthand: str = "",
) -> tuple[str, type[ScenarioStep]]:
    """The step's key and its class. `on` is the kind of named thing whose method this is."""
    _, *parameters = inspect.signature(method).parameters.values()
    hints = get_type_hints(method)
    declared = {field.name: field for field in msgspec.structs.fields(request)} if request else {}
    fields: list[Any] = [(on, Name, "")] if on else []
    for parameter in parameters:
        name, required = parameter.name, parameter.default is parameter.empty
        if name in NAMED_KINDS:
            # A reference that is empty is filled in, if only one thing fits.
            fields.append((name, Name, "") if required else (name, Name | None, None))
            continue
        kind = _TYPES_IN_A_FILE.get(name) or (
            declared[name].type if name in declared else hints[name]
        )
        key = declared[name].encode_name if name in declared else name
        if required:
            fields.append((name, kind, msgspec.field(name=key)))
        else:
            fields.append((name, kind | None, msgspec.field(name=key, default=None)))

    async def run(step: ScenarioStep, context: ScenarioContext) -> object:
        subject = context.named[on][getattr(step, on)] if on else context.arcade
        arguments = {
            parameter.name: _as_argument(context, parameter.name, value)
            for parameter in parameters
            if (value := getattr(step, parameter.name)) is not None
        }
        return await getattr(subject, method.__name__)(**arguments)

    namespace = {
        "run": run,
        "makes": makes,
        "shorthand": shorthand or on,
        "__doc__": method.__doc__,
    }
    step: Any = msgspec.defstruct(
        method.__name__.title().replace("_", ""),
        fields,
        bases=(NamingStep if makes else ScenarioStep,),
        namespace=namespace,
        kw_only=True,
    )
    return method.__name__, step


def _as_argument(context: ScenarioContext, name: str, value: Any) -> object:
    if name in NAMED_KINDS:
        return context.named[name][value]
    if name == "run_at":
        return context.moment(value)
    if name == "eml":
        try:
            return (context.folder / value).read_bytes()
        except (OSError, ValueError) as error:
            raise InvalidInput(f"`eml`: {error}") from None
    return value.dump() if isinstance(value, Duration) else value
