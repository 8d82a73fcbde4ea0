"""Keeps other people's text inert in a terminal or a report."""

TRACEBACK_FRAME = '\n  File "'


def printable(text: str, keep: str = "") -> str:
    """Writes control characters as escapes, but for those in `keep`."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c in keep else ascii(c)[1:-1] for c in text)


def excerpt(text: str, limit: int = 160) -> str:
    line = " ".join(text.split())
    return printable(line if len(line) <= limit else f"{line[:limit]}...")


def before_traceback(answer: str) -> str:
    """An answer without the frames that follow an escaped exception's message."""
    return answer.partition(TRACEBACK_FRAME)[0]
