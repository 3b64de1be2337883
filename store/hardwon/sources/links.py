"""Links between passages, symbols and records, by whole names.

None is stored: each is a lookup by name when it is asked for, so an edit leaves nothing to relink.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from hardwon.db.source_index import SourceIndex, name_key
from hardwon.db.store import Store
from hardwon.model.record import Record
from hardwon.model.sources import Entry, SourceFilter
from hardwon.sources.cited_code import is_named, name_parts
from hardwon.sources.grammars import LANGUAGES
from hardwon.text.paths import base_name, same_file
from hardwon.text.terms import STOP_WORDS, file_mark, has_cjk, symbol_mark, terms

_FEW_NAMESAKES = 3
_CANDIDATES = 60
# An everyday word in a sentence; one written as code; a name that is no word, such as `add_item`.
_AS_PROSE, _AS_CODE, _DISTINCTIVE = 1, 2, 3
_KATAKANA = re.compile("[\u30a1-\u30ff]+")
_FILE_ENDING = re.compile(rf"(?:{'|'.join(map(re.escape, (*LANGUAGES, '.md')))})\b")


def symbols_named_in(index: SourceIndex, passage: Entry, limit: int) -> list[Entry]:
    """The least ambiguous first."""
    text = passage.text
    keys = set(re.findall(r"\w+", text)) | set(re.findall(r"\w+(?:-\w+)+", text))
    if has_cjk(text):
        keys |= set(re.findall(r"\w+", text, re.ASCII))
        keys |= {text[at : at + 2] for at, character in enumerate(text) if has_cjk(character)}
    candidates = [symbol for symbol in index.named(keys) if name_key(symbol.name) in keys]
    return _resolve_mentions(text, candidates)[:limit]


def passages_naming(index: SourceIndex, symbol: Entry, limit: int) -> list[Entry]:
    words = terms(symbol.name) or terms(symbol.title)
    found = index.matching("doc", words, SourceFilter(), _CANDIDATES, every=True)
    naming = [passage for passage, _ in found if symbol.name in passage.text]
    namesakes = index.named([name_key(symbol.name)]) if naming else []
    passages: list[Entry] = []
    for passage in naming:
        if len(passages) < limit and symbol in _resolve_mentions(passage.text, namesakes):
            passages.append(passage)
    return passages


def records_citing(store: Store, entry: Entry, limit: int) -> list[Record]:
    """Live records that cite the symbol or, for a passage, its document."""
    mark = symbol_mark(entry.name) if entry.type == "symbol" else file_mark(entry.path)
    candidates = store.holding([mark], _CANDIDATES)
    return [record for record in candidates if record.live and cites(record, entry)][:limit]


def cited_by(index: SourceIndex, record: Record) -> list[Entry]:
    """The symbols that a record cites, then the start of each cited file that holds none of them."""
    keys = [name_key(parts[-1]) for symbol in record.symbols if (parts := name_parts(symbol))]
    entries = [entry for entry in index.named(keys) if cites(record, entry)]
    for path in record.files:
        if not any(same_file(path, entry.path) for entry in entries):
            entries += index.in_file(path, 1)
    return entries


def cites(record: Record, entry: Entry) -> bool:
    in_cited_file = any(same_file(path, entry.path) for path in record.files)
    if entry.type == "doc":
        return in_cited_file
    if not any(is_named(name_parts(symbol), entry.path, entry.title) for symbol in record.symbols):
        return False
    # The anchors know which of several namesakes was meant, as long as it is where it was.
    homes = [path for path, anchor in record.anchors.items() if _holds(anchor, entry.name)]
    return in_cited_file or not homes or entry.path in homes


def _holds(anchor: object, name: str) -> bool:
    symbols = anchor.get("symbols", ()) if isinstance(anchor, dict) else ()
    return any(symbol.rpartition(".")[2] == name for symbol in symbols)


def _resolve_mentions(text: str, symbols: Sequence[Entry]) -> list[Entry]:
    """Those of the symbols that the text names, the least ambiguous first."""
    symbols = list({(symbol.path, symbol.title): symbol for symbol in reversed(symbols)}.values())[::-1]
    namesakes = Counter(symbol.name for symbol in symbols)
    mentions = {name: _mention(text, name, namesakes) for name in namesakes}
    ranked = []
    for symbol in symbols:
        if not (strength := mentions[symbol.name]):
            continue
        owner = symbol.title.rpartition(".")[0].rpartition(".")[2]
        context = _mention(text, owner, ()) + _AS_CODE * (base_name(symbol.path) in text)
        # The plainer the word and the more symbols that share it, the more the text must say which it means.
        if namesakes[symbol.name] > _FEW_NAMESAKES:
            qualified = linked = strength >= _AS_CODE and (
                context >= _AS_CODE or _follows_owner(text, owner, symbol.name)
            )
        else:
            qualified = context > 0
            alone = namesakes[symbol.name] == 1
            linked = qualified or strength + alone + (not owner) >= _DISTINCTIVE
        if linked:
            ranked.append((strength + qualified, qualified, symbol))
    settled = {symbol.name for _, qualified, symbol in ranked if qualified}
    ranked.sort(key=lambda item: -item[0])
    return [symbol for _, qualified, symbol in ranked if qualified or symbol.name not in settled]


def _mention(text: str, name: str, others: Iterable[str]) -> int:
    """How surely the text holds the whole name as a name; 0 if not at all."""
    if has_cjk(name):
        for longer in others:
            text = text.replace(longer, " ") if name in longer and name != longer else text
    strength = 0
    start = text.find(name) if name else -1
    while start >= 0:
        end = start + len(name)
        before, after = text[start - 1 : start], text[end : end + 1]
        in_path = before == "/" or _FILE_ENDING.match(text, end)
        # In code, a name ends where the identifier does, whatever its script.
        in_code = (
            has_cjk(before + name + after) and text.count("`", text.rfind("\n", 0, start) + 1, start) % 2 == 1
        )
        if not in_path and not _joined(before, name[0], in_code) and not _joined(after, name[-1], in_code):
            everyday = name.isalpha() and name[1:] == name[1:].lower() and not has_cjk(name)
            if not everyday:
                return _DISTINCTIVE
            if before in ("`", ".") or after in ("`", "("):
                return _AS_CODE
            strength = _AS_PROSE if len(name) > 2 and name.lower() not in STOP_WORDS else 0
        start = text.find(name, end)
    return strength


def _joined(neighbour: str, edge: str, in_code: bool) -> bool:
    """Whether the character beside a name's edge makes it part of a longer name.

    CJK prose puts no space around a name, so there only a Latin letter, a digit, `_` or more katakana does.
    """
    if not (neighbour.isalnum() or neighbour == "_"):
        return False
    return in_code or not has_cjk(neighbour) or bool(_KATAKANA.fullmatch(neighbour + edge))


def _follows_owner(text: str, owner: str, name: str) -> bool:
    return bool(owner) and any(owner + separator + name in text for separator in (".", "::", "#"))
