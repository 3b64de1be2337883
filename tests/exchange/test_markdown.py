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

    assert counts(memory.exchange.import_from()) == {"taken": 5}
    assert {(record.kind, record.text) for record in everything(memory)} == {
        ("constraint", "Always use whole cents,\nnever floats.\n- even in tests"),
        ("fact", "`src/` holds the code"),
        ("constraint", "Never: edit the price table"),
        ("constraint", "Don'ts: Push to main"),
        ("fact", "Releasing:\n1. Run the tests\n2. Tag"),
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
        assert {record.text for record in everything(theirs)} == {"It is written in Go.", "Answer in English"}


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
