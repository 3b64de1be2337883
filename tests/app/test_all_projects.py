"""Search and Review across projects, in the API, the commands and the app."""

import shutil

import pytest

from hardwon import HardwonError, Memory
from hardwon.model.record import Actor
from tests.support.commands import hardwon, hardwon_json
from tests.support.driving import running


@pytest.fixture
def notes(tmp_path, memory):
    """Each of three projects has an agent's note, and one of them is damaged."""
    found = {}
    for name in ("shop", "api", "broken"):
        (tmp_path / name).mkdir(exist_ok=True)
        with Memory.open(tmp_path / name, actor=Actor("agent")) as other:
            found[name] = other.remember(f"The {name} queue [b]retries[/b] twice")
    (other.project.folder / "memory.db").write_bytes(b"not a database" * 500)
    found["global"] = memory.acting_as(Actor("agent")).remember("Every queue drains", scope="global")
    return found


def test_each_record_comes_once_and_damage_costs_only_its_project(memory, notes):
    found = memory.everywhere.search("queue")
    assert sorted(located.place for located in found.hits) == ["api", "global", "shop"]
    assert [project.name for project in found.problems] == ["broken"]
    assert memory.everywhere.search("api queue", 1).hits[0].hit.id == notes["api"].id
    reviews = [(w.project.name, len(w.items), bool(w.problem)) for w in memory.everywhere.review()]
    assert reviews == [("shop", 2, False), ("api", 1, False), ("broken", 0, True)]
    with pytest.raises(HardwonError, match="Only a person"):
        memory.acting_as(Actor("agent")).everywhere.search("queue")


def test_the_commands(shop, notes):
    for command in (["search", "queue"], ["review"]):
        rows = hardwon_json(shop, *command, "--all-projects")
        assert sorted(row["project"]["name"] for row in rows) == ["api", "shop", "shop"]
        done = hardwon(shop, *command, "--all-projects")
        assert notes["api"].id in done.stdout and "broken is left out" in done.stderr
    assert hardwon_json(shop, "off")["changed"]
    for command in ("status", "doctor", "learn"):
        done = hardwon(shop, command)
        assert "Memory is off" in done.stdout + done.stderr
    assert "now on" in hardwon(shop, "on").stdout


async def test_the_app_leads_to_what_waits_and_to_what_was_found(memory, notes):
    async with running(memory, (80, 24)) as person:
        await person.press("p")
        assert "1 to review" in person.sees and "cannot be read" in person.sees
        await person.press("escape", "ctrl+f")
        assert "3 to review in 3 projects" in person.sees
        await person.press("down", "down", "enter")
        assert (person.app.memory.project.name, person.app.current_mode) == ("api", "review")
        await person.press("ctrl+f")
        await person.type("shop queue\n")
        assert (person.app.memory.project.name, person.app.current_mode) == ("shop", "records")
        assert notes["shop"].text in person.sees


async def test_an_item_is_answered_in_its_project_and_escape_comes_back_to_the_list(tmp_path, memory, notes):
    with Memory.open(tmp_path / "api", actor=Actor("agent")) as api:
        for text in ("Tokens last an hour", "The mascot is a heron"):
            api.remember(text)
        first, second, third = (item.title for item in memory.everywhere.waiting(api.project).items)
        async with running(memory, (80, 24)) as person:
            await person.press("ctrl+f", "down", "down", "down", "enter")
            assert "esc goes back to the list of all projects" in person.sees
            await person.press("c", "escape")
            assert person.app.memory is memory and "4 to review in 3 projects" in person.sees
            assert f"▌ {third[:12]}" in person.sees and first[:12] in person.sees
            await person.type("api queue\n")
            await person.press("escape")
            assert person.app.screen.box.value == "api queue"
            await person.press("escape")
            assert person.app.current_mode == "records" and "goes back" not in person.sees
        assert [r.title for r in api.get_many(api.browse()) if r.status == "confirmed"] == [second]


async def test_an_item_that_was_settled_meanwhile_is_said_to_be_gone(memory, notes):
    async with running(memory) as person:
        await person.press("ctrl+f")
        memory.curation.decide(memory.curation.review()[:1], "accept")
        await person.press("enter")
        assert "no longer in Review" in person.told


def test_a_command_decides_an_item_of_another_project(tmp_path, shop, notes):
    both = hardwon(shop, "review", "confirm", notes["api"].id, notes["shop"].id, "--all-projects")
    assert both.returncode == 1 and "several projects" in both.stderr
    done = hardwon(shop, "review", "confirm", notes["api"].id, "--all-projects")
    assert f"run in {tmp_path / 'api'}" in done.stdout
    assert hardwon_json(tmp_path / "api", "show", notes["api"].id)["status"] == "confirmed"


async def test_a_project_whose_folder_has_gone_says_how_to_get_it_back(tmp_path, memory, notes):
    shutil.rmtree(tmp_path / "api")
    async with running(memory) as person:
        await person.press("ctrl+f")
        await person.type("api queue\n")
        assert "projects relink" in person.told and person.app.screen.box.value == "api queue"
    assert not any(waiting.items for waiting in memory.everywhere.review() if waiting.project.name == "api")
    with pytest.raises(HardwonError, match="no longer at"):
        memory.move([notes["shop"].id], "api")


async def test_undo_reaches_an_answer_in_the_project_just_left(tmp_path, memory, notes):
    own = memory.remember("A note of my own")
    with Memory.open(tmp_path / "api") as api:
        async with running(memory) as person:
            await person.press("ctrl+f", "down", "down", "enter", "d", "escape", "escape")
            assert person.app.memory is memory and not api.get(notes["api"].id).live
            await person.press("u")
            assert api.get(notes["api"].id).live and memory.get(own.id).live and "in api" in person.told
            await person.press("ctrl+r")
            assert not api.get(notes["api"].id).live


@pytest.mark.parametrize("to", ["global", "api"])
def test_an_unread_note_is_back_in_review_when_its_move_is_undone(memory, notes, to):
    own, before = memory.remember("A note of my own"), memory.curation.review()
    memory.move([notes["shop"].id, own.id], to)
    assert len(memory.curation.review()) == 1
    memory.undo()
    assert {item.key for item in memory.curation.review()} == {item.key for item in before}


async def test_the_app_moves_a_record_and_turns_memory_off(memory, notes):
    async with running(memory) as person:
        await person.press("slash")
        await person.type("shop\n")
        await person.press("M")
        await person.type("api\n")
        assert "to api" in person.told and memory.browse() == [notes["global"].id]
        await person.press("u")
        assert notes["shop"].id in memory.browse()
        await person.press("Z", "y")
        assert memory.project.is_off and "Memory is off" in person.sees
        await person.press("Z")
        assert not memory.project.is_off and "Memory is off" not in person.sees


async def test_a_shared_record_names_its_git_author(shop, git):
    git(shop, "init")
    git(shop, "commit", "--allow-empty", "-m", "Begin")
    with Memory.open(shop) as memory:
        note = memory.remember("Totals are in cents")
        assert memory.exchange.authorship(note.id) is None
        memory.exchange.share(note.id)
        assert "not committed yet" in memory.exchange.authorship(note.id).describe()
        git(shop, "add", ".")
        git(shop, "commit", "-m", "Share", "--author", "Zoë [b] <z@example.invalid>")
        added = f"added by Zoë [b] in {git(shop, 'rev-parse', 'HEAD')[:8]}"
        assert added in hardwon(shop, "show", note.id).stdout
        memory.edit(note.id, text="Totals are in whole cents")
        assert memory.exchange.authorship(note.id).uncommitted
        git(shop, "commit", "-am", "Reword")
        async with running(memory, (240, 30)) as person:
            assert added in person.sees and "last changed by Test" in person.sees
