"""Redis and Valkey."""

import hashlib
import re
from collections.abc import Iterator

from arcade_harness.relay.protocols.base import Access, Protocol, Statement, without_ids

_CHORES = re.compile("AUTH|HELLO|CLIENT|SELECT|PING|ECHO|INFO|QUIT|COMMAND|CONFIG|ACL|SCRIPT")
_WAITS = re.compile("B[LRZ](POP|MPOP|MOVE).*|P?SUBSCRIBE")
_POPS = re.compile("B?[LRSZ](POP|MPOP|MOVE).*|XREADGROUP")
_SET_FLAGS = (b"NX", b"XX", b"EX", b"PX")
# Every other command is a write. So is a script, unless Redis itself runs it read-only.
_READS = re.compile(
    r"""(?x)
      M?GET | GETRANGE | GETBIT | STRLEN | BITCOUNT | BITPOS | EXISTS | TYPE | P?TTL | P?EXPIRETIME
    | KEYS | [HSZ]?SCAN | RANDOMKEY | DBSIZE | TIME | DUMP | OBJECT | MEMORY | (UN)?WATCH | DISCARD
    | HM?GET | HGETALL | HEXISTS | HKEYS | HVALS | HLEN | HSTRLEN | HRANDFIELD | HP?TTL
    | LLEN | LINDEX | LRANGE | LPOS | SM?ISMEMBER | SMEMBERS | SRANDMEMBER | [SZ]CARD
    | [SZ](DIFF|INTER|UNION|INTERCARD) | ZM?SCORE | Z(LEX)?COUNT | Z(REV)?RANK | ZRANDMEMBER
    | Z(REV)?RANGE(BYSCORE|BYLEX)? | XLEN | X(REV)?RANGE | XREAD | XPENDING | XINFO | PFCOUNT
    | GEO(POS|DIST|HASH|SEARCH) | \w+_RO | JSON\.M?GET | FT\.SEARCH | BF\.M?EXISTS
    """
)


class Redis(Protocol):
    name = "redis"
    usual_ports = dict.fromkeys(["redis", "rediss", "valkey", "valkeys"], 6379)
    tls_schemes = ("rediss", "valkeys")
    first_bytes = re.compile(rb"\*[0-9]+\r\n")

    @staticmethod
    def greeting(user: str, database: str) -> bytes:
        return b"*1\r\n$4\r\nPING\r\n"

    @staticmethod
    def is_ready(answer: bytes) -> bool:
        return bool(answer) and not answer.startswith(b"-LOADING")

    def read(self) -> Iterator[Statement | None]:
        while words := self._take_command():
            name = without_ids(words[0]).upper()
            if not _CHORES.fullmatch(name):
                yield _statement(name, words[1:])

    def _take_command(self) -> list[bytes] | None:
        buffer, words = self.buffer, []
        if (end := buffer.find(b"\r\n")) < 0:
            return None
        for _ in range(int(buffer[1:end])):
            start = buffer.find(b"\r\n", end + 2)
            if start < 0:
                return None
            end = start + 2 + int(buffer[end + 3 : start])
            if len(buffer) < end + 2:
                return None
            words.append(bytes(buffer[start + 2 : end]))
        del buffer[: end + 2]
        return words


def _statement(name: str, words: list[bytes]) -> Statement:
    flags = _flags(name, [word.upper() for word in words])
    # A script comes before the number of its keys and the keys themselves.
    is_script = bool(words) and name.startswith(("EVAL", "FCALL"))
    keys = words[2:] if is_script else words
    key = [without_ids(keys[0])] if keys and not name.startswith("XREAD") else []
    text = shape = " ".join([name, *key, *flags])
    access: Access = "read" if _READS.fullmatch(name) else "unknown" if name == "EXEC" else "write"
    if is_script:
        # A queue's scripts share their keys. A client sends each whole, and then by its hash.
        is_whole = name in ("EVAL", "EVAL_RO")
        script = hashlib.sha1(words[0]).hexdigest() if is_whole else words[0].decode().lower()
        shape = " ".join([script, *key])
    return Statement(
        text,
        shape,
        access,
        begins_transaction=name == "MULTI",
        ends_transaction=name in ("EXEC", "DISCARD"),
        only_waits=bool(_WAITS.fullmatch(name)) or "BLOCK" in flags,
        asks_for_job=bool(_POPS.fullmatch(name)),
    )


def _flags(name: str, words: list[bytes]) -> list[str]:
    """They are looked for only where no value can stand, since a value may be any word."""
    if name == "SET":
        return [word.decode() for word in words[2:] if word in _SET_FLAGS]
    if name in ("XREAD", "XREADGROUP") and b"STREAMS" in words:
        after_names = 3 if name == "XREADGROUP" else 0
        return ["BLOCK"] if b"BLOCK" in words[after_names : words.index(b"STREAMS")] else []
    return []
