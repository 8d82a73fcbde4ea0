"""The demo's story. Every line that it prints comes from what the API recorded."""

import os
from contextlib import closing
from datetime import timedelta

import click

from arcade_emulator.protocol.deliveries import in_order
from arcade_emulator.protocol.signing import new_secret
from arcade_emulator.protocol.times import MICROSECOND, format_duration, real_seconds
from arcade_harness.client.timeline import outcome
from arcade_harness.demo.receiver import EVENT_TYPE, Receiver
from arcade_harness.interface.blocking import Arcade
from arcade_harness.interface.emulation import emulate


def tell() -> None:
    if os.environ.get("NO_COLOR"):
        click.get_current_context().color = False
    secret = new_secret()
    receiver = Receiver(secret)
    with closing(receiver.db), emulate() as arcade:
        _Story(arcade, receiver, secret).tell()


class _Story:
    def __init__(self, arcade: Arcade, receiver: Receiver, secret: str) -> None:
        self._arcade = arcade
        self._receiver = receiver
        self._secret = secret
        self._start = arcade.now
        self._shown = 0

    def tell(self) -> None:
        arcade, receiver, started = self._arcade, self._receiver, real_seconds()
        hook = self._hook = arcade.subscribe(receiver.receive, [EVENT_TYPE], secret=self._secret)
        self._scheduled_report("sales")
        self._chapter("A schedule fires, and the receiver verifies the event", "succeeded", 1)

        hook.refuse(times=8)
        self._scheduled_report("stock")
        arcade.drain()
        dead_id = self._chapter(
            "The receiver goes down. After 8 attempts the delivery is dead", "dead", 8
        )

        hook.recover(since=self._start)
        revived_id = self._chapter("It is back. Recovery sends the same id again", "succeeded", 9)
        _require(revived_id == dead_id, "recovery changed the delivery's id")

        hook.lose_response()
        self._scheduled_report("refunds")
        arcade.drain()
        self._chapter("A response is lost. The inbox absorbs the duplicate", "succeeded", 2)

        hook.disable()
        self._scheduled_report("payroll")
        arcade.advance("2d")
        hook.enable()
        _require(hook.replay(since=self._start) == 1, "replay did not find the missed event")
        self._chapter("An event passes while it is disabled. Replay fills the gap", "succeeded", 1)

        reports = receiver.reports()
        _require(reports == ["sales", "stock", "refunds", "payroll"], f"it handled {reports}")
        passed = format_duration((arcade.now - self._start) // MICROSECOND)
        click.secho(
            f"\nThe receiver handled {len(reports)} events, once each, from {len(hook.requests)} "
            f"requests. {passed} passed in {real_seconds() - started:.2f} s.",
            bold=True,
        )

    def _scheduled_report(self, name: str) -> None:
        arcade = self._arcade
        arcade.schedule(
            EVENT_TYPE, run_at=arcade.now + timedelta(hours=1), payload={"report": name}
        )
        arcade.advance("1h")

    def _chapter(self, title: str, status: str, attempts: int) -> str:
        """Shows the new attempts, checks how the newest delivery fared, and returns its id."""
        deliveries = self._hook.deliveries()
        click.secho(f"\n{title}", bold=True)
        for delivery, attempt in in_order(deliveries)[self._shown :]:
            self._shown += 1
            offset = format_duration((attempt.attempted_at - self._start) // MICROSECOND)
            when = click.style(f"{'+' + offset:>13}  {delivery.id}", dim=True)
            result = click.style(outcome(attempt), "green" if attempt.status_code == 200 else "red")
            click.echo(f"{when}  attempt {attempt.number}  {result}")
        newest = deliveries[-1]
        got = f"{newest.status} after {len(newest.attempts)} attempts"
        _require((newest.status, len(newest.attempts)) == (status, attempts), f"it is {got}")
        return newest.id


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise click.ClickException(f"The story did not happen: {otherwise}")
