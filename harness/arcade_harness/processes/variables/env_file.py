"""Reads the variables of `--env-file`."""

import io
import os
import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.arguments import option
from arcade_harness.processes.variables.references import filled_in

# python-dotenv gives the values, but it tells neither their lines nor their quotes, and it skips a
# line that it cannot read.
_STATEMENT = re.compile(
    r"""(?x)
    [^\S\n]*
    (?: (?: export [^\S\n]+ | (?! export [^\S\n] ) )
        (?: '[^'=\n]+' | [^\s=\#'][^\s=\#]* ) [^\S\n]*
        (?: = [^\S\n]*
            (?: (?P<single> '(?:\\[\s\S]|[^'\\])*' ) | "(?:\\[\s\S]|[^"\\])*" | [^\s'"].* )?
        )?
    )?
    [^\S\n]* (?: \#.* )? \n
    """
)
_REFERENCE = re.compile(
    r"""(?x)
      (?P<part_of_url> \$\{ \w+ \. \w+ \} )
    | \$\{ (?P<braced>\w+) (?: :- (?P<default>[^}$]*) )? \}
    | \$ (?P<bare>[A-Za-z]\w*)
    | \\\$ | \$\{
    """
)


class _Assignment(NamedTuple):
    place: str
    name: str
    value: str
    is_literal: bool


def variables_in(
    files: list[Path], ours: Mapping[str, str], notify: Callable[[str], None]
) -> dict[str, str]:
    """Those of `ours` are left out, and are what a `${NAME}` of the same name stands for.

    A value in single quotes is taken as it stands. `notify` is told of each other one in which
    a `$` stays, since the readers of such files disagree about that.
    """
    variables: dict[str, str] = {}
    for place, name, value, is_literal in (each for file in files for each in _assignments(file)):
        if name in ours:
            continue
        if not is_literal:
            value, has_doubt = _expanded(value, {**os.environ, **variables, **ours}, ours)
            if has_doubt:
                notify(
                    f"in {place}, a `$` is kept as text, where Next.js would give another value. "
                    "If it is text, put the value in single quotes"
                )
        variables[name] = value
    return variables


def _assignments(file: Path) -> Iterator[_Assignment]:
    from dotenv import dotenv_values

    where = f"{option('env_file')} {file.name}"
    try:
        text = file.read_text(encoding="utf-8-sig") + "\n"
    except OSError as error:
        raise InvalidInput(f"{option('env_file')} {file}: {error.strerror}") from None
    except UnicodeError:
        raise InvalidInput(f"{where}: save the file as UTF-8") from None
    start, line = 0, 1
    while start < len(text):
        statement, place = _STATEMENT.match(text, start), f"{where}, line {line}"
        if statement is None or "\0" in statement[0]:
            # The line itself may hold a password.
            raise InvalidInput(f"{place}: expected NAME=VALUE")
        values = dotenv_values(stream=io.StringIO(statement[0]), interpolate=False)
        for name, value in values.items():
            if value is not None:
                yield _Assignment(place, name, value, bool(statement["single"]))
        start, line = statement.end(), line + statement[0].count("\n")


def _expanded(value: str, known: Mapping[str, str], ours: Mapping[str, str]) -> tuple[str, bool]:
    """Also returns whether anything that looks like a reference has stayed."""
    stayed = []

    def value_of(reference: re.Match[str]) -> str:
        if reference["part_of_url"]:
            return filled_in({"": reference[0]}, ours)[""]
        if reference["braced"]:
            return known.get(reference["braced"]) or reference["default"] or ""
        if reference["bare"] in known:
            return known[reference["bare"]]
        # It is likely to be part of a password, such as the secret key that Django makes.
        stayed.append(reference)
        return reference[0]

    return _REFERENCE.sub(value_of, value), bool(stayed)
