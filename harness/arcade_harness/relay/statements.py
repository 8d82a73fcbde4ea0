"""What an app says to a store, in a form that can be shown and told apart.

Values are left out. They differ from event to event, and may be credentials.
"""

import re
from dataclasses import dataclass

from arcade_harness.text import shortened

_SHOWN = 100
# Whether a backslash escapes a quote depends on the store and its settings, so nothing after such
# a pair is shown.
_SQL_VALUE = re.compile(
    r"""(?sx)
      (?P<comment> /\*.*?\*/ | --[^\n]* )
    | (?P<name> "(?:[^"\\]|\\[^"])*" | `[^`]*` )
    | '(?:[^'\\]|\\[^']|'')*'(?!') | ['"].*
    | \$(?P<tag>[A-Za-z_]*)\$ .*? \$(?P=tag)\$
    | (?<![\w$]) [0-9][\w.]{3,}
    """
)
_SQL_CHORE = re.compile(
    r"""(?ix)
      (SET|SHOW|RESET|DISCARD|DEALLOCATE|UNLISTEN|CREATE|ALTER|USE)\b
    | SELECT\s+([0-9]\s*;?$ | @@)
    | SELECT\s+(pg_catalog\.)?(version|current_schema|database|pg_advisory_unlock_all)\(\)
    | ;?$
    """
)
_SQL_ENDING = re.compile(r"(?i)(COMMIT|ROLLBACK|END)\b")
_SQL_BEGINNING = re.compile(r"(?i)(BEGIN|START TRANSACTION)\b[^;]*;?$")
_VARYING_PART = re.compile(r"[^:/{}\s]*[0-9][^:/{}\s]*|[^:/{}\s]{24,}")
_VERSION = re.compile(r"v[0-9]")


@dataclass(frozen=True)
class Statement:
    text: str
    shape: str = ""
    """What it has in common with the same statement for another event. By default, its text."""
    begins_transaction: bool = False
    ends_transaction: bool = False
    only_reads: bool = False
    only_waits: bool = False
    """It blocks until there is work, as BRPOP does."""
    asks_for_job: bool = False
    """Its reply, unless that is empty, is a job that has left its queue."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", self.shape or self.text)


def sql_statement(sql: bytes, quotes_names: bool = True) -> Statement | None:
    """None for what a driver says to set up or test its connection."""

    def hide(match: re.Match[str]) -> str:
        if match["comment"]:
            return " "
        is_name = match["name"] and (quotes_names or match[0].startswith("`"))
        return match[0] if is_name else "?"

    text = " ".join(_SQL_VALUE.sub(hide, sql.decode(errors="replace")).split())
    if _SQL_CHORE.match(text) and ";" not in text.rstrip("; "):
        return None
    # Small numbers are shown, but may differ from event to event, as an ORM's savepoints do.
    shape = re.sub(r"(?i)(?<=SAVEPOINT )\S+|[0-9]+", "?", text)
    return Statement(
        shortened(text, _SHOWN),
        shape,
        begins_transaction=bool(_SQL_BEGINNING.match(text)),
        ends_transaction=bool(_SQL_ENDING.match(text)),
        only_waits=text.upper().startswith("LISTEN "),
    )


def without_ids(name: bytes) -> str:
    """A key or a path, with `*` for each part that looks like an id or a token."""
    text = name.decode(errors="replace")
    hidden = _VARYING_PART.sub(lambda part: part[0] if _VERSION.fullmatch(part[0]) else "*", text)
    return shortened(hidden, _SHOWN)
