"""Gives a session back a detail that one of its summaries held and a later compaction dropped."""

import math
from collections import Counter
from collections.abc import Sequence

from tinydb.table import Document

from hardwon.db import registry
from hardwon.model.record import Record
from hardwon.recall.everyday import subjects
from hardwon.recall.selection import Selection
from hardwon.text.safe import as_data, one_line
from hardwon.text.terms import has_cjk, terms

_MOST = 2
#: The part of a prompt's subject, weighted by IDF, that a note must hold.
_COVERAGE = 0.55
#: Chinese is indexed by overlapping pairs of characters, of which half straddle two words.
_CJK_COVERAGE = 0.3
_SENT = "session_notes"


def offer(selection: Selection, session: str, prompt: str) -> None:
    """Add the session's dropped notes that the prompt clearly asks for, each once between compactions."""
    store = selection.workspace.local
    notes = store.table(registry.SESSION_NOTES).find(session)
    dropped = [note for note in notes if not note["current"]]
    for note in _asked_for(dropped, prompt) if dropped else ():
        sent = selection.session.said.setdefault(_SENT, [])
        twins = store.numbered(store.catalog.with_text_of(Record(text=note["text"]))).values()
        # Once it has been accepted or rejected as a record, that decision holds for this session too.
        if note.doc_id in sent or any(twin.status != "pending" for twin in twins):
            continue
        line = as_data(one_line(note["text"]))
        if selection.say(f"From an earlier summary of this session, and perhaps out of date: {line}\n"):
            sent.append(note.doc_id)


def _asked_for(notes: Sequence[Document], prompt: str) -> list[Document]:
    """Best first, and the later of two that are equally good."""
    asked = {term for term in terms(prompt) if has_cjk(term) or subjects([term])}
    held = [_terms_held(note["text"], asked) for note in notes]
    counts = Counter(term for found in held for term in found)
    idf = {term: math.log(1 + len(notes) / max(counts[term], 1)) for term in asked}
    least = sum(idf.values()) * (_CJK_COVERAGE if has_cjk(prompt) else _COVERAGE)
    # One word is enough only in a question, and if no other note has it.
    lone = prompt.rstrip().endswith(("?", "？")) and counts.total() == 1
    scores = [(sum(map(idf.__getitem__, found)), n) for n, found in enumerate(held) if len(found) >= 2 - lone]
    return [notes[n] for score, n in sorted(scores, reverse=True)[:_MOST] if score >= least]


def _terms_held(text: str, asked: set[str]) -> set[str]:
    """Stemming is slow, so only the words that could give one of the terms are stemmed."""
    lowered = text.lower().replace("_", "")
    beginnings = [start for term in asked if (start := term[: max(len(term) - 2, 2)]) in lowered]
    chunks = (c for c in text.split() if any(start in c.lower().replace("_", "") for start in beginnings))
    return asked.intersection(terms(" ".join(chunks))) if beginnings else set()
