"""Splits Markdown into passages that keep their meaning when each is read alone.

What governs a passage is decided by structure: every heading, tag, label and lead-in above it.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from hardwon.importing.formats.blocks import ENDS_IN_COLON, MARKER, Block, is_label, read_blocks
from hardwon.records.drafting import FIELD_CHARS
from hardwon.sources.catalogue import read_card
from hardwon.text.safe import shorten
from hardwon.text.sentences import sentences

#: The most context that goes before a passage. A brief and a row of a list show about twice as much.
_PREFIX_CHARS = 80
#: How far back the paragraphs before a list count as its lead-in. The last one always does.
_LEAD_IN_CHARS = 1000
#: How many lead-ins or notices are carried on, so that a run of them does not grow without end.
_MOST_CARRIED = 4
#: A line in bold is a heading below all six of Markdown's.
_TITLE_LEVEL = 7
#: It chooses which part of a long context is shown first. No heading or lead-in depends on it to be kept.
NEGATION = re.compile(
    r"(?i)\b(?:never|no|not|none|cannot|[a-z]{2,6}n['’]t|don['’]?ts?|avoid\w*|forbid\w*|prohibit\w*|ban(?:ned)?"
    r"|disallow\w*|anti-?patterns?|bad|wrong|mistakes|deprecated|refrain|off.limits)\b|禁|不|勿|避免|❌|🚫"
)
_REFERS_AHEAD = re.compile(r"(?i)\b(?:follow(?:s|ing)|below|these)\b|以下|下列|如下")
_REFERS_BACK = re.compile(
    r"(?i)\b(?:above|these|those|of them)\b|^\W*(?:they|this(?! (?:project|repo))|that|such|both|all|each|doing)\b"
    r"|以上|上述|这些"
)
#: A label that adds to the list before it, and has no subject of its own.
_GOES_ON = re.compile(
    r"(?i)\W*(?:(?:also|and|or|nor|then|next|plus|finally|lastly|after\w*|additional\w*|in addition|further\w*"
    r"|more\w*|likewise|similarly|same|others?|continued)\b|还有|以及|然后|另外|接着|最后)"
    r"|.*\b(?:too|as well|either)\W*$"
)
_ABOUT_ITS_SECTION = re.compile(
    r"(?i)\b(?:this (?:whole |entire )?(?:section|chapter|part)|(?:everything|nothing|anything) here)\b|本[节章]"
)


class Passage(NamedTuple):
    line: int
    text: str
    #: The headings and tags that it stands under, outermost first.
    headings: tuple[str, ...] = ()
    #: The labels and paragraphs that introduce it, in their order.
    lead_ins: tuple[str, ...] = ()
    #: What it is, such as "a comment", if it is nothing to make a record of.
    omitted: str = ""

    def in_context(self) -> str:
        """Its text after all that governs it. Of a long context an excerpt goes first, and the whole of it last."""
        headings = [" > ".join(heading.rstrip(":： ") for heading in self.headings)] if self.headings else []
        context = _joined([*headings, *(" ".join(lead_in.split()) for lead_in in self.lead_ins)])
        if not context:
            return self.text
        gap = "\n" if MARKER.match(self.text) or self.text.startswith(("```", "~~~", ">")) else " "
        if len(context) <= _PREFIX_CHARS:
            return f"{context}{gap}{self.text}"
        return f"{self._excerpt()}{gap}{self.text}\n\nContext: {context}"

    def _excerpt(self) -> str:
        """Negations come first, then the sentence that introduces it, then the nearest headings."""
        prose = [sentence for text in self.lead_ins for sentence in sentences(" ".join(text.split()))]
        parts = [*self.headings, *prose]
        backwards = range(len(parts))[::-1]
        negations = [at for at in backwards if NEGATION.search(parts[at])]
        # A short negation, such as a heading, is surer to be about the passage than one deep in a sentence.
        negations.sort(key=lambda at: len(parts[at]) > _PREFIX_CHARS // 2 and at != backwards[0])
        room, chosen = _PREFIX_CHARS, dict[int, str]()
        for at in dict.fromkeys([*negations, backwards[0], *range(len(self.headings))[::-1], *backwards]):
            needed = at in negations[:2] or at == backwards[0]
            if len(parts[at]) <= room or (needed and room >= 20):
                share = room * 2 // 3 if not chosen and len(parts) > 1 else room
                chosen[at] = _abridged(parts[at], share)
                room -= len(chosen[at]) + 2
        return _joined([chosen[at] for at in sorted(chosen)])

    def bare_texts(self) -> list[str]:
        """The texts that it was stored as when only its nearest heading or lead-in was kept."""
        heading = [f"{heading.rstrip(':')}:" for heading in self.headings[-1:]]
        contexts = [[], heading, [*self.lead_ins[-1:]], [*heading, *self.lead_ins[-1:]]]
        return list(dict.fromkeys(" ".join([*context, self.text]) for context in contexts))


def split_front_matter(text: str) -> tuple[str, str]:
    """The front matter with its fences, and the text with blank lines in its place."""
    lines, count = text.split("\n"), read_card("", text).front_matter_lines
    return "\n".join(lines[:count]), "\n".join([""] * count + lines[count:])


def passages(text: str) -> Iterator[Passage]:
    """Each paragraph, bullet and row of a table, and each numbered list as a whole. Every word is in one."""
    blocks: list[Block] = []
    for block in read_blocks(text):
        if block.kind == "omitted":
            yield Passage(block.line, block.text, omitted=block.detail)
        elif (
            block.kind == "code"
            and blocks
            and blocks[-1].kind in ("prose", "example")
            and _fits(blocks[-1], block)
        ):
            prose = blocks[-1]
            blocks[-1] = Block(
                "example", prose.line, f"{prose.text}\n{block.text}", 0, prose.detail or prose.text
            )
        else:
            blocks.append(block)
    yield from _Outline(blocks).passages()


def _fits(first: Block, second: Block) -> bool:
    return len(first.text) + len(second.text) < FIELD_CHARS // 2


def _joined(parts: Sequence[str]) -> str:
    return " ".join(part if re.search(r"[:：.。!！?？…][*_]*\Z", part) else f"{part}:" for part in parts)


def _abridged(text: str, limit: int) -> str:
    """At most `limit` characters: from its negation on, or else both of its ends."""
    if len(text) <= limit:
        return text
    if found := NEGATION.search(text):
        start = text.rfind(" ", 0, max(found.start() - 10, 0)) + 1
        start = start if found.start() - start < limit // 2 else found.start()
        return shorten(f"…{text[start:]}" if start else text, limit)
    return shorten(text, limit // 2) + text[-(limit // 2) :].split(" ", 1)[-1]


_END = Block("close", 0, "")


class _Section(NamedTuple):
    """A heading, a title in bold or a tag that is open."""

    title: str
    level: int = 0
    tag: str = ""
    #: The paragraphs that introduce its subsections.
    intro: tuple[str, ...] = ()
    #: The paragraphs that speak of the whole of it.
    notices: tuple[str, ...] = ()


class _Outline:
    """Walks the blocks, and keeps track of what governs the current one."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self._blocks = [*blocks, _END]
        self._sections = [_Section("")]
        #: The paragraphs since the last heading, or since the list before this one.
        self._paragraphs: list[str] = []
        #: What governs the current list: its paragraphs, and one after it that refers back to it.
        self._lead_ins: list[str] | None = None
        #: The last bullet of the list that ended in a colon and had nothing nested in it.
        self._bullet_label = ""
        #: Each heading and lead-in, as the passage that it becomes if it turns out to govern nothing.
        self._context: list[Passage] = []

    def passages(self) -> list[Passage]:
        found = list(self._walk())
        used = {text for p in found if not p.omitted for text in (*p.headings, *p.lead_ins)}
        for passage in reversed(self._context):
            if passage.text and passage.text not in used:
                found.append(passage)
                used.update(() if passage.omitted else (*passage.headings, *passage.lead_ins))
        return sorted(found, key=lambda passage: passage.line)

    def _walk(self) -> Iterator[Passage]:
        for at, (block, following) in enumerate(pairwise(self._blocks)):
            match block.kind:
                case "title" if following.kind in ("item", "link", "prose", "example", "code"):
                    self._open(block._replace(text=_unadorned(block.text), level=_TITLE_LEVEL))
                case "heading" | "open":
                    self._open(block)
                case "close" | "break":
                    self._close(block.detail)
                case "title" | "prose" | "example":
                    yield from self._paragraph(block, following)
                case _:
                    yield from self._item(at)

    def _open(self, block: Block) -> None:
        innermost = self._sections[-1]
        if self._lead_ins is None:
            # What stands under a file's own title is mostly about the file, and governs nothing.
            nested = innermost.level > 1 or bool(innermost.tag)
            self._introduce([p for p in self._recent() if nested or _introduces(p) or NEGATION.search(p)])
        while block.level and self._sections[-1].level >= block.level:
            self._sections.pop()
        is_rule = len(block.text.split()) > 2 or NEGATION.search(block.text)
        omitted = "" if is_rule and block.level > 1 else "a heading with nothing under it"
        self._context.append(self._passage(block, [])._replace(omitted=omitted))
        self._sections.append(_Section(_bounded(block.text), block.level, block.detail))
        self._start_afresh()

    def _close(self, tag: str) -> None:
        """Close a tag, or with none, what a thematic break ends."""
        if opened := [at for at, section in enumerate(self._sections) if tag and section.tag == tag]:
            del self._sections[opened[-1] :]
        elif self._sections[-1].level == _TITLE_LEVEL:
            self._sections.pop()
        elif self._lead_ins is None:
            return  # A break between a lead-in and its list does not part them.
        self._start_afresh()

    def _paragraph(self, block: Block, following: Block) -> Iterator[Passage]:
        if self._lead_ins is not None and _continues(block, following):
            self._lead_ins, self._bullet_label = [*self._lead_ins[:_MOST_CARRIED], _bounded(block.text)], ""
            self._context.append(self._passage(block, []))
            return
        opens_section = self._lead_ins is None and not self._paragraphs
        if self._lead_ins is not None:
            # A title with a list directly under it is that list's alone.
            if self._sections[-1].level == _TITLE_LEVEL and not self._paragraphs:
                self._sections.pop()
            self._start_afresh()
        prose, earlier = block.detail or block.text, self._recent()
        if is_label(prose) and earlier and _introduces(earlier[-1]) and following.kind == "item":
            # Two lead-ins in a row: the first is also for the lists after this.
            self._introduce(earlier[-1:])
            self._paragraphs.pop()
        absorbed = following.kind == "item" or ENDS_IN_COLON.search(prose)
        passage = self._passage(block, _last_introduction(earlier))
        if block.kind == "example" or not absorbed:
            yield passage
        else:
            self._context.append(passage)
        section = self._sections[-1]
        # Under a file's own title, a quotation is mostly a description of the project.
        callout = opens_section and prose.startswith(">") and (section.level > 1 or NEGATION.search(prose))
        if callout or _ABOUT_ITS_SECTION.search(prose):
            notices = (*section.notices, _bounded(prose.lstrip("> ")))
            self._sections[-1] = section._replace(notices=notices[:_MOST_CARRIED])
        # The label of an example ends where the next label begins.
        elif not (block.kind == "example" and is_label(following.detail or following.text)):
            self._paragraphs.append(prose)

    def _item(self, at: int) -> Iterator[Passage]:
        block, following = self._blocks[at : at + 2]
        if self._lead_ins is None:
            self._lead_ins = [*self._afterword(at), *self._recent()]
        if block.kind == "link":
            if block.text:
                yield Passage(block.line, block.text, omitted="only a link")
        elif "\n" not in block.text and ENDS_IN_COLON.search(block.text) and following.kind == "item":
            self._context.append(self._passage(block, self._lead_ins))
            self._bullet_label = _bounded(block.text)
        else:
            yield self._passage(block, [*self._lead_ins, self._bullet_label])

    def _afterword(self, at: int) -> list[str]:
        while self._blocks[at].kind in ("item", "link", "code"):
            at += 1
        block = self._blocks[at]
        about_next = block.kind != "prose" or self._blocks[at + 1].kind == "item"
        return (
            [_bounded(block.text)]
            if not about_next and _REFERS_BACK.search(block.text[:_LEAD_IN_CHARS])
            else []
        )

    def _passage(self, block: Block, lead_ins: Sequence[str]) -> Passage:
        intros = (text for section in self._sections for text in (*section.notices, *section.intro))
        headings = tuple(section.title for section in self._sections if section.title)
        return Passage(
            block.line, block.text, headings, tuple(dict.fromkeys(filter(None, (*intros, *lead_ins))))
        )

    def _recent(self) -> list[str]:
        """The last paragraphs that fit the limit, and at least one."""
        recent: list[str] = []
        for text in reversed(self._paragraphs):
            if recent and sum(map(len, recent)) + len(text) > _LEAD_IN_CHARS:
                break
            recent.insert(0, _bounded(text))
        return recent

    def _introduce(self, paragraphs: Sequence[str]) -> None:
        if paragraphs:
            self._sections[-1] = self._sections[-1]._replace(intro=tuple(paragraphs))

    def _start_afresh(self) -> None:
        self._paragraphs, self._lead_ins, self._bullet_label = [], None, ""


def _continues(block: Block, following: Block) -> bool:
    """Whether the list after this paragraph is more of the list before it."""
    counts_on = re.match(r"(?![01][.)])\d+[.)]\s", following.text)
    return (
        block.kind != "example" and following.kind == "item" and bool(counts_on or _GOES_ON.match(block.text))
    )


def _introduces(text: str) -> bool:
    return is_label(text) or bool(_REFERS_AHEAD.search(text))


def _last_introduction(paragraphs: Sequence[str]) -> list[str]:
    """The last run of paragraphs that introduce something."""
    runs = [list(run) for introduces, run in groupby(paragraphs, _introduces) if introduces]
    return runs[-1] if runs else []


def _bounded(context: str) -> str:
    """Only the two ends of a context that is too long to repeat. The whole of it is then a passage too."""
    half = _LEAD_IN_CHARS // 2
    return context if len(context) <= _LEAD_IN_CHARS else f"{shorten(context, half)} {context[-half:]}"


def _unadorned(title: str) -> str:
    return re.sub(r"\*\*|^__|__(?=:?$)|</?(?:details|summary)[^<>]*>", "", title).strip()
