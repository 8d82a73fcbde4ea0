"""Published verifiers, each behind a handler that catches only the error that it documents."""

import json

import pytest
import standardwebhooks
import svix.webhooks

from tests.harness.check.grading import check, findings, named
from tests.support import SECRET
from tests.support.shop import Shop


def check_verifier(arcade, receiver, verify, refusal):
    class Verified(Shop):
        def __call__(self, request):
            try:
                verify(request.body, dict(request.headers))
            except refusal:
                return 400
            event = json.loads(request.body)
            if event["type"] != "order.paid":
                return 403
            return self._receive(request.headers["webhook-id"], event, request)

    shop = Verified()
    receiver.respond = shop.over_http
    return check(arcade, shop, receiver.url, {"order_id": 7})


@pytest.mark.parametrize("package", [standardwebhooks, svix.webhooks], ids=["standard", "svix"])
def test_the_reference_verifiers_have_no_finding(arcade, receiver, package):
    verify, refusal = package.Webhook(SECRET).verify, package.WebhookVerificationError
    assert findings(check_verifier(arcade, receiver, verify, refusal)) == {}


@pytest.mark.slow
def test_the_verifier_of_openai_throws_on_a_signature_that_is_not_ascii(arcade, receiver):
    import openai

    with openai.OpenAI(api_key="unused", webhook_secret=SECRET) as client:
        # A missing header and a wrong signature are both a ValueError.
        report = check_verifier(arcade, receiver, client.webhooks.verify_signature, ValueError)
    assert findings(report) == {"malformed_signature": "warning"}
    assert "v1,é" in named(report, "warning")["malformed_signature"]
