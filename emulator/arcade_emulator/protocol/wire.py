"""The value types of requests, files and stored records, and their one JSON codec."""

import json
import re
from contextlib import suppress
from datetime import datetime
from functools import cache
from typing import Annotated, Any, ClassVar, TypeVar

import msgspec
from msgspec import Meta

from arcade_emulator.protocol import times
from arcade_emulator.protocol.errors import BadInput
from arcade_emulator.protocol.signing import secret_key
from arcade_emulator.protocol.urls import address

MAX_BODY = 1024 * 1024
MAX_DEPTH = 64
TOO_DEEP = f"Nested more than {MAX_DEPTH} levels deep"

T = TypeVar("T")
_NAME = r"^[^\x00-\x1f\x7f]*$(?!\n)"
_SLUG = r"^[A-Za-z0-9_-][A-Za-z0-9_.-]{0,99}$(?!\n)"
# A whole pair and any other escape are passed over, which leaves half a pair for the group.
_ESCAPES = rb"\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][0-9a-f]{2})|\\."
_IN_WORDS = {
    _NAME: "text with no line break, tab or other control character",
    _SLUG: "1 to 100 letters, digits and the signs _ - . (not . first)",
}
Name = Annotated[str, Meta(min_length=1, max_length=255, pattern=_NAME)]
Slug = Annotated[str, Meta(pattern=_SLUG)]


class Input(msgspec.Struct, forbid_unknown_fields=True):
    """Something that a user wrote: a misspelt field is an error, never ignored."""


class Scalar:
    """A type that checks and converts its own JSON value."""

    __slots__ = ()
    schema: ClassVar[dict[str, Any]]

    @classmethod
    def parse(cls, value: object) -> "Scalar":
        raise NotImplementedError

    def dump(self) -> object:
        return str(self)


class _Value(Scalar):
    """A scalar that is compared and shown by its JSON form."""

    __slots__ = ()

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and encode(other) == encode(self)

    def __hash__(self) -> int:
        return hash(encode(self))

    def __repr__(self) -> str:
        return encode(self).decode()


class Time(_Value):
    __slots__ = ("micros",)
    schema: ClassVar = {"type": "string", "format": "date-time"}

    def __init__(self, micros: int) -> None:
        self.micros = micros

    @classmethod
    def parse(cls, value: object) -> "Time":
        return cls(times.parse_time(value))

    @classmethod
    def maybe(cls, micros: int | None) -> "Time | None":
        return None if micros is None else cls(micros)

    def as_datetime(self) -> datetime:
        return times.to_datetime(self.micros)

    def dump(self) -> str:
        return times.format_time(self.micros)


class Duration(_Value):
    __slots__ = ("micros",)
    schema: ClassVar = {
        "type": ["number", "string"],
        "minimum": 0,
        "description": "Seconds, or text such as 27h35m5s.",
    }

    def __init__(self, micros: int) -> None:
        self.micros = micros

    @classmethod
    def parse(cls, value: object) -> "Duration":
        return cls(times.parse_duration(float(value) if isinstance(value, msgspec.Raw) else value))

    @classmethod
    def from_text(cls, text: str) -> "Duration":
        """For an option, where a number of seconds arrives as text too."""
        return cls.parse(float(text) if text.replace(".", "", 1).isdigit() else text)

    def dump(self) -> str:
        return times.format_duration(self.micros)


class Url(str, Scalar):
    __slots__ = ()
    schema: ClassVar = {"type": "string", "pattern": "^https?://", "maxLength": 2048}

    @classmethod
    def parse(cls, value: object) -> "Url":
        # The messages leave the URL out: it may hold a password.
        if not isinstance(value, str) or not value.lower().startswith(("http://", "https://")):
            raise ValueError("Expected an http or https URL, as in http://127.0.0.1:8000/events")
        if len(value) > 2048:
            raise ValueError("Expected a URL of at most 2048 characters")
        if " " in value or not value.isprintable():
            raise ValueError("Expected a URL with no space or control character")
        with suppress(ValueError, IndexError):
            if address(value).url.raw_host:
                return cls(value)
        raise ValueError("Expected a URL with a valid host, and a port of at most 65535")


class Secret(str, Scalar):
    __slots__ = ()
    schema: ClassVar = {"type": "string", "pattern": "^whsec_"}

    @classmethod
    def parse(cls, value: object) -> "Secret":
        secret = value.strip() if isinstance(value, str) else ""
        secret_key(secret)
        return cls(secret)


class Payload(_Value):
    """A user's JSON object, as compact text with its key order and number spellings kept."""

    __slots__ = ("text",)
    schema: ClassVar = {"type": "object"}

    def __init__(self, text: str = "{}") -> None:
        self.text = text

    @classmethod
    def parse(cls, value: object) -> "Payload":
        if not isinstance(value, dict):
            raise ValueError("Expected a JSON object")
        text = encode(value)
        if text.count(b"{") + text.count(b"[") > MAX_DEPTH:
            _check_depth(value)
        return cls(text.decode())

    def dump(self) -> msgspec.Raw:
        return msgspec.Raw(self.text)

    def load(self) -> dict[str, Any]:
        value: dict[str, Any] = json.loads(self.text)
        return value


def _check_depth(value: object) -> None:
    level = [value]
    for _ in range(MAX_DEPTH):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)  # type: ignore[attr-defined]
            if isinstance(child, dict | list)
        ]
    if level:
        raise ValueError(TOO_DEEP)


def _parse_scalar(kind: type[Scalar], value: object) -> Scalar:
    return kind.parse(value)


def _dump_scalar(value: object) -> object:
    if not isinstance(value, Scalar):
        raise TypeError(f"JSON has no form for a value of type {type(value).__name__}")
    return value.dump()


def scalar_schema(kind: type[Scalar]) -> dict[str, Any]:
    return dict(kind.schema)


encode = msgspec.json.Encoder(enc_hook=_dump_scalar).encode


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    # Floats inside a payload stay as they were written: 1.0 is not 1, and 0.1 is not rounded.
    return msgspec.json.Decoder(kind, dec_hook=_parse_scalar, float_hook=msgspec.Raw)


def decode(text: bytes | str, kind: type[T]) -> T:
    try:
        value: T = _decoder(kind).decode(text)  # type: ignore[arg-type]
    except (msgspec.DecodeError, UnicodeError) as error:
        message = str(error)
        if not isinstance(error, msgspec.ValidationError) and (half := _lone_surrogate(text)):
            message = f"The text has the lone surrogate {half}, which UTF-8 cannot carry"
        for pattern, words in _IN_WORDS.items():
            message = message.replace(f"`str` matching regex {pattern!r}", words)
        raise BadInput(message) from None
    except RecursionError:
        raise BadInput(TOO_DEEP) from None
    return value


def _lone_surrogate(text: bytes | str) -> str | None:
    source = text if isinstance(text, bytes) else text.encode(errors="backslashreplace")
    return next(
        (half.decode() for half in re.findall(_ESCAPES, source, re.IGNORECASE) if half), None
    )


def given(patch: msgspec.Struct) -> dict[str, Any]:
    """The fields that a PATCH body set."""
    fields = msgspec.structs.asdict(patch)
    return {name: value for name, value in fields.items() if value is not msgspec.UNSET}
