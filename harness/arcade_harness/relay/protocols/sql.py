"""What the SQL stores share: a statement without its values, and what it does."""

import re

from arcade_harness.output.text import shortened
from arcade_harness.relay.protocols.base import LONGEST_SHOWN, Access, Statement

# Whether a backslash escapes a quote depends on the store and its settings, so nothing after such
# a pair is shown.
_VALUE = re.compile(
    r"""(?sx)
      (?P<comment> /\*.*?\*/ | --[^\n]* )
    | (?P<name> "(?:[^"\\]|\\[^"])*" | `[^`]*` )
    | '(?:[^'\\]|\\[^']|'')*'(?!') | ['"].*
    | \$(?P<tag>[A-Za-z_]*)\$ .*? \$(?P=tag)\$
    | (?<![\w$]) [0-9][\w.]{3,}
    """
)
_CHORE = re.compile(
    r"""(?ix)
      (SET|SHOW|RESET|DISCARD|DEALLOCATE|UNLISTEN|CREATE|ALTER|USE)\b
    | SELECT\s+([0-9]\s*;?$ | @@)
    | SELECT\s+(pg_catalog\.)?(version|current_schema|database|pg_advisory_unlock_all)\(\)
    | SELECT\s+(pg_catalog\.)?set_config\([^()]*\)\s*;?$
    | ;?$
    """
)
_ENDING = re.compile(r"(?i)(^|; ?)(COMMIT|END|ABORT|ROLLBACK(?!( WORK| TRANSACTION)? TO\b))\b")
_BEGINNING = re.compile(r"(?i)(BEGIN|START TRANSACTION)\b[^;]*;?$")
_UNDOING = re.compile(r"(?i)(ROLLBACK|ABORT)\b[^;]*;?$")
_WRITING = re.compile(
    r"""(?ix) (^ | [;()] \s?)
    ( (INSERT|REPLACE|MERGE) \s (\w+\s){0,2} INTO | DELETE \s | UPDATE \s | TRUNCATE \s | LOAD \s )
    """
)
_PLAIN_SELECT = re.compile(r"(?i)\(?SELECT\b(?!.*\b(FOR|INTO|LOCK)\b)[^;]*;?$")
_BEFORE_BRACKET = re.compile(r'([\w"`]+) ?\(')
# Any other word before a bracket may be a function that writes.
_HARMLESS_WORDS = re.compile(
    """(?ix)
      SELECT | FROM | WHERE | JOIN | ON | USING | AND | OR | NOT | IN | EXISTS | ANY | ALL | AS | BY
    | WHEN | THEN | ELSE | OVER | FILTER | UNION | HAVING | DISTINCT | CAST | COALESCE | NULLIF
    | IFNULL | COUNT | SUM | MIN | MAX | AVG | LOWER | UPPER | LENGTH | CONCAT | NOW | EXTRACT
    | DATE_TRUNC
    """
)


def sql_statement(sql: bytes, quotes_names: bool = True) -> Statement | None:
    """None for what a driver says to set up or test its connection."""

    def hide(match: re.Match[str]) -> str:
        if match["comment"]:
            return " "
        is_name = match["name"] and (quotes_names or match[0].startswith("`"))
        return match[0] if is_name else "?"

    text = " ".join(_VALUE.sub(hide, sql.decode(errors="replace")).split())
    if _CHORE.match(text) and ";" not in text.rstrip("; "):
        return None
    # Small numbers are shown, but may differ from event to event, as an ORM's savepoints do.
    shape = re.sub(r"(?i)(?<=SAVEPOINT )\S+|[0-9]+", "?", text)
    return Statement(
        shortened(text, LONGEST_SHOWN),
        shape,
        _access(text),
        begins_transaction=bool(_BEGINNING.match(text)),
        ends_transaction=bool(_ENDING.search(text)),
        only_waits=text.upper().startswith("LISTEN "),
    )


def _access(text: str) -> Access:
    if _WRITING.search(text):
        return "write"
    is_harmless = all(map(_HARMLESS_WORDS.fullmatch, _BEFORE_BRACKET.findall(text)))
    return (
        "read" if _UNDOING.match(text) or (is_harmless and _PLAIN_SELECT.match(text)) else "unknown"
    )
