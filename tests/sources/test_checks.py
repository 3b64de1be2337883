import json

import pytest

from hardwon.errors import HardwonError
from hardwon.sources.architecture import check_architecture
from hardwon.sources.docs_check import check_documents
from hardwon.sources.proposals import propose
from tests.sources.parser import needs_parser


def forbid(tree, importers, forbidden):
    tree.write(".hardwon/architecture.toml", f"[[rules]]\nfrom = {importers!r}\nto = {forbidden!r}\n")


@pytest.mark.parametrize(
    ("importer", "code", "target"),
    [
        ("src/shop/ui/a.py", "import shop.db.table", "src/shop/db/table.py"),
        ("src/shop/ui/a.py", "from shop import db", "src/shop/db/table.py"),
        ("src/shop/ui/a.py", "def f():\n  from ..db.table import A, B", "src/shop/db/table.py"),
        ("src/ui/a.ts", "import { a } from '../db/table.js'", "src/db/table.ts"),
        ("src/ui/a.tsx", "const a = await import('@/db')", "src/db/index.ts"),
        ("ui/a.go", 'package ui\nimport "example.com/shop/db"', "db/table.go"),
        ("src/ui/a.rs", "use crate::{db::table::Row};", "src/db/table.rs"),
        ("src/ui/mod.rs", "use super::db::Row;", "src/db/mod.rs"),
        ("java/shop/ui/A.java", "import shop.db.*;", "java/shop/db/Table.java"),
        ("kt/shop/ui/A.kt", "import shop.db.Table", "kt/shop/db/Tables.kt"),
        ("Shop.Ui/A.cs", "using Shop.Db;", "Shop.Db/Table.cs"),
        ("src/Ui/A.php", "<?php use App\\Db\\Table;", "src/Db/Table.php"),
        ("lib/ui/a.rb", "require 'db/table'", "lib/db/table.rb"),
        ("src/ui/a.c", '#include "db/table.h"\n', "src/db/table.h"),
        ("Sources/Ui/A.swift", "import Db", "Sources/Db/Table.swift"),
        ("bin/a.sh", '. "$(dirname "$0")/../db/table.sh"', "db/table.sh"),
    ],
)
@needs_parser
def test_a_forbidden_import_is_found_in_every_language(folder, importer, code, target):
    folder.write("go.mod", "module example.com/shop\n")
    folder.write(importer, code)
    folder.write(target, "")
    forbid(folder, [importer.rpartition("/")[0]], [target.rpartition("/")[0]])
    assert [(v.path, v.line) for v in check_architecture(folder.root).violations] == [
        (importer, code.strip().count("\n") + 1)
    ]


@needs_parser
def test_only_whole_names_and_real_imports_count(folder):
    folder.write("ui/a.py", "# import db\ntext = 'import db'\nimport dbm, db_tools, requests_mock\n")
    folder.write("ui-kit/b.py", "import db")
    folder.write("db/__init__.py", "")
    folder.write("db_tools.py", "")
    forbid(folder, ["ui/"], ["db", "requests"])
    assert check_architecture(folder.root).verdict == "pass"
    folder.write("ui/c.py", "from requests.adapters import Retry")
    assert [v.specifier for v in check_architecture(folder.root).violations] == ["requests.adapters.Retry"]


@needs_parser
def test_rules_of_the_dsh_memory_plugin_and_dotted_names(folder):
    assert check_architecture(folder.root).verdict == "no-rules"
    rule = {"id": "layers", "kind": "forbid-import", "from": ["shop.ui"], "to": ["shop.db"], "reason": "Why"}
    folder.write(".dsh-memory/arch.json", "\ufeff" + json.dumps({"rules": [rule]}))
    folder.write("src/shop/ui.py", "from . import db")
    folder.write("src/shop/db.py", "")
    assert check_architecture(folder.root).violations == (
        ("layers", "src/shop/ui.py", 1, ".db", "src/shop/db.py", "Why"),
    )


def test_a_rule_that_covers_no_code_does_not_pass(folder):
    forbid(folder, ["scr"], ["db"])
    assert check_architecture(folder.root).verdict == "incomplete"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[rules]", "line 1"),
        ("[[rule]]\nfrom='a'", "list called `rules`"),
        ("[[rules]]\nfrom='a'", "needs `to`"),
        ("[[rules]]\nfrom='a'\ntoo='b'", "unknown key 'too'"),
    ],
)
def test_faulty_rules_are_refused(folder, text, cause):
    folder.write(".hardwon/architecture.toml", text)
    with pytest.raises(HardwonError, match=cause):
        check_architecture(folder.root)


def test_docs_check(folder):
    folder.write("docs/locks.md", "# Locks\n")
    folder.write("docs/broken.md", "---\ntitle: [a\n---\n")
    folder.write("docs/new.md", "---\nstatus: final\nsupersedes: [locks.md, docs/lost.md]\n---\n")
    folder.write("docs/proposals/idea.md", "---\ntitle: locks\n---\n")
    report = check_documents(folder.root)
    expected = ["cannot be read", "still current", "lost.md, which does not", "unknown status", "same title"]
    assert all(words in problem.message for words, problem in zip(expected, report.problems, strict=True))
    assert report.without_front_matter == ("docs/locks.md",)


def suggest(tree, title="Locks: ../why?", write=True, folder="docs/proposals"):
    text = {"target": "AGENTS.md", "summary": "Shorter.", "details": ""}
    return propose(tree.root, title, **text, write=write, folder=folder, protected=["docs/adr/"])


def test_a_proposal_is_previewed_then_written_once(folder):
    preview = suggest(folder, write=False)
    assert preview.path.endswith("-locks-why.md") and not list(folder.root.iterdir())
    suggest(folder)
    assert (folder.root / preview.path).read_text("utf-8") == preview.text
    assert check_documents(folder.root) == (1, (), ())
    with pytest.raises(HardwonError, match="exists already"):
        suggest(folder)


@pytest.mark.parametrize(
    ("place", "cause"),
    [("docs/ADR/new", "protected"), (".git", "protected"), ("link", "protected"), ("..", "outside")],
)
def test_proposals_stay_out_of_protected_paths(folder, place, cause):
    (folder.root / "link").symlink_to("docs/adr")
    with pytest.raises(HardwonError, match=cause):
        suggest(folder, folder=place)
