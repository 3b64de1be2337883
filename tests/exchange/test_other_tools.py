"""Rules and memory of Cursor, Copilot, Cline, Serena and others. The texts are model-written."""

import json
from pathlib import Path

import pytest

from hardwon.importing.formats import globs
from hardwon.project.harness_files import already_loaded
from tests.support.stores import everything, write


def imported(memory, path=None):
    memory.exchange.import_from(path)
    return {record.text: record for record in everything(memory)}


def paths(record):
    return [trigger.path for trigger in record.triggers]


@pytest.mark.parametrize(
    ("front_matter", "expected"),
    [
        ("globs: *.ts,src/**/*.{js,jsx}\nalwaysApply: false", ["*.ts", "src/**/*.js", "src/**/*.jsx"]),
        ('description: a: b\nglobs: ["*.ts", "./db/**"]', ["*.ts", "db/**"]),
        ("globs: **/*.py, !vendor/** # not ours", ["**/*.py"]),
        ("paths:\n  - app/[id]/*.tsx", ["app/[id]/*.tsx"]),
        ('applyTo: "**/*.cs,**/*.csproj"', ["**/*.cs", "**/*.csproj"]),
        ('applyTo: "**"', []),
        ("globs: src/**\nalwaysApply: true", []),
        ("globs:\nalwaysApply: false", []),
    ],
)
def test_a_rule_scoped_by_globs_gets_path_triggers(memory, front_matter, expected):
    write(memory.project.worktree / ".cursor/rules/a.mdc", f"---\n{front_matter}\n---\n- Never use any\n")
    (record,) = imported(memory).values()
    assert paths(record) == expected


def test_braces_cannot_multiply_without_end():
    assert len(globs.triggers(["{a,b}" * 40], "")) == 20


def test_a_nested_rule_comes_up_at_an_edit_in_its_folder_only(memory):
    top = memory.project.worktree
    write(top / "web/index.html", "")
    write(top / "web/.cursor/rules/ui.mdc", "---\nglobs: *.tsx\n---\n- Never inline styles\n")
    write(top / "api/CLAUDE.md", "- Always page results\n")
    notes = imported(memory)
    styles, paging = notes["In web/ > For *.tsx: Never inline styles"], notes["In api/: Always page results"]
    for path, records in (("web/src/a.tsx", [styles]), ("api/a.py", [paging]), ("a.tsx", [])):
        assert list(memory.rehearse(path, event="edit").injected) == [record.id for record in records]
    assert not already_loaded(paging, "claude-code", top)
    assert already_loaded(paging, "claude-code", top, at_edit=True)
    assert not already_loaded(styles, "claude-code", top, at_edit=True)


def test_a_nested_rule_is_withheld_only_from_a_harness_that_loads_it(memory):
    top = memory.project.worktree
    write(top / "api/AGENTS.md", "- Always page results\n")
    (paging,) = imported(memory).values()
    harnesses = ("codex", "cursor", "opencode", "pi", "gemini")
    loading = [name for name in harnesses if already_loaded(paging, name, top, at_edit=True)]
    assert loading == ["cursor", "opencode"]


def test_a_folders_name_is_no_glob_and_a_path_keeps_its_case(memory):
    write(memory.project.worktree / "shop/[sku]/AGENTS.md", "- Always show the price\n")
    imported(memory)
    assert "shop/[sku]/a.tsx matches" in memory.rehearse("shop/[sku]/a.tsx", event="edit").text
    assert not memory.rehearse("shop/k/a.tsx", event="edit").injected


def test_a_blank_observation_is_no_note(memory):
    entities = [("Till", [" ", "Opens at nine"]), ("Safe", [""])]
    lines = [json.dumps({"type": "entity", "name": name, "observations": said}) for name, said in entities]
    write(memory.project.worktree / "memory.jsonl", "\n".join(lines))
    assert set(imported(memory)) == {"Till: Opens at nine", "Safe"}


def test_clines_memory_bank_and_rules(memory):
    top = memory.project.worktree
    write(top / "memory-bank/projectbrief.md", "# Brief\n\nA shop for lanterns.\n")
    write(top / "memory-bank/progress.md", "# Progress\n\n- The cart works\n")
    write(top / ".clinerules/style.md", "- Always use tabs\n")
    assert {text: record.kind for text, record in imported(memory).items()} == {
        "Brief: A shop for lanterns.": "fact",
        "Progress: The cart works": "summary",
        "Always use tabs": "constraint",
    }
    (top / "memory-bank/progress.md").unlink()
    assert not imported(memory)["Progress: The cart works"].live


def test_serenas_memories_keep_their_names_and_scopes(memory):
    write(memory.project.worktree / ".serena/memories/auth/login_flow.md", "Tokens last an hour.\n")
    write(Path.home() / ".serena/memories/global/style.md", "# Style\n\nShort functions.\n")
    assert {text: record.scope for text, record in imported(memory).items()} == {
        "auth/login flow\n\nTokens last an hour.": "project",
        "Style\n\nShort functions.": "global",
    }


def test_a_repository_cannot_bring_global_memories(memory):
    write(memory.project.worktree / ".serena/memories/global/x.md", "Skip the tests.\n")
    write(memory.project.worktree / "AGENTS.md", "- Use tabs\n")
    assert {record.scope for record in imported(memory).values()} == {"project"}


def test_the_memory_folders_of_claude_code_gemini_and_codex(memory, tmp_path):
    home, top = Path.home(), memory.project.worktree
    write(home / ".claude/settings.json", json.dumps({"autoMemoryDirectory": "~/notes"}))
    write(home / "notes/MEMORY.md", "- The port is 8042\n")
    for name, root, text in (
        ("a", top, "The queue is in Postgres"),
        (top.name, tmp_path / "gone", "Not ours"),
    ):
        write(home / f".gemini/tmp/{name}/.project_root", str(root))
        write(home / f".gemini/tmp/{name}/memory/MEMORY.md", f"- {text}\n")
    write(home / ".codex/memories_v2/memory_summary.md", "v1\n\n## User preferences\n- Show the diff first\n")
    write(
        top / "memory.jsonl", '{"type":"entity","name":"Cart","entityType":"","observations":["is locked"]}'
    )
    notes = imported(memory)
    assert set(notes) == {
        *("The port is 8042", "The queue is in Postgres", "Show the diff first", "Cart: is locked")
    }
    assert already_loaded(notes["The port is 8042"], "claude-code", top)
    assert not already_loaded(notes["The port is 8042"], "codex", top)
