"""How long an advance stays at one instant."""

import logging
import time
from collections.abc import Collection

log = logging.getLogger("arcade_emulator")

_FROZEN_PATIENCE_SECONDS = 3.0
_RUNNING_PATIENCE_SECONDS = 0.5


class InstantWait:
    """Waits in rounds: for the work that was due, then for what arrived meanwhile, and so on.

    What arrives may be a receiver's reaction, which belongs to the advance, or other clients'
    steady traffic, which never ends. They look alike. So the first two rounds are always waited
    for, and further ones only for a while.
    """

    def __init__(
        self, attempts: Collection[object], other_work: Collection[object], frozen: bool
    ) -> None:
        """The collections are live views of what is under way."""
        self._attempts = attempts
        self._other_work = other_work
        self._patience = _FROZEN_PATIENCE_SECONDS if frozen else _RUNNING_PATIENCE_SECONDS
        self._round: list[object] = []
        self._deadline = 0.0
        self.rounds = 0
        """Set it to 0 when the clock moves."""

    def is_over(self) -> bool:
        attempts, other_work, waiting_for = self._attempts, self._other_work, self._round
        while waiting_for:
            if waiting_for[-1] in attempts or waiting_for[-1] in other_work:
                return False
            waiting_for.pop()
        if not attempts and not other_work:
            return True
        if self.rounds == 1:
            self._deadline = time.monotonic() + self._patience
        elif self.rounds and time.monotonic() >= self._deadline:
            if self._patience:
                log.warning("New work keeps arriving, so the advance goes on without all of it")
            self._patience = 0
            return True
        self.rounds += 1
        self._round = [*other_work, *attempts]
        return False
