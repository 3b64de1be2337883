"""Refuses a new record that only repeats what memory told its writer.

Every line that Hardwon sends begins with words of its own: an id, a label or a preamble. So an echo is told by
how its lines begin, and a statement that merely has the same words as part of a record is not one.
"""

import re
from collections.abc import Iterable

from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.record import Record
from hardwon.recall import rendering
from hardwon.text.safe import FENCE
from hardwon.text.terms import terms

_HEADING = r"\[(\w{10})\] [\w ]+ · "
_LABELLED = r"[A-Z][\w ,]{2,30}: (.+)"
_PREAMBLE = rendering.OPENING.splitlines()[1]
_OUR_START = f"{_HEADING}|{_LABELLED}|{re.escape(_PREAMBLE[:40])}"
#: What a writer puts round a quotation.
_QUOTING = rf"(?m)</?{FENCE}>|^```\w*$|^[ \t>*•-]+"
_RECALLS_READ = 20
_TERMS_LOOKED_UP = 6
_WHOLE = 1 << 20


def refuse_echo(workspace: Workspace, record: Record) -> None:
    lines = _lines(record.title)
    # One plain line is the usual write, and costs no look-up.
    if len(lines) == 1 and not re.match(_OUR_START, lines[0]):
        return
    sent = [*_recently_sent(workspace), _PREAMBLE]
    sources: list[str] = []
    for line in lines:
        if source := _source(workspace, line):
            sources.append(source.id)
            sent += _lines(rendering.whole(source, _WHOLE))
        elif not _begins_in(line, sent):
            return
    known = " ".join(sent)
    if all(line in known for line in _lines(record.prose())[len(lines) :]):
        what = f"record {sources[0]} as it was injected" if sources else "what memory injected"
        raise HardwonError(f"That only repeats {what}, so it is not stored.")


def _lines(text: str) -> list[str]:
    lines = (" ".join(line.split()) for line in re.sub(_QUOTING, "", text).splitlines())
    return [line for line in lines if line]


def _begins_in(line: str, sent: Iterable[str]) -> bool:
    """Whether it is the start of a line that was sent, or several such lines run together."""
    rest = line.rstrip("…")
    for ours in sent:
        if ours.startswith(rest):
            return True
        rest = rest.removeprefix(f"{ours} ")
    return False


def _source(workspace: Workspace, line: str) -> Record | None:
    """The record whose injected form has this line."""
    if heading := re.match(_HEADING, line):
        return workspace.find(heading[1])
    labelled = re.match(_LABELLED, line)
    wanted = list(dict.fromkeys(terms(labelled[1])))[:_TERMS_LOOKED_UP] if labelled else []
    holders = (record for store in workspace.stores for record in store.holding(wanted, 20))
    return next((r for r in holders if _begins_in(line, _lines(rendering.whole(r, _WHOLE))[1:])), None)


def _recently_sent(workspace: Workspace) -> list[str]:
    """The lines of the latest injections. They hold what no record does: the task state, and notices."""
    numbers = [
        number
        for action in ("recall-injected", "recall-baseline")
        for number in workspace.trail.numbers(action, limit=_RECALLS_READ)
    ]
    return [
        line for entry in workspace.trail.read(numbers) if entry.recall for line in _lines(entry.recall.text)
    ]
