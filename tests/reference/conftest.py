import pytest


@pytest.fixture(autouse=True)
def compiled(monkeypatch):
    """Otherwise the mode would depend on which tests had run before."""
    monkeypatch.setenv("DTVIZ_COMPILE", "always")
