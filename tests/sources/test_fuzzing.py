"""Whatever a file holds, it is read with true citations, or refused with a reason."""

from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon import HardwonError
from hardwon.curation.disagreement import disagreement
from hardwon.curation.similarity import similarity
from hardwon.model.record import Record
from hardwon.sources.architecture import read_rules
from hardwon.sources.cited_code import fingerprint
from hardwon.sources.entries import extract
from hardwon.sources.files import decode
from hardwon.sources.grammars import LANGUAGES
from hardwon.sources.imports import Modules, parse_imports
from hardwon.sources.symbols import parse_symbols
from tests.sources.fuzzing import quick, spliced
from tests.sources.parser import needs_parser
from tests.sources.pdfs import pdf

SAMPLES = sorted(Path(__file__).with_name("samples").glob("*.txt"))
DOCUMENT = (
    "---\ntitle: Locks\ntags: [a, b]\n---\n# One\n\nText.\n\nTwo\n===\n\n```\n# code\n```\n\n## Three\nEnd\n"
)
MARKUP = [
    "\n",
    "\r",
    "\r\n",
    "---\n",
    "+++\n",
    "# ",
    "===\n",
    "```",
    "> ",
    "- ",
    ": ",
    "&a ",
    "*a",
    "!!",
    "? ",
    "{",
    "%",
]
CODE = [
    "\n",
    "{",
    "}",
    "(",
    ")",
    "<",
    ">",
    '"',
    "/*",
    "::",
    ".",
    "*",
    " operator ",
    "\nimport .\n",
    "\nuse a::{};\n",
    "类",
]


@quick
@given(spliced(DOCUMENT, MARKUP), st.sampled_from(["a.md", "a.rst"]))
def test_a_passage_stands_at_the_line_that_it_cites(text, path):
    with suppress(HardwonError):
        entries = extract(path, text.encode()).entries
        lines = decode(text.encode()).split("\n")
        for entry in entries:
            assert entry.text in "\n".join(lines[entry.line - 1 : entry.end_line])
        assert "".join("".join(entry.text for entry in entries).split()) == "".join("".join(lines).split())


@quick
@given(spliced(pdf("One", "Two").decode("latin-1"), ["0", "<<", ">>", " R", "(", "/Count 9", "/Kids []"]))
def test_a_damaged_pdf_is_read_or_refused(text):
    with suppress(HardwonError):
        assert all(entry.page for entry in extract("a.pdf", text.encode("latin-1", "replace")).entries)


@needs_parser
@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)
def test_damaged_code_gives_symbols_within_the_file(sample, tmp_path):
    language = sample.stem
    path = "src/a" + next(suffix for suffix in LANGUAGES if LANGUAGES[suffix] == language)

    @settings(quick, max_examples=25)
    @given(spliced(sample.read_text("utf-8"), CODE))
    def check(text):
        for symbol in parse_symbols(text, language):
            assert 1 <= symbol.line <= symbol.end_line <= text.count("\n") + 1
            assert symbol.name and fingerprint([symbol.node])
        for _, specifier in parse_imports(text, language):
            Modules(tmp_path, [path]).resolve(path, language, specifier)

    check()


@quick
@given(spliced('[[rules]]\nid = "a"\nfrom = ["ui"]\nto = "db"\n', ["\n", "[", "]", "{}", "1", "kind = []\n"]))
def test_rules_are_whole_or_refused(tmp_path, text):
    (tmp_path / "rules.toml").write_bytes(text.encode())
    with suppress(HardwonError):
        assert all(rule.importers and rule.forbidden for rule in read_rules(tmp_path / "rules.toml"))


@quick
@given(
    spliced('lock status:current path:"a b"', ['"', "*", "[", "kind:", "path:", ",", "(", "::", " OR ", "锁"])
)
def test_any_query_can_be_typed(folder, memory, query):
    folder.write("a b.md", "# Lock")
    memory.sources.notice(["a b.md"])
    assert {hit.entry.path for hit in memory.sources.search(query, typing=True).hits} <= {"a b.md"}


claims = spliced(
    "Never retry after 30 s with `pnpm`", [" not ", "1,000", "v2.", "不", "三次", "--", "`", "\n"]
)


@quick
@given(claims, claims)
def test_two_claims_disagree_or_not_whichever_comes_first(ours, theirs):
    one, other = Record(kind="fact", text=ours), Record(kind="fact", text=theirs)
    assert bool(disagreement(one, other)) == bool(disagreement(other, one))
    assert 0 <= similarity(one, other) == similarity(other, one) <= 1
    assert not disagreement(one, one)
