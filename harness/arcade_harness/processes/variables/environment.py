"""Sets the environment variables of the app under test."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from urllib.parse import urlsplit

PROXIES = {"http_proxy", "https_proxy", "all_proxy"}


def past_any_proxy(
    variables: dict[str, str], environment: Mapping[str, str] = os.environ
) -> dict[str, str]:
    """Adds what keeps the app's client from sending its calls for the emulator to a proxy."""
    if not any(name.lower() in PROXIES for name in environment):
        return variables
    exempt = environment.get("no_proxy") or environment.get("NO_PROXY")
    if exempt == "*":
        return variables
    hosts = ",".join(filter(None, [exempt, urlsplit(variables["ARCADE_API_ORIGIN"]).hostname]))
    return variables | {"no_proxy": hosts, "NO_PROXY": hosts}


@contextmanager
def variables_set(variables: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ.get(name) for name in variables}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name, value in before.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value
