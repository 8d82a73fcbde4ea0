import pytest

from tests.support import START
from tests.support.receiver import receiving
from tests.support.server import serve


@pytest.fixture(scope="session")
def shared_server():
    with serve("--clock", "frozen", "--start-time", START) as served:
        # An open connection to another process would be taken for a store of a later test's app.
        served.api.http.headers["connection"] = "close"
        yield served


@pytest.fixture
def api(shared_server):
    """A world of its own, frozen at START, on a server in another process."""
    with shared_server.api.new_world() as api:
        yield api


@pytest.fixture
def receiver():
    with receiving() as receiver:
        yield receiver
