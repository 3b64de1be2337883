import json
import os
import subprocess
import sys

import pytest

from hardwon import HardwonError
from hardwon.model.record import Record
from hardwon.project import faults
from hardwon.sources import cited_code
from hardwon.sources.anchors import capture, from_shared, to_shared
from hardwon.sources.staleness import as_it_stands, changed_symbols, drift
from tests.sources.parser import needs_parser

LOCK = """import os

class Lock:
    def acquire(self, timeout=5):
        return os.open('cart.lock', timeout)

    def release(self):
        os.remove('cart.lock')
"""


def cite(tree, files=("cart/lock.py",), symbols=("acquire",)):
    tree.write("cart/lock.py", LOCK)
    if (tree.root / ".git").exists():
        tree.commit()
    return json.loads(json.dumps(capture(tree.root, files, symbols)))


def changes(tree, anchors):
    return [(d.symbol, d.change, d.moved_to) for d in drift(tree.root, anchors, seconds=30)]


@pytest.mark.parametrize(
    "name",
    ["acquire", "Lock.acquire", "Lock::acquire", "Lock#acquire", "acquire()", "cart.lock.Lock.acquire"],
)
@needs_parser
def test_a_changed_body_is_stale_with_its_diff(folder, name):
    anchors = cite(folder, symbols=[name])
    folder.write("cart/lock.py", LOCK.replace("timeout=5", "timeout=9"))
    (found,) = drift(folder.root, anchors)
    assert (found.stale, found.describe()) == (True, "Lock.acquire in cart/lock.py changed")
    assert "-def acquire(self, timeout=5):\n+def acquire(self, timeout=9):" in found.diff


@pytest.mark.parametrize(
    "text",
    [
        LOCK.replace("os.remove", "os.unlink"),
        "# A header\n\n" + LOCK.replace("'", '"').replace("    ", "\t"),
        "\ufeff" + LOCK.replace("\n", "\r\n"),
    ],
)
def test_other_edits_and_reformatting_leave_nothing(folder, text):
    anchors = cite(folder)
    folder.write("cart/lock.py", text)
    assert changes(folder, anchors) == []


@needs_parser
def test_an_edit_that_keeps_size_and_time_is_seen(folder):
    path = folder.write("lock.py", LOCK)
    os.utime(path, (1e9, 1e9))
    anchors = capture(folder.root, ["lock.py"], ["acquire"])
    folder.write("new.py", LOCK.replace("timeout=5", "timeout=9")).replace(path)
    os.utime(path, (1e9, 1e9))
    assert changes(folder, anchors) == ([] if os.name == "nt" else [("Lock.acquire", "changed", None)])


@needs_parser
def test_a_switch_of_branch_and_back(repo):
    anchors = cite(repo)
    repo.git("checkout", "-b", "other")
    repo.write("cart/lock.py", LOCK.replace("acquire", "take"))
    repo.commit()
    assert changes(repo, anchors) == [("Lock.acquire", "gone", None)]
    repo.git("checkout", "main")
    assert changes(repo, anchors) == []


@needs_parser
def test_a_deleted_file(tree):
    anchors = cite(tree)
    (tree.root / "cart/lock.py").unlink()
    assert changes(tree, anchors) == [(None, "gone", None), ("Lock.acquire", "gone", None)]


def test_a_plain_move_is_followed_and_is_not_stale(tree):
    anchors = cite(tree)
    (tree.root / "cart/lock.py").rename(tree.root / "mutex.py")
    assert changes(tree, anchors) == [(None, "moved", "mutex.py")]
    assert not drift(tree.root, anchors, seconds=30)[0].stale


@needs_parser
def test_renames_are_followed_through_commits_the_index_and_edits(repo):
    anchors = cite(repo)
    repo.git("mv", "cart/lock.py", "cart/锁 one.py")
    repo.commit()
    repo.git("mv", "cart/锁 one.py", "two.py")
    assert changes(repo, anchors) == [(None, "moved", "two.py")]
    repo.commit()
    (repo.root / "two.py").unlink()
    repo.write("three.py", LOCK.replace("acquire", "take"))
    assert changes(repo, anchors) == [(None, "moved", "three.py"), ("Lock.acquire", "gone", None)]


def test_a_cited_folder_is_followed(repo):
    anchors = cite(repo, files=["cart"], symbols=[])
    repo.git("mv", "cart", "basket")
    repo.commit()
    assert changes(repo, anchors) == [(None, "moved", "basket")]


@needs_parser
def test_a_symbol_cited_without_its_file_is_found_and_followed(tree):
    anchors = cite(tree, files=[], symbols=["Lock"])
    tree.write("cart/lock.py", "from mutex import Lock\n")
    tree.write("mutex.py", LOCK)
    assert changes(tree, anchors) == [("Lock", "moved", "mutex.py")]


def test_a_name_that_two_files_define_is_not_guessed(tree):
    tree.write("other.py", "def acquire(): pass\n")
    assert cite(tree, files=[]) == {}


def test_nothing_outside_the_worktree_is_anchored(folder, tmp_path):
    (tmp_path / "outside.py").write_text(LOCK)
    (folder.root / "link.py").symlink_to(tmp_path / "outside.py")
    cited = ["../outside.py", str(tmp_path / "outside.py"), "link.py", "missing.py", "nul\0.py"]
    assert capture(folder.root, cited, ["acquire", "", "()"]) == {}


@needs_parser
def test_anchors_are_small_and_hold_no_secret(folder):
    token = "ghp_" + "a1B2c3D4e5" * 3 + "f6G7h8"
    folder.write("big.py", f"def big():\n    token = '{token}'\n" + "    step()\n" * 20_000)
    anchors = capture(folder.root, ["big.py"], ["big"])
    assert token not in json.dumps(anchors) and len(json.dumps(anchors)) < 8_000
    folder.write("big.py", (folder.root / "big.py").read_text() + "    last()\n")
    assert changes(folder, anchors) == [("big", "changed", None)]


def test_malformed_anchors_do_not_fail_a_recall(folder):
    folder.write("a.py", LOCK)
    assert drift(folder.root, {"a.py": {"symbols": 3}, "b.py": None, "../c.py": {"cited": True}}) == ()


def test_untouched_files_load_no_parser(folder):
    anchors = cite(folder)
    code = (
        "import sys, pathlib; from hardwon.sources.staleness import drift;"
        f"print(drift(pathlib.Path({str(folder.root)!r}), {anchors!r}), 'ast_grep_py' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "() False"


@needs_parser
def test_a_parser_fault_is_logged_and_spares_the_other_files(folder, home, monkeypatch):
    folder.write("notes.txt", "")
    anchors = cite(folder, files=["cart/lock.py", "notes.txt"])
    folder.write("cart/lock.py", LOCK + "# never parsed before\n")
    (folder.root / "notes.txt").rename(folder.root / "notes.md")
    monkeypatch.setattr(cited_code, "CodeFile", lambda *_: 1 / 0)
    assert changes(folder, anchors) == [(None, "gone", None)]
    assert list(capture(folder.root, ["cart/lock.py", "notes.md"], ["acquire"])) == [
        "cart/lock.py",
        "notes.md",
    ]
    assert [fault.where for fault in faults.recent(home)] == [
        "looking for cited symbols",
        "anchoring cart/lock.py",
        "checking the cited cart/lock.py",
    ]


@pytest.mark.parametrize("index", ["--sparse-index", "--no-sparse-index"])
def test_files_outside_a_sparse_checkout_are_not_gone(repo, index):
    repo.write("web/app.txt", "app")
    anchors = cite(repo, files=["cart/lock.py", "cart", "web/app.txt"])
    repo.git("sparse-checkout", "set", "--cone", index, "web")
    assert not (repo.root / "cart").exists() and changes(repo, anchors) == []
    repo.git("rm", "web/app.txt")
    assert changes(repo, anchors) == [(None, "gone", None)]


def test_files_of_a_submodule_that_was_never_fetched_are_not_gone(repo, git, tmp_path):
    git(tmp_path, "init", "charts")
    (tmp_path / "charts" / "axis.txt").write_text("axis")
    git(tmp_path / "charts", "add", ".")
    git(tmp_path / "charts", "commit", "-m", "Start")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", tmp_path / "charts", "libs/charts")
    anchors = cite(repo, files=["libs/charts/axis.txt"], symbols=[])
    repo.git("worktree", "add", tmp_path / "side")
    assert drift(tmp_path / "side", anchors) == ()
    (repo.root / "libs/charts/axis.txt").unlink()
    assert changes(repo, anchors) == [(None, "gone", None)]


@needs_parser
def test_a_move_is_followed_where_git_refuses_the_folder(repo, monkeypatch):
    anchors = cite(repo)
    repo.git("mv", "cart/lock.py", "locks.py")
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    assert changes(repo, anchors) == [(None, "moved", "locks.py")]


@needs_parser
@pytest.mark.parametrize(
    ("left_behind", "told"),
    [
        (None, ("locks.py (moved from cart/lock.py)",)),
        ("import os\n", ("locks.py (Lock.acquire moved here from cart/lock.py)", "cart/lock.py")),
    ],
)
def test_a_record_is_shown_with_where_its_code_went(repo, left_behind, told):
    record = Record("a" * 10, files=("cart/lock.py",), anchors=cite(repo))
    repo.git("mv", "cart/lock.py", "locks.py")
    if left_behind:
        repo.write("cart/lock.py", left_behind)
    shown, stale = as_it_stands(repo.root, record)
    assert (shown.files, stale) == (told, False)


@needs_parser
def test_the_symbols_that_an_edit_changed(folder):
    anchors = cite(folder, symbols=["acquire", "release"])
    lock = folder.write("cart/lock.py", "# A comment.\n" + LOCK)
    assert changed_symbols(folder.root, anchors, "cart/lock.py") == ()
    lock.write_text(LOCK.replace("os.remove", "os.unlink"))
    assert changed_symbols(folder.root, anchors, str(lock)) == ("Lock.release",)
    assert changed_symbols(folder.root, anchors, "other.py") == ()
    lock.unlink()
    assert changed_symbols(folder.root, anchors, "./cart/lock.py") == ("Lock.acquire", "Lock.release")


@needs_parser
@pytest.mark.parametrize(
    ("now", "expected"),
    [
        (LOCK.replace("\n", "\r\n"), []),
        (LOCK.replace("timeout=5", "timeout=9"), [("Lock.acquire", "changed", None)]),
        (LOCK.replace("acquire", "take"), [("Lock.acquire", "gone", None)]),
        (None, [(None, "gone", None), ("Lock.acquire", "gone", None)]),
    ],
)
def test_shared_anchors_are_as_stale_in_a_clone_as_for_their_author(repo, now, expected):
    repo.write(".gitignore", "local.ini")
    local, files = repo.write("local.ini", "debug"), ["cart/lock.py", "local.ini"]
    entries = to_shared(cite(repo, files))
    assert "timeout" not in json.dumps(entries)
    local.unlink()
    repo.write("cart/lock.py", now) if now else (repo.root / "cart/lock.py").unlink()
    anchors = from_shared(repo.root, files, ["acquire"], entries)
    assert changes(repo, anchors) == expected
    assert to_shared(anchors) == entries[:2]
    repo.write("cart/lock.py", LOCK)
    assert changes(repo, anchors) == []


@pytest.mark.parametrize(
    "entries", ["text", [{"path": 1}], [{"path": "a", "symbol": "b"}], [{"path": "a\0"}]]
)
def test_malformed_shared_anchors_are_refused(folder, entries):
    with pytest.raises(HardwonError, match="anchors"):
        from_shared(folder.root, ["a"], [], entries)
