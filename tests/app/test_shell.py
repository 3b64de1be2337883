"""What all the screens share."""

import os
import re
import subprocess
import sys

import pytest

from hardwon import Memory, hook
from hardwon.model.record import Actor
from hardwon_tui.app import HardwonApp
from hardwon_tui.places import SCREENS
from tests.support.commands import hardwon, program
from tests.support.driving import running


async def test_number_keys_and_tabs_switch_screens_and_keep_the_place(memory, stocked):
    async with running(memory) as person:
        await person.type("/cents\n")
        for number, name in enumerate(SCREENS, 1):
            await person.press(str(number))
            assert person.app.current_mode == name
            assert person.sees.rstrip().endswith("? help  q quit")
        await person.click("Records")
        assert list(person.app.screen.rows.keys) == [stocked.money]


async def test_escape_comes_back_from_a_jump(memory, stocked):
    memory.recall("checkout hangs on the cart lock")
    async with running(memory) as person:
        for keys, name in (("w", "recalls"), ("ocart/lock.py\n", "sources")):
            await person.type(keys)
            assert person.app.current_mode == name
            await person.press("escape", "escape", "escape", "escape")
            assert person.app.current_mode == "records"


async def test_a_narrow_or_zoomed_screen_shows_one_pane(memory, stocked):
    def panes():
        return "Prices are" in person.sees, "OBSERVED" in person.sees

    async with running(memory, (80, 24)) as person:
        assert panes() == (True, False)
        await person.press("enter")
        assert panes() == (False, True)
        await person.resize(120, 30)
        assert panes() == (True, True)
        await person.press("z")
        assert panes() == (False, True)
        await person.press("tab")
        assert panes() == (True, False)


async def test_keys_typed_in_a_burst_go_where_they_were_meant_to(memory, stocked):
    async with running(memory) as person:
        await person.type("/docs or cents\nidecided against\n")
    changed = [
        record for record in memory.get_many(list(vars(stocked).values())) if record.status != "active"
    ]
    assert {record.id for record in changed} == {stocked.money, stocked.old}
    assert memory.get(stocked.money).change.reason == "decided against"


async def test_the_palette_runs_an_action_and_shows_its_key(memory, stocked):
    async with running(memory) as person:
        await person.type(":forget")
        assert re.search(r"Forget: never recalled.* d ", person.sees)
        await person.press("enter")
    assert memory.get(stocked.lock).status == "forgotten"


async def test_a_theme_is_previewed_and_kept_only_if_chosen(memory):
    async with running(memory) as person:
        await person.press("ctrl+t", "down")
        assert person.app.theme == "hardwon-light"
        await person.press("escape")
        assert person.app.theme == "hardwon-dark"
        await person.press("ctrl+t", "down", "enter")
    assert HardwonApp(memory).theme == "hardwon-light"


async def test_the_project_switcher_reads_and_writes_the_other_project(memory, stocked, tmp_path):
    (tmp_path / "blog").mkdir()
    with Memory.open(tmp_path / "blog") as blog:
        post = blog.remember("Drafts live in drafts/")
        async with running(memory) as person:
            await person.type("pblog\n")
            assert "Drafts live" in person.sees
            assert "Prices are" not in person.sees
            await person.type("/drafts\nd")
            await person.type("pshop\n")
            assert "Prices are" in person.sees
        assert blog.get(post.id).status == "forgotten"


async def test_the_review_tab_counts_what_waits(memory):
    async with running(memory) as person:
        memory.acting_as(Actor("agent", "s")).remember("Deploys go out on Fridays")
        await person.notice()
        assert "Review (1)" in person.sees


async def test_a_fault_of_the_hook_shows_in_the_header_until_it_is_read(memory, tmp_path):
    assert hook.recall("anything", cwd=tmp_path / "gone", session="s") == ""
    async with running(memory, (80, 24)) as person:
        assert "! 1 fault" in person.sees
        await person.press("!")
        assert "gone" in "".join(person.sees.split()).replace("│", "")
        await person.press("escape")
        assert "fault" not in person.sees


def test_without_a_terminal_the_app_refuses_instead_of_waiting(shop):
    done = hardwon(shop)
    assert (done.returncode, done.stdout) == (1, "")
    assert "needs a terminal" in done.stderr


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="it needs a pseudo-terminal")
def test_the_app_ends_when_its_terminal_goes_away(shop):
    ours, theirs = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([program("hardwon")], cwd=shop, **streams) as app:
        try:
            os.close(theirs)
            seen = b""
            while b"Records" not in seen:
                seen += os.read(ours, 1 << 16)
            os.close(ours)
            assert app.wait(60) == 0
        finally:
            app.kill()


def test_opening_the_app_imports_only_the_first_screen():
    code = "import sys, hardwon_tui.app, hardwon_tui.screens.records; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    others = {f"hardwon_tui.screens.{name}" for name in SCREENS[1:]}
    assert not loaded & {*others, "hardwon_tui.forms", "numpy", "ruamel.yaml", "ast_grep_py"}


async def test_undo_takes_back_settings_and_records_in_the_order_they_changed(memory, stocked):
    def state():
        return (
            memory.get(stocked.lock).status,
            memory.settings.given("project"),
            memory.get(stocked.api).status,
        )

    async with running(memory) as person:
        await person.press("c", ",")
        await person.type("max_rec\n5\n")
        await person.press("escape", "j", "j", "j", "d", "u")
        assert state() == ("confirmed", {"max_records": 5}, "active")
        await person.press("u")
        assert state() == ("confirmed", {}, "active")
        await person.press("u")
        assert state() == ("active", {}, "active")
        await person.press("ctrl+r", "ctrl+r")
        assert state() == ("confirmed", {"max_records": 5}, "active")
        memory.settings.set("max_records", 7)
        await person.press("u")
        assert "changed elsewhere" in person.told and memory.settings.current().max_records == 7
