"""Whatever a person presses, clicks or resizes, the app stays up."""

import os
import random

import pytest

from hardwon_tui.places import SCREENS, Place
from tests.support.driving import running

KEYS = [
    *"abcdefghijklmnoprstuvwxyzABCDEFGHIJKLMNOPRSTUVWXYZ12345!?:*[]+-=<>,",
    *["escape"] * 14,
    *["enter"] * 8,
    *["tab", "down", "space", "y"] * 3,
    *("up", "left", "right", "pagedown", "pageup", "home", "end", "backspace", "shift+tab"),
    *("ctrl+s", "ctrl+s", "ctrl+r", "ctrl+t", "ctrl+o", "ctrl+p", "ctrl+g", "ctrl+x", "ctrl+j"),
]
SIZES = [(80, 24), (120, 36), (99, 30), (200, 50), (40, 12), (12, 4)]
#: Set HARDWON_RANDOM_RUNS for a longer hunt.
RUNS = int(os.environ.get("HARDWON_RANDOM_RUNS", len(SCREENS)))


@pytest.mark.parametrize("seed", range(RUNS))
async def test_random_keys_clicks_and_sizes(memory, stocked, shop, editor, monkeypatch, seed):
    # Exports, imports and settings may be reached by chance, and must stay in the scratch folder.
    monkeypatch.chdir(shop)
    monkeypatch.setenv("HOME", str(shop.parent))
    editor(*["text = text.replace('e', 'x', 9)"] * 99)
    (shop / "cart").mkdir()
    (shop / "cart/lock.py").write_text("def acquire():\n    pass\n")
    memory.remember("[/b] list[int] \x1b[2J \u202e" * 40, tags=["[/i]"])
    for prompt in ("checkout hangs on the cart lock", "[/b] prices", ""):
        memory.recall(prompt, session="agent/1")
    rng = random.Random(seed)
    async with running(memory, rng.choice(SIZES[:2]), Place(SCREENS[seed % len(SCREENS)])) as person:
        monkeypatch.setattr(person.app, "exit", lambda: None)
        for _ in range(30):
            roll, (width, height) = rng.random(), person.app.size
            if roll < 0.1:
                await person.resize(*rng.choice(SIZES))
            elif roll < 0.25:
                await person.pilot.click(offset=(rng.randrange(width), rng.randrange(height)))
                await person.wait()
            else:
                keys = rng.choices(KEYS, k=rng.randint(1, 4))
                # In a dialog, a slash could start a path outside the scratch folder.
                searching = roll > 0.9 and len(person.app.screen_stack) == 1
                await person.type(["/"] * searching + keys)
        assert person.app.is_running
        assert person.app.main_screen
