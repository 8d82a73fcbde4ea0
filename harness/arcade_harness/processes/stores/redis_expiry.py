"""Does to one id's keys what time would do, in a Redis that is beyond our clock."""

import asyncio
from contextlib import closing
from typing import Any

from arcade_harness.errors import ArcadeError
from arcade_harness.processes.stores.store import Store

_TIMEOUT_SECONDS = 20


class CannotExpire(ArcadeError):
    """The store could not be asked, or refused."""


async def age_keys(store: Store, webhook_id: str, seconds: float) -> None:
    """Takes time off the life of each key with the id in its name."""
    try:
        await asyncio.wait_for(_age_keys(store, webhook_id, seconds), _TIMEOUT_SECONDS)
    except (OSError, ValueError, EOFError, asyncio.TimeoutError) as error:
        cause = str(error) or "it did not answer"
        raise CannotExpire(f"the keys in {store.name} could not be expired: {cause}") from None


async def _age_keys(store: Store, webhook_id: str, seconds: float) -> None:
    assert webhook_id.replace("_", "").isalnum(), "a wildcard in it would match other keys"
    tls = True if store.starts_with_tls else None
    reader, writer = await asyncio.open_connection(store.host, store.port, ssl=tls)

    async def call(*words: object) -> Any:
        encoded = [word if isinstance(word, bytes) else str(word).encode() for word in words]
        writer.write(b"*%d\r\n" % len(encoded))
        writer.writelines(b"$%d\r\n%b\r\n" % (len(word), word) for word in encoded)
        return await _read_reply(reader)

    with closing(writer):
        if store.password:
            await call("AUTH", *filter(None, [store.user, store.password]))
        if store.database:
            await call("SELECT", store.database)
        keys: set[bytes] = set()
        cursor = None
        while cursor != b"0":
            cursor, found = await call(
                "SCAN", cursor or 0, "MATCH", f"*{webhook_id}*", "COUNT", 1000
            )
            keys.update(found)
        for key in keys:
            # A key with no expiry answers -1. A life of 0 or less deletes the key.
            if (life := await call("PTTL", key)) >= 0:
                await call("PEXPIRE", key, life - round(seconds * 1000))


async def _read_reply(reader: asyncio.StreamReader) -> Any:
    line = await reader.readuntil(b"\r\n")
    kind, rest = line[:1], line[1:-2]
    if kind == b"-":
        # Only the error's code is shown, because the rest may quote the command.
        raise ValueError(f"it answered {rest.partition(b' ')[0].decode(errors='replace')}")
    if kind == b"*":
        return [await _read_reply(reader) for _ in range(int(rest))]
    if kind == b"$":
        return (await reader.readexactly(int(rest) + 2))[:-2]
    return int(rest) if kind == b":" else rest
