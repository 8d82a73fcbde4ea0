"""The socket on which the preloaded library asks, and waits for an answer."""

import asyncio
import os
import socket
import struct
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arcade_harness.relay.peer import Peer

# This is `struct answer` in preload/shared.h.
_ANSWER = struct.Struct("ii108s")
_LONGEST_QUESTION = 16 * 1024


class Answer(NamedTuple):
    error: int = 0
    """If not 0, the call fails with this `errno`."""
    relay: Peer | None = None
    """Where to connect instead."""
    afterwards: Callable[[], None] | None = None
    """It is called once the process has made its call, or has ended."""

    def encode(self) -> bytes:
        host, port = self.relay or ("", 0)
        return _ANSWER.pack(self.error, port, b"" if port else os.fsencode(host))


class Later(NamedTuple):
    """The thread is held on purpose, so nobody should wait for it to finish its work."""

    answer: Callable[[], Awaitable[Answer]]


class QuestionSocket:
    def __init__(
        self, path: Path, answer: Callable[[list[str]], Awaitable[Answer | Later]]
    ) -> None:
        """`answer` gets the words of a question, of which the first tells who asks."""
        self._answer = answer
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._listener.setblocking(False)
        self._listener.bind(os.fspath(path))
        # A store may run as another user. Only our own processes know a name that gets an answer.
        path.chmod(0o666)
        self._listener.listen(socket.SOMAXCONN)
        self.asked = 0
        self.open: set[asyncio.Task[None]] = set()
        """A thread that waits for its answer is asleep, but it has not finished its work."""
        self._tasks: set[asyncio.Task[None]] = set()
        asyncio.get_running_loop().add_reader(self._listener, self._accept)

    async def close(self) -> None:
        asyncio.get_running_loop().remove_reader(self._listener)
        self._listener.close()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _accept(self) -> None:
        with suppress(OSError):
            line, _ = self._listener.accept()
            line.setblocking(False)
            self.asked += 1
            task = asyncio.create_task(self._serve(line))
            for tasks in (self.open, self._tasks):
                tasks.add(task)
                task.add_done_callback(tasks.discard)
            task.add_done_callback(lambda _: line.close())

    async def _serve(self, line: socket.socket) -> None:
        receive = partial(asyncio.get_running_loop().sock_recv, line, _LONGEST_QUESTION)
        # The process may be killed at any moment.
        with suppress(ConnectionError):
            if not (question := await receive()):
                return
            answer = await self._answer(os.fsdecode(question).split("\0")[:-1])
            if isinstance(answer, Later):
                self.open -= {asyncio.current_task()}
                answer = await answer.answer()
            try:
                line.send(answer.encode())
                if answer.afterwards:
                    await receive()
            finally:
                if answer.afterwards:
                    answer.afterwards()
