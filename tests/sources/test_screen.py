import sys

import pytest

from tests.sources.parser import needs_parser
from tests.support.driving import running

LOCK = (
    "import os\n\n\nclass Lock:\n    def acquire(self, names: list[str]):\n        return '[/tmp/x]\x1b[2J'\n"
)


@pytest.fixture
def record(folder, memory):
    folder.write("cart/lock.py", LOCK)
    folder.write("docs/locks.md", "# Locks\n\n## Timeouts\n\nFive seconds, in `Lock.acquire`.\n")
    folder.write("deploy.yaml", "replicas: 3\n")
    cites = {"related_files": ["cart/lock.py", "deploy.yaml"], "related_symbols": ["Lock.acquire"]}
    return memory.record(problem="A crash leaves acquire hanging", conclusion="fact", **cites)


@needs_parser
async def test_one_search_finds_all_three_and_previews_the_cited_line(memory, record):
    async with running(memory) as person:
        await person.press("4", "/")
        await person.type("acqui")
        assert "cart/lock.py:5" in person.sees
        await person.type("re")
        for text in (record.id, "cart/lock.py:5", "docs/locks.md:5"):
            assert text in person.sees
        await person.press("down")
        assert "▶5     def acquire(self, names: list[str]):" in person.sees
        assert "[/tmp/x]" in person.sees and "\x1b" not in person.sees
    assert memory.audit("search") == []


@needs_parser
async def test_links_are_followed_and_escape_comes_back(memory, record):
    async with running(memory) as person:
        await person.press("4", "/")
        await person.type("five seconds\n")
        await person.click("Lock.acquire cart/lock.py:5")
        assert "▶5     def acquire" in person.sees and "A crash leaves" in person.app.screen.links.text
        await person.press("escape")
        assert "▶5 Five seconds" in person.sees


@pytest.mark.parametrize(
    ("cited", "shown"), [("Lock.acquire", "▶5     def acquire"), ("deploy.yaml", "▶1 replicas")]
)
@needs_parser
async def test_a_record_leads_to_what_it_cites_even_after_a_move(folder, memory, record, cited, shown):
    (folder.root / "cart/lock.py").rename(folder.root / "mutex.py")
    async with running(memory, size=(80, 24)) as person:
        await person.press("enter")
        await person.click(cited)
        assert shown in person.sees


async def test_filtering_and_failures(folder, memory, record):
    folder.write("broken.pdf", "%PDF")
    async with running(memory) as person:
        await person.press("4", "f", "down", "enter")
        assert "docs/locks.md:3" in person.sees and "Sources: documents" in person.sees
        assert len(person.app.screen.rows.keys) == 2
        await person.press("U")
        assert "broken.pdf: a damaged PDF" in person.sees


@needs_parser
async def test_the_editor_opens_at_the_line_and_the_edit_is_indexed(
    folder, memory, record, monkeypatch, tmp_path
):
    script = tmp_path / "editor.py"
    script.write_text("import sys\nopen(sys.argv[2], 'a').write(f'def opened_at_{sys.argv[1][1:]}(): ...')")
    monkeypatch.setenv("VISUAL", f'"{sys.executable}" "{script}"')
    async with running(memory) as person:
        await person.press("4", "/")
        await person.type("kind:method\n")
        await person.press("E")
    assert [hit.entry.title for hit in memory.sources.search("opened").hits] == ["opened_at_5"]
