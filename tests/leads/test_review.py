import time

import pytest

from hardwon import HardwonError, Memory
from hardwon.db.clues import ClueIndex
from hardwon.model.history import Entry
from hardwon.model.record import Actor
from hardwon_tui.places import Place
from tests.leads.conftest import Past
from tests.support.bytes_on_disk import files_holding
from tests.support.commands import hardwon, hardwon_json
from tests.support.driving import running


def titles(memory):
    return [lead.title for lead in memory.curation.leads()]


def decide(memory, decision):
    return memory.curation.decide(memory.curation.review(["lead"]), decision)


def test_an_error_is_a_lead_from_its_second_session_with_what_then_worked(memory, past):
    past.stumble("one", "one")
    assert memory.curation.leads() == []
    past.stumble("two")
    (lead,) = memory.curation.leads()
    assert (lead.kind, lead.sessions) == ("error", 2)
    assert lead.evidence[0].worked == ("gh pr diff 0 --name-only",)
    assert [t.describe() for t in lead.draft.triggers] == [
        "error: unknown flag: --stat",
        "command: gh pr diff --stat",
    ]
    assert lead.draft.when and "--name-only" in lead.draft.changes[0]


def test_when_the_same_command_passes_the_remedy_is_what_came_between(memory, past):
    for session in ("one", "two"):
        past.run(session, "make test", "psql: error: connection refused")
        past.run(session, "docker compose up -d db")
        past.run(session, "make test")
    assert memory.curation.leads()[0].evidence[0].worked == ("docker compose up -d db", "make test")


def test_every_kind_is_ranked_by_its_sessions_and_none_reaches_an_agent(memory, past):
    past.add("closing", "The root cause was a webhook parser that consumed the signed payload.", "one")
    past.add(
        "commit",
        'Revert "Cache prices"\n\nThis reverts commit abc1234.\nRefunds went stale.',
        commit="f" * 40,
    )
    past.add("rejection", "don't force-push, the branch is shared", "one", call="git push --force")
    past.add(
        "summary",
        "## Decisions\n- We chose SQLite instead of Redis because carts must survive a restart",
        "one",
    )
    past.add("prompt", "use pnpm, not npm", "one")
    past.add("prompt", "please use pnpm instead of npm", "two")
    past.add("prompt", "always answer in French", "two", typed=False)
    past.stumble("one", "two", "three")
    leads = memory.curation.leads()
    assert [(lead.kind, lead.sessions) for lead in leads[:2]] == [("error", 3), ("rule", 2)]
    assert sorted(lead.kind for lead in leads[2:]) == ["cause", "note", "revert", "rule"]
    assert "“Cache prices” was tried, and reverted (commit ffffffffff): Refunds went stale." in titles(memory)
    assert memory.search("pnpm webhook stat") == [] and memory.rehearse(event="baseline").text == ""


def test_reapplying_withdraws_a_revert(memory, past):
    past.add("commit", 'Revert "Cache prices (#4)" (#5)', commit="a" * 40)
    assert len(titles(memory)) == 1
    past.add("commit", 'Reapply "Cache prices"', commit="b" * 40)
    assert titles(memory) == []


def test_a_cherry_pick_withdraws_a_revert(memory, shop, git):
    git(shop, "init")
    (shop / "cache.py").write_text("")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Cache prices", "--date=2020-01-01T00:00:00")
    git(shop, "revert", "--no-edit", "HEAD")
    memory.past.learn()
    assert len(titles(memory)) == 1
    time.sleep(1)  # Git counts in seconds.
    git(shop, "cherry-pick", "HEAD~")
    memory.past.learn()
    assert titles(memory) == []


def test_a_missing_program_is_one_lead_in_any_shell_and_language(memory, past):
    said = ("sh: 1: just: not found", "zsh:1: command not found: just", "bash: just: orden no encontrada")
    for session, line in enumerate(said, 1):
        past.run(str(session), "just build", line)
    (lead,) = memory.curation.leads()
    assert lead.sessions == 3 and lead.draft.triggers[-1].command == "just"
    assert all(any(t.error and t.matches(line) for t in lead.draft.triggers) for line in said)


def test_a_doubtful_error_is_a_lead_once_it_was_got_round(memory, past):
    for session in ("one", "two"):
        past.run(session, "createdb shop", 'createdb: error: template database "base" does not exist')
    assert titles(memory) == []
    past.run("two", "createdb shop -T template0")
    assert len(titles(memory)) == 1


@pytest.mark.parametrize("masked", ["|| echo skipped", "; true", "2>/dev/null | head", "&>/dev/null; ls"])
def test_hiding_a_failure_is_no_remedy(memory, past, masked):
    for session in ("one", "two"):
        past.run(session, "just build", "bash: just: command not found")
        past.run(session, f"just build {masked}")
        past.run(session, "pkill vite || true; npx just build")
    assert memory.curation.leads()[0].evidence[0].worked == ("pkill vite || true; npx just build",)


def test_what_a_fork_copied_counts_once(memory, past):
    past.stumble("one")
    memory.past.add([entry._replace(session="codex/fork") for entry in memory.past.entries("command")])
    assert titles(memory) == []
    past.stumble("fork")
    assert [lead.sessions for lead in memory.curation.leads()] == [2]


def test_review_holds_twenty_and_five_of_one_linter(memory, past):
    for session in ("one", "two"):
        past.run(session, "ruff check", "\n".join(f"a.py:1:1: E40{n} Wrong" for n in range(8)))
        for letter in "abcdefghijklmnopqrst":
            past.run(session, f"tool{letter}", f"bash: tool{letter}: command not found")
    assert len(memory.curation.leads()) == 25 and len(memory.curation.review()) == 20


@pytest.mark.parametrize("decision", ["accept", "dismiss"])
def test_a_decision_is_one_undo_and_a_persons(memory, past, decision):
    past.stumble("one", "two")
    with pytest.raises(HardwonError, match="person"):
        decide(memory.acting_as(Actor("agent", "codex/one")), decision)
    decide(memory, decision)
    assert memory.curation.review() == []
    assert ("--name-only" in memory.rehearse("unknown flag: --stat", event="output").text) == (
        decision == "accept"
    )
    memory.undo()
    assert len(titles(memory)) == 1 and memory.browse() == []


def test_a_dismissal_survives_relearning_and_an_export(memory, past, shop, tmp_path):
    past.stumble("one", "two")
    decide(memory, "dismiss")
    memory.past.clear()
    past.stumble("two", "three")
    assert titles(memory) == []
    assert hardwon(shop, "export", tmp_path / "all.json").returncode == 0
    (elsewhere := tmp_path / "elsewhere").mkdir()
    with Memory.open(elsewhere) as other:
        Past(other).stumble("four", "five")
        assert len(titles(other)) == 1
        assert hardwon(elsewhere, "import", tmp_path / "all.json", "--yes").returncode == 0
        assert titles(other) == []


def test_a_dismissal_is_carried_into_a_linked_project(memory, past, tmp_path):
    past.stumble("one", "two")
    (clone := tmp_path / "clone").mkdir()
    with Memory.open(clone) as other:
        Past(other).stumble("three", "four")
        decide(other, "dismiss")
        other.projects.link(memory.project.id)
    assert titles(memory) == []


def test_a_covered_lead_counts_for_its_record(memory, past, shop):
    past.stumble("one", "two", "three")
    past.add("prompt", "next time, squash the fixup commits", "one")
    past.add("prompt", "dont forget to regenerate the protobuf stubs", "one")
    record = memory.remember("gh cannot print a diffstat", triggers=[{"error": "unknown flag"}])
    memory.remember("Squash fixup commits, so that history stays short")
    (shop / "AGENTS.md").write_text("- Don't forget to regenerate the protobuf stubs\n")
    assert titles(memory) == []
    assert memory.trail.usage([record.id], unsent=True)[record.id].learned == 3
    assert [lead.record_id for lead in memory.curation.recurring_errors()] == [record.id]


def test_erase_reaches_a_lead_and_its_evidence(memory, past, home):
    past.add("prompt", "dont forget that the zanzibar gateway needs a warm cache", "one")
    (lead,) = memory.curation.leads()
    ClueIndex(memory.workspace.past.database).set_draft(lead.id, {"text": "Warm up zanzibar first"})
    memory.erase(memory.curation.accept_lead(lead.id, text=lead.title).id)
    assert titles(memory) == [] and not files_holding(home, "zanzibar")


def test_an_erase_leaves_the_other_entries_read(memory, past):
    past.stumble("one", "two")
    before = memory.curation.leads()
    memory.erase(memory.remember("The zanzibar gateway needs a warm cache").id)
    assert ClueIndex(memory.workspace.past.database).unread("command", 9)[0] == []
    assert memory.curation.leads() == before != []


def test_a_rewrite_reaches_words_that_only_a_clue_has_joined(memory, past, home):
    past.add(
        "closing", "The root cause was a webhook parser that ate the payload. Odd. The fix is a copy.", "one"
    )
    assert "payload. The fix" in titles(memory)[0]
    memory.workspace.past.rewrite(
        lambda entry: entry._replace(text=entry.text.replace("payload. The fix", ""))
    )
    assert titles(memory) == [] and not files_holding(home, "payload. The fix")


def test_a_kind_without_new_entries_is_not_scanned_again(memory, past):
    memory.past.add(Entry("command", f"make {number}", "codex/one") for number in range(600))
    memory.curation.leads()
    assert ClueIndex(memory.workspace.past.database).unread("summary", 500) == ([], 0)


def test_a_damaged_history_leaves_the_rest_of_review(memory, shop):
    note = memory.acting_as(Actor("agent", "codex/one")).remember("Prices are in cents")
    memory.workspace.past.database.path.write_bytes(b"not a database" * 500)
    assert [item.record_id for item in memory.curation.review()] == [note.id]
    assert "history" in memory.faults()[0].where


def test_on_the_command_line(memory, past, shop):
    past.stumble("one", "two")
    (item,) = hardwon_json(shop, "review")
    assert "Then: gh pr diff 1 --name-only" in hardwon(shop, "review", "show", item["record_id"]).stdout
    assert hardwon_json(shop, "review", "show", item["record_id"])[0]["lead"]["sessions"] == 2
    assert hardwon_json(shop, "review", "accept", "--all", "--yes")["count"] == 0
    assert hardwon_json(shop, "review", "accept", item["record_id"])["count"] == 1
    assert "covers it" in hardwon(shop, "review", "dismiss", item["record_id"]).stderr


async def test_one_key_accepts_edits_or_dismisses(memory, past):
    past.stumble("one", "two")
    past.add("prompt", "dont forget to escape [/b] in templates", "one")
    past.add("closing", "The root cause was a webhook parser that consumed the signed payload.", "one")
    async with running(memory, start=Place("review")) as person:
        assert "Review (3)" in person.sees and "gh pr diff 1 --name-only" in person.sees
        await person.press("A")
        assert "escape [/b]" in person.sees
        await person.press("e", "end", "!", "ctrl+s")
        await person.press("x")
        assert "Nothing needs a look." in person.sees
        await person.press("u")
        assert "Review (1)" in person.sees
    assert [record.title[-10:] for record in memory.get_many(memory.browse())] == ["templates!", "g: --stat”"]
