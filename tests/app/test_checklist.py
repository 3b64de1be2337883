"""An empty project's first steps."""

import asyncio
import time
from pathlib import Path

import pytest

from hardwon.agents.first_steps import first_steps
from hardwon.agents.install import Setup
from hardwon.history.learning import Learning
from hardwon_tui import calls
from tests.support import transcripts
from tests.support.driving import running

pytestmark = pytest.mark.usefixtures("no_harness")


def states(memory):
    return [step.state for step in first_steps(memory)]


@pytest.fixture
def past(shop):
    transcripts.place("claude-code", shop)
    (shop / "AGENTS.md").write_text("- Always run the linter before committing\n")


async def test_one_key_takes_each_step_in_turn(memory, past):
    async with running(memory, (80, 24)) as person:
        assert states(memory) == ["open"] * 4
        await person.press("0", "y")
        assert "Claude Code is connected" in person.sees
        await person.press("escape")
        assert "✓ connected" in person.sees
        await person.press("0", "y")
        assert "✓ learned" in person.sees and memory.past.search("test")
        await person.press("0", "y")
        assert "✓ imported" in person.sees and "Always run the linter" in person.sees
        await person.press("0")
        assert "Indexed 1 file" in person.told
        assert "FIRST STEPS" not in person.sees and "next step" not in person.sees
    assert states(memory) == ["done"] * 4


async def test_what_is_done_is_not_suggested(memory, past):
    Setup([], None, connect=True).apply()
    memory.past.learn()
    memory.remember("Write plainly", "preference", scope="global")
    async with running(memory, (80, 24)) as person:
        assert "Press 0 to preview the import" in person.sees
        assert "install" not in person.sees


async def test_a_declined_step_writes_nothing_and_does_not_block_the_next(memory, past):
    async with running(memory) as person:
        await person.press("0", "enter")
        assert "Press 0 to learn" in person.sees
    assert not (Path.home() / ".claude" / "settings.json").exists()


async def test_with_nothing_to_do_no_step_is_offered(memory):
    async with running(memory) as person:
        assert "FIRST STEPS" in person.sees and "Press 0" not in person.sees


def test_files_that_gave_the_index_nothing_are_not_offered_again(memory, shop):
    (shop / "LICENSE").write_text("All rights reserved\n")
    assert states(memory)[-1] == "open"
    memory.sources.index()
    assert states(memory)[-1] == "nothing"


async def test_learning_shows_its_progress_and_stops_when_the_app_quits(memory, past, monkeypatch):
    Setup([], None, connect=True).apply()
    monkeypatch.setattr(calls, "_PROGRESS_SECONDS", 0)

    def endless(learning, progress):
        while True:
            progress(1, 4)
            time.sleep(0.01)

    monkeypatch.setattr(Learning, "run", endless)
    async with running(memory) as person:
        await person.press("0")
        await person.pilot.press("y")
        async with asyncio.timeout(60):
            while "Learning… 25%" not in person.sees:
                await asyncio.sleep(0.01)
        assert "next step" not in person.sees
    assert not calls.long_jobs


def test_unreadable_settings_cost_only_their_step(memory, past):
    (Path.home() / ".claude" / "settings.json").write_text("{ not JSON")
    assert states(memory) == ["problem", "open", "open", "open"]
