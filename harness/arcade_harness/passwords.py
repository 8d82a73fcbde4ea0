"""Keeps passwords out of what the harness prints."""

import os
import re
from collections.abc import Mapping
from urllib.parse import unquote

_HIDDEN = "***"
# A shell variable in a password's place, such as $PGPASSWORD, is left as it is.
_IN_URL = re.compile(r"(://[^\s:/]*:)(?!\$\{?[A-Z_]+\}?@)(\S+)(?=@)")
_NAMED = re.compile(
    r"""(?ix)
    ( (?: (?:passw(?:or)?d|pwd|_pass|_auth|secret|token|_key|apikey) ["']? \s* [=:] \s*
        | (?:--password|--pass|requirepass|masterauth) [ =]+
        | redis-cli \b [^|;&\n]*? \s -a \s+
        | (?:mysql|mariadb) \b [^|;&\n]*? \s (?-i:-p)
      ) )
    (?! ["']? (?-i: \$\{?[A-Z_]+\b ) )
    ( "[^"\n]+" | '[^'\n]+' | [^\s"'&;]+ )
    """
)
_SIGNING_SECRET = re.compile(r"whsec_[A-Za-z0-9+/=]+")
_SECRET_VARIABLE = re.compile(r"PASSW|_PWD$|_PASS$|SECRET|TOKEN|_AUTH$|_KEY$")


def hide_passwords(text: str, environment: Mapping[str, str] | None = None) -> str:
    """Hides what is written like a password, and each password that the environment holds."""
    known = _passwords_in(os.environ if environment is None else environment)
    for password in sorted(known, key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(password)}(?![A-Za-z0-9])", _HIDDEN, text)
    for pattern in (_IN_URL, _NAMED):
        text = pattern.sub(rf"\1{_HIDDEN}", text)
    return _SIGNING_SECRET.sub(f"whsec_{_HIDDEN}", text)


def _passwords_in(environment: Mapping[str, str]) -> set[str]:
    found = set()
    for name, value in environment.items():
        # A switch such as USE_TOKEN=1 holds no password.
        if _SECRET_VARIABLE.search(name) and len(value) > 5:
            found.add(value)
        for _, password in _IN_URL.findall(value) + _NAMED.findall(value):
            found |= {password.strip("\"'"), unquote(password)}
    return found
