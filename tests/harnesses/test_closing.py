"""A turn reaches the history as it ends, and what is meant for the person never reaches the model."""

import pytest

from hardwon import Memory
from hardwon.model.record import Actor


@pytest.mark.parametrize("harness", ["dsh", "claude-code", "codex", "gemini"], indirect=True)
def test_a_turn_is_in_the_history_once(harness, monkeypatch):
    monkeypatch.setenv("HARDWON_HOME", harness.env["HARDWON_HOME"])
    with Memory.open(harness.project) as memory:
        memory.remember("Keep List<Price> typed", "constraint")
        memory.settings.set("hold_agent_writes", True)
        memory.acting_as(Actor("agent", "earlier")).remember("The cache is warmed at noon")
    harness.install()
    steps = harness.turn("Migrate the shop", harness.shell("sh migrate.sh"), "The lock is held.")
    harness.close()

    assert "waits in Review" not in steps[-1]
    assert "List<Price>" in steps[0] or "List&lt;Price&gt;" in steps[0].partition("write the bracket")[0]
    with Memory.open(harness.project) as memory:
        assert [(entry.kind, entry.text, entry.failed) for entry in memory.past.entries()] == [
            ("prompt", "Migrate the shop", False),
            ("command", "sh migrate.sh", True),
            ("closing", "The lock is held.", False),
        ]
        assert not memory.faults()
