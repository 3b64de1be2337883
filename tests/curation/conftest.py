import time

import pytest

from hardwon import Memory
from hardwon.model.record import Actor

LOCK = "def acquire(path):\n    return open(path, 'x')\n\n\ndef release(path):\n    path.unlink()\n"


@pytest.fixture
def agent(memory):
    return memory.acting_as(Actor("agent", "claude-code/one"))


@pytest.fixture
def listed(memory):
    """Review as (record id, reason) pairs."""
    return lambda *reasons: [item[:2] for item in memory.curation.review(reasons)]


@pytest.fixture
def decide(memory):
    """Make a decision on the items of some reasons."""
    return lambda decision, *reasons: memory.curation.decide(memory.curation.review(reasons), decision)


@pytest.fixture
def code(shop, git):
    """A committed file that defines `acquire` and `release`."""
    (shop / "lock.py").write_text(LOCK)
    git(shop, "init")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Start")
    return shop / "lock.py"


@pytest.fixture
def long_ago(shop):
    """The same project, sixty days back."""
    with Memory.open(shop, clock=lambda: time.time() - 60 * 86_400) as earlier:
        yield earlier
