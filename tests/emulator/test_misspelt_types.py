from tests.support.server import serve

HINT = "# A subscription's event type `{}` looks misspelt; did you mean `{}`?\n"


def test_the_log_shows_a_subscription_to_a_near_miss():
    with serve() as served:
        webhook = served.api.subscribe("http://127.0.0.1:1", "a.b", "connected_acount.expired")
        path = f"/webhooks/{webhook['id']}"
        served.api.call("PATCH", path, {"enabled": False})
        served.api.call("PATCH", path, {"event_types": ["gmail.message.recieved"]})
        assert [served.process.stdout.readline() for _ in range(2)] == [
            HINT.format("connected_acount.expired", "connected_account.expired"),
            HINT.format("gmail.message.recieved", "gmail.message.received"),
        ]


def test_the_log_shows_a_type_that_was_meant_as_a_list_or_a_wildcard():
    odd = ["order.*", "order.paid order.refunded"]
    with serve() as served:
        served.api.subscribe("http://127.0.0.1:1", "order.paid", *odd)
        for name in odd:
            assert f"`{name}` looks like a list or a wildcard" in served.process.stdout.readline()
