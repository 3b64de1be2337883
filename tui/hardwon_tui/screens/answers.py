"""A record is right, needs fixing, or should go. These are the questions that follow the last two."""

from collections.abc import Sequence

from hardwon.model.record import Record
from hardwon.model.review import ReviewItem
from hardwon_tui.dialogs.question import Answer

QUESTIONS = {"fix": "What needs fixing?", "go": "Why should it go?"}

_EDIT = Answer("e", "The wording, or a detail", "Edit: the same record gets a new revision.")
_CORRECT = Answer("C", "What it claims, and I know what is true", "Correct: a new record replaces it.")
_INVALIDATE = Answer("i", "It is wrong", "Invalidate: it is kept with the reason, and never recalled.")
_SUPERSEDE = Answer("s", "Another record covers it", "Supersede: you pick the one that takes its place.")
_FORGET = Answer("d", "It is not worth keeping", "Forget: it is hidden, and no agent brings it back.")
_ERASE = Answer("D", "It holds something that must be in no file", "Erase: this alone cannot be undone.")
_MERGE = Answer("m", "Each of the pair has a part of it", "Merge: you choose, field by field.")
_KEEP_OTHER = Answer("O", "The other of the pair covers it", "Supersede: the other takes its place.")
_REVERT = Answer("R", "It was better before this change", "Revert: it goes back to what you last saw.")
_REJECT = Answer("R", "It should not take effect", "Reject: agents are never told of it.")
_AGREE = Answer("A", "For the reason given", "Accept the change that retires it.")
_DISMISS = Answer("x", "It is not worth a record", "Dismiss: the lead does not come back.")


def for_records(verdict: str, records: Sequence[Record]) -> list[Answer]:
    """The answers that apply to any of these records."""
    if verdict == "fix":
        return [_EDIT, _CORRECT] if len(records) == 1 and not records[0].superseded_by else [_EDIT]
    kept = [record for record in records if record.status != "forgotten"]
    current = [record for record in kept if not record.superseded_by]
    applies = {
        _INVALIDATE: any(record.status != "invalidated" for record in current),
        _SUPERSEDE: current,
        _FORGET: kept,
        _ERASE: records,
    }
    return [answer for answer, does in applies.items() if does]


def for_items(verdict: str, items: Sequence[ReviewItem], records: Sequence[Record]) -> list[Answer]:
    """The same in Review, where a lead, a held write, a change and a pair have answers of their own."""
    if not records:
        return [_EDIT if verdict == "fix" else _DISMISS] if items else []
    if verdict == "go" and all(item.retires for item in items):
        return [_AGREE] if any(item.held for item in items) else [_AGREE, _ERASE]
    if all(item.held for item in items):
        return [_EDIT if verdict == "fix" else _REJECT]
    decisions = {decision for item in items for decision in item.decisions}
    paired = len(items) == 1 and "keep-other" in decisions
    applies = {
        _MERGE: paired and verdict == "fix",
        _KEEP_OTHER: paired and verdict == "go",
        _REVERT: all(item.reason == "changed" for item in items),
    }
    unfit = () if "forget" in decisions else (_INVALIDATE, _FORGET)
    usual = [answer for answer in for_records(verdict, records) if answer not in unfit]
    return [answer for answer, does in applies.items() if does] + usual
