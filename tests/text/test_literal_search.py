"""Search finds what a record holds literally, before anything that only resembles the query."""

import random

import pytest

from hardwon.model.record import Filter
from hardwon.text.terms import spans, terms
from tests.benchmarks import stores
from tests.support.bytes_on_disk import files_holding
from tests.support.commands import hardwon_json

#: A query, a record that holds it, and a later one that comes close.
CASES = [
    ("won't", "The ferry won't leave in fog", "We won the tender"),
    ("won't", "The ferry won’t leave in fog", "We won the tender"),
    ("F#", "Fares are computed in F#", "Gate F is closed"),
    ("C++", "The driver is C++", "The bootloader is C"),
    ("C", "The bootloader is C", "The driver is C++"),
    ("Go", "The gateway is written in Go", "Passengers go to the pier"),
    ("go", "Passengers go to the pier", "Cargo is weighed at the goods gate"),
    ("IT", "Ask IT for a badge", "Restart it twice"),
    ("--force", "Deploy with --force", "Push with --force-with-lease to force it"),
    ("-rf", "Never run rm -rf here", "The rf module is loud"),
    ("?.", "Old kiosks cannot parse a?.b", "Is it parsed? Yes."),
    ("=>", "Write x => y", "Write x >= y"),
    ("%", "Escape % in a crontab", "Escape nothing"),
    ('"', 'A lone " breaks the export', "Quotes break the export"),
    ("a OR b*", "FTS reads a OR b* as syntax", "b or a"),
    ("to be or not", "It is to be or not at all", "Not to be, or so"),
    (
        "pool exhausted",
        "In the morning rush we saw the pool\n  exhausted once",
        "Exhausted pool, exhausted pool",
    ),
    ('"pool exhausted"', "In the morning rush we saw the pool exhausted", "Exhausted pool, exhausted pool"),
    ("C# shell", "The shell of the kiosk was once ported to C#", "A shell is a shell"),
    ("ONNRES", "It dies with ECONNRESET", "It dies quietly"),
    ("zq", "The host is bzq7", "The host is z-q"),
    ("10.2.0", "Pin it to 10.2.0", "Pin it to 2.10.0"),
    ("f" * 64, "The digest is " + "f" * 64, "The digest is short"),
    ("STRASSE", "Die Straße ist gesperrt", "Die Strecke ist frei"),
    ("🚢", "The 🚢 icon is missing", "The icon is missing"),
    ("锁", "数据库死锁了", "数据库很慢"),
    ("缓存", "清理缓存目录", "存款缓慢"),
    ("की", "कैश की समस्या", "कि कीमत बदल गई"),
    ("பிழை", "கட்டணத்தில் பிழை உள்ளது", "பழைய கட்டணம்"),
    ("ข้อมูล", "ฐานข้อมูลล่มตอนเช้า", "ข้อความหาย"),
]


def found(memory, query, limit=8, **where):
    return [hit.record.title for hit in memory.search(query, limit, where=Filter(**where))]


@pytest.mark.parametrize(("query", "holds", "close"), CASES)
def test_the_record_that_holds_the_query_is_first(memory, query, holds, close):
    memory.remember(holds)
    memory.remember(close)
    hits = memory.search(query)
    assert hits[0].record.text == holds
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    assert found(memory, query, 1) == [holds]


def test_any_part_of_any_field_finds_its_record(memory):
    fields = {
        "symptoms": ["it's 5% slower"],
        "root_cause": "a[i] <<= 2",
        "attempts": [{"action": "make -j1", "outcome": "failed", "why": "no -O3"}],
        "tags": ["c++"],
        "related_files": ["src/io/to.rs"],
        "related_symbols": ["Vec::of"],
    }
    memory.record(problem="The tide table is off", conclusion="fact", **fields)
    memory.remember("Unrelated")
    for text in ("it's 5% slower", "a[i] <<= 2", "make -j1", "no -O3", "c++", "src/io/to.rs", "Vec::of"):
        parts = {text[start:end] for start in range(len(text)) for end in range(start + 1, len(text) + 1)}
        for part in filter(str.strip, parts):
            assert "The tide table is off" in found(memory, part), part


def test_a_whole_word_is_found_behind_many_newer_words_that_contain_it(memory):
    memory.remember("Let it be")
    rng = random.Random(0)
    with memory.batch():
        for number in range(150):
            memory.remember(f"Berth {rng.random()} is number {number}")
    assert found(memory, "be", 3)[0] == "Let it be"
    assert len(found(memory, "be", 500)) == 151


def test_filters_hold_however_many_matches_fail_them(memory):
    memory.remember("It is so", tags=["tide"])
    memory.remember("So it is everywhere", scope="global")
    with memory.batch():
        for number in range(100):
            memory.remember(f"Pier {number} is so long")
    assert found(memory, "so", tag="tide") == ["It is so"]
    assert found(memory, "so", scope="global") == ["So it is everywhere"]


def test_edits_and_erasure_reach_the_index(memory, home):
    note = memory.remember("Use ѣѳѵ here")
    memory.remember("Another note")
    memory.edit(note.id, text="Use ѧѫѯ here")
    assert (found(memory, "ѣѳ"), found(memory, "ѧѫ")) == ([], ["Use ѧѫѯ here"])
    memory.erase(note.id)
    assert found(memory, "ѧѫ") == []
    assert [files_holding(home, part) for part in ("ѳѵ", "ѫѯ")] == [[], []]


def test_the_command_takes_an_unknown_option_for_the_query(memory, shop):
    memory.remember("Build with --no-cache")
    memory.remember("The cache is warm")
    hits = hardwon_json(shop, "search", "--no-cache")
    assert hits[0]["text"] == "Build with --no-cache"


def test_a_literal_match_is_highlighted(memory):
    text = memory.remember("Cargo can go").text
    assert [text[start:end] for start, end in spans(text, memory.search("can go")[0].terms)] == ["can go"]


def test_a_word_keeps_its_vowel_signs():
    assert terms("कैश की समस्या") == ["कैश", "की", "समस्या"]
    assert terms("பிழை") != terms("பழை")
    assert terms("كَتَبَ") == terms("كتب")
    assert terms("⚠️Warning") == ["warn"]


@pytest.mark.parametrize(
    ("word", "sentence"),
    [("ข้อมูล", "ฐานข้อมูลล่มตอนเช้า"), ("ทำงาน", "ระบบไม่ทำงานแล้ว"), ("ទិន្នន័យ", "មូលដ្ឋានទិន្នន័យខូច")],
)
def test_a_word_is_found_in_a_script_without_spaces(word, sentence):
    assert set() < set(terms(word)) < set(terms(sentence))
    covered = {at for start, end in spans(sentence, terms(word)) for at in range(start, end)}
    assert "".join(sentence[at] for at in sorted(covered)) == word


def test_what_looks_like_a_filter_is_text_if_a_record_holds_it(memory):
    held = memory.remember("The ingress routes path:/api to kind:decision pods")
    cited = memory.remember("Totals are rounded", kind="decision", files=["cart/total.py"])

    def found(query):
        text, where = memory.sources.for_records(query)
        return [hit.id for hit in memory.search(text, where=where)]

    assert found("path:/api")[0] == found("kind:decision pods")[0] == held.id
    assert found("path:cart/") == found("kind:decision") == [cited.id]


def test_choosing_among_trigrams_changes_no_result(memory, monkeypatch):
    stores.fill(memory, 150)
    index, titles = memory.workspace.local.words, [r.title for r in memory.get_many(memory.browse()[:30])]
    queries = [[title[3:30]] for title in titles] + [title.split()[:3] for title in titles]
    with_all = [list(index.containing(parts, 50)) for parts in queries]
    monkeypatch.setattr("hardwon.db.words._WEIGHED_FROM", 0)
    assert all(with_all) and [list(index.containing(parts, 50)) for parts in queries] == with_all
