"""The probe `late_event`, on receivers inside the test. Held steps are tried in `started`."""

from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook

from tests.support import SECRET
from tests.support.server import Api, run_command, serve

CREATED, EXPIRED = "connected_account.created", "connected_account.expired"
RECONNECTED = "connected_account.reconnected"
USER = "user@example.com"
LONG_AGO = datetime(2000, 1, 1, tzinfo=UTC)


class Follower:
    """A sound receiver. Each subclass changes one thing."""

    def __init__(self):
        self.status, self.time, self.connections = "unknown", LONG_AGO, set()

    def __call__(self, request):
        event = Webhook(SECRET).verify(request.body, request.headers)
        data, time = event["data"], datetime.fromisoformat(event["timestamp"][:-1] + "+00:00")
        # The other probes send the events of other users.
        if data["user_id"] != USER:
            return 204
        if event["type"] == CREATED:
            self.connections.add(data["connection_id"])
        return self.handle(event["type"], data, time) or 204

    def handle(self, event_type, data, time):
        if self.is_newer(event_type, time):
            self.status, self.time = data["status"], time

    def is_newer(self, event_type, time):
        return time > self.time


class TrustsReconnected(Follower):
    def is_newer(self, event_type, time):
        return event_type == RECONNECTED or time > self.time


class TrustsCreated(Follower):
    def is_newer(self, event_type, time):
        return event_type == CREATED or time > self.time


class SkipsSameStatus(Follower):
    def handle(self, event_type, data, time):
        if data["status"] != self.status:
            super().handle(event_type, data, time)


class KeepsLastTime(Follower):
    def handle(self, event_type, data, time):
        super().handle(event_type, data, time)
        self.time = time


class KeepsTimeOfArrival(Follower):
    def handle(self, event_type, data, time):
        if time > self.time:
            self.status, self.time = data["status"], datetime.now(UTC)


class DropsUnknownConnections(Follower):
    answer = 204

    def handle(self, event_type, data, time):
        if data["connection_id"] not in self.connections:
            return self.answer
        return super().handle(event_type, data, time)


class PutsOffUnknownConnections(DropsUnknownConnections):
    answer = 503


class RefusesLateEvents(Follower):
    def handle(self, event_type, data, time):
        return super().handle(event_type, data, time) if time > self.time else 409


class RefusesFractions(Follower):
    def handle(self, event_type, data, time):
        return 400 if time.microsecond else super().handle(event_type, data, time)


class FirstOfASecondWins(Follower):
    def is_newer(self, event_type, time):
        return time.replace(microsecond=0) > self.time.replace(microsecond=0)


class LastOfASecondWins(Follower):
    def is_newer(self, event_type, time):
        return time.replace(microsecond=0) >= self.time.replace(microsecond=0)


class SlipsOnce(Follower):
    has_slipped = False

    def is_newer(self, event_type, time):
        slips = time <= self.time and not self.has_slipped
        self.has_slipped |= slips
        return slips or time > self.time


class Asks(Follower):
    """It takes an event only as a hint to ask the emulator."""

    def __init__(self, api):
        super().__init__()
        self.api = api

    def handle(self, event_type, data, time):
        for each in self.api.get("/admin/user_connections", user_id=USER)["items"]:
            if each["id"] == data["connection_id"]:
                self.status = each["connection_status"]


def late_event(arcade, receiver, data=None):
    details = {"secret": SECRET, "effects_wait": 0.01, "only": "late_event"}
    report = arcade.check(receiver, EXPIRED, data, state=lambda: receiver.status, **details)
    return report.probes[-1]


@pytest.fixture
def api(arcade):
    with Api(arcade.origin, arcade.api_key) as api:
        yield api


@pytest.mark.parametrize("kind", [Follower, PutsOffUnknownConnections, RefusesLateEvents])
def test_a_sound_receiver_passes_and_is_told_what_was_not_tried(arcade, kind):
    probe = late_event(arcade, kind())
    assert probe.outcome == "passed"
    assert "no event was held while another passed" in probe.detail
    assert "`created`" not in probe.detail
    assert (arcade.accounts(), arcade.events()) == ([], [])


@pytest.mark.parametrize(
    ("kind", "sent", "cure"),
    [
        (TrustsReconnected, "in the order 1, 3, 2", "older event of any type"),
        (SkipsSameStatus, "in the order 2, 1", "even when nothing else changes"),
        (KeepsLastTime, "in the order 3, 1, 2", "newest `timestamp`"),
        (KeepsTimeOfArrival, "delivered in", "`timestamp`"),
        (TrustsCreated, "created` and then `connected_account.expired`", "older event of any type"),
        (DropsUnknownConnections, "created` and then", "whichever event comes first"),
    ],
)
def test_a_guard_that_holds_in_only_some_orders_fails(arcade, kind, sent, cure):
    probe = late_event(arcade, kind())
    assert probe.outcome == "failed"
    assert sent in probe.detail
    assert cure in probe.detail


@pytest.mark.parametrize("kind", [FirstOfASecondWins, LastOfASecondWins])
def test_order_by_whole_seconds_is_a_warning(arcade, kind):
    probe = late_event(arcade, kind())
    assert probe.outcome == "warning"
    assert "keep the fraction" in probe.detail


def test_a_receiver_that_refuses_fractions_is_tried_with_whole_seconds(arcade):
    probe = late_event(arcade, RefusesFractions())
    assert probe.outcome == "passed"
    assert "within one second were not all accepted" in probe.detail


def test_a_wrong_state_that_does_not_come_again_is_neither_a_finding_nor_a_pass(arcade):
    probe = late_event(arcade, SlipsOnce())
    assert probe.outcome == "not_checked"
    assert "not when that was repeated" in probe.detail


def test_a_connection_that_the_data_names_is_created_only_once(arcade):
    data = {"user_id": USER, "connection_id": "ac_1", "status": "expired"}
    probe = late_event(arcade, TrustsCreated(), data)
    assert probe.outcome == "passed"
    assert "a late `created` was not tried" in probe.detail


def test_an_app_that_asks_the_emulator_passes(arcade, api):
    probe = late_event(arcade, Asks(api))
    assert probe.outcome == "passed"
    assert "`created`" not in probe.detail


def test_an_account_of_the_test_is_left_as_it_was(arcade, api):
    account = arcade.connect(USER, "google")
    account.expire()
    hook = arcade.subscribe(None, [CREATED, EXPIRED, RECONNECTED])
    assert late_event(arcade, Asks(api)).outcome == "passed"
    assert (account.status, hook.deliveries()) == ("expired", [])


class AsksAboutExpiry(Follower):
    """It is sound, and would seem to let a late `expired` win while the account stays expired."""

    def __init__(self, api, file):
        super().__init__()
        self.api, self.file, self.answers = api, file, set()

    def handle(self, event_type, data, time):
        [shown] = self.api.get("/admin/user_connections", user_id=USER)["items"]
        self.answers.add(shown["connection_status"])
        self.file.write_text(shown["connection_status"] if event_type == EXPIRED else "active")


@pytest.mark.slow
def test_an_account_at_a_running_server_is_never_changed(receiver, tmp_path):
    (tmp_path / "state").write_text("")
    with serve() as served:
        api = served.api
        made = api.control("POST", "/connections", {"user_id": USER, "provider_id": "google"})
        before = api.control("POST", f"/connections/{made['id']}/expire", {})
        receiver.respond = app = AsksAboutExpiry(api, tmp_path / "state")
        options = ["--secret", SECRET, "--event-type", EXPIRED, "--only", "late_event"]
        options += ["--server", api.origin, "--effects-wait", "0.1"]
        key = {"ARCADE_EMULATOR_API_KEY": api.key}
        done = run_command(
            "check", receiver.url, *options, "--state-cmd", "cat state", cwd=tmp_path, env=key
        )
        assert "must not change that account" in " ".join(done.stdout.split()), done
        assert app.answers == {"expired"}
        assert api.control("GET", "/connections")["items"] == [before]
