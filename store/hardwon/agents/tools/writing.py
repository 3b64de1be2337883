"""The tools with which an agent stores, corrects and forgets. None of them erases."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hardwon.agents.tools.definition import (
    Json,
    Names,
    OneOf,
    Tool,
    array,
    choice,
    fields,
    flag,
    integer,
    text,
    texts,
)
from hardwon.agents.tools.reading import RETIRED
from hardwon.errors import HardwonError, StoreBusy, StoreDamaged
from hardwon.model.fields import BY_NAME, CORRECTION_PARAMETERS, FIELDS, FINDING, NOTE, NOTE_KINDS, Field
from hardwon.model.record import Filter, Record
from hardwon.records.revising import CORRECTIONS
from hardwon.text.safe import as_data, shorten

if TYPE_CHECKING:
    from hardwon.memory import Memory

_MOST_FORGOTTEN = 50
_HELD = "It takes effect once a person accepts it."


def _record(memory: Memory, args: Json) -> Json:
    record = memory.record(**{"conclusion": "verified" if args.get("verification") else "inferred"} | args)
    return {
        "record_id": record.id,
        "project": memory.project.name,
        "status": record.status,
        **_remarks(memory, record, args),
    }


def _remember(memory: Memory, args: Json) -> Json:
    """One bad note does not cost the others, but a call that stores nothing is refused."""
    given = [*args.pop("atoms", ()), *([args] if args.get("text") else [])]
    if not given:
        raise HardwonError("memory_remember was not run: add `text`.")
    atoms: list[Json] = []
    stored: dict[int, Record] = {}
    with memory.writer.action("added"):
        for position, atom in enumerate(given):
            try:
                stored[position] = memory.remember(
                    **{k: v for k, v in (args | atom).items() if k != "confidence"}
                )
                atoms.append({"id": stored[position].id, "result": _outcome(stored[position], atoms)})
            except (StoreBusy, StoreDamaged):
                raise
            except HardwonError as refusal:
                atoms.append(
                    {
                        "result": "invalid",
                        "reason": f"atoms[{position}]: {refusal}" if given[1:] else str(refusal),
                    }
                )
    if not stored:
        raise HardwonError(f"Nothing was stored. {' '.join(atom['reason'] for atom in atoms[:5])}")
    for position, note in stored.items():
        atoms[position] |= _remarks(memory, note, given[position])
    results = [atom["result"] for atom in atoms]
    return {name: results.count(name) for name in ("added", "updated", "unchanged", "invalid")} | {
        "atoms": atoms
    }


def _outcome(note: Record, earlier: list[Json]) -> str:
    if (
        note.revision == 1
        and note.origin.actor == "agent"
        and all(atom.get("id") != note.id for atom in earlier)
    ):
        return "added"
    return "updated" if note.change.verb == "reinforced" and note.change.actor == "agent" else "unchanged"


def _remarks(memory: Memory, record: Record, asked: Json) -> Json:
    """What the writer should know about the record that it got back."""
    if record.status == "pending":
        return {"note": _HELD}
    if record.wants_standing:
        return {"note": "Stored. It becomes a standing rule once a person confirms it."}
    if record.seen > 1:
        choices = {name: getattr(record, name) for name in asked if name in BY_NAME and BY_NAME[name].choices}
        kept = {name: value for name, value in choices.items() if value != asked[name]}
        note = {"note": "Already stored, so it was reinforced. To change it, call memory_correct."}
        return note | {"not_changed": kept} if kept else note
    return _resembling(
        memory, record, "Stored. If it replaces one of these, call memory_correct on that one."
    )


def _resembling(memory: Memory, record: Record, advice: str) -> Json:
    similar = [
        {
            "id": found.record.id,
            "title": as_data(shorten(found.record.title, 160)),
            "relation": found.relation,
        }
        for found in memory.curation.resembling(record.id)
    ]
    return {"resembles": similar, "note": advice} if similar else {}


def _correct(memory: Memory, args: Json) -> Json:
    revised, replacement = memory.correct(**args)
    result: Json = {"revised_id": revised.id, "revised_status": revised.status}
    if replacement:
        result["replacement_id"] = replacement.id
        if replacement.conclusion != revised.conclusion:
            result["replacement_conclusion"] = replacement.conclusion
    if memory.writer.holding or memory.writer.waits(revised.id):
        return result | {"note": _HELD}
    if revised.live:
        return result
    others = _resembling(memory, revised, "These active records say much the same. Correct them if need be.")
    others["resembles"] = [one for one in others.get("resembles", ()) if one["id"] != revised.superseded_by]
    return result | others if others["resembles"] else result


def _forget(memory: Memory, args: Json) -> Json:
    inactive = Filter(statuses=RETIRED, scope="project")
    ids = list(dict.fromkeys(filter(None, [args.get("record_id"), *args.get("ids", ())])))
    if bool(ids) == bool(args.get("only_inactive")):
        raise HardwonError("Give either ids, to forget those records, or only_inactive: true.")
    with memory.writer.action("forgotten"):
        ids = ids or memory.browse(inactive, descending=False, limit=_MOST_FORGOTTEN)
        records = [memory.forget(record_id) for record_id in ids]
    result = {"ids": [record.id for record in records], "remaining_inactive": len(memory.browse(inactive))}
    done = [record for record in records if not (memory.writer.holding or memory.writer.waits(record.id))]
    return {"forgotten": len(done), **result, **({} if done == records else {"note": _HELD})}


def _schema(field: Field, *, described: bool = True) -> Json:
    hint = (field.agent_hint or None) if described else None
    if field.parts:
        parts = {part.name: choice(part.choices) if part.choices else text() for part in field.parts}
        entry = OneOf(fields(**parts)) if field.one_part else fields(field.parts[0].name, **parts)
        return array(entry, hint, most=field.most or None)
    if field.many:
        listed = array(text(), hint, most=field.most or None)
        return Names(listed) if field.search == "cited" else listed
    if not field.choices:
        return text(hint)
    if isinstance(field.choices[0], bool):
        return flag(hint)
    if isinstance(field.choices[0], int):
        return integer(min(field.choices), max(field.choices), hint)
    return choice(field.choices, hint)


_FOR_AGENTS = [field for field in FIELDS if not field.person_only and field.name != "kind"]
#: An agent's finding belongs to its project, and has the usual weight.
_FINDING = {
    field.alias or field.name: _schema(field)
    for field in _FOR_AGENTS
    if field.applies_to(FINDING) and field.name not in ("scope", "weight")
}
#: Left out of the core listing, where `symptoms`, `failed_attempts` and `when` do their jobs.
_SELDOM_NEEDED = ("facts", "hypotheses", "attempts", "tags")
_OF_A_NOTE = [field for field in _FOR_AGENTS if field.applies_to(NOTE)]
_KIND_AND_CONFIDENCE = {
    "kind": choice(NOTE_KINDS, "Default: fact."),
    "confidence": {"type": "number", "minimum": 0, "maximum": 1, "description": "Not kept."},
}
_NOTE = {field.name: _schema(field) for field in _OF_A_NOTE} | _KIND_AND_CONFIDENCE
_ATOM = {field.name: _schema(field, described=False) for field in _OF_A_NOTE} | _KIND_AND_CONFIDENCE
_CORRECTED = {
    name: _schema(field, described=False)
    for name, field in CORRECTION_PARAMETERS.items()
    if not field.person_only
} | {"new_problem": text("The replacement's problem, or a note's new text.")}

TOOLS = (
    Tool(
        "memory_record",
        "Save a problem that you worked out, for later sessions: its cause, the fix, and what failed.",
        fields(
            "problem",
            **_FINDING,
            supersedes=texts("Ids of the records that this replaces."),
        ),
        _record,
        core=tuple(name for name in _FINDING if name not in _SELDOM_NEEDED),
    ),
    Tool(
        "memory_remember",
        "Save one self-contained statement for later sessions: a fact, a decision, a pitfall, or how the user "
        "wants things done. A constraint is sent in full to every session.",
        fields(**_NOTE, atoms=array(fields("text", **_ATOM), "Several notes at once.", most=40)),
        _remember,
        core=("text", "kind", "when", "triggers", "files", "scope"),
    ),
    Tool(
        "memory_correct",
        "Confirm, invalidate or replace a record, instead of storing one that contradicts it. "
        "superseded (outdated) and corrected (was wrong) make a replacement, which keeps each field "
        "that you leave out.",
        fields(
            "record_id",
            "status",
            "reason",
            record_id=text(),
            status=choice(CORRECTIONS),
            reason=text("The evidence."),
            **_CORRECTED,
            drop=texts("Fields that no longer hold, such as root_cause."),
        ),
        _correct,
        effect="changes",
        core=("record_id", "status", "reason", "new_problem", "new_root_cause", "new_changes", "drop"),
    ),
    Tool(
        "memory_forget",
        "Stop recalling a record that should not have been stored. A person can undo it.",
        fields(
            record_id=text(),
            ids=Names(array(text(), most=_MOST_FORGOTTEN)),
            only_inactive=flag(f"Instead, forget up to {_MOST_FORGOTTEN} replaced or invalidated records."),
        ),
        _forget,
        effect="changes",
        core=("ids",),
    ),
)
