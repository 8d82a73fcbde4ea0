"""Routes for subscriptions and their deliveries."""

from msgspec.structs import asdict

from arcade_emulator.api import history
from arcade_emulator.api.paging import newest_first, page
from arcade_emulator.api.routing import Call, RouteTable
from arcade_emulator.api.waiting import transact_and_wait
from arcade_emulator.core import deliveries, subscriptions
from arcade_emulator.core.outgoing import Outgoing
from arcade_emulator.protocol.deliveries import (
    Delivery,
    DeliveryQuery,
    DeliveryTrace,
    SentRequest,
)
from arcade_emulator.protocol.paging import Page, Paging
from arcade_emulator.protocol.webhooks import (
    Count,
    NewSecret,
    NewWebhook,
    SendAgainRequest,
    Since,
    Webhook,
    WebhookChange,
    WebhookWithSecret,
)
from arcade_emulator.protocol.wire import Input, Time

routes = RouteTable()


def _get(call: Call, webhook_id: str) -> subscriptions.Webhook:
    return call.get(subscriptions.Webhook, webhook_id)


def _show(webhook: subscriptions.Webhook) -> Webhook:
    return Webhook(
        webhook.id,
        webhook.url,
        webhook.event_types,
        webhook.enabled,
        Time(webhook.created_at),
        Time(webhook.updated_at),
    )


def _show_with_secret(webhook: subscriptions.Webhook) -> WebhookWithSecret:
    return WebhookWithSecret(**asdict(_show(webhook)), secret=webhook.secret)


def _deliveries(
    call: Call, webhook_id: str, query: DeliveryQuery
) -> tuple[list[deliveries.StoredDelivery], int]:
    webhook = _get(call, webhook_id)
    return call.world.deliveries.page(webhook, query.status, query.limit, query.offset)


@routes.scoped("POST /webhooks", 201, documented=True)
def create_webhook(call: Call, body: NewWebhook) -> WebhookWithSecret:
    return _show_with_secret(subscriptions.create_webhook(call.world, call.project, body))


@routes.scoped("GET /webhooks")
def list_webhooks(call: Call, query: Paging) -> Page[Webhook]:
    webhooks = call.world.records.all(subscriptions.Webhook, call.project)
    return newest_first(webhooks.values(), _show, query)


@routes.scoped("GET /webhooks/{webhook_id}", documented=True)
def get_webhook(call: Call, webhook_id: str) -> Webhook:
    return _show(_get(call, webhook_id))


@routes.scoped("PATCH /webhooks/{webhook_id}", documented=True)
def change_webhook(call: Call, webhook_id: str, body: WebhookChange) -> Webhook:
    webhook = _get(call, webhook_id)
    subscriptions.change_webhook(call.world, webhook, body)
    return _show(webhook)


@routes.scoped("DELETE /webhooks/{webhook_id}", 204, documented=True)
def delete_webhook(call: Call, webhook_id: str) -> None:
    subscriptions.delete_webhook(call.world, _get(call, webhook_id))


@routes.scoped("POST /webhooks/{webhook_id}/rotate_secret", documented=True)
def rotate_secret(call: Call, webhook_id: str, body: Input) -> WebhookWithSecret:
    webhook = _get(call, webhook_id)
    subscriptions.rotate_secret(call.world, webhook)
    return _show_with_secret(webhook)


@routes.scoped("POST /webhooks/{webhook_id}/recover_deliveries", 202, documented=True)
def recover_deliveries(call: Call, webhook_id: str, body: Since) -> Count:
    return Count(subscriptions.recover(call.world, _get(call, webhook_id), body.since.micros))


@routes.scoped("POST /webhooks/{webhook_id}/replay_missing", 202, documented=True)
def replay_missing(call: Call, webhook_id: str, body: Since) -> Count:
    return Count(subscriptions.replay(call.world, _get(call, webhook_id), body.since.micros))


@routes.scoped("GET /webhooks/{webhook_id}/deliveries")
def list_deliveries(call: Call, webhook_id: str, query: DeliveryQuery) -> Page[Delivery]:
    found, total = _deliveries(call, webhook_id, query)
    return page((history.show_delivery(call.world, each) for each in found), total, query)


@routes.scoped("GET /webhooks/{webhook_id}/deliveries/{delivery_id}", documented=True)
def get_delivery(call: Call, webhook_id: str, delivery_id: str) -> Delivery:
    delivery = call.world.deliveries.get(_get(call, webhook_id), delivery_id)
    return history.show_delivery(call.world, delivery)


@routes.scoped("POST /webhooks/{webhook_id}/deliveries/{delivery_id}/retry", 202, documented=True)
def retry_delivery(call: Call, webhook_id: str, delivery_id: str, body: Input) -> Delivery:
    subscriptions.retry(call.world, _get(call, webhook_id), delivery_id)
    return get_delivery(call, webhook_id, delivery_id)


@routes.control("GET /webhooks/{webhook_id}/secret")
def get_secret(call: Call, webhook_id: str) -> WebhookWithSecret:
    return _show_with_secret(_get(call, webhook_id))


@routes.control("PUT /webhooks/{webhook_id}/secret")
def set_secret(call: Call, webhook_id: str, body: NewSecret) -> WebhookWithSecret:
    webhook = _get(call, webhook_id)
    subscriptions.set_secret(call.world, webhook, body.secret)
    return _show_with_secret(webhook)


@routes.control("GET /webhooks/{webhook_id}/deliveries")
def trace_deliveries(call: Call, webhook_id: str, query: DeliveryQuery) -> Page[DeliveryTrace]:
    found, total = _deliveries(call, webhook_id, query)
    return page((history.trace_delivery(call.world, each) for each in found), total, query)


@routes.control("POST /webhooks/{webhook_id}/send_again")
async def send_again(call: Call, webhook_id: str, body: SendAgainRequest) -> DeliveryTrace:
    """Repeats an event's delivery that has succeeded, with the same `webhook-id`."""
    world = call.world

    def requeue() -> str:
        return subscriptions.send_again(world, _get(call, webhook_id), body.event_id)

    def trace() -> DeliveryTrace:
        delivery = world.deliveries.get(_get(call, webhook_id), delivery_id)
        return history.trace_delivery(world, delivery)

    delivery_id = await transact_and_wait(world, requeue, body.wait)
    return world.transact(trace)


@routes.control("GET /webhooks/{webhook_id}/deliveries/{delivery_id}/request")
async def sign_delivery(call: Call, webhook_id: str, delivery_id: str) -> SentRequest:
    """The delivery's request, newly signed, for sending by hand."""

    def prepare() -> Outgoing:
        webhook = _get(call, webhook_id)
        delivery = call.world.deliveries.get(webhook, delivery_id)
        event = history.event_of(call.world, delivery)
        return Outgoing(call.world, webhook, delivery, event)

    outgoing = call.world.transact(prepare)
    await outgoing.tell_follower()
    headers = outgoing.sign()
    if outgoing.address.authorization:
        headers["authorization"] = outgoing.address.authorization
    return SentRequest(outgoing.address.shown, headers, outgoing.body.decode())
