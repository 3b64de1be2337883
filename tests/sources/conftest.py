import subprocess

import pytest

from hardwon import Memory


class Tree:
    """A scratch worktree."""

    def __init__(self, root):
        self.root = root
        root.mkdir()

    def write(self, path, content):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.encode())
        return target

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-m", "Change")


@pytest.fixture
def folder(tmp_path):
    """A project without git."""
    return Tree(tmp_path / "shop")


@pytest.fixture
def repo(folder):
    folder.git("init", "-b", "main")
    return folder


@pytest.fixture(params=["folder", "repo"])
def tree(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def memory(folder, tmp_path, monkeypatch):
    """A memory on the scratch project. Ask for `repo` first if it should be under git."""
    monkeypatch.setenv("HARDWON_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("HARDWON_SEMANTIC", "0")
    with Memory.open(folder.root) as opened:
        yield opened
