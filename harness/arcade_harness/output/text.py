"""Makes other people's text fit for a terminal or a report: inert, and with no secret in it."""

from arcade_harness.output.passwords import hide_secrets

TRACEBACK_FRAME = '\n  File "'
_MOST_SEARCHED = 8192


def printable(text: str, keep: str = "") -> str:
    """Writes control characters as escapes, but for those in `keep`."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)


def shortened(text: str, limit: int) -> str:
    """For text that cannot hold a secret."""
    line = " ".join(text.split())
    return printable(line if len(line) <= limit else f"{line[:limit]}...")


def excerpt(text: str, limit: int = 160) -> str:
    """One short line. Secrets are hidden first, since the cut may fall inside one."""
    return shortened(hide_secrets(text[:_MOST_SEARCHED]), limit)


def passage(text: str) -> str:
    """Several lines, such as a program's output or a traceback."""
    return printable(hide_secrets(text), keep="\n")


def before_traceback(answer: str) -> str:
    """An answer without the frames that follow an escaped exception's message."""
    return answer.partition(TRACEBACK_FRAME)[0]
