import os
import subprocess

import pytest

from hardwon import Memory

for name in ("NO_COLOR", "FORCE_COLOR", "DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "VISUAL", "EDITOR"):
    os.environ.pop(name, None)
# Tests get a user's home of their own, but find the model where it was fetched.
os.environ.setdefault(
    "HF_HOME", os.path.expanduser(os.environ.get("XDG_CACHE_HOME", "~/.cache") + "/huggingface")
)


@pytest.fixture(autouse=True)
def home(tmp_path, tmp_path_factory, monkeypatch):
    """Every test gets a home of its own, and recalls by words unless it turns the model on."""
    folder = tmp_path / "hardwon-home"
    monkeypatch.setenv("HARDWON_HOME", str(folder))
    user = tmp_path_factory.mktemp("user")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(user))
    monkeypatch.setenv("HARDWON_SEMANTIC", "0")
    return folder


@pytest.fixture
def git():
    def run(folder, *args):
        identity = [
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.invalid",
            "-c",
            "commit.gpgsign=false",
        ]
        command = ["git", *identity, "-c", "init.defaultBranch=main", *map(str, args)]
        return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()

    return run


@pytest.fixture
def shop(tmp_path):
    """A project folder."""
    folder = tmp_path / "shop"
    folder.mkdir()
    (folder / "pyproject.toml").touch()
    return folder


@pytest.fixture
def memory(shop):
    with Memory.open(shop) as opened:
        yield opened
