"""Runs a test's receivers where the test runs, while the test waits in a harness call."""

import asyncio
import inspect
import threading
from collections import deque
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from queue import SimpleQueue
from typing import Any, TypeVar

from arcade_emulator.protocol.received import Request
from arcade_harness.hosting.adapters.base import Answer, Receiver

T = TypeVar("T")
_SECONDS_TO_TAKE_A_TURN = 1


@dataclass(eq=False)
class Job:
    receiver: Receiver
    request: Request
    raise_errors: bool
    answer: asyncio.Future[Answer]
    """It belongs to the server's loop, where it is cancelled if the request is given up."""

    def end(self, answer: Answer | None) -> None:
        """Any thread may call this. None hangs up."""
        # The server's loop may have closed, if a cancelled receiver ends after the harness.
        with suppress(RuntimeError):
            self.answer.get_loop().call_soon_threadsafe(self._resolve, answer)

    def _resolve(self, answer: Answer | None) -> None:
        if answer is None:
            self.answer.cancel()
        elif not self.answer.done():
            self.answer.set_result(answer)


_owner: ContextVar[Receiver | None] = ContextVar("arcade_receiver", default=None)


@contextmanager
def on_behalf_of(receiver: Receiver) -> Iterator[None]:
    """What runs inside belongs to a receiver, as do the tasks and servers that it starts."""
    token = _owner.set(receiver)
    try:
        yield
    finally:
        _owner.reset(token)


def is_on_behalf_of_receiver() -> bool:
    return _owner.get() is not None


@contextmanager
def no_running_loop() -> Iterator[None]:
    """Blocking code, Django's ORM for one, refuses to run where it can see an event loop."""
    loop = asyncio._get_running_loop()
    asyncio._set_running_loop(None)
    try:
        yield
    finally:
        asyncio._set_running_loop(loop)


class ReceiverDispatcher:
    def __init__(self, blocking: bool) -> None:
        self.blocking = blocking
        self._jobs: deque[Job] = deque()
        self._busy_receivers: list[Receiver] = []
        self._wake_ups: SimpleQueue[object] = SimpleQueue()
        self._serving_lock = threading.RLock()
        self._waits: list[Future[Any]] = []
        self._thread: int | None = None
        self._serving_loop: asyncio.AbstractEventLoop | None = None
        self._own_loop: asyncio.AbstractEventLoop | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._errors: list[BaseException] = []
        self._handling = 0
        self._has_cancelled_jobs = False
        self.most_at_once = 0
        """The most requests that receivers have had in hand together."""

    def inside_receiver(self) -> bool:
        """A thread that calls while the test waits is taken for a receiver's."""
        if _owner.get() in self._busy_receivers:
            return True
        return bool(self._waits) and self._thread != threading.get_ident()

    async def is_free(self) -> bool:
        """For the server's thread: whether the test's is not blocked inside a receiver."""
        if not (loop := self._serving_loop) or not loop.is_running():
            return False
        turn = asyncio.wrap_future(asyncio.run_coroutine_threadsafe(asyncio.sleep(0), loop))
        return bool((await asyncio.wait([turn], timeout=_SECONDS_TO_TAKE_A_TURN))[0])

    def submit(self, job: Job) -> None:
        """Called on the server's thread."""
        self._jobs.append(job)
        if self.blocking and not self._own_loop:
            self._wake_ups.put(None)
        if loop := self._serving_loop:
            with suppress(RuntimeError):
                loop.call_soon_threadsafe(self._run_jobs)

    def report_error(self, error: BaseException) -> None:
        """Has the call that is under way raise an error, or else the next. Any thread may call."""
        self._errors.append(error)

    def raise_reported_error(self) -> None:
        """For the end of a test, which no call follows."""
        errors, self._errors = self._errors, []
        if errors:
            raise errors[0]

    async def wait(self, future: Future[T]) -> T:
        """Serves receivers until a future is done, then raises what escaped from one.

        For a blocking harness this never suspends, so it needs no event loop of the test's.
        """
        # Two threads that begin a call at the same moment must not both serve.
        with self._serving_lock if self.blocking else nullcontext():
            self._thread = threading.get_ident()
            self._waits.append(future)
            try:
                if self.blocking:
                    self._wait_blocking(future)
                else:
                    await self._wait_on_loop(future)
            finally:
                self._waits.remove(future)
                future.cancel()
                errors, self._errors = self._errors, []
        if errors:
            raise errors[0]
        return future.result()

    async def run(self, work: Awaitable[T]) -> T:
        """Awaits some of the user's work on the loop that their apps run on."""
        if not self.blocking:
            return await work
        with no_running_loop():
            return self._loop().run_until_complete(work)

    async def call(self, function: Callable[[], object]) -> object:
        """Calls a function of the user's, plain or async."""
        result = function()
        return await self.run(result) if inspect.isawaitable(result) else result

    def cancel_jobs(self) -> None:
        """A test that was interrupted leaves its receivers in the middle of a request."""
        self._has_cancelled_jobs = True
        for task in list(self._tasks):
            if not task.get_loop().is_closed():
                task.cancel()
        while self._jobs:
            self._jobs.popleft().end(None)

    def close(self) -> None:
        if loop := self._own_loop:
            with no_running_loop():
                loop.run_until_complete(_cancel_leftovers())
            loop.close()

    def _loop(self) -> asyncio.AbstractEventLoop:
        if not self.blocking:
            return self._serving_loop or asyncio.get_running_loop()
        if self._own_loop is None:
            self._own_loop = asyncio.new_event_loop()
        return self._own_loop

    def _wait_blocking(self, future: Future[Any]) -> None:
        if not self._own_loop:
            future.add_done_callback(self._wake_ups.put)
        while not future.done():
            self._run_jobs()
            if self._own_loop:
                with no_running_loop():
                    self._own_loop.run_until_complete(self._wait_on_loop(future))
            elif not future.done():
                self._wake_ups.get()

    async def _wait_on_loop(self, future: Future[Any]) -> None:
        self._serving_loop = asyncio.get_running_loop()
        self._run_jobs()
        waiter = asyncio.wrap_future(future)
        try:
            await asyncio.wait([waiter])
        finally:
            # Its outcome is read from `future`.
            if not waiter.cancel() and not waiter.cancelled():
                waiter.exception()

    def _run_jobs(self) -> None:
        while self._jobs and not all(future.done() for future in self._waits):
            job = self._jobs.popleft()
            if not job.answer.cancelled():
                self._start(job)

    def _start(self, job: Job) -> None:
        self._busy_receivers.append(job.receiver)
        self.most_at_once = max(self.most_at_once, 1)
        with on_behalf_of(job.receiver):
            try:
                with no_running_loop():
                    answer = job.receiver.handle(job.request)
            except BaseException as error:
                answer = Answer(500, error=error)
            if isinstance(answer, Answer):
                self._finish(job, answer)
            else:
                task = self._loop().create_task(self._finish_later(job, answer))
                self._tasks.add(task)
                task.add_done_callback(self._forget)

    def _forget(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled():
            # Ctrl-C has reached the test by itself, and need not be logged too.
            task.exception()

    async def _finish_later(self, job: Job, pending: Awaitable[Answer]) -> None:
        self._handling += 1
        self.most_at_once = max(self.most_at_once, self._handling)
        try:
            answer = await pending
        except asyncio.CancelledError as cause:
            # Raised as it is, it would look as if the test had been cancelled.
            cancelled = RuntimeError("The receiver was cancelled before it answered")
            cancelled.__cause__ = cause
            answer = Answer(500, error=cancelled)
        except BaseException as error:
            answer = Answer(500, error=error)
        self._handling -= 1
        self._finish(job, answer)

    def _finish(self, job: Job, answer: Answer) -> None:
        self._busy_receivers.remove(job.receiver)
        error = answer.error
        if error and not isinstance(error, Exception):
            # Ctrl-C, a timeout or `pytest.fail` ends the call now, whatever `raise_errors` says.
            self._errors.insert(0, error)
            for future in self._waits:
                future.cancel()
        elif error and job.raise_errors and not self._has_cancelled_jobs:
            self._errors.append(error)
        job.end(answer)


async def _cancel_leftovers() -> None:
    leftovers = asyncio.all_tasks() - {asyncio.current_task()}
    for task in leftovers:
        task.cancel()
    await asyncio.gather(*leftovers, return_exceptions=True)
    loop = asyncio.get_running_loop()
    await loop.shutdown_asyncgens()
    await loop.shutdown_default_executor()
