"""What becomes of a resource whose entry has left the config file."""

from arcade_emulator.config.entries import EntryContext, ProviderEntry
from arcade_emulator.core.records import Record
from arcade_emulator.core.subscriptions import Webhook, change_webhook
from arcade_emulator.producers import accounts, ingress, providers, schedules, triggers
from arcade_emulator.protocol.accounts import Expiry
from arcade_emulator.protocol.providers import ProviderChange
from arcade_emulator.protocol.schedules import ScheduleChange
from arcade_emulator.protocol.triggers import TriggerChange
from arcade_emulator.protocol.urls import address
from arcade_emulator.protocol.webhooks import WebhookChange
from arcade_emulator.tools import catalog


def disable(context: EntryContext) -> str | None:
    """Stops what an entry made, and keeps its history. Returns what it did, for the log.

    None means that there is nothing to stop: a mail, a trigger type, or something deleted.
    """
    world = context.world
    match record := world.records.find(Record, context.earlier):
        case Webhook():
            change_webhook(world, record, WebhookChange(enabled=False))
            return f"the webhook {record.id} ({address(record.url).shown}) is disabled"
        case schedules.Schedule():
            schedules.change_schedule(world, record, ScheduleChange(enabled=False))
            return f"the schedule {record.id} ({record.name}) is disabled"
        case triggers.Trigger():
            triggers.change_trigger(world, record, TriggerChange(enabled=False))
            return f"the trigger {record.id} ({record.type_slug}) is disabled"
        # An MCP-managed connection could not be reconnected if its entry came back.
        case accounts.Connection() if record.binding != "mcp":
            accounts.expire(world, record, Expiry("no_refresh_token"))
            return f"the connection {record.id} ({record.user_id}) is expired"
        case providers.Provider() if record.name in providers.BUILT_IN:
            ProviderEntry(record.name).apply(context)
            return f"the built-in provider {record.name} has its defaults again"
        case providers.Provider():
            providers.change_provider(world, record, ProviderChange(status="disabled"))
            return f"the provider {record.name} is disabled"
        case ingress.Ingress():
            world.records.delete(record)
            return f"the ingress for {record.type} is deleted"
        case catalog.Stub():
            catalog.delete_stub(world, record.project, record.name)
            return f"the stub of {record.name} is deleted"
    return None
