"""Reads the variables of `--env-file`."""

import io
import os
from collections.abc import Mapping
from pathlib import Path

from arcade_harness.errors import InvalidInput
from arcade_harness.inputs.arguments import option
from arcade_harness.processes.variables.references import filled_in


def variables_in(files: list[Path], ours: Mapping[str, str]) -> dict[str, str]:
    """Those of `ours` are left out, and are what a `${NAME}` of the same name stands for.

    A value in single quotes is taken as it stands.
    """
    if not files:
        return {}
    from dotenv.parser import parse_stream
    from dotenv.variables import parse_variables

    variables: dict[str, str] = {}
    for file in files:
        where = f"{option('env_file')} {file.name}"
        try:
            text = file.read_text(encoding="utf-8-sig")
        except OSError as error:
            raise InvalidInput(f"{option('env_file')} {file}: {error.strerror}") from None
        except UnicodeError:
            raise InvalidInput(f"{where}: save the file as UTF-8") from None
        for name, value, (source, line), has_error in parse_stream(io.StringIO(text)):
            if has_error or "\0" in source or "=" in (name or ""):
                # The line itself may hold a password, and the blank ones before it come with it.
                line += source[: -len(source.lstrip())].count("\n")
                raise InvalidInput(f"{where}, line {line}: expected NAME=VALUE")
            if name and value is not None and name not in ours:
                if source.partition("=")[2].lstrip().startswith("'"):
                    variables[name] = value
                    continue
                known = {**os.environ, **variables, **ours}
                parts = parse_variables(filled_in({name: value}, ours)[name])
                variables[name] = "".join(part.resolve(known) for part in parts)
    return variables
