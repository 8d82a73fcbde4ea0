"""What the engine needs to know about a receiver's URL."""

import base64
import ipaddress
from functools import lru_cache
from string import punctuation
from typing import NamedTuple
from urllib.parse import quote, urlsplit

from yarl import URL


class Address(NamedTuple):
    url: URL
    """Without its user and password, so that it can be shown."""
    shown: str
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
    url = url.with_user(None).with_fragment(None)
    if query := urlsplit(text).query:
        # The query is sent as written, which yarl would not do: a receiver may sign its own URL.
        url = URL(f"{url.with_query(None)}?{quote(query, safe=punctuation)}", encoded=True)
    return Address(url, str(url), origin, authorization)


@lru_cache(maxsize=64)
def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower().removesuffix(".") == "localhost"
