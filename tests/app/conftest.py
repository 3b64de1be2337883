import gc
import random
import sys
from itertools import count
from types import SimpleNamespace

import pytest

from hardwon import Memory
from hardwon.agents import install

#: 2026-03-02 09:00 UTC.
START = 1_772_442_000.0


@pytest.fixture
def memory(shop):
    """With fixed ids, and a clock that a test moves by hand."""
    with Memory.open(shop, clock=Clock(), entropy=random.Random(1).randbytes) as opened:
        yield opened


@pytest.fixture(autouse=True)
def rare_collections():
    """As in the running app."""
    before = gc.get_threshold()
    gc.set_threshold(50_000)
    yield
    gc.set_threshold(*before)


@pytest.fixture
def no_harness(monkeypatch):
    """Harnesses that this machine has are not found."""
    monkeypatch.setattr(install, "is_present", lambda harness: harness.files.home().is_dir())


class Clock:
    now = START

    def __call__(self):
        return self.now


@pytest.fixture
def stocked(memory):
    """The ids of a few records, written a minute apart. The list shows them in reverse."""

    def later(record):
        memory.workspace.clock.now += 60
        return record.id

    ids = SimpleNamespace()
    ids.temp = later(memory.remember("CI jobs share one temp folder", tags=["ci"], files=["ci/tmp.sh"]))
    ids.money = later(memory.remember("Prices are integer cents", "decision", tags=["money"]))
    ids.api = later(memory.remember("Never edit the generated api client", "constraint"))
    ids.style = later(memory.remember("测试请使用夹具", "preference", scope="global"))
    ids.old = later(memory.record("Old lock files pile up", "inferred", root_cause="Nothing deletes them"))
    ids.lock = later(
        memory.record(
            "A cart lock outlives a crash",
            "verified",
            symptoms=["test_checkout hangs after a killed run"],
            facts=[{"statement": "cart.lock names a dead process", "source": "ps output"}],
            hypotheses=["the runner skips exit handlers", {"statement": "slow disk", "status": "rejected"}],
            attempts=[{"action": "raise the timeout", "outcome": "failed", "why": "it only hangs longer"}],
            root_cause="acquire() trusts any lock file that it finds",
            verification="killed mid-run 20 times, no hang",
            files=["cart/lock.py"],
            symbols=["acquire"],
            tags=["locking"],
            supersedes=[ids.old],
        )
    )
    later(memory.edit(ids.lock, verification="killed mid-run 50 times, no hang", reason="ran it more"))
    return ids


@pytest.fixture
def editor(tmp_path, monkeypatch):
    """`editor(code, ...)` sets $EDITOR to a program whose nth run turns `text` into `text` by the nth code."""
    numbers = count()

    def install(*runs):
        script = tmp_path / f"my editor {next(numbers)}.py"
        script.write_text(
            "import pathlib, sys\n"
            "path, tally = pathlib.Path(sys.argv[-1]), pathlib.Path(__file__ + '.runs')\n"
            "done = tally.read_text() if tally.exists() else ''\n"
            "tally.write_text(done + '.')\n"
            "text = path.read_text('utf-8', 'replace')\n"
            f"exec({runs!r}[len(done)])\n"
            "path.write_bytes(text if isinstance(text, bytes) else text.encode())\n",
            encoding="utf-8",
        )
        monkeypatch.delenv("VISUAL", raising=False)
        monkeypatch.setenv("EDITOR", f'"{sys.executable}" -S "{script}"')

    return install
