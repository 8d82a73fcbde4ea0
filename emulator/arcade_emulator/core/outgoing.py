"""One attempt on its way out: where it goes, on which clock it is signed, and with what."""

from __future__ import annotations

from typing import TYPE_CHECKING

from yarl import URL

from arcade_emulator.core.deliveries import StoredAttempt, StoredDelivery
from arcade_emulator.core.events import StoredEvent
from arcade_emulator.core.mounts import Mount
from arcade_emulator.core.open_attempts import OpenAttempt
from arcade_emulator.core.subscriptions import Webhook
from arcade_emulator.protocol.events import envelope
from arcade_emulator.protocol.followers import Callback, TimeNotice
from arcade_emulator.protocol.headers import FORWARD_TO_HEADER, NO_ANSWER_HEADER, NOW_HEADER
from arcade_emulator.protocol.signing import signed_headers
from arcade_emulator.protocol.times import SECOND, wall_clock
from arcade_emulator.protocol.urls import address, is_loopback
from arcade_emulator.transport.sender import PostResult

if TYPE_CHECKING:
    from arcade_emulator.core.world import World


class Outgoing:
    def __init__(
        self, world: World, webhook: Webhook, delivery: StoredDelivery, event: StoredEvent
    ) -> None:
        self.world = world
        self.event = event
        self.delivery = delivery
        self.id = delivery.id
        self.started_at = world.clock.now()
        self.secrets = webhook.live_secrets(self.started_at)
        self.body = envelope(event.stream.type, event.timestamp, event.data)
        self.address = address(webhook.url)
        self.pretended_duration = 0
        """Virtual time that a fault says the attempt took."""
        self.via: Callback | None = None
        self._mount = world.records.find(Mount, self.address.origin)
        self._shares_clock: bool | None = None
        self._receiver_offset = self._skew = 0
        self._number = delivery.attempts
        """That of the last attempt which was sent. Each copy of a duplicate has its own."""

    async def tell_follower(self, fault_key: str | None = None) -> None:
        """Lets a receiver in another process catch up with the clock, and learns its time."""
        if follower := self.world.follower:
            url = address(self._mount.to).shown if self._mount else self.address.shown
            answer = await follower(TimeNotice(self.started_at, url, self.id, fault_key))
            self._receiver_offset, self.via = answer.offset or 0, answer.via

    def sign(self, skew: int = 0) -> dict[str, str]:
        """The headers, stamped with the time on the receiver's own clock."""
        self._skew = skew
        now = self.started_at if self._on_virtual_clock() else wall_clock() + self._receiver_offset
        return signed_headers(self.secrets, self.id, now // SECOND + skew, self.body)

    async def send(self, headers: dict[str, str], body: bytes | None = None) -> StoredAttempt:
        world, mount, url = self.world, self._mount, self.address.url
        timeout: float | None = world.settings.delivery_timeout.micros / SECOND
        extra = {}
        if self.address.authorization:
            extra["authorization"] = self.address.authorization
        if mount:
            extra["host"] = url.host_port_subcomponent or ""
            url = URL(f"{address(mount.to).url}".rstrip("/") + url.raw_path_qs, encoded=True)
            extra[NOW_HEADER] = str(self.started_at)
            if mount.in_test:
                timeout = None
        elif not self._may_send_to(url.host or ""):
            world.refused_hosts.add(url.raw_host or "")
            return StoredAttempt(error=f"not sent: {url.host} is not in `allowed_hosts`")
        if self.via:
            extra |= {FORWARD_TO_HEADER: str(url), NOW_HEADER: str(self.started_at)}
            url, timeout = address(self.via.url).url, None

        def sign_again() -> dict[str, str]:
            nonlocal headers
            headers = self.sign(self._skew)
            return headers | extra

        posting = world.sender.post_when_able(
            url, headers | extra, body or self.body, timeout, sign_again
        )
        self._number += 1
        opened, got = OpenAttempt(self.event, self.delivery, self._number), None
        open_attempts = world.open_attempts
        open_attempts.begin(opened)
        try:
            got = await (world.ask_test(posting) if mount and mount.in_test else posting)
            got = self._as_follower_tells(got) if self.via else got
        finally:
            open_attempts.end(opened, got)
        attempt = StoredAttempt(
            got.status_code, got.error, got.duration_ms, got.response_body, got.response_headers
        )
        attempt.response_cut = got.response_cut
        if got.connected:
            # The record leaves out the URL's password and what only the mount needs.
            attempt.request_headers = headers
            if self._shares_clock is not None:
                world.shared_clocks[self.address.origin] = self._shares_clock
        if body:
            attempt.altered_body = body.decode()
        return attempt

    def _as_follower_tells(self, got: PostResult) -> PostResult:
        if not (error := dict(got.response_headers).get(NO_ANSWER_HEADER)):
            return got
        if got.status_code == 504:
            self.pretended_duration = self.world.settings.delivery_timeout.micros
        return PostResult(None, error, self.pretended_duration // 1000 or got.duration_ms)

    def _may_send_to(self, host: str) -> bool:
        allowed = self.world.settings.allowed_hosts
        return allowed is None or is_loopback(host) or host in map(str.lower, allowed)

    def _on_virtual_clock(self) -> bool:
        world = self.world
        chosen = world.settings.signature_clock or (self._mount and self._mount.signature_clock)
        if chosen or not world.hooks.shares_clock:
            return chosen == "virtual"
        self._shares_clock = world.shared_clocks.get(self.address.origin)
        if self._shares_clock is None:
            url = address(self._mount.to).url if self._mount else self.address.url
            self._shares_clock = world.hooks.shares_clock(url)
        return self._shares_clock
