"""The part of the pytest plugin that is loaded only beside pytest-asyncio."""

from collections.abc import AsyncIterator

import pytest_asyncio


@pytest_asyncio.fixture(loop_scope="function")
async def _arcade_open_loop() -> AsyncIterator[None]:
    """Keeps a function-scoped loop open until the apps on it have shut down."""
    yield
