"""Rule files, and the memory that Claude Code and Codex keep. The texts are model-written."""

import re
from pathlib import Path

import pytest

from hardwon import Memory
from tests.support.stores import counts, everything, titled, write

RULES = """\
---
tags:
- not-a-rule
---
# Shop

Some prose.

## Style
- Always use whole cents,
  never floats.
  - even in tests
* `src/` holds the code
- [Guide](docs/guide.md)

```sh
- not a bullet
```
<!--
- commented out
-->

Never:
- edit the price table

## Don'ts
- Push to main

## Releasing
1. Run the tests
2. Tag
"""

CODEX = """\
# Task Group: Checkout
scope: the checkout page
applies_to: cwd={folder}; reuse_rule=safe here

## Task 1: Fix totals, success
### keywords
- totals, cents

## User preferences
- Show the diff before applying it [Task 1]

## Failures and how to do differently
- Rounding each line lost a cent [Task 1][Task 2]

# Task Group: Another
applies_to: cwd=C:\\\\gone; reuse_rule=never

## Reusable knowledge
- It is built with Gradle
"""


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_bullets_keep_what_gives_them_their_meaning(memory, shop, saved):
    (shop / "AGENTS.md").write_bytes(saved(RULES).encode())
    (shop / "CLAUDE.md").symlink_to("AGENTS.md")

    report = memory.exchange.import_from()
    assert {(record.kind, record.text) for record in everything(memory)} == {
        ("fact", "Shop: Some prose."),
        ("constraint", "Shop > Style: Always use whole cents,\nnever floats.\n- even in tests"),
        ("fact", "Shop > Style: `src/` holds the code"),
        ("fact", "Shop > Style:\n```sh\n- not a bullet\n```"),
        ("constraint", "Shop > Style: Never: edit the price table"),
        ("constraint", "Shop > Don'ts: Push to main"),
        ("fact", "Shop > Releasing:\n1. Run the tests\n2. Tag"),
    }
    assert {item.describe() for item in report.sources[0].left_out} == {
        "--- tags: - not-a-rule --- — AGENTS.md line 1, front matter",
        "[Guide](docs/guide.md) — AGENTS.md line 14, only a link",
        "<!-- - commented out --> — AGENTS.md line 19, a comment",
    }
    assert not any(record.standing for record in everything(memory))


def claude_memory(project):
    return Path.home() / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project)) / "memory"


def test_claude_codes_memory_goes_to_the_project_that_its_folder_is_named_after(memory, shop, tmp_path):
    other = write(tmp_path / "my.other_app/go.mod", "").parent
    write(claude_memory(shop) / "MEMORY.md", "- [Tests](tests.md) — how to test\n- The API is on port 8080\n")
    write(
        claude_memory(shop) / "tests.md",
        "---\nname: tests\ndescription: No mocks\nmetadata:\n  type: feedback\n---\nUse a real database.\n",
    )
    write(
        claude_memory(shop) / "odd.md", "---\nname: odd\ndescription: a: b: c\n---\nQueues drain at night.\n"
    )
    write(claude_memory(other) / "MEMORY.md", "# Notes\nIt is written in Go.\n")
    write(Path.home() / ".claude/CLAUDE.md", "- Answer in English")

    assert [found.records for found in memory.exchange.found()] == [3, 1]
    assert counts(memory.exchange.import_from()) == {"taken": 5}

    assert titled(memory, "real database").text == "No mocks\n\nUse a real database."
    assert titled(memory, "real database").kind == "preference"
    assert titled(memory, "Queues") and titled(memory, "8080")
    assert titled(memory, "English").scope == "global"
    with Memory.open(other) as theirs:
        assert {record.text for record in everything(theirs)} == {
            "Notes: It is written in Go.",
            "Answer in English",
        }


def test_codexs_task_groups_go_to_their_folders(memory, shop, tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    write(tmp_path / "codex/memories/MEMORY.md", CODEX.format(folder=shop))
    write(
        tmp_path / "codex/memories/memory_summary.md",
        "v1\n\n## User Profile\nWorks in Python.\n\n## What's in Memory\n### shop\n- Checkout: totals\n",
    )

    assert counts(memory.exchange.import_from()) == {"taken": 3, "skipped": 1}
    assert {(record.scope, record.kind, record.text) for record in everything(memory)} == {
        ("global", "fact", "Works in Python."),
        ("project", "preference", "Show the diff before applying it"),
        ("project", "pitfall", "Rounding each line lost a cent"),
    }


def test_a_checkbox_is_no_part_of_a_rule(memory, shop):
    memory.exchange.import_from(write(shop / "AGENTS.md", "- [ ] Use pnpm\n- [x] Sign commits\n"))
    assert [record.text for record in everything(memory)] == ["Use pnpm", "Sign commits"]


@pytest.mark.parametrize(
    ("applies_to", "scopes"),
    [
        ("applies_to: cwd=the shop repositories; reuse_rule=safe", []),
        ("applies_to: cwd=unknown", []),
        ("applies_to: cwd=shop-*", []),
        ("applies_to: cwd=/elsewhere/*; reuse_rule=see /notes", []),
        ("applies_to: workflow=releases", []),
        ("", []),
        ("applies_to: cwd={parent}/sh*; reuse_rule=safe", ["project"]),
        ("applies_to: cwd=/gone, `{shop}` and cwd=/lost (old); reuse_rule=safe", ["project"]),
        ("- applies_to: cwd=checkouts of {shop}", ["project"]),
        ("applies_to: cwd=any; reuse_rule=always", ["global"]),
    ],
)
def test_a_codex_note_is_global_only_if_its_group_says_so(memory, shop, applies_to, scopes):
    header = applies_to.format(shop=shop, parent=shop.parent)
    text = f"# Task Group: Releases\n{header}\n\n## Reusable knowledge\n### Never\n- Tag by hand\n"
    write(Path.home() / ".codex/memories/MEMORY.md", text)
    memory.exchange.import_from()
    assert [(record.scope, record.text) for record in everything(memory)] == [
        (scope, "Never: Tag by hand") for scope in scopes
    ]


LESSON = """\
# Shipped a debug build
## What happened
- The release script reuses `dist/`
- Fixed it with `git clean -fdx`
"""


@pytest.mark.parametrize("named", ["nothing", "the file", "the folder"])
def test_a_lesson_stays_one_record_under_its_title(memory, shop, named):
    folder = claude_memory(shop) if named == "nothing" else shop / ".learnings"
    file = write(folder / "debug-build.md", LESSON)
    path = {"nothing": None, "the file": file, "the folder": folder}[named]
    assert counts(memory.exchange.import_from(path)) == {"taken": 1}
    (record,) = everything(memory)
    assert record.text.split() == LESSON.split()[1:]

    for text in (LESSON + "- Clean first\n", LESSON):
        write(file, text)
        assert counts(memory.exchange.import_from(path)) == {"updated": 1}
        assert memory.get(record.id).text.split() == text.split()[1:]


def test_a_lesson_over_the_limit_is_split_under_its_title(memory, shop):
    bullets = "".join(f"- Step {n} {'took long ' * 100}\n" for n in range(25))
    write(claude_memory(shop) / "long.md", f"# What not to repeat\n{bullets}")
    assert counts(memory.exchange.import_from()) == {"taken": 25}
    assert all(record.text.startswith("What not to repeat: Step") for record in everything(memory))


def test_nested_and_scoped_rules_say_where_they_apply(memory, shop):
    write(shop / "till/AGENTS.md", "- Print receipts\n")
    write(shop / "node_modules/left-pad/AGENTS.md", "- Pad left\n")
    write(shop / ".claude/rules/db/never.md", "- Truncate orders\n")
    write(shop / ".claude/rules/api.md", "---\npaths:\n  - api/**\n---\n# API\n- Version routes\n")
    write(shop / ".cursor/rules/ui.mdc", "---\ndescription: Styling\nglobs: *.tsx\n---\nUse tokens.\n")
    write(Path.home() / ".gemini/GEMINI.md", "Be brief.\n")
    memory.exchange.import_from()
    assert {record.text for record in everything(memory)} == {
        "In till/: Print receipts",
        "never: Truncate orders",
        "For api/** > API: Version routes",
        "For *.tsx > Styling: Use tokens.",
        "Be brief.",
    }


def test_rules_that_differ_in_the_case_of_code_are_two(memory, shop):
    write(shop / "AGENTS.md", "- Delete with `git branch -d`\n- Delete with `git branch -D`\n")
    assert counts(memory.exchange.import_from()) == {"taken": 2}
