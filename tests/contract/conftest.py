import pytest

from tests.contract.helpers import Hook


@pytest.fixture
def hook(api, receiver):
    """A subscription of `receiver` to order.paid."""
    return Hook(api, receiver.url)
