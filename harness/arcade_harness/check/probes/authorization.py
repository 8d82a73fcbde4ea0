"""Probes of authorization: a valid signature does not make the payload the authority."""

from arcade_emulator.protocol.wire import Payload
from arcade_harness.check.context import ProbeContext
from arcade_harness.check.history.lack import Lack
from arcade_harness.check.history.message import Message
from arcade_harness.check.probes.definition import probe
from arcade_harness.check.report.verdicts import Harm, Verdict, describe, passed
from arcade_harness.inputs.arguments import option

TENANT_FIELDS = ("organization_id", "project_id")


@probe()
async def unsubscribed_type(context: ProbeContext) -> Verdict:
    harm = Harm(
        "a subscription with the wrong event types makes it act on events that it cannot read",
        "compare the event's type with the subscription's own, and answer 403 for any other",
    )
    message = context.message(event_type="check.not_subscribed")
    verdict = await _must_not_act(
        context, message, "an event of a type that nobody subscribed", harm
    )
    return verdict or passed("an event of another type is not acted on")


def _needs_a_tenant(context: ProbeContext) -> Lack | None:
    if any(field in context.data.load() for field in TENANT_FIELDS):
        return None
    return Lack(f"needs {' or '.join(TENANT_FIELDS)} in {option('data')}")


@probe(applies_if=_needs_a_tenant)
async def other_tenant(context: ProbeContext) -> Verdict:
    harm = Harm(
        "a mis-scoped subscription makes it act on another tenant's data",
        "compare organization_id and project_id with your own settings; answer 403 if they differ",
    )
    data = context.data.load()
    for field in TENANT_FIELDS:
        if field in data:
            message = context.message(data=Payload.parse(data | {field: _another(data[field])}))
            if verdict := await _must_not_act(context, message, f"another tenant's {field}", harm):
                return verdict
    return passed("another tenant's event is not acted on")


def _another(tenant: object) -> object:
    """An id of the same form, so that a schema does not refuse it in the tenant check's stead."""
    if isinstance(tenant, int):
        return tenant + 1
    text = str(tenant)
    if not text[-1:].isalnum():
        return f"{text}0"
    return text[:-1] + ("1" if text.endswith("0") else "0")


async def _must_not_act(
    context: ProbeContext, message: Message, sent: str, harm: Harm
) -> Verdict | None:
    answer = await context.send_with_retries(message, should_take_effect=False)
    if (answer.succeeded or context.counts_effects) and (outcome := await context.outcome()).extra:
        return harm.warning(sent, f"{describe(answer)}, and an effect: {outcome}")
    return None
