"""An address that an app connects to."""

from typing import NamedTuple

from arcade_emulator.protocol.urls import is_loopback

# To connect to "any address" is to connect to this machine.
_MEANS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


class Peer(NamedTuple):
    host: str
    """For a Unix socket, its path."""
    port: int
    """For a Unix socket, 0."""

    @classmethod
    def of(cls, host: str, port: int) -> "Peer":
        """Java reaches an IPv4 address through IPv6, and this writes both ways alike."""
        host = host.removeprefix("::ffff:")
        return cls(_MEANS.get(host, host), port)

    def __str__(self) -> str:
        if not self.port:
            return self.host
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def place(self) -> int | str | None:
        """What a listener on this machine is known by. None if it is on another machine."""
        if not self.port:
            return self.host
        return self.port if is_loopback(Peer.of(*self).host) else None

    def means(self, other: "Peer") -> bool:
        """Whether this address, as a user wrote it, stands for one that is connected to."""
        if self.host == "localhost" or other.host == "localhost":
            return self.place == other.place
        return (self.host.lower(), self.port) == (other.host.lower(), other.port)
