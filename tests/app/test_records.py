"""Browsing, searching and filtering on the Records screen."""

import pytest

from hardwon import Memory
from hardwon_tui.places import Place
from tests.sources.parser import needs_parser
from tests.support.commands import hardwon
from tests.support.driving import running

HOSTILE = "list[int] [/foo] [@click=app.quit]go[/] \x1b[31mred\x1b]0;title\x07 \u202eevil"


def listed(person):
    return list(person.app.screen.rows.keys)


def current(person):
    return person.app.screen.rows.current


async def test_the_detail_keeps_the_four_parts_apart_and_tells_the_story(memory, stocked):
    memory.recall("checkout hangs on the cart lock", session="agent/1")
    async with running(memory) as person:
        page = person.app.screen.sheet.text
    expected = [
        *(
            "OBSERVED",
            "test_checkout hangs",
            "source: ps output",
            "INFERRED",
            "✗ rejected slow disk",
            "TRIED",
        ),
        *(
            "✗ failed raise the timeout",
            "CONCLUDED ✓ verified",
            "acquire() trusts",
            "CHAIN",
            "Old lock files",
        ),
        *("pushed 1", "RECALLS last sent", "checkout hangs on the cart lock", "HISTORY", "ran it more"),
        *("- killed mid-run 20", "+ killed mid-run 50"),
    ]
    places = [page.index(text) for text in expected]
    assert places == sorted(places)


@pytest.mark.parametrize(("typed", "name"), [("pric", "money"), ("genreated", "api"), ("夹具", "style")])
async def test_search_forgives_unfinished_words_and_typos(memory, stocked, typed, name):
    async with running(memory) as person:
        await person.type(f"/{typed}")
        assert listed(person) == [getattr(stocked, name)]
        row = person.app.screen._row(person.app.screen.rows.value, 60)
        assert any("underline" in str(span.style) for span in row.spans)
        await person.press("escape")
        assert (len(listed(person)), current(person)) == (6, getattr(stocked, name))
    assert memory.audit("search") == []


async def test_a_search_lists_more_when_the_cursor_reaches_its_end(memory):
    with memory.batch():
        for number in range(100):
            memory.remember(f"Worker {number} needs a restart")
    async with running(memory) as person:
        await person.type("/restart\n")
        assert "1 of 60+" in person.sees
        await person.press("G")
        assert len(listed(person)) == 100


async def test_filters_combine_and_escape_clears_them(memory, stocked):
    memory.forget(stocked.money)
    async with running(memory) as person:
        assert stocked.money not in listed(person)
        for choice, expected in (
            ("status: forgotten\n", [stocked.money]),
            ("kind: constraint\n", [stocked.api]),
            ("scope: global\n", [stocked.style]),
            ("tag: ci\n", [stocked.temp]),
            ("file\nLOCK.py\n", [stocked.lock]),
            ("kind: finding\nfstatus: recallable\n", [stocked.lock]),
        ):
            await person.type(f"f{choice}")
            assert listed(person) == expected
            await person.press("escape")
            assert len(listed(person)) == 5
        await person.type("ftag: ci\n/prices")
        assert "No record matches “prices” with tag: ci" in person.sees


async def test_the_order_can_change(memory, stocked):
    async with running(memory) as person:
        await person.type(">title\n")
        assert listed(person)[:3] == [stocked.lock, stocked.temp, stocked.api]
        await person.type(">oldest\n/lock")
        assert listed(person) == [stocked.old, stocked.lock]


async def test_another_process_writes_without_moving_the_cursor(memory, stocked, shop):
    async with running(memory) as person:
        await person.press("G")
        assert hardwon(shop, "add", "Coupons do not stack").returncode == 0
        with Memory.open(shop) as other:
            other.edit(stocked.temp, text="CI jobs share one cache")
        await person.notice()
        assert current(person) == stocked.temp
        assert "Coupons do not stack" in person.sees
        assert person.app.screen.sheet.text.startswith("CI jobs share one cache")


async def test_a_long_list_reads_only_the_rows_in_view_and_holds_its_place(memory):
    with memory.batch():
        for number in range(600):
            memory.remember(f"Note number {number}.")
    async with running(memory) as person:
        await person.press("G", "pageup")
        rows = person.app.screen.rows
        assert "Note number 0." in person.sees
        assert len(rows.values) < 200
        before = [text[:50] for text in person.sees.splitlines()[3:-2]]
        memory.remember("A newcomer")
        await person.notice()
        assert [text[:50] for text in person.sees.splitlines()[3:-2]] == before

        rows.scroll_to(y=300, animate=False)
        await person.wait()
        memory.remember("Another newcomer")
        await person.notice()
        assert rows.scroll_y == 301


async def test_links_lead_to_records_that_the_list_hides(memory, stocked):
    memory.forget(stocked.old)
    async with running(memory) as person:
        await person.type("/cart\noOld lock\n")
        assert current(person) == stocked.old
        person.app.go(Place("records", "nosuchid00"))
        await person.wait()
        assert "no record nosuchid00" in person.told


async def test_the_mouse_selects_marks_and_follows_links(memory, stocked):
    async with running(memory) as person:
        await person.click("Prices are")
        assert current(person) == stocked.money
        await person.click("#money")
        assert listed(person) == [stocked.money]
        await person.click("▌")
        assert "1 marked" in person.sees
        await person.click("should go")
        await person.click("not worth keeping")
        assert memory.get(stocked.money).status == "forgotten"


async def test_stored_text_stays_text_everywhere(memory):
    memory.remember("Another note", tags=["[/b]"])
    memory.record(HOSTILE, "inferred", symptoms=[HOSTILE], tags=[HOSTILE], files=["[/x].py"], symbols=["a')"])
    async with running(memory, (200, 40)) as person:
        for keys in (
            [],
            ["e"],
            ["escape", "H"],
            ["escape", "f"],
            ["escape", "o"],
            ["escape", "D"],
            ["n", "i"],
        ):
            await person.press(*keys)
            assert "list[int] [/foo]" in person.sees
            assert not {"\x1b", "\x07", "\u202e"} & set(person.sees)


@needs_parser
async def test_code_that_is_gone_shows_as_stale(memory, shop):
    (shop / "tax.py").write_text("def rate():\n    return 20\n")
    memory.remember("The rate is a percentage", files=["tax.py"], symbols=["rate"])
    (shop / "tax.py").write_text("def other():\n    return 1\n")
    async with running(memory) as person:
        assert "! stale rate in tax.py is gone" in person.sees


async def test_an_empty_project_teaches_and_offers_what_it_found(memory, shop, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (shop / "AGENTS.md").write_text("- Always run the linter before committing\n")
    async with running(memory) as person:
        assert "shop has no records yet" in person.sees
        assert "AGENTS.md" in person.sees
        for screen in "31":
            await person.press(screen, "e", "c", "delete")
            assert "should go" not in person.sees and not person.told
        memory.remember("Logs rotate weekly")
        await person.notice()
        assert "c right  = needs fixing  del should go" in person.sees
