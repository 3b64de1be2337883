"""Searches the history by words, and picks the part of each entry that matched."""

import re

from hardwon.db.history import HistoryFile
from hardwon.errors import HardwonError
from hardwon.model.history import KINDS, Entry, HistoryHit
from hardwon.text.safe import one_line, shorten, well_formed
from hardwon.text.terms import STOP_WORDS

_QUERY_CHARS, _MOST_PHRASES, _EXCERPT_CHARS, _LOOSE_HITS = 2_000, 24, 240, 200
#: A word is taken to be in a text if this many of its first letters are, which stands in for stemming.
_STEM_CHARS = 5


def search(past: HistoryFile, query: str, limit: int, kind: str) -> list[HistoryHit]:
    """The entries with all the query's words or, if there are none, with over half. Quotes make a phrase."""
    if kind and kind not in KINDS:
        raise HardwonError(f"kind must be one of {', '.join(KINDS)}, not {repr(kind)[:40]}.")
    typed = re.findall(r'"[^"]+"|\S+', well_formed(query[:_QUERY_CHARS]).replace("\0", " ").lower())
    phrases = [
        phrase.strip("\"'`?!.,;:()") for phrase in dict.fromkeys(typed) if re.search(r"[^\W_]", phrase)
    ]
    phrases = ([phrase for phrase in phrases if phrase not in STOP_WORDS] or phrases)[:_MOST_PHRASES]
    if not phrases or limit < 1:
        return []
    marks = [phrase[:_STEM_CHARS] if phrase.isalpha() else phrase for phrase in phrases]
    found = past.matching(phrases, "AND", kind, min(limit, 1 << 30))
    if not found and len(phrases) > 2:
        loose = past.matching(phrases, "OR", kind, _LOOSE_HITS)
        found = [hit for hit in loose if _held(marks, hit[0].all_text) * 2 > len(marks)][:limit]
    return [HistoryHit(entry, _excerpt(entry, marks), times, sessions) for entry, times, sessions in found]


def _held(marks: list[str], text: str) -> int:
    text = text.lower()
    return sum(mark in text for mark in marks)


def _excerpt(entry: Entry, marks: list[str]) -> str:
    """The line that holds most of the query, after the command, call or commit subject that it belongs to."""
    first, *rest = (entry.call + "\n" + entry.text if entry.call else entry.all_text).strip().split("\n")
    lines = [line for line in rest if line.strip() and line != entry.commit[:10]]
    if entry.kind not in ("command", "rejection", "commit"):
        return _around(max([first, *lines], key=lambda line: _held(marks, line)), marks, _EXCERPT_CHARS)
    best = max(lines, key=lambda line: _held(marks, line), default="")
    if not (best and (entry.failed or entry.call or _held(marks, best))):
        return _around(first, marks, _EXCERPT_CHARS)
    opening = _around(first, marks, _EXCERPT_CHARS // 3)
    return f"{opening} → {_around(best, marks, _EXCERPT_CHARS - len(opening))}"


def _around(line: str, marks: list[str], most: int) -> str:
    line = one_line(line)
    start = min((at for mark in marks if (at := line.lower().find(mark)) >= 0), default=0)
    if len(line) <= most or start < most // 2:
        return shorten(line, most)
    return shorten("…" + line[line.rfind(" ", start - 40, start) + 1 or start :], most)
