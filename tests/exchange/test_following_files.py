"""A record from a Markdown file follows that file, and is not sent to a harness that loads the file itself."""

import json
import re
from pathlib import Path

import pytest

from hardwon.importing.formats.items import derived_id
from hardwon.project.harness_files import already_loaded
from tests.support.hooking import event, run
from tests.support.stores import counts, everything, titled, write

HARNESSES = ("claude-code", "codex", "dsh", "gemini")


def live(memory):
    return {record.text for record in everything(memory) if record.live}


def again(memory, path=None):
    return counts(memory.exchange.import_from(path))


def claude_memory(project):
    return Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"


def test_a_rule_is_retired_when_it_leaves_and_returns_with_its_file(memory, shop):
    file = write(shop / "AGENTS.md", "- Use npm\n- Sign commits\n")
    again(memory)
    write(file, "- Sign commits\n- Use pnpm\n")
    assert counts(memory.exchange.import_from(dry_run=True)) == {"taken": 1, "retired": 1, "present": 1}
    assert live(memory) == {"Use npm", "Sign commits"}
    again(memory)
    assert live(memory) == {"Use pnpm", "Sign commits"}
    memory.undo()
    assert live(memory) == {"Use npm", "Sign commits"}

    file.unlink()
    assert again(memory) == {"retired": 2}
    write(file, "- Use npm\n")
    assert again(memory) == {"taken": 1}
    assert again(memory) == {"present": 1}
    assert live(memory) == {"Use npm"}


def test_a_rule_that_moves_under_another_heading_does_not_stay_under_both(memory, shop):
    for heading in ("Do", "Don't"):
        again(memory, write(shop / "CLAUDE.md", f"## {heading}\n- Squash commits\n"))
    assert live(memory) == {"Don't: Squash commits"}


def test_a_rule_stays_while_any_file_holds_it(memory, shop):
    files = [write(shop / name, "- Sign commits\n") for name in ("AGENTS.md", "GEMINI.md")]
    again(memory)
    for file, left in zip(files, ({"Sign commits"}, set()), strict=True):
        again(memory, write(file, ""))
        assert live(memory) == left


def test_what_could_not_be_read_or_was_not_searched_retires_nothing(memory, shop, tmp_path):
    rules, lesson = write(shop / "AGENTS.md", "- Sign commits\n"), write(shop / "a.md", "# It broke\nFixed.")
    outside = write(tmp_path / "team/AGENTS.md", "- Review twice\n")
    for file in (rules, lesson, outside):
        again(memory, file)
    rules.write_bytes("- Sign commits\n".encode("utf-16"))
    lesson.unlink()
    outside.unlink()
    assert again(memory) == {"unreadable": 1}
    assert len(live(memory)) == 3


def test_what_a_person_made_their_own_is_not_the_files_to_retire_or_revive(memory, shop):
    memory.remember("Tag releases")
    file = write(shop / "AGENTS.md", "- Tag releases\n- Use npm\n- Sign commits\n- Squash\n")
    again(memory)
    memory.edit(titled(memory, "npm").id, text="Use npm 10")
    memory.correct(titled(memory, "Sign").id, "confirmed", "It holds")
    memory.correct(titled(memory, "Squash").id, "invalidated", "It is wrong")
    assert again(memory) == {"present": 3, "skipped": 1}
    assert again(memory, write(file, "")) == {"updated": 3}
    assert again(memory, write(file, "- Squash\n")) == {"skipped": 1}
    assert live(memory) == {"Tag releases", "Use npm 10", "Sign commits"}


def test_a_renamed_lesson_is_kept_and_a_deleted_one_retired(memory, shop):
    old = write(claude_memory(shop) / "a.md", "# The queue stalled\n- Restart the broker\n")
    again(memory)
    new = old.rename(old.with_name("b.md"))
    again(memory)
    assert again(memory) == {"present": 1}
    write(new, "# The queue stalled\n- Drain it first\n")
    again(memory)
    assert live(memory) == {"The queue stalled\n\n- Drain it first"}
    new.unlink()
    assert again(memory) == {"retired": 1}


def as_0_1_0_imported(memory, source, *texts, scope="project"):
    """Their ids. That version kept the item without most of its context, and only the path of its source."""
    by = {
        "origin": {"actor": "import", "source": str(source)},
        "change": {"verb": "imported", "actor": "import"},
    }
    records = [
        {"id": derived_id("passage", t.lower(), scope), "text": t, "scope": scope, **by} for t in texts
    ]
    again(memory, write(Path.home() / "old.jsonl", "\n".join(map(json.dumps, records))))
    return [record["id"] for record in records]


@pytest.mark.parametrize("moved", [False, True])
def test_the_next_import_mends_what_0_1_0_turned_round(memory, shop, tmp_path, moved):
    file = write(
        shop / "AGENTS.md", "- Use tabs\n## Never\n### Git\n- Amend tags\n- Rebase main\n- Skip CI\n"
    )
    source = tmp_path / "where-it-was/AGENTS.md" if moved else file
    _, pinned, forgotten, erased = as_0_1_0_imported(
        memory, source, "Use tabs", "Amend tags", "Rebase main", "Skip CI"
    )
    as_0_1_0_imported(memory, source, "Use spaces")
    memory.edit(pinned, standing=True)
    memory.forget(forgotten)
    memory.erase(erased)
    assert again(memory) == {"updated": 2, "retired": 1, "skipped": 2}
    assert memory.get(pinned).standing and "Never" in memory.get(pinned).text
    assert live(memory) == {"Use tabs", "Never > Git: Amend tags"}
    assert not memory.exchange.import_from().changes


def test_what_was_changed_since_0_1_0_imported_it_does_not_return_under_its_heading(memory, shop):
    file = write(shop / "AGENTS.md", "## Deploys\n- Never touch prices\n- Never skip staging\n")
    edited, wrong = as_0_1_0_imported(memory, file, "Never touch prices", "Never skip staging")
    memory.edit(edited, text="Change prices by a migration")
    memory.correct(wrong, "invalidated", "There is no staging")
    for _ in range(2):
        assert again(memory)["skipped"] == 2
        assert live(memory) == {"Change prices by a migration"}


def test_it_also_joins_a_lesson_and_takes_back_a_global_note(memory, shop):
    write(claude_memory(shop) / "a.md", "# The queue stalled\n- Purge it\n")
    codex = "# Task Group: Tills\napplies_to: cwd=till repos\n## Reusable knowledge\n- Use Gradle\n"
    as_0_1_0_imported(memory, claude_memory(shop), "Purge it")
    folder = write(Path.home() / ".codex/memories/MEMORY.md", codex).parent
    as_0_1_0_imported(memory, folder, "Use Gradle", scope="global")
    again(memory)
    assert live(memory) == {"The queue stalled\n\n- Purge it"}


def test_a_note_that_was_placed_by_from_project_stays_without_it(memory):
    codex = "# Task Group: Tills\napplies_to: cwd=/old/till\n## Reusable knowledge\n### Never\n- Use Ant\n"
    as_0_1_0_imported(memory, write(Path.home() / ".codex/memories/MEMORY.md", codex).parent, "Use Ant")
    assert again(memory) == {"skipped": 1}
    assert counts(memory.exchange.import_from(from_projects=["/old/till"])) == {"updated": 1}
    assert again(memory) == {"skipped": 1}
    assert live(memory) == {"Never: Use Ant"}


def test_two_rules_that_0_1_0_took_for_one_are_both_kept(memory, shop):
    as_0_1_0_imported(memory, write(shop / "AGENTS.md", "# Never\n- Squash\n"), "Squash")
    write(shop / "GEMINI.md", "- Squash\n")
    again(memory)
    assert live(memory) == {"Never: Squash", "Squash"}
    assert again(memory) == {"present": 2}


def loaders(memory, words):
    record = titled(memory, words)
    return {name for name in (*HARNESSES, "") if already_loaded(record, name, memory.project.worktree)}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"CLAUDE.md": "RULE"}, {"claude-code", "dsh"}),
        ({"GEMINI.md": "RULE"}, {"gemini"}),
        ({"AGENTS.md": "RULE"}, {"claude-code", "codex", "dsh"}),
        ({"AGENTS.md": "RULE", "CLAUDE.md": "Not `@AGENTS.md`."}, {"codex", "dsh"}),
        (
            {"AGENTS.md": "RULE", "CLAUDE.md": "See @a.md.", "a.md": "@CLAUDE.md @AGENTS.md"},
            set(HARNESSES[:3]),
        ),
        ({"AGENTS.md": "RULE", "AGENTS.override.md": "Other."}, {"claude-code", "dsh"}),
        ({"CLAUDE.md": "RULE", "GEMINI.md": "RULE"}, {"claude-code", "dsh", "gemini"}),
        ({".claude/rules/a/b.md": "RULE"}, {"claude-code"}),
        ({".claude/rules/b.md": "---\npaths: src/**\n---\nRULE"}, set()),
        ({"till/AGENTS.md": "RULE"}, set()),
        ({"~/.codex/AGENTS.md": "RULE"}, {"codex"}),
        ({"MEMORY/MEMORY.md": "RULE"}, {"claude-code"}),
        ({"MEMORY/MEMORY.md": "\n" * 200 + "RULE"}, set()),
        ({"MEMORY/topic.md": "RULE"}, set()),
    ],
)
def test_which_harnesses_load_a_rule_themselves(memory, shop, files, expected):
    for name, text in files.items():
        write(shop / Path(name.replace("MEMORY/", f"{claude_memory(shop)}/")).expanduser(), text)
    again(memory)
    assert loaders(memory, "RULE") == expected


def test_a_linked_file_is_loaded_but_an_edited_record_or_a_deleted_file_is_not(memory, shop):
    file = write(shop / "AGENTS.md", "- Use npm\n- Sign commits\n")
    (shop / "GEMINI.md").symlink_to(file)
    again(memory)
    memory.edit(titled(memory, "npm").id, text="Use npm 10")
    assert (loaders(memory, "npm"), loaders(memory, "Sign")) == (set(), set(HARNESSES))
    file.unlink()
    assert loaders(memory, "Sign") == set()


def test_the_hook_sends_a_rule_only_to_a_harness_that_lacks_it(memory, shop):
    again(memory, write(shop / "CLAUDE.md", "- Run the checkout tests with `make till`\n"))
    prompt = event(shop, prompt="run the checkout tests")
    assert [name for name in ("claude-code", "codex") if b"make till" in run(prompt, name)] == ["codex"]
