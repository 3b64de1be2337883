"""Snapshots of the Records screen: full, empty, narrow and light."""

import time

import pytest

from hardwon_tui.app import HardwonApp
from tests.app.driving import Person

pytestmark = pytest.mark.skipif(not hasattr(time, "tzset"), reason="the pictures show times in UTC")


@pytest.fixture
def looks_the_same(snap_compare, memory, tmp_path, monkeypatch):
    def compare(size, theme="hardwon-dark", keys=""):
        async def arrange(pilot):
            person = Person(pilot)
            await person.wait()
            await person.type(keys)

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


def test_empty(looks_the_same):
    assert looks_the_same((120, 24))


def test_narrow_and_light_with_a_search(looks_the_same, stocked):
    assert looks_the_same((80, 24), "hardwon-light", "/lokc\n ")


def test_the_form(looks_the_same, stocked):
    assert looks_the_same((80, 24), keys="e")
