"""One event as the check delivers it, before it is signed."""

import os
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Message:
    id: str
    body: bytes
    marks: tuple[str, ...] = ()
    """The values in its data that no other event has."""
    is_odd: bool = False
    """Whether its body is written, or holds text, unlike that of a plain event."""

    @classmethod
    def with_new_id(cls, body: bytes, marks: tuple[str, ...] = ()) -> "Message":
        return cls(f"msg_{os.urandom(12).hex()}", body, marks)

    def rewritten(self, body: bytes) -> "Message":
        return replace(self, body=body, is_odd=True)

    def with_fraction(self, digits: str) -> "Message":
        """The same event, whose time of whole seconds has been given a fraction."""
        return self.rewritten(self.body.replace(b'Z","data":', f'.{digits}Z","data":'.encode(), 1))
