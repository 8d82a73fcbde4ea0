"""Notices a plugin that blocks sockets, before our own thread runs into it."""

import socket

from arcade_emulator.defaults import DEFAULT_HOST
from arcade_harness.errors import Misuse


def require_loopback() -> None:
    try:
        # Connecting a datagram socket, here to itself, sends nothing.
        with socket.socket(type=socket.SOCK_DGRAM) as probe:
            probe.bind((DEFAULT_HOST, 0))
            probe.connect(probe.getsockname())
    except Exception as error:
        raise Misuse(
            f"The emulator needs sockets on {DEFAULT_HOST}, and they are blocked ({error}). With "
            f"pytest-socket, add --allow-hosts={DEFAULT_HOST}, which still blocks all other hosts"
        ) from None
