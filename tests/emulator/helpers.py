"""What the tests of the server as a program share."""

import asyncio
import json
import resource
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from arcade_emulator.protocol.settings import Settings
from arcade_emulator.protocol.wire import Time
from arcade_emulator.server import Options, Server
from arcade_emulator.transport.sender import PostResult, Sender
from tests.support import START
from tests.support.server import Api

FIXTURES = Path(__file__).parents[2] / "fixtures"
FROZEN = ("--clock", "frozen", "--start-time", START)


def one_line_error(finished):
    """The message of a command that could not do its job."""
    assert (finished.returncode, finished.stdout) == (2, "")
    [line] = finished.stderr.splitlines()
    return line


def write_config(folder, **sections):
    path = folder / "arcade.json"
    path.write_text(json.dumps({"projects": [sections]}, indent=2))
    return path


@contextmanager
def full_disk(served, db, room=0):
    """The store's log cannot grow by more than `room` bytes until the block ends."""
    pid, size = served.process.pid, Path(f"{db}-wal").stat().st_size
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (size + room, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


def wait_until(holds):
    """For what a server does by itself, and announces in no other way. Each look is a request."""
    deadline = time.monotonic() + 90
    while not holds():
        assert time.monotonic() < deadline, "it did not happen"


def unplug(monkeypatch):
    """Replaces the sender of servers in this process. Returns the URLs that it is given."""
    urls = []

    async def post(self, url, headers, body, timeout):
        urls.append(str(url))
        return PostResult(status_code=204, response_body="")

    monkeypatch.setattr(Sender, "post", post)
    return urls


@contextmanager
def in_process(start_time=START, **options):
    """A frozen server in a thread, which starts much sooner than a process does."""
    settings = Settings(clock="frozen", start_time=Time.parse(start_time))
    server = Server(Options(port=0, settings=settings, **options))
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    try:
        asyncio.run_coroutine_threadsafe(server.start(), loop).result()
        try:
            with Api(server.origin, server.api_key, server.org_id, server.project_id) as api:
                yield api
        finally:
            asyncio.run_coroutine_threadsafe(server.stop(), loop).result()
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()
