import pytest

from hardwon.agents import harnesses


@pytest.fixture
def user(tmp_path, monkeypatch):
    """A throw-away home folder for the harnesses' settings."""
    user = tmp_path / "my home"
    user.mkdir()
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(user))
    monkeypatch.chdir(user)  # The installer also looks at the project that it is run in.
    homes = [harness.files.variable for harness in harnesses.every() if harness.files.variable]
    for variable in ("CLAUDE_PROJECT_DIR", "XDG_DATA_HOME", *homes):
        monkeypatch.delenv(variable, raising=False)
    return user


@pytest.fixture
def finding(memory):
    return memory.record(
        "The rounding bug in cart.py loses a cent",
        "inferred",
        symptoms=["cannot access 'missing_dir': No such file or directory", "boom"],
        root_cause="Binary floats cannot hold 0.10 · 浮点数",
        attempts=[{"action": "npm install --force", "outcome": "failed", "why": "it rewrote the lockfile"}],
        related_files=["cart.py"],
    )
