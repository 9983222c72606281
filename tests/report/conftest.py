import pytest


@pytest.fixture(autouse=True)
def no_rules_around(tmp_path, monkeypatch):
    """A gate reads the current directory's rules, and writes to the summary of the CI job that runs it."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)
