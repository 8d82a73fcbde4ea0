"""Finds passwords and signing secrets in other people's text. `text.py` hides them with this."""

import html
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from urllib.parse import quote, unquote

_HIDDEN = "***"
_IN_URL = re.compile(r"(://[^\s:/]*:)(\S+)(?=@)")
_KEY_IN_URL = re.compile(r"(https?://)([^\s:/@]+)(?=@)")
_NAMED = re.compile(
    r"""(?ix)
    ( (?: passw(?:or)?d | pwd | _pass | _auth | secret | token | _key | apikey ) s?
      \\? ["']? \s* (?: [=:] | => ) \s*
    | (?: requirepass | --(?: token | pass | password | secret | api-?key ) ) \s+
    | (?: \s -u | --user ) \s+ [^\s:/]+ :
    | \b (?: bearer | authorization ["']? : \s* ["']? basic ) \s+ )
    ( \\? "[^"\n]+" | '[^'\n]+' | [^\s"'&;]+ )
    """
)
_SIGNING_SECRET = re.compile(r"whsec_[\w+/=%\\-]+")
_SECRET_VARIABLE = re.compile(
    r"(?i)PASSW|PASSPHRASE|SECRET|TOKEN|CREDENTIAL|API_?KEY|_(PWD|PASS|AUTH|KEY)S?$"
)
# A password such as `shop` or `postgres` is hidden only where it stands as one, since the same
# word also names a module or a user.
_ORDINARY_WORD = re.compile(r"[A-Za-z][a-z]{0,11}|.{1,5}")
_NO_SECRET = re.compile(
    r"""(?ix) .{0,5}
    | development | production | staging | testing | default | verbose | warning | enabled
    | disabled | postgres(?:ql)? | sqlite3?
    | (?: \w+ :// )? (?: localhost | 127\.0\.0\.1 | 0\.0\.0\.0 ) (?: :\d+ )? /?
    """
)
_TOKEN = re.compile(r"[A-Za-z0-9]{12,}|(?=[A-Za-z]*[0-9])[A-Za-z0-9]{7,}")

_known: set[str] = set()


def remember_secret(secret: str) -> None:
    """From now on it is hidden wherever it stands, also as JSON, HTML or a URL would write it."""
    secret = secret.removeprefix("whsec_")
    if secret and not _ORDINARY_WORD.fullmatch(secret):
        _remember(secret)


def remember_settings(values: Iterable[str], folder: Path) -> None:
    """For the values of a .env file. Each may be a secret, whatever its name, unless it is very
    short, a usual setting, an address on loopback or the name of a file in the folder."""
    for value in values:
        # A program may print a part, such as one line of a key or the path of a URL.
        for part in (value, *_TOKEN.findall(value)):
            if not (_NO_SECRET.fullmatch(part.strip()) or os.path.exists(folder / part)):
                _remember(part)


def _remember(secret: str) -> None:
    in_json = json.dumps(secret)[1:-1]
    _known.update([secret, in_json, in_json.replace("/", "\\/"), html.escape(secret)])
    _known.add(quote(secret, safe="", errors="replace"))


def remember_secrets_in(environment: Mapping[str, str]) -> None:
    for name, value in environment.items():
        if _SECRET_VARIABLE.search(name):
            remember_secret(value)
        for _, password in (
            _IN_URL.findall(value) + _KEY_IN_URL.findall(value) + _NAMED.findall(value)
        ):
            remember_secret(password.strip("\"'"))
            remember_secret(unquote(password))


def hide_secrets(text: str) -> str:
    """Hides each secret that is known, and what is written like one."""
    remember_secrets_in(os.environ)
    text = _SIGNING_SECRET.sub(f"whsec_{_HIDDEN}", text)
    for secret in sorted(_known, key=len, reverse=True):
        text = text.replace(secret, _HIDDEN)
    for pattern in (_IN_URL, _KEY_IN_URL, _NAMED):
        text = pattern.sub(rf"\1{_HIDDEN}", text)
    return text
