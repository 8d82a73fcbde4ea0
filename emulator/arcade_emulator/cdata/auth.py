"""One connector's users, who prove themselves by header, basic or digest authentication."""

import hashlib
import hmac
import os
import re
from base64 import b64decode
from urllib.request import parse_http_list, parse_keqv_list

from aiohttp import web

from arcade_emulator.protocol.errors import Unauthorized

TOKEN_HEADER = "x-cdata-authtoken"
_MAX_NONCES = 4096
_MAX_USES = 4096


class Denied(Unauthorized):
    def __init__(self, *, stale: bool = False) -> None:
        super().__init__(
            f"Send the token of one of this connector's users as `{TOKEN_HEADER}`, "
            "or as that user's basic or digest password"
        )
        self.stale = stale
        """The password was right, and the client need only repeat with a new nonce."""


class Users:
    def __init__(self, realm: str, tokens: dict[str, str]) -> None:
        """`tokens` has the token of each user's name."""
        self._realm = realm
        self._tokens = tokens
        self._nonces: dict[str, int] = {}
        """For each nonce that was given out, a bit for each count that has been used."""

    def identify(self, request: web.Request) -> str:
        """The name of the user who sent a request."""
        scheme, _, proof = request.headers.get("Authorization", "").partition(" ")
        token = request.headers.get(TOKEN_HEADER, "").strip()
        pair = _basic_pair(proof) if scheme.lower() == "basic" else b""
        for name, known in self._tokens.items():
            if hmac.compare_digest(_bytes(token), known.encode()):
                return name
            if hmac.compare_digest(pair, f"{name}:{known}".encode()):
                return name
        if scheme.lower() == "digest":
            return self._check_digest(request, proof)
        raise Denied

    def challenges(self, stale: bool) -> list[str]:
        nonce = os.urandom(16).hex()
        self._nonces[nonce] = 0
        if len(self._nonces) > _MAX_NONCES:
            del self._nonces[next(iter(self._nonces))]
        digest = f'Digest realm="{self._realm}", nonce="{nonce}", qop="auth", algorithm=MD5'
        return [
            f"{digest}, stale=true" if stale else digest,
            f'Basic realm="{self._realm}", charset="UTF-8"',
        ]

    def _check_digest(self, request: web.Request, proof: str) -> str:
        try:
            fields = parse_keqv_list(parse_http_list(proof))
            name, nonce, count = fields["username"], fields["nonce"], fields["nc"]
            secret = _md5(name, self._realm, self._tokens[name])
            target = _md5(request.method, fields["uri"])
            expected = _md5(secret, nonce, count, fields["cnonce"], "auth", target)
            proven = hmac.compare_digest(_bytes(fields["response"]), expected.encode())
        except (ValueError, LookupError):
            raise Denied from None
        if not (
            proven and fields["uri"] == request.raw_path and re.fullmatch("[0-9a-fA-F]{8}", count)
        ):
            raise Denied
        use, used = int(count, 16), self._nonces.get(nonce)
        if used is None or use > _MAX_USES or used >> use & 1:
            raise Denied(stale=True)
        self._nonces[nonce] = used | 1 << use
        return name


def _basic_pair(proof: str) -> bytes:
    try:
        return b64decode(proof.strip(), validate=True)
    except ValueError:
        return b""


def _bytes(header_text: str) -> bytes:
    return header_text.encode(errors="surrogateescape")


def _md5(*parts: str) -> str:
    return hashlib.md5(_bytes(":".join(parts)), usedforsecurity=False).hexdigest()
