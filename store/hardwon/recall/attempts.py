"""Whether a shell command repeats an attempt that a record lists as failed."""

import re
from collections.abc import Iterator
from itertools import pairwise

from hardwon.db.workspace import Workspace
from hardwon.model.record import Record
from hardwon.text import shell
from hardwon.text.terms import terms

_ACTIONS_CHECKED = 8
_RECORDS_READ = 200
_TERMS_LOOKED_UP = 12
_CODE = r"`([^`]+)`"
#: An attempt is told first. What comes after one of these is its outcome, or what to do about it.
_TURN = (
    r"[;(—；（，。]|[.:,](?=\s)(?!\s+(?:and |or |then )?`)|[.:](?=\s)| -+>? |=>|→"
    r"|\b(?:because|but|since|so|unless|unlike|until|whereas|while|instead of|rather than|without|not)\b|而不是|但"
)
#: A clause with one of these recommends its command.
_ADVICE = (
    r"(?<!not )(?<!n't )(?<!never )\b(?:use|prefer|should|must|needs?|works?|worked|succeed(?:s|ed)|fixe[sd])\b"
    r"(?! (?:of|only|nothing))|\binstead\b(?! of)|改用|应该|才行"
)
#: After one of these a command is where something was tried: "a sleep before `git push`".
_MENTION = (
    r"(?i)\b(?:after|around|before|during|for|from|in|inside|into|on|(?<!tried )to|when)\s+(?:\w+ing\s+)?$"
)
#: Words with which a sentence goes on after naming a command.
_JOINING = frozenset(
    """after again alone and as because before but by did didnt does doesnt first for from in is it on only so
    still the then to was which with without""".split()  # noqa: SIM905
)


def repeated(workspace: Workspace, commands: list[list[str]]) -> Iterator[tuple[Record, str]]:
    """Each live record with a failed attempt that one of the commands repeats, and that attempt with its reason."""
    for words in [words for words in commands if not shell.only_looks(words)][:_ACTIONS_CHECKED]:
        needed = terms(" ".join(word for word in words if not word.startswith("-"))[:500])[:_TERMS_LOOKED_UP]
        for record in (
            r for store in workspace.stores for r in store.holding(needed, _RECORDS_READ) if r.live
        ):
            tried = [(a.action, a.why) for a in record.attempts if a.outcome == "failed"]
            for action, why in (*tried, *((text, "") for text in record.failed_attempts)):
                if repeats(words, action) and not _recommends(record, action, words):
                    yield record, f"{action} ({why})" if why else action


def repeats(words: list[str], attempt: str) -> bool:
    """Whether `attempt`, which is prose, code in backticks or a bare command, describes this command as tried.

    The command may add options. Leaving one out, or naming another target, makes it a different attempt.
    """
    if "`" not in attempt and _among(words, [attempt]):
        return True
    tried = _what_was_tried(attempt)
    if spans := list(re.finditer(_CODE, tried)):
        return _among(words, [span[1] for span in spans if not re.search(_MENTION, tried[: span.start()])])
    return "`" not in attempt and len(words) > 1 and _told_in_prose(words, tried)


def _what_was_tried(attempt: str) -> str:
    """The first clause that names a command and does not recommend it; in prose without code, the first."""
    masked = re.sub(_CODE, lambda span: f"`{'x' * len(span[1])}`", attempt)
    turns = [turn.start() for turn in re.finditer(_TURN, masked)]
    advised = False
    for start, end in zip([0, *turns], [*turns, len(attempt)], strict=True):
        clause = masked[start:end].lower()
        if re.search(_ADVICE, clause):
            advised = True
        elif "`" in clause or ("`" not in attempt and clause.strip()):
            # After "it failed;" a command may be either. After "use `a`, not" it is the attempt.
            return attempt[start:end] if not start or advised or clause.startswith(":") else ""
    return ""


def _recommends(record: Record, attempt: str, words: list[str]) -> bool:
    """Whether the record gives this very command as what worked, or elsewhere names an option that it adds."""
    options = {word.partition("=")[0] for word in words if word.startswith("-")} - {"-", "--"}
    if (options - _options(_what_was_tried(attempt) or attempt)) & _options(record.prose()):
        return True
    worked = [
        *record.changes,
        *(attempt.action for attempt in record.attempts if attempt.outcome == "succeeded"),
    ]
    named = (span for text in worked for span in re.findall(_CODE, text)[:1] or [text])
    return any(words in shell.simple_commands(span) for span in named)


def _options(text: str) -> set[str]:
    return set(re.findall(r"(?<![\w-])--?\w[\w-]*", text))


def _among(words: list[str], lines: list[str]) -> bool:
    return any(_same_action(tried, words) for line in lines for tried in shell.simple_commands(line))


def _same_action(tried: list[str], words: list[str]) -> bool:
    tried, words = ([word.rstrip("/") for word in command] for command in (tried, words))
    added = (
        set(words)
        - set(tried)
        - {after for word, after in pairwise(words) if word[:1] == "-" and after.isdigit()}
    )
    if tried[0] != words[0] or not set(tried) <= set(words):
        return False
    # A bare program with an option added, such as `pytest -x`, is too often something else.
    return all(word.startswith("-") for word in added) and (len(tried) > 1 or not added)


def _told_in_prose(words: list[str], attempt: str) -> bool:
    """Find the command's words in a row, and check that the sentence does not go on with more of them."""
    told = re.findall(r"[!-~]+|[^\x00-\x7f]", attempt.replace('"', "").replace("'", ""))
    for start, first in enumerate(told):
        if words[0] not in (first, first.lower()) or (start and "=" in told[start - 1]):
            continue
        tried, rest = [words[0]], ""
        for word in told[start + 1 :]:
            bare = word if word in words else word.rstrip(".,:;)")
            if bare not in words:
                rest = word
                break
            tried.append(bare)
            if bare != word:
                break
        if (
            len(tried) > 1
            and _same_action(tried, words)
            and _is_prose(rest, after_option=tried[-1][0] == "-")
        ):
            return True
    return False


def _is_prose(word: str, *, after_option: bool) -> bool:
    """Whether the word after a command is the sentence's: `npm install failed`, not `npm install vite`."""
    word = word.rstrip(".,:;")
    if word in ("", "-", "--", "->") or word[0] == "(" or not word.isascii():
        return True
    if word in _JOINING:
        return True
    return word.isalpha() and (after_option or word.endswith(("ed", "ails", "angs", "roke", "reaks", "hung")))
