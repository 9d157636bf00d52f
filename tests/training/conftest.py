import pytest

from red7_agents.training import reports


@pytest.fixture
def no_pictures(monkeypatch):
    """Drawing the curve takes longer than a tiny run."""
    monkeypatch.setattr(reports, "save_figure", lambda *_, **__: None)
