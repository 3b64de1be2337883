"""Snapshots. The scores are set here, so that tuning the engine does not change the pictures."""

import time

import pytest
from rich.cells import cell_len

from hardwon import Memory
from hardwon.model.recall import Candidate, Query, Recall, Replay
from hardwon_tui.app import HardwonApp
from hardwon_tui.places import Place
from hardwon_tui.replay.drawing import Table
from hardwon_tui.replay.rows import grouped
from tests.support.driving import settle

NOW = 1_790_000_000
SETTINGS = {"threshold": 1.0, "sure_threshold": 1.8, "max_records": 2, "total_chars": 2600}


def candidate(letter, title, verdict, status="active", **points):
    signals = {name.replace("problem", "words:problem"): value for name, value in points.items()}
    matched = {"file": ["cart/lock.py"], "words:problem": ["checkout", "hangs"], "meaning": ["65% alike"]}
    return Candidate(letter * 10, 1, title, status, sum(signals.values()), signals, matched, verdict)


def recall(*candidates):
    parts = tuple((c.id, f"[{c.id}] {c.title}\n") for c in candidates if c.verdict == "injected")
    query = Query("the checkout test hangs again", ("cart/lock.py",))
    return Recall("1", NOW - 7200, "codex/one", query, SETTINGS, candidates, parts, 3.0)


WRONG = candidate("a", "The lock timeout is too short", "injected", file=0.4, problem=1.4, meaning=1.2)
SHARED = candidate("b", "CI jobs share one temp folder", "injected", tag=0.3, meaning=1.6)
RIGHT = candidate("c", "A lock outlives a killed process 结账", "outranked", file=0.4, meaning=0.9)
WEAK = candidate("d", "The test database is slow", "below-threshold", problem=0.4)
REPLAY = Replay(
    recall(WRONG, SHARED, RIGHT, WEAK),
    recall(
        WRONG._replace(verdict="inactive", status="invalidated"),
        SHARED,
        RIGHT._replace(verdict="injected"),
        WEAK,
    ),
)


@pytest.mark.parametrize("now", [None, REPLAY.now])
def test_every_row_fills_the_width_exactly(now):
    rows = [row for group in grouped(REPLAY.then, now) for row in group.rows]
    for width in range(60, 200):
        table = Table.laid_out(rows, REPLAY.then, now, width)
        for line in (table.header(), *map(table.line, rows)):
            assert sum(cell_len(text) for text, _ in line) == width


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the picture shows a time in UTC")
@pytest.mark.parametrize(
    ("size", "theme", "keys"),
    [((140, 32), "hardwon-dark", ()), ((80, 24), "hardwon-light", ("enter", "j", "j"))],
    ids=["wide", "narrow-light"],
)
def test_a_replay(snap_compare, shop, monkeypatch, size, theme, keys):
    async def arrange(pilot):
        pilot.app.theme = theme
        await settle(pilot)
        await pilot.press(*keys)
        await settle(pilot)

    with monkeypatch.context() as patch, Memory.open(shop, clock=lambda: NOW) as memory:
        patch.setenv("TZ", "UTC")
        time.tzset()
        entry = {"action": "recall-injected", "actor": "agent", "records": REPLAY.then.injected}
        memory.trail.add(entry | REPLAY.then.to_document(), 10)
        patch.setattr(memory, "replay", lambda _: REPLAY)
        same = snap_compare(HardwonApp(memory, Place("recalls")), terminal_size=size, run_before=arrange)
    time.tzset()
    assert same
