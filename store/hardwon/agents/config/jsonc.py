"""Edits JSON that may have comments, changing only the text of the values that change."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

_STRING_OR_COMMENT = re.compile(r'"(?:[^"\\]|\\.)*"|(//[^\n]*|/\*.*?\*/)', re.DOTALL)
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()


class _Member(NamedTuple):
    """An entry's offsets: after the comma before it, its start, its value's span, and the next comma."""

    key: str | None
    value: Any
    lead: int
    start: int
    value_start: int
    end: int
    tail: int


def loads(text: str) -> Any:
    return json.loads(_without_comments(text))


def loads_loosely(text: str) -> Any:
    """For reading only: a comma may also follow the last entry."""
    bare = re.sub(r'("(?:[^"\\]|\\.)*")|,(?=\s*[]}])', lambda found: found[1] or " ", _without_comments(text))
    return json.loads(bare) if bare.strip() else {}


def rewritten(text: str, value: Any) -> str:
    """`text`, made to hold `value`. Surviving entries keep their order, and new ones go last."""
    source = _Source(text)
    start = source.skip(0)
    end = _DECODER.raw_decode(source.bare, start)[1]
    return text[:start] + source.render(start, value, depth=0) + text[end:]


def _without_comments(text: str) -> str:
    """Blank the comments out, so that offsets and line numbers stay as they are."""
    return _STRING_OR_COMMENT.sub(
        lambda found: re.sub(r"[^\n]", " ", found[1]) if found[1] else found[0], text
    )


class _Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self.bare = _without_comments(text)
        indented = re.search(r'(?m)^([ \t]+)"', self.bare)
        self.indent = indented[1] if indented else "  "

    def skip(self, offset: int) -> int:
        space = _SPACE.match(self.bare, offset)
        return space.end() if space else offset

    def render(self, start: int, new: Any, depth: int) -> str:
        old, end = _DECODER.raw_decode(self.bare, start)
        if old == new:
            return self.text[start:end]
        if type(old) is not type(new) or not isinstance(new, dict | list):
            return self._dumped(new, depth)
        members = self._members(start)
        last = members[-1].end if members else start + 1
        closing = self.text[last : end - 1]
        kept, added = _matched(members, new)

        # Each piece is an entry, which needs a comma before the next one, or only comments.
        pieces: list[tuple[str, bool]] = []
        for index, member in enumerate(members):
            after = self.text[member.end : member.tail] if member is not members[-1] else ""
            if index in kept:
                rendered = self.render(member.value_start, kept[index], depth + 1)
                pieces.append((self.text[member.lead : member.value_start] + rendered + after, True))
            else:
                pieces.append(((self.text[member.lead : member.start] + after).rstrip(), False))
        pieces.append((closing.rstrip(), False))
        margin = "\n" + self.indent * (depth + 1)
        for key, item in added:
            entry = _line(item) if key is None else f"{_line(key)}: {self._dumped(item, depth + 1)}"
            pieces.append((margin + entry, True))

        padding = closing[len(closing.rstrip()) :]
        if added and not members and "\n" not in padding:
            padding = "\n" + self.indent * depth
        body = _joined([*pieces, (padding, False)])
        return self.text[start] + (body if body.strip() else "") + self.text[end - 1]

    def _members(self, start: int) -> list[_Member]:
        members: list[_Member] = []
        lead = start + 1
        while self.bare[first := self.skip(lead)] not in "]}":
            key, value_start = None, first
            if self.bare[start] == "{":
                key, key_end = _DECODER.raw_decode(self.bare, first)
                value_start = self.skip(self.skip(key_end) + 1)
            value, end = _DECODER.raw_decode(self.bare, value_start)
            tail = self.skip(end)
            members.append(_Member(key, value, lead, first, value_start, end, tail))
            lead = tail + (self.bare[tail] == ",")
        return members

    def _dumped(self, value: Any, depth: int) -> str:
        """A line for each key, and for each object in a list, so that the diff stays short."""
        if isinstance(value, dict) and value:
            entries = [f"{_line(key)}: {self._dumped(item, depth + 1)}" for key, item in value.items()]
        elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
            entries = [_line(item) for item in value]
        else:
            return _line(value)
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        margin = "\n" + self.indent * depth
        return opening + ",".join(margin + self.indent + entry for entry in entries) + margin + closing


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _matched(members: list[_Member], new: Any) -> tuple[dict[int, Any], list[tuple[str | None, Any]]]:
    """The new value of each member that stays, by its position, and the entries to add."""
    if isinstance(new, dict):
        present = {member.key for member in members}
        kept = {index: new[member.key] for index, member in enumerate(members) if member.key in new}
        return kept, [(key, item) for key, item in new.items() if key not in present]
    if len(members) == len(new):
        return dict(enumerate(new)), []
    kept = {}
    for index, member in enumerate(members):
        if len(kept) < len(new) and member.value == new[len(kept)]:
            kept[index] = member.value
    return kept, [(None, item) for item in new[len(kept) :]]


def _joined(pieces: list[tuple[str, bool]]) -> str:
    entries_left = sum(is_entry for _, is_entry in pieces)
    body, in_comment = "", False
    for text, is_entry in pieces:
        if in_comment and not text.lstrip(" \t").startswith("\n") and text:
            body += "\n"
        entries_left -= is_entry
        body += text + ("," if is_entry and entries_left else "")
        if text:
            in_comment = not is_entry and "//" in text.rpartition("\n")[2]
    return body + ("\n" if in_comment else "")
