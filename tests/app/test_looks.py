"""Snapshots of Records, Review and Sources, on a fixed clock. They show no score."""

import time

import pytest

from hardwon.model.record import Actor
from hardwon_tui.app import HardwonApp
from tests.support.driving import Person

pytestmark = pytest.mark.skipif(not hasattr(time, "tzset"), reason="the pictures show times in UTC")


@pytest.fixture
def looks_the_same(snap_compare, memory, tmp_path, monkeypatch):
    def compare(size, theme="hardwon-dark", keys=""):
        async def arrange(pilot):
            person = Person(pilot)
            await person.wait()
            for key in keys:
                await person.type(key)

        memory.settings.set("theme", theme, "user")
        return snap_compare(HardwonApp(memory), terminal_size=size, run_before=arrange)

    with monkeypatch.context() as patch:
        patch.setenv("HOME", str(tmp_path))
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield compare
    time.tzset()


def test_full(looks_the_same, stocked):
    assert looks_the_same((120, 40))


def test_empty(looks_the_same, no_harness):
    assert looks_the_same((120, 24))


def test_narrow_and_light_with_a_search(looks_the_same, stocked):
    assert looks_the_same((80, 24), "hardwon-light", "/lokc\n ")


def test_the_form(looks_the_same, stocked):
    assert looks_the_same((80, 24), keys="e")


def test_review(looks_the_same, memory):
    agent = memory.acting_as(Actor("agent", "codex/one"))
    agent.record("The nightly import drops rows", "inferred", root_cause="A short read", tags=["import"])
    memory.workspace.clock.now += 60
    agent.edit(memory.remember("Releases go out on Tuesdays").id, text="Releases go out on Fridays")
    assert looks_the_same((120, 24), keys="3")


def test_sources(looks_the_same, shop):
    (shop / "locks.md").write_bytes(b"# Locks\n\nOne for each cart.\n\n## Timeouts\n\nFive seconds.\n")
    assert looks_the_same((120, 24), keys="4j")
