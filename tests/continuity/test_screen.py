import pytest

from hardwon.model.continuity import Activity, Vital
from hardwon.model.record import Actor
from hardwon_tui.app import HardwonApp
from hardwon_tui.demo import build
from hardwon_tui.places import Place
from tests.support.driving import running, settle

PROJECT = Place("project")


@pytest.fixture(autouse=True)
def no_harness(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))


async def test_writing_the_state_and_undoing_it(memory, continuity):
    async with running(memory, (80, 24), PROJECT) as person:
        assert "No task is saved yet" in person.sees
        await person.press("e")
        await person.type("Fix list[int] in [/docs]\n\n\n\n\n\nRedeem\nthe pilot\nRefund")
        await person.press("ctrl+s")
        assert "Fix list[int] in [/docs]" in person.sees and "Redeem (the pilot)" in person.sees
        assert [step.text for step in continuity.state().next] == ["Redeem", "Refund"]
        await person.press("u")
        assert "No task is saved yet" in person.sees


async def test_a_hand_off_reaches_the_baseline(memory):
    async with running(memory, start=PROJECT) as person:
        await person.press("h", "ctrl+s")
        assert "needs something to hand off" in person.sees
        await person.type("Schema done\n")
        await person.press("left", "ctrl+s", "v")
        assert "Schema done (verified by a test)" in person.sees


async def test_an_agents_change_is_not_written_over_unasked(memory, continuity):
    agent = memory.acting_as(Actor("agent", "s")).continuity
    async with running(memory, start=PROJECT) as person:
        await person.press("e")
        await person.type("Mine")
        agent.update(task="Theirs", blockers=["CI is red"])
        await person.press("ctrl+s")
        assert "by agent changed task" in person.sees and continuity.state().task.title == "Theirs"
        await person.press("ctrl+s")
        assert (continuity.state().task.title, len(continuity.state().blockers)) == ("Mine", 1)


async def test_a_long_list_keeps_the_entries_that_are_not_on_the_form(memory, continuity):
    continuity.update(next=[f"Step {number}" for number in range(43)])
    async with running(memory, start=PROJECT) as person:
        await person.press("e")
        await person.type("\n\n\n\n\n\n!")
        await person.press("ctrl+s")
    assert [step.text for step in continuity.state().next[2:5]] == ["Step 2", "Step 3!", "Step 4"]


async def test_looking_back_and_restoring(memory, continuity):
    continuity.hand_off("Schema done", task="Gift cards")
    continuity.update(task="Refunds")
    async with running(memory, start=PROJECT) as person:
        await person.press("tab", "j")
        assert "Not the current state" in person.sees
        continuity.update(blockers=["CI is red"])
        await person.notice()
        assert "which is revision 3" in person.sees
        await person.press("r")
        assert "Not the current state" not in person.sees
    assert continuity.state().task.title == "Gift cards"


async def test_taking_over_another_branchs_state(memory, continuity, repo, git):
    continuity.update(task="Gift cards")
    git(repo, "switch", "-c", "feature")
    async with running(memory, start=PROJECT) as person:
        assert "This branch has no state yet" in person.sees
        await person.press("b", "down", "enter", "r")
    assert (continuity.state().branch, continuity.state().task.title) == ("feature", "Gift cards")


async def test_settings_are_checked_and_show_where_they_come_from(memory):
    def source(name):
        return next(setting[1:3] for setting in memory.settings.describe() if setting.name == name)

    async with running(memory, (80, 24), PROJECT) as person:
        await person.press(",")
        await person.type("max_rec\n")
        await person.type("99\n")
        assert "must be a whole number from 1 to 40" in person.sees
        await person.type("5\n")
        assert source("max_records") == (5, "project") and "project  5" in person.sees
        await person.press("ctrl+d", "ctrl+u", "tab")
        await person.type("harvest\n")
        assert (source("max_records"), source("harvest")) == ((3, "default"), (False, "user"))


async def test_the_compaction_log_opens_its_notes(memory, continuity):
    continuity.harvest("- The gateway sandbox resets every night", "codex", "codex/1")
    async with running(memory, start=PROJECT) as person:
        assert "codex · 1 new" in person.sees
        await person.press("shift+tab", "enter")
        assert "The gateway sandbox resets every night" in person.sees


@pytest.mark.parametrize(
    ("size", "theme"),
    [((120, 36), "hardwon-dark"), ((80, 24), "hardwon-light")],
    ids=["wide", "narrow-light"],
)
def test_looks(snap_compare, tmp_path, monkeypatch, size, theme):
    async def arrange(pilot):
        pilot.app.theme = theme
        await settle(pilot)

    now = 1_790_000_000
    activity = Activity((1, 0, 4, 9, 2, 0, 6, 3), (1.0, 2.5, 1.2, 6.0, 1.1), 3, now - 7200)
    health = [Vital("hook", "ok", "connected to Codex"), Vital("model", "off", "switched off")]
    monkeypatch.setattr("hardwon.agents.vitals.vitals", lambda _: health)
    with build(tmp_path, now=now).open(frozen=True) as memory:
        overview = memory.continuity.overview()._replace(activity=activity)
        monkeypatch.setattr(memory.continuity, "overview", lambda: overview)
        monkeypatch.setattr(memory.curation, "count", lambda: 3)  # Without the parser, less is stale.
        assert snap_compare(HardwonApp(memory, PROJECT), terminal_size=size, run_before=arrange)


async def test_the_arrows_choose_a_setting_while_one_types(memory):
    first, second = memory.settings.describe()[:2]
    async with running(memory, start=PROJECT) as person:
        await person.press(",")
        assert first.help[:40] in person.sees
        await person.press("down")
        assert second.help[:40] in person.sees and first.help[:40] not in person.sees


async def test_enter_on_a_revision_shows_it_on_a_small_screen(memory, continuity):
    for task in ("Gift cards", "Refunds"):
        continuity.update(task=task)
    async with running(memory, (80, 24), PROJECT) as person:
        await person.press("tab", "down", "enter")
        assert person.app.focused is person.app.screen.state
        assert "Gift cards" in person.sees
