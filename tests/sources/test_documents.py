import os

import pytest

from hardwon.errors import HardwonError
from hardwon.sources.documents import parse_document
from hardwon.sources.walk import list_files
from tests.sources.pdfs import pdf

GUIDE = """---
title: "Locks: a guide"
status: Deprecated
tags: [locking]
---
Opening words.

# Locks

```sh
# not a heading
```

Timeouts
--------
Five seconds.

> # quoted, not a heading

### 重试 ###
Twice.
"""


def outline(path, data):
    return [(s.line, s.headings) for s in parse_document(path, data).sections]


@pytest.mark.parametrize("saved", [GUIDE, "\ufeff" + GUIDE.replace("\n", "\r\n"), GUIDE.replace("\n", "\r")])
def test_markdown_by_heading_however_it_was_saved(saved):
    assert outline("a.md", saved.encode()) == [
        (1, ()),
        (8, ("Locks",)),
        (14, ("Locks", "Timeouts")),
        (20, ("Locks", "Timeouts", "重试")),
    ]
    card, sections = parse_document("a.md", saved.encode())
    assert (card.title, card.status, card.tags) == ("Locks: a guide", "deprecated", ("locking",))
    assert "".join("".join(s.text for s in sections).split()) == "".join(GUIDE.split())


def test_headings_are_found_across_long_blocks():
    text = "# One\n```\n" + "# code\n" * 12_000 + "```\n" + "Two\n===\ntext\n\n" * 2_000
    assert [line for line, _ in outline("a.md", text.encode())] == [1, *range(12_004, 20_004, 4)]


def test_restructured_text_by_heading():
    text = "=====\nLocks\n=====\n\nIntro\n\nUse\n---\n\n::\n\n"
    text += "    code\n    ----\n\n----\n\nFaults\n------\nNone\n"
    assert outline("a.rst", text.encode()) == [
        (1, ("Locks",)),
        (7, ("Locks", "Use")),
        (17, ("Locks", "Faults")),
    ]


def test_pdf_by_page():
    card, sections = parse_document("a.pdf", pdf("First page", "", "Third page"))
    assert [(s.page, s.text) for s in sections] == [(1, "First page"), (3, "Third page")]
    assert card.warnings == ("no text on page 2",)


@pytest.mark.parametrize(
    ("path", "text", "status", "kind"),
    [
        ("README.md", "", "current", "readme"),
        ("CHANGELOG.md", "", "history", "history"),
        ("docs/adr/1.md", "", "accepted", "decision"),
        ("docs/adr/1.md", "---\nstatus: Superseded by 2\n---\n", "deprecated", "decision"),
        ("docs/proposals/a.md", "", "proposal", "proposal"),
        ("a.md", "---\nsuperseded_by: b.md\nkind: guide\n---\n", "deprecated", "guide"),
        ("a.md", '+++\nstatus = "draft"\n+++\n', "draft", "spec"),
        ("a.md", "---\nJust a rule above.\n---\n", "current", "spec"),
    ],
)
def test_status_and_kind(path, text, status, kind):
    card = parse_document(path, text.encode()).card
    assert (card.status, card.kind, card.warnings) == (status, kind, ())


@pytest.mark.parametrize(
    ("path", "data", "reason"),
    [
        ("a.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("a.pdf", pdf("Secret", encrypted=True), "encrypted"),
        ("a.pdf", pdf(""), "without text"),
        ("a.md", "# Title".encode("utf-16"), "UTF-16"),
        ("a.md", "# Title\ncafé".encode("latin-1"), r"not UTF-8 text \(line 2\)"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_unreadable_documents_name_the_reason(path, data, reason):
    with pytest.raises(HardwonError, match=reason):
        parse_document(path, data)


def test_the_walk_obeys_gitignore_and_skips_what_is_foreign_or_secret(tree):
    tree.write(".gitignore", "\ufeff*.log\r\n/out/\r\nscratch*\r\n!\r\n")
    tree.write("docs/.gitignore", "!scratch-kept.md\nprivate/\n")
    kept = [
        "a.py",
        "docs/scratch-kept.md",
        "src/out/b.py",
        "src/build/c.py",
        "secrets.py",
        ".github/d.md",
        "文.md",
    ]
    ignored = ["a.log", "out/a.py", "docs/scratch.md", "docs/private/a.md"]
    skipped = [
        "node_modules/a/b.js",
        "build/a.py",
        ".hardwon/a.md",
        ".env",
        "api-keys.txt",
        "a.min.js",
        "a_pb2.py",
    ]
    for path in kept + ignored + skipped:
        tree.write(path, "text")
    assert sorted(list_files(tree.root)) == sorted(kept)
    assert list(list_files(tree.root, ["docs", "out/a.py"])) == ["docs/scratch-kept.md"]


@pytest.mark.parametrize("listed_in", [".git/info/exclude", "~/.config/git/ignore", "~/named"])
def test_what_git_excludes_stays_out_when_git_refuses_the_folder(repo, monkeypatch, listed_in):
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    if listed_in == "~/named":
        repo.git("config", "--global", "core.excludesFile", listed_in)
    repo.write(os.path.expanduser(listed_in), "/private.md\r\ndrafts/\r\n*.txt\r\n")
    repo.write(".gitignore", "!kept.txt")
    for path in ("private.md", "drafts/a.md", "docs/private.md", "kept.txt", "other.txt"):
        repo.write(path, "Text")
    by_git = sorted(list_files(repo.root))
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert sorted(list_files(repo.root)) == by_git == ["docs/private.md", "kept.txt"]


@pytest.mark.parametrize(
    ("line", "dump"),
    [
        ("0000{n:08x} T _ZN4shop4Cart{n}addEv", True),
        ("\tpublic static void Pay{n}(Int32 cents, Order order); // RVA: 0x{n:X}", True),
        ("2026-03-01 10:00:00 INFO the worker took job {n} from the queue", True),
        ("{n},sku-{n},19.99", True),
        ("{n}. Check that the lock is released.", False),
        ("第{n}步：确认连接池在高峰期不会耗尽。", False),
        ("Шаг {n}: убедитесь, что блокировка уже снята.", False),
        ("ขั้นตอนที่ {n} ตรวจสอบว่าล็อกถูกปล่อยแล้ว", False),
    ],
)
def test_a_programs_output_is_named_and_not_indexed(folder, memory, line, dump):
    folder.write("long.txt", "\n".join(line.format(n=n) for n in range(300)))
    folder.write("short.txt", "\n".join(line.format(n=n) for n in range(20)))
    report = memory.sources.index()
    assert [failure.path for failure in report.failures] == ["long.txt"] * dump
    assert report.indexed == 2 - dump
