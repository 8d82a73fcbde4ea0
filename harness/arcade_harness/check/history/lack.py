"""Why there is no verdict."""

import json
from typing import NamedTuple

from arcade_harness.inputs.arguments import for_caller, option


class Lack(NamedTuple):
    text: str
    options: tuple[str, ...] = ()
    """The keywords of the options, any one of which would supply it."""
    is_final: bool = False
    """Whether nothing that the user could give or mend would supply it."""
    is_like_a_restart: bool = False
    """Whether it is that a process ended, which may explain why an id was forgotten."""

    @classmethod
    def of_option(cls, keyword: str) -> "Lack":
        return cls(f"needs {option(keyword)}", (keyword,))

    def after(self, words: str) -> "Lack":
        """The same, as the second half of a sentence."""
        return self._replace(text=f"{words} {self.text}")


def waiver(probes: list[str]) -> str:
    """What to give so that a strict check passes though these are not checked."""
    names = f'"{probes[0]}"' if len(probes) == 1 else json.dumps(probes)
    return for_caller(
        command=" ".join(f"--waive {name}" for name in probes), python=f"waive={names}"
    )
