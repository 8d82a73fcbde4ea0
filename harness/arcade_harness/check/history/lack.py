"""Why there is no verdict."""

from typing import NamedTuple

from arcade_harness.inputs.arguments import option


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
