"""The words of a search, and the ways in which an event's data may spell each."""

import json
import re
from contextlib import suppress
from itertools import islice

from msgspec import Struct

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import BadInput

# SQLite refuses a condition with many more.
MOST_WORDS = 500
MOST_PAIRS = 100

# A key stays with its value, so that `"id": 7` and `id=7` do not find every 7.
_PAIR = r"""
    (?P<quote>["']?) (?P<key>[^\s"':={\[(]+) (?P=quote) (?:=|:\s*)
    (?: "(?P<double>[^"]*)" | '(?P<single>[^']*)' | (?P<bare>[^\s,;})]+) )
"""
_WORD = re.compile(rf"""[{{\[(]* {_PAIR} \S* | "[^"\s]*":\s*\S+ | \S+""", re.VERBOSE)
# Looking ahead also finds a pair inside another's value, as in `paid: order_id=7`.
_PAIR_ANYWHERE = re.compile(rf"(?<![^\s,;:{{\[(]) (?={_PAIR})", re.VERBOSE)
_START_OF_BODY = re.compile(r'\{\s*"type"\s*:')
# A log puts these around a word, as in `[order #217]:`.
_PUNCTUATION = "#[](),;:."


class Body(Struct):
    """That of a delivery's request."""

    type: str
    timestamp: wire.Time
    data: wire.Payload


def body_in(text: str) -> Body | None:
    for start in _START_OF_BODY.finditer(text):
        with suppress(ValueError, RecursionError, BadInput):
            _, end = json.JSONDecoder().raw_decode(text, start.start())
            return wire.decode(text[start.start() : end], Body)
    return None


def words_in(text: str) -> dict[str, set[str]]:
    """Each word, with its spellings in compact JSON."""
    words = {match[0]: _spellings(match) for match in _WORD.finditer(text)}
    if len(words) > MOST_WORDS:
        raise BadInput(f"`text` has more than {MOST_WORDS} words, and no id of a retained event")
    return words


def pairs_in(text: str) -> dict[str, set[str]]:
    """Each key as compact JSON spells it, with the spellings of that key and its value."""
    pairs: dict[str, set[str]] = {}
    for pair in islice(_PAIR_ANYWHERE.finditer(text), MOST_PAIRS):
        pairs.setdefault(_key(pair), set()).update(_spellings_of_pair(pair))
    return pairs


def _spellings(word: re.Match[str]) -> set[str]:
    # The word may be a piece of the JSON, or of a string inside it.
    as_json = re.sub(r'(?<=":)\s+', "", word[0], count=1)
    spellings = {as_json, _inside_a_string(word[0])}
    if as_json.endswith(","):
        # The value may be the last of its object or its array.
        spellings |= {as_json[:-1] + "}", as_json[:-1] + "]"}
    if word["key"]:
        spellings |= _spellings_of_pair(word)
    elif plain := word[0].strip(_PUNCTUATION):
        spellings.add(_inside_a_string(plain))
    # SQLite would end the pattern at a NUL, which JSON holds only escaped.
    return {spelling for spelling in spellings if "\0" not in spelling}


def _spellings_of_pair(pair: re.Match[str]) -> set[str]:
    key = _key(pair)
    if not pair["bare"]:
        return {f'{key}"{_inside_a_string(pair["double"] or pair["single"] or "")}"'}
    values = map(_inside_a_string, {pair["bare"], pair["bare"].strip(_PUNCTUATION)})
    return {key + each for value in values for each in (f'"{value}"', f"{value},", f"{value}}}")}


def _key(pair: re.Match[str]) -> str:
    return f'"{_inside_a_string(pair["key"])}":'


def _inside_a_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
