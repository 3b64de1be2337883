import subprocess

import pytest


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
