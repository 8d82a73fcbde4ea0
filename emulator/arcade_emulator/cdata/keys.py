"""Refuses a key that its column would alter, which would merge two rows or double one."""

import struct
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from arcade_emulator.cdata.messages import FlowError


def is_converted(kind: object) -> bool:
    """Whether a column of this type stores something other than the text that it is given."""
    return not isinstance(kind, sa.String | sa.types.NullType)


def check_before_writing(row: int, name: str, kind: object, text: str) -> None:
    """Finds MySQL's rounding of a number beforehand, since a MyISAM table cannot roll back."""
    if not isinstance(kind, sa.Integer | sa.Numeric | sa.Float):
        return
    try:
        kept = float(text) if isinstance(kind, sa.Float) else Decimal(text)
        if isinstance(kind, mysql.FLOAT):
            [kept] = struct.unpack("f", struct.pack("f", kept))
        places = 0 if isinstance(kind, sa.Integer) else getattr(kind, "scale", None)
        exponent = Decimal(text).normalize().as_tuple().exponent
        fits = places is None or (isinstance(exponent, int) and -exponent <= places)
    except (ValueError, ArithmeticError):
        raise _altered(row, name) from None
    if not (fits and _is_same_number(text, kept)):
        raise _altered(row, name)


def check_after_writing(row: int, given: dict[str, str], found: Sequence[Sequence[object]]) -> None:
    """`found` is what the database has under a key that was just written."""
    if not found:
        raise _altered(row, "` or `".join(given))
    for stored in found:
        for (name, text), value in zip(given.items(), stored, strict=True):
            if isinstance(value, int | float | Decimal) and not _is_same_number(text, value):
                raise _altered(row, name)


def _is_same_number(text: str, stored: float | Decimal) -> bool:
    try:
        return Decimal(text) == Decimal(str(stored))
    except InvalidOperation:
        return False


def _altered(row: int, name: str) -> FlowError:
    return FlowError(
        f"Row {row} was not written: the type of `{name}` cannot hold its key exactly; "
        "use a text column for the key"
    )
