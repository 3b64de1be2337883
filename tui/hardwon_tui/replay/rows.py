"""Puts each candidate of a recall beside itself in today's run, in the groups that are shown."""

from collections.abc import Iterable
from typing import NamedTuple

from hardwon.model.continuity import BASELINE, tokens
from hardwon.model.recall import SENT, TRIGGER_EVENTS, Candidate, Recall
from hardwon.model.record import Record
from hardwon.text.phrases import counted


class Row(NamedTuple):
    """One record in two runs of a query. At least one of them judged it."""

    then: Candidate | None
    now: Candidate | None

    @property
    def first(self) -> Candidate:
        candidate = self.then or self.now
        assert candidate
        return candidate

    @property
    def id(self) -> str:
        return self.first.id

    @property
    def shift(self) -> int:
        """1 if it has come in, -1 if it has dropped out."""
        return is_sent(self.now) - is_sent(self.then)


class Group(NamedTuple):
    heading: str
    rows: list[Row]


def is_sent(candidate: Candidate | None) -> bool:
    return candidate is not None and candidate.verdict in (*SENT, "listed")


def grouped(then: Recall, now: Recall | None = None, *, by_now: bool = False) -> list[Group]:
    """Winners, losers and standing constraints of one run, and what only the other has to show."""
    runs = [{candidate.id: candidate for candidate in run.candidates} if run else {} for run in (then, now)]
    leading, other = runs[::-1] if by_now and now else runs
    won, lost = ("LISTED", "NOT LISTED") if then.notes.event == "baseline" else ("INJECTED", "LOST")
    headings = (won, "GONE" if by_now else "NEWCOMERS", lost, "STANDING")
    winners, strangers, losers, standing = groups = [Group(heading, []) for heading in headings]
    for record_id, candidate in (leading | {i: c for i, c in other.items() if i not in leading}).items():
        row = Row(runs[0].get(record_id), runs[1].get(record_id))
        if record_id in leading:
            (standing if candidate.standing else winners if is_sent(candidate) else losers).rows.append(row)
        elif is_sent(candidate) or "expected" in candidate.signals:
            strangers.rows.append(row)
    return [group for group in groups if group.rows]


def remarks(recall: Recall) -> list[str]:
    """What else its notes say about how it ran."""
    notes, said = recall.notes, []
    if notes.event == BASELINE:
        said.append(f"about {tokens(recall.text):,} tokens")
    if left_out := notes.standing_left_out:
        said.append(f"standing constraints left out for space: {left_out}")
    if notes.unlisted:
        said.append(f"not listed for space: {notes.unlisted:,}")
    if notes.indexed and recall.repeatable:
        said.append(
            f"the session's index lists {'all records' if notes.indexed == 'all' else 'some records'}"
        )
    if routed := notes.router:
        said.append(": ".join(filter(None, (f"the router {routed.outcome}", routed.reason))))
    said += [
        f"{name}: {', '.join(listed)}" for name in ("sections", "omitted") if (listed := getattr(notes, name))
    ]
    return [*said, f"ranked {recall.method}"] if recall.repeatable else said


def verdict_word(candidate: Candidate) -> str:
    if candidate.verdict == "inactive":
        return candidate.status
    if candidate.listed and candidate.verdict == "already-shown":
        return "in index"
    if candidate.stale and is_sent(candidate):
        return "stale" if candidate.verdict == "injected" else "stale brief"
    short = {"below-threshold": "too low", "over-budget": "no room", "already-shown": "had it"}
    return short.get(candidate.verdict, candidate.verdict)


def tally(recall: Recall) -> str:
    """What went in, with standing rules apart from matches: "1 rule, 2 sent". Empty if no record did."""
    rules = sum(candidate.standing for candidate in recall.candidates if candidate.verdict in SENT)
    matches = len(recall.injected) - rules
    verb = "triggered" if recall.notes.event in TRIGGER_EVENTS else "sent"
    counts = (
        (rules, counted(rules, "rule")),
        (matches, f"{matches} {verb}"),
        (recall.listed, f"{len(recall.listed)} listed"),
    )
    return ", ".join(told for count, told in counts if count)


def denial(recall: Recall, records: Iterable[Record]) -> str:
    """What the guard of one of these records would do to a rehearsed command or edit, or ""."""
    kind = {"command": "command", "edit": "path"}.get(recall.notes.event)
    for record in records:
        if record.guarded and any(t.kind == kind and t.matches(recall.prompt) for t in record.triggers):
            return f"{record.id} would {record.guard} this call"
    return ""


def outcome(recall: Recall) -> str:
    """What a recall came to, in a few words."""
    if told := tally(recall):
        return told
    if recall.parts:
        return "text injected"
    had = any(candidate.verdict == "already-shown" for candidate in recall.candidates)
    return "nothing new" if had else "nothing injected"


def difference(then: Recall, now: Recall) -> str:
    """How today's run differs from the logged one, in a sentence."""
    before, after = (*then.injected, *then.listed), (*now.injected, *now.listed)
    gained, lost = [i for i in after if i not in before], [i for i in before if i not in after]
    changes = [
        f"{verb} {', '.join(ids) if len(ids) <= 3 else counted(len(ids), 'record')}"
        for verb, ids in (("gain", gained), ("lose", lost))
        if ids
    ]
    if changes:
        return f"Today it would {' and '.join(changes)}."
    if now.injected != then.injected:
        return "Today the same records would go in, in another order."
    if [part for part in now.parts if part[0] in now.injected] != [
        part for part in then.parts if part[0] in then.injected
    ]:
        return "Today the same records would go in, with other text."
    if not then.repeatable and then.text != now.text:
        return "Today its text would differ."
    return "Today it would come out the same."
