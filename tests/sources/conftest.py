import pytest


class Tree:
    """The project that the `memory` fixture opens."""

    def __init__(self, root, git):
        self.root, self._git = root, git

    def write(self, path, content):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content if isinstance(content, bytes) else content.encode())
        return target

    def git(self, *arguments):
        return self._git(self.root, *arguments)

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-m", "Change")


@pytest.fixture
def folder(shop, git):
    """A project without git."""
    (shop / "pyproject.toml").unlink()
    return Tree(shop, git)


@pytest.fixture
def repo(folder):
    folder.git("init", "-b", "main")
    return folder


@pytest.fixture(params=["folder", "repo"])
def tree(request):
    return request.getfixturevalue(request.param)
