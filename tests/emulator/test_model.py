"""Random operations against the server, and against a model written from the rules alone."""

from dataclasses import dataclass, field
from itertools import count

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.contract.helpers import DAY, HOUR, RETRY_DELAYS, WHOLE_RUN, Hook, at, events, schedule

RETENTION = 3 * DAY
TYPES = st.sampled_from(["a", "b"])
INDEX = st.integers(0, 7)


@dataclass(eq=False)
class Event:
    type: str
    time: int


@dataclass
class Delivery:
    event: Event
    created: int
    due: int | None
    status: str = "pending"
    failures: int = 0
    attempts: list = field(default_factory=list)


@dataclass
class Subscription:
    types: set
    up: bool
    enabled: bool = True
    deliveries: list = field(default_factory=list)


@dataclass
class Schedule:
    type: str
    interval: int
    due: int
    enabled: bool = True


class Model:
    def __init__(self):
        self.now, self.events, self.subscriptions, self.schedules = 0, [], [], []

    def publish(self, event_type):
        self.events.append(event := Event(event_type, self.now))
        for each in self.subscriptions:
            if each.enabled and event_type in each.types:
                each.deliveries.append(Delivery(event, self.now, self.now))

    def advance(self, seconds):
        end = self.now + seconds
        while True:
            self.run_what_is_due()
            if self.now == end:
                return
            waiting = [delivery for _, delivery in self.sendable()] + self.schedules
            self.now = min([end, *[each.due for each in waiting]])

    def sendable(self):
        enabled = [each for each in self.subscriptions if each.enabled]
        return [(each, one) for each in enabled for one in each.deliveries if one.due is not None]

    def run_what_is_due(self):
        self.events = [event for event in self.events if event.time >= self.now - RETENTION]
        for each in self.subscriptions:
            each.deliveries = [one for one in each.deliveries if one.event in self.events]
        for each in self.schedules:
            if each.due == self.now:
                each.due += each.interval
                if each.enabled:
                    self.publish(each.type)
        for subscription, delivery in self.sendable():
            if delivery.due <= self.now:
                delivery.attempts.append(self.now)
                if subscription.up or delivery.failures == 7:
                    delivery.status, delivery.due = "succeeded" if subscription.up else "dead", None
                else:
                    delivery.due = self.now + RETRY_DELAYS[delivery.failures]
                    delivery.failures += 1

    def requeue(self, dead):
        for delivery in dead:
            delivery.status, delivery.due, delivery.failures = "pending", self.now, 0
        return len(dead)

    def recover(self, subscription, since):
        dead = [each for each in subscription.deliveries if each.status == "dead"]
        return self.requeue([each for each in dead if each.created >= since])

    def replay(self, subscription, since):
        had = [delivery.event for delivery in subscription.deliveries]
        missed = [
            Delivery(event, self.now, self.now)
            for event in self.events
            if event.type in subscription.types and event.time >= since and event not in had
        ]
        subscription.deliveries += missed
        return len(missed)


def attempt_times(delivery):
    return [attempt["attempted_at"] for attempt in delivery["attempts"]]


class Machine(RuleBasedStateMachine):
    def __init__(self, api, receiver):
        super().__init__()
        api.call("POST", "/_emulator/reset", {"retention": RETENTION})
        self.api, self.receiver, self.model = api, receiver, Model()
        self.hooks, self.schedule_ids, self.by_path, self.numbers = [], [], {}, count()
        receiver.respond = lambda request: 204 if self.by_path[request.url].up else 500

    def pick(self, index):
        index %= len(self.hooks)
        return self.hooks[index], self.model.subscriptions[index]

    @initialize()
    def begin_with_an_outage(self):
        self.subscribe({"a"}, up=False)
        self.emit("a")

    @rule(types=st.sets(TYPES, min_size=1), up=st.booleans())
    def subscribe(self, types, up):
        number = next(self.numbers)
        self.by_path[f"/events/{number}"] = subscription = Subscription(types, up)
        self.model.subscriptions.append(subscription)
        self.hooks.append(Hook(self.api, f"{self.receiver.url}/{number}", *sorted(types)))

    @precondition(lambda self: len(self.hooks) > 2)
    @rule(index=INDEX)
    def unsubscribe(self, index):
        index %= len(self.hooks)
        self.api.call("DELETE", self.hooks.pop(index).path)
        del self.model.subscriptions[index]

    @rule(index=INDEX, enabled=st.booleans(), types=st.sets(TYPES, min_size=1))
    def change(self, index, enabled, types):
        hook, subscription = self.pick(index)
        hook.change(enabled=enabled, event_types=sorted(types))
        subscription.enabled, subscription.types = enabled, types

    @rule(index=INDEX)
    def receiver_goes_up_or_down(self, index):
        _, subscription = self.pick(index)
        subscription.up = not subscription.up

    @rule(event_type=TYPES)
    def emit(self, event_type):
        self.api.emit(event_type)
        self.model.publish(event_type)

    @rule(seconds=st.sampled_from([1, 4, 5, 300, 7 * HOUR, RETENTION - WHOLE_RUN, RETENTION]))
    def advance(self, seconds):
        self.api.advance(seconds)
        self.model.advance(seconds)

    @rule()
    def outlast_the_retries(self):
        self.advance(WHOLE_RUN)

    @rule(index=INDEX, how=st.sampled_from(["recover", "replay"]), which=INDEX, late=st.booleans())
    def resend(self, index, how, which, late):
        times = [event.time for event in self.model.events] + [self.model.now]
        self.resend_since(index, how, times[which % len(times)] + late)

    def resend_since(self, index, how, since):
        hook, subscription = self.pick(index)
        route = "recover_deliveries" if how == "recover" else "replay_missing"
        response = self.api.send("POST", f"{hook.path}/{route}", {"since": at(since)})
        if subscription.enabled:
            assert response.json() == {"count": getattr(self.model, how)(subscription, since)}
        else:
            assert response.status_code == 409

    @precondition(lambda self: self.dead())
    @rule(which=INDEX, late=st.booleans())
    def recover_at_the_edge(self, which, late):
        dead = self.dead()
        index, delivery = dead[which % len(dead)]
        self.resend_since(index, "recover", delivery.created + late)

    def dead(self):
        return [
            (index, delivery)
            for index, subscription in enumerate(self.model.subscriptions)
            for delivery in subscription.deliveries
            if delivery.status == "dead"
        ]

    @rule(index=INDEX)
    def retry_the_oldest(self, index):
        hook, subscription = self.pick(index)
        for expected, real in zip(subscription.deliveries[:1], hook.deliveries(), strict=False):
            allowed = subscription.enabled and expected.status == "dead"
            response = self.api.send("POST", f"{hook.path}/deliveries/{real['id']}/retry")
            assert response.status_code == (202 if allowed else 409)
            self.model.requeue([expected] * allowed)

    @rule(event_type=TYPES)
    def start_or_toggle_the_schedule(self, event_type):
        if self.model.schedules:
            [modelled], [schedule_id] = self.model.schedules, self.schedule_ids
            modelled.enabled = not modelled.enabled
            self.api.call("PATCH", f"/schedules/{schedule_id}", {"enabled": modelled.enabled})
        else:
            made = schedule(self.api, event_type=event_type, interval_seconds=21 * HOUR)
            self.schedule_ids.append(made["id"])
            self.model.schedules.append(Schedule(event_type, 21 * HOUR, self.model.now + 21 * HOUR))

    @invariant()
    def the_server_agrees_with_the_model(self):
        self.model.advance(0)
        assert self.api.advance(0) == at(self.model.now)
        real = events(self.api)
        assert [(event["type"], event["timestamp"]) for event in real] == [
            (event.type, at(event.time)) for event in self.model.events
        ]
        ids = dict(zip(self.model.events, [event["id"] for event in real], strict=True))
        for hook, subscription in zip(self.hooks, self.model.subscriptions, strict=True):
            assert [
                (each["event_id"], each["status"], each["next_attempt_at"], *attempt_times(each))
                for each in hook.deliveries()
            ] == [
                (ids[each.event], each.status, each.due and at(each.due), *map(at, each.attempts))
                for each in subscription.deliveries
            ]


@pytest.mark.slow
def test_the_server_behaves_like_the_model(api, receiver):
    run_state_machine_as_test(
        lambda: Machine(api, receiver),
        settings=settings(
            max_examples=30,
            stateful_step_count=30,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
        ),
    )
