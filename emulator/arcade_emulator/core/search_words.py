"""The words of a search, and the ways in which an event's data may spell each."""

import json
import re

from arcade_emulator.protocol.errors import BadInput

# SQLite refuses a condition with many more.
MOST_WORDS = 500

# A key stays with its value, so that `"id": 7` and `id=7` do not find every 7.
_PAIR = r"""
    [{\[(]* (?P<quote>["']?) (?P<key>[^\s"':={\[(]+) (?P=quote) (?:=|:\s*)
    (?: "(?P<double>[^"]*)" | '(?P<single>[^']*)' | (?P<bare>[^\s,;})]+) ) \S*
"""
_WORD = re.compile(rf"""{_PAIR} | "[^"\s]*":\s*\S+ | \S+""", re.VERBOSE)


def words_in(text: str) -> dict[str, set[str]]:
    """Each word, with its spellings in compact JSON."""
    words = {match[0]: _spellings(match) for match in _WORD.finditer(text)}
    if len(words) > MOST_WORDS:
        raise BadInput(f"`text` has more than {MOST_WORDS} words, and no id of a retained event")
    return words


def _spellings(word: re.Match[str]) -> set[str]:
    # The word may be a piece of the JSON, or of a string inside it.
    as_json = re.sub(r'(?<=":)\s+', "", word[0], count=1)
    spellings = {as_json, _inside_a_string(word[0])}
    if as_json.endswith(","):
        # The value may be the last of its object or its array.
        spellings |= {as_json[:-1] + "}", as_json[:-1] + "]"}
    if word["key"]:
        key = f'"{_inside_a_string(word["key"])}":'
        value = word["bare"] or word["double"] or word["single"] or ""
        spellings.add(f'{key}"{_inside_a_string(value)}"')
        if word["bare"]:
            spellings |= {f"{key}{value},", f"{key}{value}}}"}
    # SQLite would end the pattern at a NUL, which JSON holds only escaped.
    return {spelling for spelling in spellings if "\0" not in spelling}


def _inside_a_string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)[1:-1]
