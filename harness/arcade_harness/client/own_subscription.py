"""The subscription that an app has made for itself, which is graded in place of one of ours."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace

from yarl import URL

from arcade_emulator.protocol.event_types import misspellings
from arcade_emulator.protocol.times import real_seconds
from arcade_emulator.protocol.urls import address, is_loopback
from arcade_emulator.protocol.webhooks import Webhook
from arcade_harness.app.running_app import started, url_of
from arcade_harness.client.hook import AsyncHook
from arcade_harness.client.project import ProjectApi
from arcade_harness.client.sample_accounts import connect_sample_user
from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.arguments import option
from arcade_harness.inputs.target import Target

_SECONDS_TO_SUBSCRIBE = 5
"""An app may subscribe a moment after it has begun to listen."""
_POLL_SECONDS = 0.02


@asynccontextmanager
async def started_and_subscribed(project: ProjectApi, target: Target) -> AsyncIterator[Target]:
    """`started`. An app that we start, or that uses a running server, brings its subscription."""
    session = project.session
    looks = not target.webhook_id and (bool(target.start) or session.emulator.joined)
    others = _of_other_apps(project, target) if looks else set()
    if target.start:
        await connect_sample_user(project, target)
    async with started(session, target) as running:
        webhook = await _newest(project, running, others) if looks else None
        if webhook:
            _require_named_or_local(running, webhook)
            running = with_subscription(project, running, webhook)
            if target.start and not target.event_type:
                await connect_sample_user(project, running)
            # A running server is changed only by what sends through it, which the check does not.
            if not session.emulator.joined:
                lead_to_receiver(project, running)
        elif looks and not target.secret:
            raise InvalidInput(
                f"The app has made no subscription in {project.org_id}/{project.project_id}, so "
                f"its secret is not known; give {option('secret')}"
            )
        yield running


def is_same_server(one: URL, other: URL) -> bool:
    both_local = is_loopback(one.host or "") and is_loopback(other.host or "")
    return one.port == other.port and (both_local or one.host == other.host)


def _of_other_apps(project: ProjectApi, target: Target) -> set[str]:
    """The subscriptions that exist already, and lead somewhere else than to the receiver."""
    url = url_of(target)
    # At a running server, the one that we are to find may have the app's public URL.
    may_be_public = project.session.emulator.joined and not target.secret
    others = set()
    for each in subscriptions(project):
        subscribed = address(each.url).url
        is_public = not is_loopback(subscribed.host or "")
        if url and not is_same_server(subscribed, url) and not (is_public and may_be_public):
            others.add(each.id)
    return others


async def _newest(project: ProjectApi, target: Target, others: set[str]) -> Webhook | None:
    """Of several, one that takes the target's event type comes first."""
    is_starting = not target.secret and not project.session.emulator.joined
    deadline = real_seconds() + (_SECONDS_TO_SUBSCRIBE if is_starting else 0)
    while True:
        own = [each for each in subscriptions(project) if each.id not in others]
        if own or real_seconds() >= deadline:
            fitting = [each for each in own if target.event_type in each.event_types]
            return next(reversed(fitting or own), None)
        await project.session.sleep(_POLL_SECONDS)


def _require_named_or_local(target: Target, webhook: Webhook) -> None:
    subscribed = address(webhook.url)
    if not target.receiver and not is_loopback(subscribed.url.host or ""):
        raise InvalidInput(
            f"The newest subscription points at {subscribed.origin}, which is not loopback. If "
            "that is the receiver to test, name its URL"
        )


def lead_to_receiver(project: ProjectApi, target: Target) -> None:
    """An app may subscribe its public URL, to which nothing must be sent from here."""
    webhook = current_subscription(project, target.webhook_id) if target.webhook_id else None
    url = url_of(target)
    if webhook and url and not is_same_server(address(webhook.url).url, url):
        project.session.mounts.redirect(address(webhook.url).origin, str(url.origin()))


def subscriptions(project: ProjectApi) -> list[Webhook]:
    """Oldest first."""
    return project.everything(f"{project.scope}/webhooks", Webhook)


def with_subscription(project: ProjectApi, target: Target, webhook: Webhook) -> Target:
    """The target, with what it left out taken from a subscription."""
    return replace(
        target,
        receiver=target.receiver or webhook.url,
        webhook_id=webhook.id,
        secret=AsyncHook(project, webhook.id).secret,
        event_type=target.event_type or webhook.event_types[0],
    )


def current_subscription(project: ProjectApi, webhook_id: str) -> Webhook | None:
    """An app that we start again may subscribe again, and then knows only the new secret."""
    existing = subscriptions(project)
    known = next((each for each in existing if each.id == webhook_id), None)
    processes = project.session.started_processes
    if not (processes and processes.host.programs):
        return known
    alike = [
        each
        for each in existing
        if not known or (each.url, each.event_types) == (known.url, known.event_types)
    ]
    return alike[-1] if alike else None


def lacking_types(webhook: Webhook, wanted: Sequence[str]) -> str:
    """Words for the types that a subscription would never get, or nothing."""
    lacking = [name for name in wanted if name not in webhook.event_types]
    if not lacking:
        return ""
    words = f"{webhook.id} takes {', '.join(webhook.event_types)}, and not {', '.join(lacking)}"
    return ". ".join([words, *misspellings(webhook.event_types, wanted)])


def doubles(project: ProjectApi, webhook: Webhook) -> list[str]:
    """The ids of other subscriptions that bring one of its events to the same URL."""
    return [
        each.id
        for each in subscriptions(project)
        if each.id != webhook.id
        and each.enabled
        and each.url == webhook.url
        and set(each.event_types) & set(webhook.event_types)
    ]
