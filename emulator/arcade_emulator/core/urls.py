"""What the engine needs to know about a receiver's URL."""

import base64
import ipaddress
from functools import lru_cache
from typing import NamedTuple

from yarl import URL


class Address(NamedTuple):
    url: URL
    """Without its user and password, so that it can be shown."""
    origin: str
    authorization: str | None


@lru_cache(maxsize=1024)
def address(text: str) -> Address:
    url = URL(text)
    authorization = None
    if url.user is not None or url.password is not None:
        credentials = f"{url.user or ''}:{url.password or ''}".encode()
        authorization = "Basic " + base64.b64encode(credentials).decode()
    origin = f"{url.scheme}://{url.host_subcomponent}:{url.port}"
    return Address(url.with_user(None).with_fragment(None), origin, authorization)


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().removesuffix(".") == "localhost"
