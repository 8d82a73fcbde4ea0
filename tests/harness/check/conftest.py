import pytest


@pytest.fixture(autouse=True)
def few_other_events(request, monkeypatch):
    """The full 1,100 events would be most of every check in this folder."""
    if "all_other_events" not in request.fixturenames:
        monkeypatch.setattr("arcade_harness.check.capacity._MOST_EVENTS", 5)


@pytest.fixture
def all_other_events(monkeypatch):
    """On a busy machine they take longer than the check would give them."""
    monkeypatch.setattr("arcade_harness.check.capacity._MOST_SECONDS", 100)


@pytest.fixture(autouse=True)
def brief_watching(monkeypatch):
    """These receivers' effects show within their answers, or are waited for."""
    monkeypatch.setattr("arcade_harness.effects._LEAST_QUIET_SECONDS", 0.001)
