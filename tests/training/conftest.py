import pytest

from red7_agents.runner import loop


@pytest.fixture
def no_pictures(monkeypatch):
    """Drawing the curve takes longer than a tiny run."""
    monkeypatch.setattr(loop, "save_figure", lambda *_, **__: None)
