"""Finds the statements in a compaction summary, without a model.

dsh writes `##` sections of bullets, Claude Code numbered sections inside `<summary>` after an `<analysis>`,
and Codex whatever Markdown its model likes after a fixed preamble.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from hardwon.continuity import cues
from hardwon.continuity.mentions import files_in
from hardwon.text.safe import without_injections
from hardwon.text.sentences import sentences
from hardwon.text.terms import normalised

NOTE_CHARS = 480
_LABEL_CHARS = 160

# Models indent as they please, so indentation never means code.
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["code", "html_block", "lheading"])
_WRAPPING = re.compile(
    r"<analysis>.*?(?:</analysis>|(?=<summary>)|\Z)|</?(?:compacted-)?summary>"
    r"|Another language model started to solve[^\n]*?own analysis:|This is an automatically generated checkpoint[^\n]*",
    re.DOTALL,
)
_NUMBERED_HEADING = re.compile(
    r"^ {0,3}(?:\*\*)?\d{1,2}\. +(?:\*\*)?(Primary Request and Intent|Key Technical Concepts|Files and Code Sections"
    r"|Errors and fixes|Problem Solving|All user messages|Pending Tasks|Current Work|(?:Optional )?Next Steps?"
    r"|Work Completed|Context for Continuing Work)[*:]*(?: +|\r?$)",
    re.IGNORECASE | re.MULTILINE,
)
_BOLD = re.compile(r"(`[^`]*`)|(?<![\w*])\*\*(?=\S)([^*]+)\*\*")
_CHECKBOX = re.compile(r"^\[[ xX]\] ")


class Statement(NamedTuple):
    text: str
    kind: str
    weight: int
    heading: str
    files: tuple[str, ...]


def statements(summary: str, worktree: Path) -> list[Statement]:
    """In the summary's order, each once. Only files that exist in the worktree are cited."""
    text = _WRAPPING.sub("\n", without_injections(summary.lstrip("\ufeff")))
    tree = SyntaxTreeNode(_MARKDOWN.parse(_NUMBERED_HEADING.sub(r"## \1\n", text)))
    found: dict[str, Statement] = {}
    for heading, passage, listed in _passages(tree):
        section = cues.section(heading)
        whole = listed and len(passage) <= NOTE_CHARS
        for piece in [passage] if whole else sentences(passage):
            if section and len(piece) <= NOTE_CHARS and cues.is_statement(piece, listed=listed):
                kind = cues.kind(piece, section.kind)
                weight = max(section.weight, 4 * (kind == "constraint"))
                statement = Statement(piece, kind, weight, heading[:60], files_in(piece, worktree))
                found.setdefault(normalised(piece), statement)
    return list(found.values())


def _passages(tree: SyntaxTreeNode) -> Iterator[tuple[str, str, bool]]:
    """The heading, the text, and whether it is a list's item. Fences, quotations and tables give none."""
    heading = ""
    for node in tree.children:
        if node.type == "heading":
            heading = _words(node).strip(": ")
        elif node.type == "paragraph" and (_is_label(_words(node)) or _before_list(node)):
            heading = _words(node).strip(":： ") if cues.names_section(_words(node)) else heading
        elif node.type == "paragraph":
            yield heading, _words(node), False
        elif node.type.endswith("_list"):
            for item in node.children:
                label = _own_words(item)
                if _sublists(item) and _is_label(label) and cues.names_section(label):
                    under = label.strip(":： ")
                    yield from ((under, text, True) for sub in _sublists(item) for text in _item_texts(sub))
                else:
                    yield from ((heading, text, True) for text in _item_texts(item))


def _item_texts(item: SyntaxTreeNode) -> list[str]:
    """An item with its sub-items, which mean little without it: an error and its fix, a file and its role."""
    own, below = _own_words(item), [text for sub in _sublists(item) for text in _item_texts(sub)]
    below = [text for text in below if not cues.is_filler(text)]
    if not own or not below:
        own = (
            own.rstrip(":：") if len(own.split()) > 5 else own
        )  # It introduced code, but says something too.
        return [own] if own else below
    lead = own + " " if own.endswith((".", "。", ":", "：")) else own + ": "
    joined = lead + "; ".join(text.rstrip(".") for text in below)
    if len(joined) <= NOTE_CHARS:
        return [joined]
    return [lead + text for text in below] if len(own) <= _LABEL_CHARS else [own, *below]


def _sublists(item: SyntaxTreeNode) -> list[SyntaxTreeNode]:
    return [sub for child in item.children if child.type.endswith("_list") for sub in child.children]


def _own_words(item: SyntaxTreeNode) -> str:
    return _CHECKBOX.sub("", " ".join(_words(child) for child in item.children if child.type == "paragraph"))


def _words(node: SyntaxTreeNode) -> str:
    text = " ".join(node.children[0].content.split())
    return _BOLD.sub(lambda match: match[1] or match[2], text)


def _is_label(text: str) -> bool:
    return len(text.split()) <= 5 and len(text) <= 40 and not re.search(r"[`/.。]|[:：].", text)


def _before_list(node: SyntaxTreeNode) -> bool:
    following = node.next_sibling
    return bool(
        following
        and following.type.endswith("_list")
        and len(sentences(_words(node))) == 1
        and _words(node).endswith((":", "："))
    )
