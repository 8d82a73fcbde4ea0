"""How long an advance stays at one instant."""

import logging
from collections.abc import Collection

from arcade_emulator.core.delivery_workers import DeliveryWorkers
from arcade_emulator.protocol.times import real_seconds

log = logging.getLogger("arcade_emulator")

_FROZEN_PATIENCE_SECONDS = 3.0
_RUNNING_PATIENCE_SECONDS = 0.5
_SURE_ROUNDS = 2
# A test is busy with the advance, so what arrives is almost surely its receiver's doing.
_SURE_ROUNDS_IN_TEST = 20


class InstantWait:
    """Waits in rounds: for the work that was due, then for what arrived meanwhile, and so on.

    What arrives may be a receiver's reaction, which belongs to the advance, or other clients'
    steady traffic, which never ends. They look alike. So the first rounds are always waited
    for, and further ones only for a while.
    """

    def __init__(
        self, workers: DeliveryWorkers, other_work: Collection[object], frozen: bool
    ) -> None:
        """`other_work` is a live view of what is under way beside the attempts."""
        self._workers = workers
        self._other_work = other_work
        self._patience = _FROZEN_PATIENCE_SECONDS if frozen else _RUNNING_PATIENCE_SECONDS
        self._round: list[object] = []
        self._deadline = 0.0
        self.rounds = 0
        """Set it to 0 when the clock moves."""

    def is_over(self) -> bool:
        attempts, other_work, waiting_for = self._workers.under_way, self._other_work, self._round
        while waiting_for:
            if waiting_for[-1] in attempts or waiting_for[-1] in other_work:
                return False
            waiting_for.pop()
        if not attempts and not other_work:
            return True
        sure_rounds = _SURE_ROUNDS_IN_TEST if self._workers.serves_a_test else _SURE_ROUNDS
        if self.rounds == 1:
            self._deadline = real_seconds() + self._patience
        elif self.rounds >= sure_rounds and real_seconds() >= self._deadline:
            if self._patience:
                log.warning("New work keeps arriving, so the advance goes on without all of it")
            self._patience = 0
            return True
        self.rounds += 1
        self._round = [*other_work, *attempts]
        return False
