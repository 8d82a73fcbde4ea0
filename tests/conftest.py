import pytest

from tests.support.receiver import receiving
from tests.support.server import serve_for_the_session


@pytest.fixture(scope="session")
def shared_server():
    with serve_for_the_session() as served:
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
