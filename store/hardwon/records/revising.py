"""Changes to a record that exists: its fields, and its place in the life cycle."""

from collections.abc import Mapping, Sequence
from typing import Any

from hardwon.db.registry import PROPOSALS
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError, NotFound
from hardwon.model.fields import ALIASES, BY_NAME, CORRECTION_PARAMETERS, FIELDS, FINDING, SHOWN
from hardwon.model.record import REPLACED, Correction, Record
from hardwon.records import adding
from hardwon.records.drafting import clean_text
from hardwon.records.writer import Writer

CORRECTIONS = (*REPLACED, "invalidated", "confirmed")


def edit(
    writer: Writer,
    record_id: str,
    values: Mapping[str, Any],
    expect_revision: int | None = None,
    reason: str = "",
) -> Record:
    reason = clean_text("reason", reason)
    with writer.action("edited"):
        old = writer.get(record_id, expect_revision)
        if writer.actor.kind == "agent" and not (old.live or old.status == "pending"):
            raise HardwonError(f"{old.id} is {old.status}, and only a person can edit it.")
        return writer.save(old, _edited(writer, old, values), "edited", reason)


def correct(
    writer: Writer,
    old: Record,
    status: str,
    reason: str,
    replacement: Record | str | None = None,
    values: Mapping[str, Any] | None = None,
) -> Correction:
    """Give a record from `writer.get` a new status and `values`. `replacement` is a draft, or a record's id."""
    reason = clean_text("reason", reason)
    if status not in CORRECTIONS:
        raise HardwonError(f"status must be one of {', '.join(CORRECTIONS)}, not {repr(status)[:40]}.")
    if not reason:
        raise HardwonError("A correction needs a reason: say what showed the record to be right or wrong.")
    if status in REPLACED and replacement is None:
        raise HardwonError(f"A {status} record needs a replacement. Give new_problem, or use invalidated.")
    if status == "confirmed" and replacement is not None:
        raise HardwonError("A confirmed record is not replaced. Leave out new_problem, or use corrected.")
    with writer.action(status), writer.retiring([] if status == "confirmed" else [old]):
        _refuse_if_closed(writer, old, status)
        new = (_edited(writer, old, values) if values else old)._replace(status=status)
        successor = None
        if replacement is not None:
            successor = _succeed(writer, replacement, [old], reason)
            new = new._replace(superseded_by=successor.id)
        elif status == "confirmed":
            new = _anchored_afresh(writer, new)
            if writer.actor.kind == "person":
                new = new._replace(
                    vouched=True, standing=new.standing or new.wants_standing, wants_standing=False
                )
        _settle_held_retirement(writer, old)
        return Correction(writer.save(old, new, status, reason), successor)


def correct_as_asked(
    writer: Writer,
    record_id: str,
    status: str,
    reason: str,
    parameters: Mapping[str, Any],
    replacement: str | Mapping[str, Any] | None,
    drop: Sequence[str],
    expect_revision: int | None,
) -> Correction:
    """`correct`, with `memory_correct`'s parameters."""
    with writer.action(status):
        old = writer.get(record_id, expect_revision)
        values, successor = _read_correction(writer, old, status, parameters, replacement, drop)
        return correct(writer, old, status, reason, successor, values)


def supersede(writer: Writer, ids: Sequence[str], replacement: Record | str, reason: str = "") -> Record:
    """Retire several records in favour of one, which is returned."""
    reason = clean_text("reason", reason)
    with writer.action("superseded"):
        olds = list({old.id: old for old in map(writer.get, ids)}.values())
        for old in olds:
            _refuse_if_closed(writer, old, "superseded")
        with writer.retiring(olds):
            successor = _succeed(writer, replacement, olds, reason)
            for old in olds:
                retired = old._replace(status="superseded", superseded_by=successor.id)
                writer.save(old, retired, "superseded", reason)
        return successor


def forget(writer: Writer, record_id: str, reason: str = "") -> Record:
    reason = clean_text("reason", reason)
    with writer.action("forgotten"):
        old = writer.get(record_id)
        if old.status == "forgotten":
            raise HardwonError(f"{old.id} is already forgotten.")
        _settle_held_retirement(writer, old)
        return writer.save(old, old._replace(status="forgotten"), "forgotten", reason)


def restore(writer: Writer, record_id: str, revision: int | None = None) -> Record:
    """Go back to a revision. Without one: undo a forget, or make an inactive record active again."""
    require_person(writer, "restore a record")
    with writer.action("restored"):
        old = writer.get(record_id)
        if revision is not None:
            new = writer.workspace.revision(old, revision)
            if new is None:
                raise NotFound(f"{old.id} has no revision {revision}: it has 1 to {old.revision}.")
        elif old.live:
            raise HardwonError(f"{old.id} is {old.status} already. Name a revision to go back to.")
        else:
            history = writer.workspace.history(old)
            before = [past.status for past in history if past.status != "forgotten"][-1:]
            status = before[0] if old.status == "forgotten" and before not in ([], ["pending"]) else "active"
            new = old._replace(status=status, superseded_by=old.superseded_by if status in REPLACED else None)
        if new.superseded_by != old.superseded_by:
            _link(writer, old.superseded_by, old.id, linked=False)
            _link(writer, new.superseded_by, old.id, linked=True)
        new = new._replace(supersedes=old.supersedes, undone=False, vouched=True)
        return writer.save(old, new, "restored", f"to revision {revision}" if revision else "")


def chain(workspace: Workspace, record_id: str) -> list[Record]:
    """The records that it replaced and was replaced by, and itself, oldest first."""
    found = [workspace.get(record_id)]
    for record in found:
        linked = {*record.supersedes, record.superseded_by or record.id} - {known.id for known in found}
        found += workspace.get_many(sorted(linked)).values()
    return sorted(found, key=lambda record: record.created_at)


def _read_correction(
    writer: Writer,
    old: Record,
    status: str,
    parameters: Mapping[str, Any],
    replacement: str | Mapping[str, Any] | None,
    drop: Sequence[str],
) -> tuple[dict[str, Any], Record | str | None]:
    """What `memory_correct`'s parameters ask for: changes to the record itself, and its replacement.

    A parameter that is empty counts as not given. `drop` names the fields to empty.
    """
    if unknown := [name for name in parameters if name not in CORRECTION_PARAMETERS]:
        raise HardwonError(
            f"A correction has no {unknown[0]!r}. Choose from {', '.join(CORRECTION_PARAMETERS)}."
        )
    given = {
        CORRECTION_PARAMETERS[name].name: value
        for name, value in parameters.items()
        if (value.strip() if isinstance(value, str) else value)
    }
    values = {ALIASES.get(name, name): None for name in ([drop] if isinstance(drop, str) else drop)} | given
    if isinstance(replacement, str):
        return values, replacement
    rewrites = status in REPLACED and bool(values)
    if replacement is not None or "problem" in values or rewrites:
        return {}, _replacement(writer, old, {**values, **(replacement or {})})
    for name, added in given.items():
        if BY_NAME[name].many and BY_NAME[name].identifies and name not in drop:
            values[name] = [*getattr(old, name), *(added if isinstance(added, list | tuple) else [added])]
    if "verification" in given and old.conclusion == "inferred":
        values["conclusion"] = "verified"
    return values, None


def _replacement(writer: Writer, old: Record, values: Mapping[str, Any]) -> Record:
    """A draft to replace `old`, with every field that `values` does not mention and that its kind can have."""
    values, kind = dict(values), old.kind
    needs = {field.only for field in SHOWN if values.get(field.name) and field.name != "problem"}
    if isinstance(values.get("kind"), str):
        kind = values["kind"].strip().lower()
    elif old.kind == FINDING and values.get("text"):
        kind = "fact"
    elif FINDING in needs:
        kind = FINDING
    if kind != FINDING and values.get("problem") and not values.get("text"):
        values["text"] = values.pop("problem")
    kept = {field.name: getattr(old, field.name) for field in FIELDS if field.applies_to(kind)}
    kept |= {"kind": kind, "problem" if kind == FINDING else "text": old.title}
    base = Record(**kept, wants_standing=old.wants_standing and kind != FINDING)
    if kind == FINDING and not values.get("conclusion"):
        values["conclusion"] = _conclusion(old, values)
    return adding.drafted(writer, values, base)


def _conclusion(old: Record, values: Mapping[str, Any]) -> str:
    """A replacement's conclusion. The old verification does not vouch for another cause."""
    if values.get("verification"):
        return "verified"
    unproven = "verification" in values or values.get("root_cause", old.root_cause) != old.root_cause
    return "inferred" if not old.conclusion or (old.conclusion == "verified" and unproven) else old.conclusion


def require_person(writer: Writer, doing: str) -> None:
    if writer.actor.kind != "person":
        raise HardwonError(f"Only a person can {doing}.")


def _edited(writer: Writer, old: Record, values: Mapping[str, Any]) -> Record:
    new = adding.under_authority(writer, adding.drafted(writer, values, old), old)
    if "standing" in values and writer.actor.kind == "person":
        new = new._replace(wants_standing=new.wants_standing and new.standing == old.standing)
    if new.scope != old.scope or not adding.has_same_text(new, old):
        for twin in adding.same_text(writer, new):
            if not twin.live and not twin.undone and writer.actor.kind != "person":
                raise adding.retired(twin)
    if (new.files, new.symbols, new.scope) != (old.files, old.symbols, old.scope):
        new = new._replace(anchors=adding.anchors(writer.workspace, new))
    return new


def _anchored_afresh(writer: Writer, record: Record) -> Record:
    """Cited files are followed to where they moved, or they would lose their anchors for good."""
    if record.anchors:
        from hardwon.sources.staleness import drift

        drifts = drift(writer.workspace.worktree, record.anchors, seconds=2)
        moved = {found.path: found.moved_to for found in drifts if found.moved_to and not found.symbol}
        record = record._replace(files=tuple(dict.fromkeys(moved.get(path, path) for path in record.files)))
    return record._replace(anchors=adding.anchors(writer.workspace, record))


def _settle_held_retirement(writer: Writer, record: Record) -> None:
    """A person's own verdict on a record answers an agent's wish to forget or invalidate it."""
    proposal = (
        writer.workspace.local.table(PROPOSALS).latest(record.id) if writer.actor.kind == "person" else None
    )
    if proposal and "offer" not in proposal and proposal["record"]["status"] in ("forgotten", "invalidated"):
        writer.put(PROPOSALS, record.id, None)


def _refuse_if_closed(writer: Writer, old: Record, status: str) -> None:
    if old.superseded_by:
        raise HardwonError(f"{old.id} was already replaced by {old.superseded_by}. Correct that one instead.")
    by_agent = writer.actor.kind != "person"
    if old.status == "forgotten" or (by_agent and status == "confirmed" and not old.live):
        raise HardwonError(f"{old.id} is {old.status}. A person can restore it first.")


def _succeed(writer: Writer, replacement: Record | str, olds: Sequence[Record], reason: str) -> Record:
    ids = tuple(old.id for old in olds)
    if isinstance(replacement, str):
        successor = writer.get(replacement)
        if successor.id in ids or not successor.live:
            raise HardwonError(
                f"The replacement must be another record that is active, and {successor.id} is not."
            )
    else:
        guarded = next((old for old in olds if old.guarded), None)
        if guarded and replacement.guard == "off" and writer.actor.kind != "person":
            # Accepting an agent's better wording must not lift the guard unnoticed.
            triggers = tuple(dict.fromkeys(guarded.triggers + replacement.triggers))
            replacement = replacement._replace(
                guard=guarded.guard, triggers=triggers[: BY_NAME["triggers"].most]
            )
        successor = adding.add(writer, replacement._replace(supersedes=ids), replaces=ids)
    if successor.scope != "global" and any(old.scope == "global" for old in olds):
        raise HardwonError("A global record needs a global replacement, or other projects would lose it.")
    linked = tuple(dict.fromkeys(successor.supersedes + ids))
    if linked == successor.supersedes:
        return successor
    return writer.save(writer.get(successor.id), successor._replace(supersedes=linked), "linked", reason)


def _link(writer: Writer, successor_id: str | None, record_id: str, *, linked: bool) -> None:
    if successor_id and writer.workspace.find(successor_id):
        successor = writer.get(successor_id)
        others = tuple(other for other in successor.supersedes if other != record_id)
        writer.save(
            successor, successor._replace(supersedes=(*others, record_id) if linked else others), "linked"
        )
