"""A subscription, as a test handles it."""

from typing import Literal
from urllib.parse import quote

from arcade_emulator.protocol.deliveries import DeliveryTrace, in_order
from arcade_emulator.protocol.events import Event, EventTrace
from arcade_emulator.protocol.received import Request
from arcade_emulator.protocol.webhooks import Webhook, WebhookWithSecret
from arcade_harness.client.assertions import Wanted, assert_one
from arcade_harness.client.step_faults import StepFaultMethods
from arcade_harness.errors import ArcadeError
from arcade_harness.inputs import arguments
from arcade_harness.inputs.arguments import Json, Moment, Span


class AsyncHook(StepFaultMethods):
    """A subscription: its deliveries, the operations on it, its faults, and assertions.

    A fault lasts for `times` attempts (1 unless told) or for a `duration`. Faults apply in the
    order in which they were given.
    """

    collection = "webhooks"

    @property
    def secret(self) -> str:
        """The secret that signs its deliveries now."""
        return self._project.get(f"{self._control}/secret", WebhookWithSecret).secret

    @property
    def url(self) -> str:
        """Where its deliveries go."""
        return self._read().url

    @property
    def event_types(self) -> list[str]:
        """The types of event that it gets."""
        return self._read().event_types

    @property
    def requests(self) -> list[Request]:
        """What was sent, in order."""
        return [attempt.request for _, attempt in in_order(self._deliveries()) if attempt.request]

    async def deliveries(self) -> list[DeliveryTrace]:
        """Oldest first, once what is due now has run."""
        await self._session.settle()
        return self._deliveries()

    async def retry(self, delivery: DeliveryTrace | str) -> None:
        """Requeues one dead delivery, and returns after its attempt."""
        delivery_id = quote(delivery if isinstance(delivery, str) else delivery.id, safe="")
        await self._project.act("POST", f"{self._scoped}/deliveries/{delivery_id}/retry")

    async def send_again(self, event: Event | str) -> None:
        """Repeats the delivery of an event, given itself or its id, and returns after the attempt.

        The delivery must have succeeded. It keeps its `webhook-id`, is newly signed, and is
        retried as usual if the receiver now refuses it.
        """
        body = {"event_id": event.id if isinstance(event, Event) else event}
        await self._project.cause_events(f"{self._control}/send_again", body)

    async def recover(self, since: Moment) -> int:
        """Requeues the dead deliveries from a time on, and returns their number."""
        return await self._since("recover_deliveries", since)

    async def replay(self, since: Moment) -> int:
        """Delivers the events that it missed from a time on, and returns their number."""
        return await self._since("replay_missing", since)

    async def rotate_secret(self, secret: str | None = None) -> str:
        """Returns the new secret. The old one also signs until the grace period ends."""
        chosen = None if secret is None else arguments.secret(secret)
        rotated = self._project.call("POST", f"{self._scoped}/rotate_secret")
        if chosen:
            self._project.call("PUT", f"{self._control}/secret", {"secret": chosen})
        return chosen or str(rotated["secret"])

    async def fail(
        self, times: int | None = None, status: int = 503, *, duration: Span | None = None
    ) -> None:
        """Attempts get this status without reaching the receiver."""
        self._inject("fail", times, duration, status=status)

    async def refuse(self, times: int | None = None, *, duration: Span | None = None) -> None:
        """The connection is refused."""
        self._inject("refuse", times, duration)

    async def timeout(self, times: int | None = None, *, duration: Span | None = None) -> None:
        """Attempts get no answer. The wait passes on the virtual clock."""
        self._inject("timeout", times, duration)

    async def lose_response(
        self, times: int | None = None, *, duration: Span | None = None
    ) -> None:
        """The receiver handles the attempt, but its answer is lost, so a retry follows."""
        self._inject("lose_response", times, duration)

    async def duplicate(
        self,
        times: int | None = None,
        *,
        copies: int = 2,
        at_once: bool = False,
        duration: Span | None = None,
    ) -> None:
        """An attempt arrives as `copies` requests, in turn or at once."""
        self._inject("duplicate", times, duration, copies=copies, at_once=at_once)

    async def delay(
        self, seconds: Span, times: int | None = None, *, duration: Span | None = None
    ) -> None:
        """An attempt is held back, so that later events overtake it."""
        self._inject("delay", times, duration, seconds=arguments.seconds(seconds, "seconds"))

    async def skew(
        self, seconds: int, times: int | None = None, *, duration: Span | None = None
    ) -> None:
        """`webhook-timestamp` is ahead (positive) or behind (negative), and validly signed."""
        self._inject("skew", times, duration, seconds=seconds)

    async def tamper(
        self,
        part: Literal["body", "signature"] = "body",
        times: int | None = None,
        *,
        duration: Span | None = None,
    ) -> None:
        """The body or the signature is changed on the way, so that they no longer agree."""
        self._inject("tamper", times, duration, part=part)

    async def assert_delivered(
        self,
        event: Event | str | None = None,
        data: Json | None = None,
        *,
        attempts: int | None = None,
    ) -> DeliveryTrace:
        """Returns a succeeded delivery of an event or event type, whose data includes `data`."""
        return await self._assert(Wanted("succeeded", event, data, attempts))

    async def assert_dead(
        self,
        event: Event | str | None = None,
        data: Json | None = None,
        *,
        attempts: int | None = None,
    ) -> DeliveryTrace:
        """Returns a matching delivery that has used up its attempts, or fails."""
        return await self._assert(Wanted("dead", event, data, attempts))

    async def assert_pending(
        self,
        event: Event | str | None = None,
        data: Json | None = None,
        *,
        attempts: int | None = None,
    ) -> DeliveryTrace:
        """Returns a matching delivery that is still to be tried, or fails."""
        return await self._assert(Wanted("pending", event, data, attempts))

    async def _assert(self, wanted: Wanted) -> DeliveryTrace:
        return assert_one(await self.deliveries(), wanted, self._types_if_kept)

    def _types_if_kept(self) -> list[str]:
        try:
            return self.event_types
        except ArcadeError:
            # A deleted subscription's deliveries can still be asserted on.
            return []

    def _read(self) -> Webhook:
        return self._project.get(self._scoped, Webhook)

    def _deliveries(self) -> list[DeliveryTrace]:
        try:
            return self._project.everything(f"{self._control}/deliveries", DeliveryTrace)
        except ArcadeError as error:
            if error.status != 404:
                raise
        # A deleted subscription's deliveries stay in their events' traces.
        events = self._project.everything(f"{self._project.control}/events", EventTrace)
        return [each for event in events for each in event.deliveries if each.webhook_id == self.id]

    async def _since(self, action: str, since: Moment) -> int:
        body = {"since": arguments.moment(since, "since")}
        return int((await self._project.act("POST", f"{self._scoped}/{action}", body))["count"])
