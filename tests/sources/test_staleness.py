import json
import os
import subprocess
import sys

import pytest

from hardwon.sources.anchors import capture
from hardwon.sources.staleness import drift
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


def test_malformed_anchors_are_no_fault(folder):
    folder.write("a.py", LOCK)
    assert drift(folder.root, {"a.py": {"symbols": 3}, "b.py": None, "../c.py": {"cited": True}}) == ()


def test_untouched_files_load_no_parser(folder):
    anchors = cite(folder)
    code = (
        "import sys, pathlib; from hardwon.sources.staleness import drift;"
        f"print(drift(pathlib.Path({str(folder.root)!r}), {anchors!r}), 'ast_grep_py' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "() False"
