from pathlib import Path

import pytest

from hardwon import Memory

DATA = Path(__file__).parents[1] / "data" / "continuity"


@pytest.fixture
def repo(shop, git):
    (shop / "cart.py").write_text("def total(items):\n    return sum(items)\n")
    git(shop, "init")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Begin")
    return shop


@pytest.fixture
def memory(repo):
    with Memory.open(repo) as opened:
        yield opened


@pytest.fixture
def continuity(memory):
    return memory.continuity
