"""Finds the statements in a compaction summary, without a model.

dsh writes `##` sections of bullets, Claude Code numbered sections inside `<summary>` after an `<analysis>`,
and Codex whatever Markdown its model likes after a fixed preamble. Narration, code, tables, quoted user messages
and what Hardwon injected are not statements.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from hardwon.text.patterns import any_case, one_of, words
from hardwon.text.safe import FENCE, shorten, without_injections
from hardwon.text.sentences import sentences
from hardwon.text.terms import has_cjk, normalised

NOTE_CHARS = 480
_LABEL_CHARS = 160

# Models indent as they please, so indentation never means code. Only blocks are parsed: their text is kept as written.
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable(["code", "html_block", "lheading", "inline"])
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


class Section(NamedTuple):
    """The kind and weight of a statement that gives no cue of its own."""

    kind: str
    weight: int


# The first match wins. None is a section that only quotes the conversation.
_SECTIONS = [
    (any_case(r"user messages|用户消息"), None),
    (any_case(r"error|pitfall|gotcha|failed|known issue|blocker|错误|踩坑"), Section("pitfall", 3)),
    (any_case(r"primary request|intent|\bgoals?\b|objective|目标"), Section("task", 3)),
    (any_case(r"pending|current work|next|remain|to-?do|待办|下一步"), Section("task", 2)),
    (any_case(r"question|待确认"), Section("question", 2)),
    (any_case(r"context|critical|constraint|preference|important|约束|关键"), Section("fact", 4)),
    (any_case(r"progress|completed|status|summary|进展"), Section("fact", 2)),
    (any_case(r"decision|决定|决策"), Section("decision", 3)),
    (any_case(r"concept|files|problem solving|reference|文件"), Section("fact", 2)),
]
_OUTLINE_WORDS = any_case(
    words(
        """and, of, for, to, the, so, far, key, main, primary, important, critical, current, optional, technical,
        relevant, requests?, intent, goals?, objectives?, concepts?, files?, code, sections?, errors?, fix(?:es)?,
        problem, solving, pending, tasks?, jobs?, work, next, steps?, remain(?:s|ing), to-?do, open, questions?,
        context, continu(?:e|ing), constraints?, user, preferences?, progress, completed, done, status, state,
        summary, hand-?off, checkpoint, decisions?, made, references?, data, notes?, pitfalls?, gotchas?, what"""
    ),
    one_of(
        "目标, 待办, 下一步, 待确认, 约束, 关键, 进展, 决定, 决策, 文件, 错误, 踩坑, 当前, 上下文, 修复, [与和]"
    ),
)
_ORDER = any_case(
    # Not "never fires" or "always failed", which report.
    r"(?:^|[:;.—]\s*|(?<!\()[\"“])(?:never|always|do not|don't)\s+(?!\w+[^s]s\b|\w+[^e]ed\b|been\b|the\b)\w",
    r"^(?:hard )?(?:constraint|rule)s?:",
    r"\buser (?:said|asked|insists?|insisted|requires?) (?:that we |us )?(?:to )?(?:never|always|not to)\b",
    one_of("严禁, 禁止, 不得, 永远不要, 绝不"),
)
_KINDS = {
    "constraint": any_case(
        words(r"must(?! have (?:been|\w+ed)), shall, (?:is|are) (?:forbidden|prohibited|not allowed)"), "必须"
    ),
    "preference": any_case(words("prefer(?:s|red|ence)?, would rather"), "偏好|更喜欢"),
    "question": any_case(words("open questions?, unclear, undecided, tbd"), "[?？]$|待定"),
    "decision": any_case(words("decided, decision, chose, chosen, agreed, opted, settled on"), "决定|选用"),
    "pitfall": any_case(
        words("fails, failed, broke, breaks, crashe[sd], hangs, hung, deadlocks?, flaky"),
        words("(?:did|does) ?n[o']t (?:work|help)"),
        "失败|报错|崩溃",
    ),
}
_FILLER = any_case(
    r"[(\[_*]*"
    + one_of(
        r"""none\b(?! of| is| means), n/a\b, nothing (?:yet|pending|else|of note), 暂无, 无\W*$,
        (?:there (?:is|are|were|was) )?no (?:\w+ )?(?:\w+ )?(?:errors?|tasks?|jobs?|steps?|issues?|blockers?)\b"""
    )
    + "[^`]{0,60}$"
)
_NARRATION = any_case(
    words("let me, let's, i'll, i'm, i'd, i (?:will|am|need|should|was|have been|can now), now, looking at"),
    words("here(?:'s| is| are), below is, in summary, to summari[sz]e, the assistant"),
    words(
        "(?:this|the) (?:conversation|summary|checkpoint|session (?:is|was|began|started)|context (?:was|has))"
    ),
    words("(?:immediately )?(?:before|prior to) this summary, please continue, continue (?:the|from|with)"),
    words("(?:the )?user (?:then )?(?:thanked|greeted|said (?:ok|thanks))"),
    r"(?:ok(?:ay)?|sure|great|alright|done)[,.!]",
    one_of("让我, 好的, 以下是, 接下来我"),
)
_OURS = any_case(r"\[\w{10}\] [\w ]+ · ", FENCE, "recalled from project memory")
_CONCRETE = any_case(
    r"`|\d|\w[./_]\w|(?-i:[a-z][A-Z])",
    words("because, so that, instead of, caused by, only, needs?, requires?, uses?"),
    "因为|需要",
)


class Statement(NamedTuple):
    text: str
    kind: str
    weight: int
    heading: str


def statements(summary: str) -> list[Statement]:
    """In the summary's order, each once."""
    text = _WRAPPING.sub("\n", without_injections(summary.lstrip("\ufeff")))
    tree = SyntaxTreeNode(_MARKDOWN.parse(_NUMBERED_HEADING.sub(r"## \1\n", text)))
    found: dict[str, Statement] = {}
    for heading, context, passage, listed in _passages(tree):
        section = _section(heading)
        whole = listed and len(passage) <= NOTE_CHARS
        for piece in [passage] if whole else sentences(passage):
            if section and len(piece) <= NOTE_CHARS and _is_statement(piece, listed=listed):
                kind = _kind(piece, section.kind)
                weight = max(section.weight, 4 * (kind == "constraint"))
                statement = Statement(context + piece, kind, weight, heading[:60])
                found.setdefault(normalised(statement.text), statement)
    return list(found.values())


def _passages(tree: SyntaxTreeNode) -> Iterator[tuple[str, str, str, bool]]:
    """The heading, what must go before the text, the text, and whether it is a list's item.

    Fences, quotations and tables give none.
    """
    heading = label = ""
    titles: dict[str, str] = {}  # By the tag of their level.
    for node in tree.children:
        if node.type == "heading":
            heading, label = _words(node).strip(": "), ""
            titles = {tag: title for tag, title in titles.items() if tag < node.tag} | {node.tag: heading}
        elif node.type == "paragraph" and (_is_label(_words(node)) or _before_list(node)):
            label = _words(node).strip(":： ")
            heading = label if _names_section(_words(node)) else heading
        elif node.type == "paragraph":
            yield heading, _context(*titles.values(), label), _words(node), False
        elif node.type.endswith("_list"):
            for item in node.children:
                own = _own_words(item)
                if _sublists(item) and _is_label(own) and _names_section(own):
                    under = own.strip(":： ")
                    context = _context(*titles.values(), label, under)
                    yield from (
                        (under, context, text, True) for sub in _sublists(item) for text in _item_texts(sub)
                    )
                else:
                    context = _context(*titles.values(), label)
                    yield from ((heading, context, text, True) for text in _item_texts(item))
            label = ""


def _context(*titles: str) -> str:
    """The titles that may change what a statement means, which is all but those of a summary's usual outline."""
    telling = (title for title in titles if re.search(r"[^\W\d]", re.sub(_OUTLINE_WORDS, "", title)))
    return "".join(f"{shorten(title, _LABEL_CHARS)}: " for title in telling)


def _item_texts(item: SyntaxTreeNode) -> list[str]:
    """An item with its sub-items, which mean little without it: an error and its fix, a file and its role."""
    own, below = _own_words(item), [text for sub in _sublists(item) for text in _item_texts(sub)]
    below = [text for text in below if not _is_filler(text)]
    if not own or not below:
        if len(own.split()) > 5:  # It may have introduced code, but says something too.
            own = own.rstrip(":：")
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


def _section(heading: str) -> Section | None:
    return next((found for cue, found in _SECTIONS if re.search(cue, heading)), Section("fact", 2))


def _names_section(label: str) -> bool:
    return len(label) <= 70 and any(re.search(cue, label) for cue, _ in _SECTIONS)


def _is_filler(text: str) -> bool:
    """A placeholder, or a lead-in to code that is not kept."""
    return text.endswith((":", "：")) or bool(re.match(_FILLER, text))


def _is_statement(text: str, *, listed: bool) -> bool:
    """Prose is mostly narration, so a sentence outside a list also needs a cue or a concrete detail."""
    long_enough = (
        len(text) >= 8 if has_cjk(text) else len(text.split()) >= (3 if re.search(_ORDER, text) else 4)
    )
    if not long_enough or _is_filler(text) or re.match(_NARRATION, text) or re.search(_OURS, text):
        return False
    return listed or _kind(text, "") != "" or bool(re.search(_CONCRETE, text))


def _kind(text: str, default: str) -> str:
    """An error's wording ("must be a string") and a task's are not rules, unless they are put as an order."""
    plain = re.sub(r"`[^`]*`", "code", text)
    if re.search(_ORDER, plain):
        return "constraint"
    if default == "pitfall":
        return default
    cued = (name for name, cue in _KINDS.items() if re.search(cue, plain))
    return next((name for name in cued if default != "task" or name != "pitfall"), default)
