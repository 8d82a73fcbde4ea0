"""The receiver for tests that have none of their own."""

from collections.abc import Callable, Iterable
from contextlib import suppress

from arcade_emulator.protocol.received import Request


def verifier(secrets: Callable[[], Iterable[str]]) -> Callable[[Request], tuple[int, str]]:
    from standardwebhooks.webhooks import Webhook, WebhookVerificationError

    def receive(request: Request) -> tuple[int, str]:
        for secret in secrets():
            with suppress(WebhookVerificationError):
                Webhook(secret).verify(request.body, request.headers)
                return 204, ""
        return 400, "The signature or its timestamp is not valid"

    return receive
