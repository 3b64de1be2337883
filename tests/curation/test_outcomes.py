"""Triggers tried on the past, and how records have fared."""

import pytest

from hardwon import HardwonError, hook
from hardwon.model.history import Entry
from tests.support.commands import hardwon, hardwon_json
from tests.support.driving import running

ERROR = "Error: connect ECONNREFUSED 127.0.0.1:5672"


def ran(text, session, time, output=""):
    return Entry("command", text, f"codex/{session}", time, failed=bool(output), output=output)


@pytest.fixture
def past(memory):
    time = memory.now() - 86_400
    memory.past.add(
        [
            ran("git push --force", "a", time, "error: failed to push some refs"),
            ran("cd web && git pu'sh' origin --force", "b", time + 1),
            ran("echo git push --force", "c", time + 2),
            ran("npm test", "c", time + 3, ERROR),
            ran("echo 1 > db/prices/eu.csv", "d", time + 4),
            Entry("edit", "", "codex/d", time + 5, files=("db/prices/eu.csv", "README.md")),
        ]
    )


def test_a_trial_counts_matches_failures_and_sessions(memory, past):
    command, path, error = memory.trial(
        ["command: git push --force", "path: db/prices/**", "error: econnrefused"]
    )
    assert (command[1:5], path[1:5], error[1:5]) == ((5, 2, 1, 2), (1, 1, 0, 1), (5, 1, 1, 1))
    assert error.matches[0].text == ERROR
    assert memory.trial(["path: db/prices/**"], guard=True)[0].matched == 2
    with pytest.raises(HardwonError, match="several commands"):
        memory.trial(["command: a | b"])


def test_the_command_line_previews_without_saving(memory, past, shop):
    record = memory.remember("Never force-push")
    trigger = "command: git push --force"
    for arguments in (["trigger", trigger], ["guard", record.id], ["edit", record.id, f"triggers={trigger}"]):
        assert "2 of 5 past commands, in 2 sessions; 1 failed" in hardwon(shop, "preview", *arguments).stdout
    assert hardwon_json(shop, "preview", "trigger", trigger)[0]["sessions"] == 2
    assert memory.get(record.id) == record


def test_an_errors_share_is_told_before_and_since(memory, past, shop):
    record = memory.remember("Start the broker first", triggers=["error: ECONNREFUSED"])
    memory.past.add([ran("npm test", name, record.created_at + 1e-4, ERROR) for name in "cef"])
    outcome = memory.outcome(record.id)
    assert (outcome.before, outcome.since) == ((1, 4), (2, 2))
    assert "1 of 4 sessions (25%)" in hardwon(shop, "show", record.id).stdout


def looks(memory):
    return [item.reason for item in memory.curation.review(["ignored", "noisy"])]


def test_a_record_is_ignored_until_it_is_rewritten(memory, past):
    record = memory.remember("Start the broker first", triggers=["error: ECONNREFUSED"])
    for name in "efg":
        assert looks(memory) == []
        memory.past.add([ran("npm test", name, memory.now(), ERROR)])
    assert looks(memory) == ["ignored"]
    memory.edit(record.id, text="Run `make broker` before the tests")
    assert looks(memory) == []


def test_counts_sort_the_list_and_find_noise(memory, shop):
    pushed = memory.remember("The RoundingPolicy of invoices is half to even")
    for number in range(10):
        assert memory.recall("RoundingPolicy", session=f"s{number}").injected
    quiet = memory.remember("Deploys go out on Tuesdays")
    for name in "ab":
        hook.event(
            {"hook_event_name": "SessionStart", "session_id": name, "cwd": str(shop), "source": "startup"}
        )
    counts = hardwon_json(shop, "show", pushed.id)["outcomes"]
    assert (counts["listed"], counts["pushed"], counts["opened"]) == (2, 10, 0)
    assert memory.usage(quiet.id) is None and memory.outcome(quiet.id).usage.listed == 2
    assert [row["id"] for row in hardwon_json(shop, "list", "--sort", "pushed")] == [pushed.id, quiet.id]
    assert looks(memory) == ["noisy"]
    memory.correct(pushed.id, "confirmed", "It is wanted")
    assert looks(memory) == []


async def test_one_key_suggests_tries_and_sets_a_guard(memory, past):
    record = memory.remember("Never run `git push --force`")
    async with running(memory, (80, 24)) as person:
        await person.press("N")
        assert "2 of 5 past commands, in 2 sessions; 1 failed" in person.sees
        await person.type(" | sh")
        await person.press("enter")
        assert "is several" in person.sees
        await person.press("down", "up", "tab", "enter")
        saved = memory.get(record.id)
        assert (saved.guard, saved.triggers[0].command) == ("block", "git push --force")
        await person.press("N", "tab", "enter")
        assert memory.get(record.id).guard == "off"
        await person.press("u", "u")
        assert memory.get(record.id).same_as(record)


async def test_the_form_tries_a_new_trigger_before_it_saves(memory, past):
    record = memory.remember("Force-pushing loses work")
    async with running(memory) as person:
        await person.press("e", "enter", "enter")
        await person.type("git push --force")
        await person.press("ctrl+s")
        assert "2 of 5 past commands" in person.sees and not memory.get(record.id).triggers
        await person.press("enter")
        assert memory.get(record.id).triggers
