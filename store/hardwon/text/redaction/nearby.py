"""Secrets in forms that no other detector knows: a generated value near any word for a credential.

Here the syntax need not bind the value to the word. It goes unless the text says that it is something else.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from hardwon.text.redaction.names import Name, classify, name_around, names_something_else, places
from hardwon.text.redaction.values import (
    Found,
    Look,
    is_code,
    is_hexadecimal,
    is_long_random,
    is_made_of_words,
    is_token,
    is_unmistakable,
    judge,
)

#: How far a value may lie after its word, and before it.
_AFTER, _BEFORE = 120, 50
#: Printable ASCII, less what encloses or separates values.
_RUN = r"[!#-&*+\--;=?-Z^_a-z~]{8,}"
_OWN_NAME = r"(-{0,2}[A-Za-z_][\w.-]{0,60})(?:=(?!=|$)|:)"
_LOGGING_IN = r"(?<![a-z])(?:log|sign)[ _-]?[io]n(?![a-z])|securestring|(?<![a-z])auth(?:enticat|(?![a-z]))"
_PLACE_WORDS = "in|at|on|of|from|by|since|for|after|before|see|than|and|or"
_LINK_WORDS = "is|are|was|be|to|now|with|as|use|try"


def find(text: str, lowered: str, cues: Sequence[str]) -> Iterator[Found]:
    """`lowered` is the text in lower case, and `cues` are the parts of credentials' names that are in it."""
    found = sorted((at, cue) for cue in cues for at in places(lowered, cue))
    for run in re.finditer(_RUN, text):
        first, last = (bisect_left(found, (at,)) for at in (run.start() - _AFTER, run.end() + _BEFORE))
        if first == last or (run[0].isalpha() and len(run[0]) < 12):
            continue
        own = re.match(_OWN_NAME, run[0])
        start = run.start() + (own.end() if own and not is_long_random(own[1], 10) else 0)
        end = start + len(text[start : run.end()].rstrip(".:;"))
        if text.startswith("**", start) and text.endswith("**", start + 2, end):  # In bold.
            start, end = start + 2, end - 2
        if (look := _look(text[start:end])) and not _is_explained(text, start, end):
            for at, cue in found[first:last][:8]:
                name = None if start <= at < end else _credential(text, lowered, at, cue)
                if name and _belongs(text, at, start, end, name, look):
                    yield start, end, name.kind
                    break
    if "\n" in text or "\r" in text:
        yield from _in_columns(text)


def _look(value: str) -> Look:
    """`RANDOM` if it can only be generated. `CHOSEN` if it could also be a hash, an id or a name."""
    look = judge(value) if len(value) >= 8 else Look.NO_VALUE
    if look < Look.CHOSEN or (is_code(value) and look < Look.RANDOM):
        return Look.NO_VALUE
    if re.search(r"(?i)abcdefg|(?:%[a-z]){3}", value):  # An alphabet, or a format.
        return Look.NO_VALUE
    if look == Look.CHOSEN or is_made_of_words(value) or len(value) < 12:
        chosen = is_unmistakable(value) or re.fullmatch(r"(?:[A-Z][a-z]{3,}){1,3}\d+", value)
        return Look.CHOSEN if chosen and not value[-1].isalpha() else Look.NO_VALUE
    if is_hexadecimal(value):
        return Look.CHOSEN if len(value) >= 20 else Look.NO_VALUE
    if re.match(r"[a-z]{1,8}[_-][A-Za-z\d]+$|[a-z]{3,}[_-]|[\w-]+\.[a-z]{2}|//", value):
        return Look.NO_VALUE  # An object's id such as `req_...`, or a file or a host.
    if value.islower() or value.isupper():
        return Look.CHOSEN if value.isalnum() or is_unmistakable(value) else Look.NO_VALUE
    unbroken = any(is_long_random(part, 10) for part in re.split(r"[_./:-]", value[:200]))
    return Look.RANDOM if unbroken or not is_token(value) or "/" not in value else Look.NO_VALUE


def _is_explained(text: str, start: int, end: int) -> bool:
    """Whether it is code, or has a name of its own that is no credential's."""
    before = text[max(start - 70, 0) : start]
    if text.startswith(("(", "[", "<", '":', " = "), end):
        return True
    label = re.search(r"""([A-Za-z][\w.-]*)(["']? ?[=:] ?["'`]?| ["'`(]?)$""", before)
    if not label:
        return False
    if names_something_else(label[1]):
        return True
    assigned = label[2].strip(" \"'`(") and label[2] != ":"  # `bob:...` is a user and a password.
    opens = before[: label.start()].rpartition("\n")[2].strip()[-1:] in "`{"  # A line, a span or an object.
    is_field = assigned and (label[2] != ": " or opens)
    return bool(is_field) and not (
        classify(label[1], "") or re.search(rf"{_LOGGING_IN}|value|default|text|sess", label[1].lower())
    )


def _credential(text: str, lowered: str, at: int, cue: str) -> Name | None:
    """What the word around a cue names, if it is a credential or the act that takes one."""
    if not cue.isascii():
        return classify(cue, "") or Name("key", sure=True)
    start, end = name_around(text, at)
    word_before = lowered[max(start - 24, 0) : start].split()[-1:] or [""]
    if names_something_else(word_before[0], of_a_key=True):
        return None
    name = classify(text[start:end], word_before[0])
    if (not name or not name.sure) and re.search(_LOGGING_IN, lowered[start : end + 3]):
        # What a login "is", is the account's name.
        return None if lowered.startswith("login is ", start) else Name("password", sure=False)
    if lowered[start:end] in ("pass", "tokens", "keys") or (
        not name and lowered.endswith(("pass", "pw"), 0, end)
    ):
        # These have other meanings, so only the very next word can be theirs.
        following = re.match(r"[ =]([!-~]{12,80})", text[end : end + 81])
        return Name("password", sure=False) if following and _look(following[1]) == Look.RANDOM else None
    return name


def _belongs(text: str, at: int, start: int, end: int, name: Name, look: Look) -> bool:
    """Whether the value is the credential that is spoken of at `at`."""
    between = text[at:start] if at < start else text[end:at]
    breaks = len(re.findall(r"\r\n|[\r\n]", between))
    if look == Look.RANDOM:
        return breaks <= 2 * (at < start)
    value = text[start:end]
    if at > start:
        said = re.fullmatch(r"[\"'`]? is (?:the|my|our|your) (?:\w+ ){0,2}", between)
        return bool(said) and name.sure and is_long_random(value)
    if re.search(r"[a-z][.!?] |[。！？]", between):
        return False
    if is_hexadecimal(value):
        if len(value) in (36, 40) and not name.sure and between[:3].lower() in ("key", "sig"):
            return False  # A UUID or a commit.
    elif not is_long_random(value, 12) and name.kind != "password":
        return False
    if breaks:  # It stands alone under its label.
        labelled = re.fullmatch(r"\w+(?:[^\r\n]*[:：])?[\s*]*(?:```\w*\s+)?", between)
        return bool(labelled) and name.sure and text[end : end + 1] in "\r\n"
    # A sentence must lead up to it. Code and commands have no sentence.
    if re.search(rf"\b(?:{_LINK_WORDS}) [\"'`]?$", between):
        return is_long_random(value, 12)
    in_prose = re.search(rf" (?:{_PLACE_WORDS}|{_LINK_WORDS}|the|an?) ", between[4:]) and "(" not in between
    ends = re.match(r"""["'`<]|[ \t]*(?:$|[\r\n|&;\\)]|-)""", text[end : end + 8])
    return bool(ends) and (not in_prose or between.endswith(" / "))


def _in_columns(text: str) -> Iterator[Found]:
    """The cells under a heading such as "Password", in Markdown, CSV or a database's output."""
    columns: dict[int, Name] = {}
    width = 0
    for line in re.finditer(r"[^\r\n]+", text):
        border = next((sign for sign in "|\t," if sign in line[0]), "")
        if not line[0].strip("-+=|: "):  # The rule under the headings.
            continue
        cells = line[0].split(border) if border else []
        columns, position = columns if len(cells) == width else {}, line.start()
        for place, cell in enumerate(cells if columns else ()):
            value = cell.strip(" `\"'")
            if (
                place in columns
                and " " not in value
                and (
                    _look(value)
                    or (
                        columns[place].kind == "password" and judge(value) > Look.PLAIN and not is_code(value)
                    )
                )
            ):
                start = position + cell.index(value)
                yield start, start + len(value), columns[place].kind
            position += len(cell) + 1
        headings = [cell.strip(' *"').rpartition('"')[2] for cell in cells]
        is_header = (
            all(re.fullmatch(r"[\w -]{0,30}", one) for one in headings) and len(set(headings) - {""}) > 1
        )
        if is_header and not columns and not line[0].rstrip().endswith(","):  # Not a list in code.
            width = len(cells)
            named = ((place, classify(one, "")) for place, one in enumerate(headings) if one)
            columns = {place: name for place, name in named if name and name.sure}
