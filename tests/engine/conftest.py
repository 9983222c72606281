import pytest


@pytest.fixture
def scene(tmp_path, monkeypatch):
    from tests.engine.scripted import Scene

    return Scene(tmp_path, monkeypatch)
