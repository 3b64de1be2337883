import json
import os
import signal
import subprocess

import pytest

from tests.sources.parser import needs_parser
from tests.support.commands import hardwon, hardwon_json, program
from tests.support.waiting import eventually


def call(folder, tool, **arguments):
    done = hardwon(folder.root, "call", tool, stdin=json.dumps(arguments))
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


@needs_parser
def test_a_person_indexes_another_project_then_searches_and_reads_it(repo, tmp_path):
    repo.write("docs/locks.md", "# Locks\n\n## Timeouts\nSee `acquire`.\n")
    repo.write("lock.py", "def acquire(timeout=5): ...")
    repo.write("broken.pdf", "%PDF")
    (tmp_path / "elsewhere").mkdir()
    done = hardwon(tmp_path / "elsewhere", "index", repo.root)
    assert (
        done.returncode == 0
        and "broken.pdf: a damaged PDF" in done.stdout
        and "Indexed 2 files" in done.stdout
    )
    hits = hardwon_json(repo.root / "docs", "search", "--type", "all", "acquire")
    assert [hit["citation"] for hit in hits] == ["lock.py:1", "docs/locks.md:4"]
    assert "## Timeouts\nSee" in hardwon(repo.root / "docs", "read", "docs/locks.md:4").stdout


@needs_parser
def test_an_agent_goes_from_a_hit_to_its_section_and_links(repo):
    repo.write("docs/locks.md", "# Locks\n\n## Timeouts\nSee `acquire`.\n")
    repo.write("lock.py", "def acquire(timeout=5): ...")
    assert call(repo, "index_repo", watch=True)["sources"]["watched"]
    symbol, passage = call(repo, "memory_search", query="acquire", type="all")["hits"]
    assert symbol["signature"] == "def acquire(timeout=5)" and passage["symbols"] == ["acquire (lock.py:1)"]
    assert call(repo, "memory_read", path=passage["citation"])["citation"] == "docs/locks.md:3"
    proposal = call(repo, "docs_sync", title="Locks", write=True)
    assert [problem["path"] for problem in call(repo, "docs_check")["problems"]] == [proposal["path"]]


@needs_parser
def test_the_checks_have_exit_codes_for_ci(repo):
    repo.write("a.md", "---\nstatus: final\n---\n")
    repo.write("ui/a.py", "import sqlite3")
    done = hardwon(repo.root, "docs-check")
    assert done.returncode == 1 and "a.md:1: unknown status 'final'" in done.stdout
    assert "no import rules" in hardwon(repo.root, "architecture-check").stderr
    repo.write(".hardwon/architecture.toml", "[[rules]]\nid = 'no-sql'\nfrom = 'ui'\nto = 'sqlite3'")
    done = hardwon(repo.root, "architecture-check")
    assert done.returncode == 1 and "ui/a.py:1: importing sqlite3 breaks no-sql" in done.stdout
    repo.write("ui/a.py", "import json")
    assert hardwon_json(repo.root, "architecture-check")["verdict"] == "pass"


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl+C to one process")
def test_watch_keeps_the_index_fresh_until_it_is_interrupted(repo, memory):
    repo.write("locks.md", "# Locks")
    command = [program("hardwon"), "watch", "--json"]
    with subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            eventually(lambda: memory.sources.totals().documents == 1)
            repo.write("zebras.md", "# Zebras")
            eventually(lambda: memory.sources.totals().documents == 2)
        finally:
            watcher.send_signal(signal.SIGINT)
        assert '"indexed": 1' in watcher.stdout.read()
    assert watcher.returncode == 0
