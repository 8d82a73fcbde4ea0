"""A step for each fault, made from the engine's own definition of it."""

from typing import Any, get_args

import msgspec

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.faults import (
    DeliveryFault,
    FailPoll,
    Fault,
    Late,
    ReturnError,
    ToolFault,
)
from arcade_emulator.protocol.wire import Name
from arcade_harness.scenarios.context import NAMED_KINDS, ScenarioContext, ScenarioStep, WebhookStep
from arcade_harness.scenarios.steps.tools import require_one_subject, tool_for_fault

_FOR_TOOLS = {fault.__struct_config__.tag for fault in get_args(ToolFault)}


def _step(fault: type[Fault], subject: str) -> tuple[str, type[ScenarioStep]]:
    kind, own = str(fault.__struct_config__.tag), msgspec.structs.fields(fault)
    also_for_tools = subject == "webhook" and kind in _FOR_TOOLS

    def as_fault(step: Any) -> Fault:
        return fault(**{field.name: getattr(step, field.name) for field in own})

    def check(step: Any) -> None:
        as_fault(step)
        if also_for_tools:
            require_one_subject(step)

    async def run(step: Any, context: ScenarioContext) -> None:
        if getattr(step, "tool", None):
            resource = await tool_for_fault(context, step.tool)
        else:
            resource = context.named[subject][getattr(step, subject)]
        details = wire.decode(wire.encode(as_fault(step)), dict[str, Any])
        await getattr(resource, details.pop("kind"))(**details)

    fields: list[Any] = [
        (field.name, field.type) if field.required else (field.name, field.type, field.default)
        for field in own
    ]
    if also_for_tools:
        fields.append(("tool", Name | None, None))
    reference = (subject, Name, "") if subject in NAMED_KINDS else (subject, Name)
    made: Any = msgspec.defstruct(
        f"{fault.__name__}Step",
        fields if subject == "webhook" else [reference, *fields],
        bases=(WebhookStep if subject == "webhook" else ScenarioStep,),
        namespace={
            "run": run,
            "__post_init__": check,
            "__doc__": fault.__doc__,
            "shorthand": subject,
        },
        kw_only=True,
    )
    return kind, made


STEPS = dict(
    [
        *(_step(fault, "webhook") for fault in get_args(DeliveryFault)),
        _step(Late, "schedule"),
        _step(FailPoll, "trigger"),
        _step(ReturnError, "tool"),
    ]
)
