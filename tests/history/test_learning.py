"""Which sessions and commits are learned, and that each moment is learned once."""

import json
import os
import shutil
import subprocess

import pytest

from hardwon import Memory
from hardwon.history import learning
from hardwon.model.history import Entry
from tests.support.commands import hardwon, hardwon_json, program
from tests.support.transcripts import IDS, PROMPT, place, sample


@pytest.fixture
def repository(shop, git):
    git(shop, "init")
    git(shop, "add", ".")
    git(shop, "commit", "-m", "Start the shop")
    return shop


def sessions(memory):
    return {session.key.partition("/")[2] for session in memory.past.sessions()}


@pytest.mark.parametrize("harness", ["claude-code", "codex", "dsh"])
def test_worktrees_and_subfolders_count_and_other_projects_do_not(repository, git, tmp_path, harness):
    folders = {
        "top": repository,
        "below": repository / "src",
        "deleted": repository / "was" / "here",
        "worktree": tmp_path / "feature",
        "unpruned": tmp_path / "old",
        "sibling": tmp_path / "shop-src",
        "nested": repository / "vendor",
        "parent": tmp_path,
    }
    for name in ("below", "sibling", "nested"):
        folders[name].mkdir()
    git(folders["nested"], "init")
    for name in ("worktree", "unpruned"):
        git(repository, "worktree", "add", folders[name])
    shutil.rmtree(folders["unpruned"])
    for name, folder in folders.items():
        place(harness, folder, name)
    with Memory.open(repository) as memory:
        memory.past.learn()
        assert sessions(memory) == {"top", "below", "deleted", "worktree", "unpruned"}
        edited = {entry.files[0] for entry in memory.past.entries("edit")}
        assert edited == {"cart.py", "src/cart.py", "was/here/cart.py"}
        assert not memory.past.survey()


def test_what_a_session_did_in_another_project_stays_out(memory, shop, tmp_path):
    (other := tmp_path / "bank").mkdir()
    (other / "package.json").touch()
    place(
        "claude-code",
        shop,
        lines=sample("claude-code", shop) + sample("claude-code", other, prompt="wire it"),
    )
    memory.past.learn()
    assert [entry.text for entry in memory.past.entries("prompt")] == [PROMPT]


def test_an_earlier_repository_at_the_same_path_keeps_its_sessions(repository, git):
    old = [line.replace("2027-", "2020-") for line in sample("codex", repository, "old")]
    place("codex", repository, "old", old)
    with Memory.open(repository) as first:
        first.remember("Prices are whole cents.")
    shutil.rmtree(repository / ".git")
    git(repository, "init")
    git(repository, "commit", "--allow-empty", "-m", "Start the bank")
    place(
        "codex",
        repository,
        "new",
        [line.replace("2027-", "2100-") for line in sample("codex", repository, "new")],
    )
    with Memory.open(repository) as second:
        second.past.learn()
        assert sessions(second) == {"new"}


@pytest.mark.parametrize("harness", IDS)
def test_a_growing_file_ends_as_if_it_had_been_read_once(memory, shop, harness):
    later = [
        line.replace("2027-01", "2027-02").replace('"time":17', '"time":18').replace('"id":"', '"id":"2')
        for line in sample(harness, shop, prompt="Once more")[1:]
    ]
    path = place(harness, shop, lines=sample(harness, shop) + later)
    whole = path.read_bytes()
    memory.past.learn()
    expected = [entry._replace(id=0) for entry in memory.past.entries()]
    memory.past.clear()
    for size in [*range(0, len(whole), 997), len(whole)]:
        path.write_bytes(whole[:size])
        assert not memory.past.learn().problems
    assert [entry._replace(id=0) for entry in memory.past.entries()] == expected
    assert memory.past.counts()["prompt"] == 2


def test_only_the_last_turn_of_a_grown_file_is_read_again(memory, shop):
    lines = sample("codex", shop)
    path = place("codex", shop, lines=[lines[0], "{cut", *lines[1:]])
    assert memory.past.learn().skipped_lines == 1
    os.utime(path, (1, 1))
    assert memory.past.learn()[:4] == (1, 0, {}, 0)


def test_it_keeps_what_the_harness_has_rewritten_or_deleted(memory, shop):
    place("claude-code", shop)
    memory.past.learn()
    path = place("claude-code", shop, prompt="A shorter past")
    memory.past.learn()
    path.unlink()
    memory.past.learn()
    assert {entry.text for entry in memory.past.entries("prompt")} == {PROMPT, "A shorter past"}


def test_a_huge_line_or_a_broken_file_costs_only_itself(memory, shop):
    lines = sample("codex", shop)
    place("codex", shop, lines=[lines[0], json.dumps("x" * (40 << 20)), *lines[1:]])
    broken = place("dsh", shop)
    broken.write_bytes(b"not Zstandard")
    place("claude-code", shop, "folder").unlink()
    place("claude-code", shop, "empty", [])
    learned = memory.past.learn()
    assert (learned.skipped_lines, len(memory.past.session("codex/s1"))) == (1, 6)
    assert [str(broken) in problem for problem in learned.problems] == [True]


def test_a_session_seen_live_and_in_its_transcript_counts_once(memory, shop):
    test = Entry("command", "python3 test_cart.py", "codex/s1")
    edit = Entry("edit", session="codex/s1", files=(str(shop / "cart.py"),))
    memory.past.add([Entry("prompt", PROMPT, "codex/s1"), test, edit, test])
    path = place("codex", shop)
    learning.catch_up(memory.workspace, "codex", str(path))
    assert memory.past.counts() == {"prompt": 1, "command": 3, "edit": 1, "closing": 1}
    assert [entry.failed for entry in memory.past.entries("command")] == [True, False, False]
    assert memory.past.learn().entries == {}


def test_events_that_arrive_after_the_transcript_add_nothing(memory, shop):
    learning.catch_up(memory.workspace, "codex", str(place("codex", shop)))
    memory.past.add([Entry("prompt", PROMPT, "codex/s1")])
    assert memory.past.counts()["prompt"] == 1
    memory.past.add([Entry("prompt", PROMPT, "codex/s1")])
    assert memory.past.counts()["prompt"] == 2


def test_commits_are_learned_once_and_a_revert_has_its_reason_and_files(repository, git):
    (repository / "cache.py").write_text("prices = {}")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "Cache prices")
    cached = git(repository, "rev-parse", "HEAD")
    with Memory.open(repository) as memory:
        assert memory.past.learn().commits == 2
        assert not memory.past.survey()
        git(repository, "revert", "--no-edit", "HEAD")
        git(
            repository,
            "commit",
            "--amend",
            "-m",
            f'Revert "Cache prices"\n\nThis reverts commit {cached}.\n\nStale at midnight.',
        )
        assert memory.past.learn().commits == 1
        (hit,) = memory.past.search("stale midnight")
    assert (hit.entry.reverts, hit.entry.files) == (cached, ("cache.py",))
    assert hit.entry.commit == git(repository, "rev-parse", "HEAD")
    assert hit.excerpt == 'Revert "Cache prices" → Stale at midnight.'


def test_the_command_says_what_it_will_read_and_asks(repository, tmp_path):
    paths = [place(harness, repository) for harness in IDS]
    before = [path.read_bytes() for path in paths]
    refused = hardwon(repository, "learn", stdin="n\n")
    assert refused.returncode == 1
    assert all(part in refused.stderr for part in ("1 Codex transcript", ".gemini", "git log", "Read them?"))
    assert hardwon_json(repository, "search", "--type", "history", "cart") == []

    assert isinstance(hardwon_json(tmp_path, "learn", repository, stdin="y\n"), list)
    assert "Nothing new" in hardwon(repository, "learn").stderr
    assert [path.read_bytes() for path in paths] == before
    found = hardwon(repository, "search", "--type", "history", "binary floats").stdout
    assert "session " in found and "4 times in 4 sessions" in found and "binary floats" in found

    assert hardwon(repository, "learn", "--clear", "--yes").returncode == 0
    assert "It is empty" in hardwon(repository, "search", "--type", "history", "cart").stdout


def test_an_error_of_two_sessions_is_printed_as_a_lead(shop):
    for session in ("s1", "s2"):
        lines = [line.replace("2027-", f"202{session[1]}-") for line in sample("claude-code", shop, session)]
        missing = "ModuleNotFoundError: No module named 'shoplib'"
        place(
            "claude-code",
            shop,
            session,
            [line.replace("AssertionError: 0.30000000000000004", missing) for line in lines],
        )
    lead = hardwon_json(shop, "learn", "--yes")[0]
    assert (lead["sessions"], "shoplib" in lead["title"]) == (2, True)
    assert "shoplib" in hardwon(shop, "learn").stdout


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="it needs a pseudo-terminal")
@pytest.mark.parametrize("answer", ["y", "n"])
def test_installing_on_a_terminal_offers_to_learn(shop, memory, answer):
    place("codex", shop)
    ours, theirs = os.openpty()
    with open(ours, "wb", buffering=0) as keyboard, open(theirs, "rb") as terminal:
        keyboard.write(f"y\n{answer}\n".encode())
        command = [program("hardwon"), "install", "codex"]
        done = subprocess.run(command, cwd=shop, stdin=terminal, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0 and "1 Codex transcript" in done.stderr
    assert len(memory.past.sessions()) == (answer == "y")
    assert ("run `hardwon learn`" in done.stdout) == (answer == "n")


def test_installing_with_yes_learns_nothing_and_says_how_to(shop, memory):
    place("codex", shop)
    assert "run `hardwon learn`" in hardwon(shop, "install", "codex", "--yes").stdout
    assert not memory.past.sessions()
