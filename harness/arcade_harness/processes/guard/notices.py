"""What a user has to know of a run, though it is no verdict. Each thing is said once."""

import sys
import warnings

from arcade_harness.errors import ArcadeWarning
from arcade_harness.inputs.arguments import is_called_from_command_line


class Notices:
    def __init__(self) -> None:
        self._said: set[str] = set()
        self._waiting: list[str] = []

    def add(self, text: str) -> None:
        """A command prints it now. In Python it waits for the caller's own thread."""
        if text in self._said:
            return
        self._said.add(text)
        sentence = f"{text[0].upper()}{text[1:]}"
        if is_called_from_command_line():
            print(sentence, file=sys.stderr, flush=True)
        else:
            self._waiting.append(sentence)

    def take(self) -> list[str]:
        return [self._waiting.pop(0) for _ in range(len(self._waiting))]

    def warn(self) -> None:
        for text in self.take():
            warnings.warn(text, ArcadeWarning, stacklevel=2)

    def start_afresh(self) -> None:
        self._said.clear()
        self._waiting.clear()
