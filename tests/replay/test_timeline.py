"""A session as one story: in the store, on the command line and in Recalls."""

import asyncio
import json
from itertools import count
from types import SimpleNamespace

import pytest

from hardwon import HardwonError, Memory
from hardwon.agents.vitals import week
from hardwon.model.history import Entry
from hardwon.model.record import Actor
from hardwon.recall import guards, triggers
from hardwon_tui.places import Place
from hardwon_tui.screens.recalls import trail
from tests.support.commands import hardwon
from tests.support.driving import running

RECALLS = Place("recalls")
PROMPT, ERROR = "the checkout test hangs on the cart lock", "zsh: command not found: docker-compose"


@pytest.fixture
def memory(shop):
    with Memory.open(shop, clock=count(1_790_000_000).__next__) as opened:
        yield opened


@pytest.fixture
def past(memory):
    """`codex/old` is from before Hardwon. `codex/new` has both a history and a trail."""

    def happens(session, *entries):
        for entry in entries:
            memory.past.add([entry._replace(session=session)])

    failure = Entry("command", "docker-compose up", failed=True, output=ERROR)
    happens(
        "codex/old", Entry("prompt", "start the [database]"), failure, Entry("command", "docker compose up")
    )
    happens("codex/old", Entry("command", "make zebra"), Entry("edit", files=("db.py",)))
    happens("", Entry("commit", "Revert the zebra cache", commit="abc1234def" * 4))
    lock = memory.record("The checkout test hangs on the cart lock", "inferred", root_cause="A dead holder")
    rule = memory.remember("Never force-push", triggers=[{"command": "git push --force"}], guard="stop")
    seed = memory.remember("Seeding sends mail", triggers=[{"command": "make seed"}])
    agent = memory.acting_as(Actor("agent", "codex/new"))
    happens("codex/new", Entry("prompt", PROMPT))
    agent.recall(PROMPT, session="codex/new")
    triggers.at_command(agent.workspace, "make seed")
    happens("codex/new", Entry("command", "make seed"), failure, Entry("command", "docker compose up"))
    guards.at_command(agent.workspace, "git push --force")
    memory.acting_as(Actor("agent", "codex/new/helper")).remember("The port is 8042")
    memory.recall("another session's prompt", session="codex/newer")
    return SimpleNamespace(lock=lock.id, rule=rule.id, seed=seed.id)


def at(person):
    return person.app.screen.moment.text


def test_a_story_tells_each_thing_once_and_in_order(memory, past):
    story = memory.timeline.story("codex/new")
    assert [(m.kind, m.text, list(m.titles.values()), m.by_subagent) for m in story] == [
        ("prompt", PROMPT, ["The checkout test hangs on the cart lock"], False),
        ("command", "make seed", ["Seeding sends mail"], False),
        ("command", "docker-compose up", [], False),
        ("command", "docker compose up", [], False),
        ("stopped", "git push --force", ["Never force-push"], False),
        ("written", "", ["The port is 8042"], True),
    ]
    assert [m.routine for m in memory.timeline.story("codex/old")] == [False, False, False, True, True]
    assert [session.key for session in memory.timeline.sessions()] == [
        "codex/newer",
        "codex/new",
        "codex/old",
    ]


def test_a_session_is_found_by_any_part_of_its_name(memory, past):
    assert list(map(memory.timeline.find, ("old", "codex/new", "last"))) == [
        "codex/old",
        "codex/new",
        "codex/newer",
    ]
    for typed, cause in (("new", "could be 2 sessions"), ("zebra", "no session")):
        with pytest.raises(HardwonError, match=cause):
            memory.timeline.find(typed)


def test_the_command_prints_sessions_and_stories(shop, past):
    assert "start the [database]" in hardwon(shop, "timeline").stdout
    told = hardwon(shop, "timeline", "old").stdout
    assert (ERROR in told, "make zebra" in told) == (True, False)
    moments = json.loads(hardwon(shop, "timeline", "codex/new", "--json").stdout)
    assert moments[0]["records"] == {past.lock: "The checkout test hangs on the cart lock"}


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
async def test_a_recall_opens_its_story_and_escape_returns(memory, past, size):
    async with running(memory, size, RECALLS) as person:
        await person.press("j", "V")
        assert (at(person), "git push --force" in person.sees) == ("make seed", True)
        await person.press("]")
        assert at(person) == "docker-compose up"
        await person.press("escape")
        assert (at(person), "another session's prompt" in person.sees) == ("make seed", True)


async def test_playing_goes_through_one_session_from_its_start(memory, past, monkeypatch):
    async with running(memory, start=RECALLS) as person:
        monkeypatch.setattr(trail, "PLAY_SECONDS", 600)
        await person.press("j", "P")
        assert (at(person), "playing" in person.sees) == (PROMPT, True)
        monkeypatch.setattr(trail, "PLAY_SECONDS", 0.01)
        await person.press("P", "P")
        async with asyncio.timeout(30):
            while "playing" in person.sees or person.app.screen.moment.kind != "written":
                await person.wait()


async def test_a_hit_cites_its_source_and_opens_it(memory, past):
    async with running(memory, start=RECALLS) as person:
        await person.press("B", "/")
        await person.type("zebra")
        assert ("abc1234def" in person.sees, "codex/old" in person.sees) == (True, True)
        await person.type(" make")
        await person.press("enter", "enter")
        assert (at(person), "Timeline · codex/old" in person.sees) == ("make zebra", True)
        await person.press("l")
        assert "make zebra" not in person.sees
        await person.press("escape", "escape")
        assert "Sessions" in person.sees


async def test_a_moment_from_before_hardwon_makes_a_record_a_trigger_or_an_expectation(memory, past):
    async with running(memory, start=Place("recalls", session="codex/old")) as person:
        await person.press("plus")
        await person.type("seeding")
        await person.press("enter")
        assert past.seed in memory.rehearse("start the [database]").injected
        await person.press("]", "]", "ctrl+a")
        await person.type("seeding")
        await person.press("enter", "enter")
        assert memory.rehearse("docker compose up", event="command").injected == (past.seed,)
        await person.press("[", "a", "ctrl+s", "enter")
        (made,) = memory.get_many(memory.rehearse(ERROR, event="output").injected)
        assert (made.kind, "docker-compose up" in made.text) == ("pitfall", True)


async def test_the_playground_says_that_a_guard_would_stop_a_command(memory, past):
    async with running(memory, (80, 24), RECALLS) as person:
        await person.press("B", "t", "ctrl+n", "ctrl+n")
        await person.type("git push origin --force")
        assert f"{past.rule} would stop this call" in person.sees


async def test_a_story_follows_its_live_session(memory, past):
    async with running(memory, start=Place("recalls", session="codex/new")) as person:
        await person.press("F")
        memory.past.add([Entry("closing", "All done \x1b[2J[/x]", "codex/new")])
        person.app.screen.notice_history()
        await person.wait()
        assert at(person).startswith("All done") and "\x1b" not in person.sees


async def test_the_week_heads_the_project_screen(memory, past):
    lately = week(memory)
    assert ([error.sessions for error in lately.errors], lately.stopped, lately.leads) == (
        [2],
        1,
        len(memory.curation.review(["lead"])),
    )
    sent = "".join(entry.recall.text for entry in memory.audit("recall", session="codex/new"))
    assert (lately.sessions, lately.median_tokens) == (1, -(-len(sent.encode()) // 4))
    async with running(memory, (80, 24), Place("project")) as person:
        assert f"{ERROR} (2 sessions)" in person.sees
        await person.press("o", "enter")
        assert person.app.current_mode == "review"
    with Memory.open(memory.project.root, clock=lambda: 1_791_000_000) as later:
        assert [label for label, *_ in week(later).lines()] == ["leads"]
