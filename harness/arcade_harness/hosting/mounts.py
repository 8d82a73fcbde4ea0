"""Tells the emulator where the deliveries for an origin really go."""

from collections.abc import Callable

from arcade_emulator.protocol.received import Headers
from arcade_emulator.protocol.urls import address
from arcade_emulator.transport.sender import Sender
from arcade_harness.hosting.adapters.base import Answer, forward
from arcade_harness.hosting.ports import own_ports
from arcade_harness.hosting.proxy import ReceiverProxy


class Mounts:
    def __init__(
        self,
        proxy: ReceiverProxy,
        post_mount: Callable[[dict[str, object]], None],
        on_time: Callable[[int], None],
    ) -> None:
        self._proxy = proxy
        self._post_mount = post_mount
        self._on_time = on_time
        self._followed_ports = {proxy.port}
        self._sender = Sender()
        self._origins = 0
        self._redirected: set[str] = set()

    def new_origin(self) -> str:
        self._origins += 1
        return f"http://receiver-{self._origins}.test"

    def allow(self, origin: str) -> None:
        """Lets requests out to an origin, unless it is mounted already."""
        if address(origin).origin not in self._redirected:
            self.redirect(origin, origin)

    def redirect(self, origin: str, to: str, **options: object) -> None:
        self._redirected.add(address(origin).origin)
        self._post_mount({"origin": origin, "to": to, **options})

    def follow_own_servers(self) -> None:
        """Sends the requests for this process's ports through the proxy.

        An emulator in another process cannot move this one's time. The proxy learns each
        request's time on the way.
        """
        for port in own_ports() - self._followed_ports:
            self._followed_ports.add(port)
            for host in ("127.0.0.1", "localhost", "[::1]"):
                if f"http://{host}:{port}" not in self._redirected:
                    self._follow(f"http://{host}:{port}")

    async def close(self) -> None:
        await self._sender.close()

    def _follow(self, origin: str) -> None:
        async def route(path: str, headers: Headers, body: bytes, now: int) -> Answer | None:
            self._on_time(now)
            return await forward(self._sender, origin + path, headers, body)

        self.redirect(origin, self._proxy.add_route(route), signature_clock="virtual")
