"""What an erased record may have left in other texts: its passages, its secrets and its own words."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from hardwon.db.words import all_text, profile
from hardwon.db.workspace import Workspace
from hardwon.model.record import Record
from hardwon.project import git
from hardwon.text.common_words import is_common
from hardwon.text.redaction import find_secrets
from hardwon.text.redaction.values import is_made_of_words, judge, looks_random
from hardwon.text.sentences import sentences
from hardwon.text.terms import has_cjk, literal_form, terms

#: A shorter title, field or run of words is too common a string to count as a quotation.
_TITLE_CHARS, _FIELD_WORDS, _RUN_WORDS = 12, 5, 8
_RARE_WORD_CHARS = 5
_SHORTEST_SECRET = 4
_HOLDERS = 200
_PIECE = re.compile(r"[A-Za-z0-9][A-Za-z0-9_+/!@#$%^&*~-]*")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SEGMENT = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
#: Wider than redaction dares to be, since the person has chosen to be rid of this record.
_NAMED_VALUE = re.compile(
    r"(?:(?<![a-z])(?:pass(?:word|wd|code|phrase)|phrase|pwd|secret|token|login|credential|(?P<pin>pin)"
    r"|(?:api|access|licen[cs]e|recovery|backup|door|alarm|wi-?fi|auth\w*)[ _-]?(?:key|code))s?(?![a-z])"
    r"|密码|口令|密钥)"
    r"(?=(?:[^.\n]{0,40}?(?:\b(?:is|was|to)\b|[:=是为：]))?\s*(?:now\s+)?['\"`]?(?P<value>[!-~]{4,200}))",
    re.IGNORECASE,
)
#: An everyday word counts where it is said outright to be the password, unless it describes one.
_PLAIN_PASSWORD = re.compile(
    r"(?i)\bpass(?:word|phrase|code)(?: (?:for|of|on|to)(?: [\w-]+){1,3}?)?(?: is(?: now)?|:) ([a-z]{6,})\b(?!-)"
)
_DESCRIBES = re.compile(
    r"(?i)\w+(?:ed|ing|ly|ble|ive|ory|al|ent|en|less)|correct|strong|secure|simple|public|random|always|longer|unique"
)
#: That of a card, an account or a telephone, and not a date or a time in milliseconds.
_LONG_NUMBER = re.compile(
    r"(?<![\w.:/-])(?!\d{4}-\d\d-\d\d\b|1\d{12}\b)(?:\d{3,6}(?:[ -]\d{2,7}){1,6}|\d{12,19})(?![\w:/-]|\.\d)"
)


class Traces(NamedTuple):
    passages: set[str]
    secrets: set[str]
    #: The index terms that no remaining record holds.
    words: set[str]


def of(workspace: Workspace, revisions: Sequence[Record]) -> Traces:
    """The traces of records that have been removed from their stores, or are about to be."""
    words = {term for r in revisions for term in (*profile(r).distinct(), *terms(r.change.reason))}
    for store in workspace.stores:
        words -= store.words.frequencies(words).keys()
    ids, rare = {revision.id for revision in revisions}, set(filter(is_rare, words))
    titles = {revision.title for revision in revisions}
    passages = {title for title in titles if len(title) >= _TITLE_CHARS or _length(title) >= _FIELD_WORDS}
    passages |= {title for title in titles if not rare.isdisjoint(terms(title))}
    fields = {part for revision in revisions for part in _fields(revision)}
    for field in fields:
        quotable = _length(field) >= _FIELD_WORDS or (
            _length(field) > 1 and not rare.isdisjoint(terms(field))
        )
        # A field that another record has word for word, such as a usual check, is not this one's own.
        if field in titles or (
            quotable and not any(field in _fields(r) for r in holders(workspace, field) if r.id not in ids)
        ):
            passages.update([field] if quotable else [], _parts(field))
    texts = [*fields, *(text for r in revisions for text in (r.change.reason, *r.cited()))]
    secrets = {secret for text in texts for secret in secrets_in(text)}
    secrets |= {kept for revision in revisions for kept in revision.unredacted}
    secrets -= workspace.get_many(secrets).keys() | ids
    return Traces(passages, {secret for secret in secrets if not _is_commit(workspace, secret)}, words)


def holders(workspace: Workspace, phrase: str) -> list[Record]:
    """The newest records that have a phrase's longest words, in any order."""
    parts = sorted(set(re.findall(r"\w+", literal_form(phrase))), key=len)[-6:]
    found = ((store, store.words.containing(parts, _HOLDERS)) for store in workspace.stores if parts)
    return [record for store, docs in found for record in store.numbered(islice(docs, _HOLDERS)).values()]


def is_rare(term: str) -> bool:
    """Whether a word alone says something of the text that it came from, as a name does."""
    return len(term) >= _RARE_WORD_CHARS and not is_common(term)


def secrets_in(text: str) -> Iterator[str]:
    """Strings that may be secrets, including those that redaction let through."""
    found = (text[secret.start : secret.end] for secret in find_secrets(text))
    yield from (secret for secret in found if len(secret) >= _SHORTEST_SECRET)
    for match in _NAMED_VALUE.finditer(text):
        if _may_be_password(value := match["value"].strip("'\"`.,;:()"), pin=bool(match["pin"])):
            yield value
    for match in _PLAIN_PASSWORD.finditer(text):
        if judge(match[1]) and not _DESCRIBES.fullmatch(match[1]):
            yield match[1]
    for number in _LONG_NUMBER.findall(text):
        if len(digits := re.sub(r"\D", "", number)) >= 9:
            yield from (number, digits)
    for match in _PIECE.finditer(text):
        piece, before = match[0], text[max(match.start() - 12, 0) : match.start()]
        if re.fullmatch(r"[0-9a-f]{7,40}", piece) and (
            len(piece) <= 12 or re.search(r"(?i)\b(?:commit|revert|sha|rev)\w*\W*$", before)
        ):
            continue
        runs = re.findall(r"[A-Za-z0-9]+", piece)
        random = list(filter(_is_random, runs))
        yield from random
        scrambled = random or (len(piece) >= 16 and sum(map(_jumps, runs)) >= 4)
        yield from _UUID.findall(piece)
        decorated = len(piece) >= 8 and re.search(r"[A-Za-z]\d+[!$%&*]|[A-Za-z][!$&*]\d", piece)
        if decorated or (scrambled and not any(len(run) > 3 and is_common(run) for run in runs)):
            yield piece


def _is_random(run: str) -> bool:
    """Short hexadecimal is how commits and ids are abbreviated, and `secp256k1` is a name."""
    if len(run) < 8 or re.fullmatch(r"[0-9a-f]{,12}", run):
        return False
    if run.isalpha() and len(run) >= 12 and looks_random(run) and not is_made_of_words(run):
        return True
    return _jumps(run) >= (4 if len(run) < 12 else 3)


def _may_be_password(value: str, *, pin: bool) -> bool:
    if re.search(
        r"^[-$<{\[]|^\.{0,2}/|://|\w/\w+[/.]|\w\.[a-z]{1,4}$|\w\(|^[A-Z]+(?:_[A-Z]+)+$", value
    ) or is_common(value):
        return False  # An option, a variable, a path, a call or a word.
    if value.isdigit():
        return len(value) >= (4 if pin else 6)
    if re.search(r"\d", value):
        return len(value) >= 6 and bool(re.search(r"[A-Za-z]", value))
    segments = _SEGMENT.findall(value)
    return len(value) >= 8 and (value.count("-") >= 3 or not all(map(is_common, segments)))


def _jumps(run: str) -> int:
    """How often it changes between letters and digits, or in case other than between two words."""
    segments = _SEGMENT.findall(run)
    words = [not segment.isdigit() and len(segment) > 1 and is_common(segment) for segment in segments]
    return sum(not (first or second) for first, second in pairwise(words))


def _is_commit(workspace: Workspace, text: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-f]{7,64}", text)) and (
        git.run(workspace.worktree, "cat-file", "-t", text) == "commit\n"
    )


def _fields(record: Record) -> set[str]:
    return set(all_text(record)).difference(record.cited())


def _parts(field: str) -> Iterable[str]:
    """Its sentences and its runs of words, for a quotation of only a part."""
    words = field.split()
    yield from (sentence for sentence in sentences(field) if _length(sentence) >= _FIELD_WORDS)
    yield from (" ".join(words[start : start + _RUN_WORDS]) for start in range(len(words) - _RUN_WORDS + 1))


def _length(text: str) -> int:
    """In words, of which two CJK characters make one."""
    return len(text.split()) + (sum(map(has_cjk, text)) // 2 if has_cjk(text) else 0)
