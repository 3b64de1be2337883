"""Why a record was not recalled, and what would lift it. Each remedy is tried for real, then rolled back."""

from collections.abc import Iterator, Mapping
from math import floor
from typing import Any

from hardwon import replay
from hardwon.curation.expectations import Expectations, require_repeatable
from hardwon.db.words import profile
from hardwon.errors import HardwonError
from hardwon.model.continuity import BASELINE
from hardwon.model.expectations import Lift, WhyNot
from hardwon.model.fields import BY_NAME
from hardwon.model.recall import SENT, TRIGGER_EVENTS, Candidate, Recall
from hardwon.model.record import FINDING, Record
from hardwon.model.triggers import suggested
from hardwon.recall.embeddings.upkeep import embed_written
from hardwon.recall.query import parse
from hardwon.records import revising
from hardwon.records.writer import Writer
from hardwon.text.safe import one_line, shorten
from hardwon.text.terms import file_mark, tag_mark, terms

_QUOTED_CHARS = 160
_MISSING_WORDS = 12
_HEAVIEST = 5
_MOST_INDEX_TOKENS = 2400

_Remedy = tuple[str, str, Mapping[str, Any]]


class Shortfalls:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def explain(self, recall: Recall, record_id: str) -> WhyNot:
        """Judge any record against a recall's query, today. Nothing is changed or logged."""
        if not recall.comparable:
            require_repeatable(recall)
        record = self._workspace.get(record_id)
        today, now = self._judge(recall, record, {})
        held = profile(record).distinct()
        typed = dict.fromkeys(parse(recall.query).words.values())
        missing = [word for word in typed if recall.repeatable and held.isdisjoint(terms(word))]
        lifts = []
        if now.verdict not in (*SENT, "listed") and (now.verdict != "already-shown" or now.listed):
            for remedy in self._remedies(today, record, now):
                if (lift := self._try(recall, record, remedy)) and (
                    lift.enough or lift.after.score > now.score
                ):
                    lifts.append(lift)
        lifts.sort(key=lambda lift: not lift.enough)
        return WhyNot(
            record,
            today,
            now,
            today.reason(now),
            _as_logged(recall, record),
            today.shortfall(now),
            tuple(missing[:_MISSING_WORDS]),
            tuple(lifts),
        )

    def apply(self, why: WhyNot, lift: Lift) -> None:
        """Make a lift's change, as one undo. A change of settings is not made here."""
        if lift.kind == "setting":
            raise HardwonError("A setting changes every recall. Try it in the playground, and save it there.")
        self._change(why.recall, why.record, lift.kind, lift.values)

    def _change(self, recall: Recall, record: Record, kind: str, values: Mapping[str, Any]) -> None:
        if kind == "edit":
            revising.edit(
                self._writer, record.id, values, record.revision, "to be recalled where it was missed"
            )
        elif kind == "restore":
            revising.restore(self._writer, record.id)
        else:
            Expectations(self._writer).add(recall, record.id)

    def _try(self, recall: Recall, record: Record, remedy: _Remedy) -> Lift | None:
        kind, description, values = remedy
        try:
            if kind == "setting":
                _, after = self._judge(recall, record, values)
            else:
                with self._writer.rehearsal():
                    self._change(recall, record, kind, values)
                    embed_written(self._workspace, [record.id])
                    _, after = self._judge(recall, record, {})
        except HardwonError:  # A change that would be refused is no remedy.
            return None
        return Lift(kind, description, after, values)

    def _judge(self, recall: Recall, record: Record, changed: Mapping[str, Any]) -> tuple[Recall, Candidate]:
        workspace = self._workspace
        base = workspace.settings_files.changed({} if recall.id else recall.settings)
        settings = base._replace(**changed)
        today = replay.rerun(workspace, recall, settings, also=[record.id])
        for candidate in today.candidates:
            if candidate.id == record.id:
                return today, candidate
        raise HardwonError(f"{record.id} was erased meanwhile.")

    def _remedies(self, today: Recall, record: Record, now: Candidate) -> Iterator[_Remedy]:
        if not record.live:
            if record.status != "pending" and not record.superseded_by:
                yield "restore", "Restore it", {}
            return
        if today.notes.event == BASELINE:
            yield from _for_a_line(today, record)
            return
        if today.notes.event in TRIGGER_EVENTS:
            yield from _for_a_trigger(today, record)
            return
        yield from self._edits(today, record)
        yield "expect", "Expect it for this prompt and close rewordings", {}
        limits = today.settings
        if today.needs_sure_match(now) and limits["threshold"] <= now.relevance < limits["sure_threshold"]:
            lower = floor(now.relevance * 100) / 100
            yield (
                "setting",
                f"Lower sure_threshold to {lower:.2f}, for every prompt",
                {"sure_threshold": lower},
            )
        elif now.verdict == "below-threshold" and now.relevance >= limits["threshold"] / 2:
            lower = floor(now.relevance * 100) / 100
            yield "setting", f"Lower threshold to {lower:.2f}, for every prompt", {"threshold": lower}
        elif now.verdict == "outranked":
            ahead = [c for c in today.candidates if c.verdict == "outranked" and c.score > now.score]
            places = limits["max_records"] + len(ahead) + 1
            yield "setting", f"Raise max_records to {places}, for every prompt", {"max_records": places}
        elif now.verdict == "over-budget":
            room = limits["total_chars"] + limits["record_chars"]
            yield "setting", f"Raise total_chars to {room:,}, for every prompt", {"total_chars": room}

    def _edits(self, today: Recall, record: Record) -> Iterator[_Remedy]:
        query = today.query
        quoted = shorten(one_line(query.prompt), _QUOTED_CHARS)
        if quoted and quoted not in record.when and len(record.when) < BY_NAME["when"].most:
            yield "edit", f"Add the cue “{quoted}”", {"when": (*record.when, quoted)}
        elif record.kind == FINDING and quoted and quoted not in record.symptoms:
            yield "edit", f"Add the symptom “{quoted}”", {"symptoms": (*record.symptoms, quoted)}
        if record.scope == "global":
            return
        wanted, cited = parse(query), set(map(file_mark, record.files))
        paths = [typed for mark, typed in wanted.named.items() if mark[0] == "/" and mark not in cited]
        paths = [path for path in paths if len(path) < 200 and (self._workspace.worktree / path).is_file()]
        for path in [*paths, *(path for path in query.files if file_mark(path) not in cited)][:1]:
            yield "edit", f"Cite the file {path}", {"files": (*record.files, path)}
        named = [typed for mark, typed in wanted.named.items() if mark[0] == "@"]
        named = [
            name
            for name in named
            if not any(name in typed for typed in wanted.named.values() if "." in typed)
        ]
        for symbol in [name for name in (*named, *query.symbols) if name not in record.symbols][:1]:
            yield "edit", f"Cite the symbol {symbol}", {"symbols": (*record.symbols, symbol)}
        # Only tags that the project uses already: any word of the prompt would score, and mean nothing.
        local = self._workspace.local
        known = local.words.frequencies(m for m in wanted.named if m[0] == "#")
        for mark in sorted(known.keys() - profile(record).marks, key=lambda mark: (known[mark], mark))[:1]:
            tags = [tag for other in local.holding([mark], 1) for tag in other.tags if tag_mark(tag) == mark]
            for tag in tags[:1]:
                yield "edit", f"Add the tag {tag}", {"tags": (*record.tags, tag)}


def _for_a_line(today: Recall, record: Record) -> Iterator[_Remedy]:
    if record.weight < _HEAVIEST:
        yield "edit", f"Raise its weight to {_HEAVIEST}", {"weight": _HEAVIEST}
    if today.settings["index_tokens"] < _MOST_INDEX_TOKENS:
        told = f"Raise index_tokens to {_MOST_INDEX_TOKENS:,}, for every session"
        yield "setting", told, {"index_tokens": _MOST_INDEX_TOKENS}


def _for_a_trigger(today: Recall, record: Record) -> Iterator[_Remedy]:
    for trigger in suggested(today.notes.event, today.prompt):
        if trigger not in record.triggers:
            yield "edit", f"Add the trigger “{trigger.describe()}”", {"triggers": (*record.triggers, trigger)}


def _as_logged(recall: Recall, record: Record) -> str:
    if not recall.id:
        return ""
    for candidate in recall.candidates:
        if candidate.id == record.id:
            return recall.reason(candidate)
    if record.created_at > recall.time:
        return "It had not been written yet."
    if recall.notes.event in TRIGGER_EVENTS:
        return "Nothing of it matched."
    return "It was not among the best few, which are all that the log keeps."
