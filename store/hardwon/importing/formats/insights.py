"""00080000/dsh-project-memory: experience notes and, from 0.4, insights and tasks."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from hardwon.errors import HardwonError
from hardwon.importing.formats.items import (
    Incoming,
    Item,
    Json,
    Remark,
    Row,
    Source,
    Unreadable,
    converted,
    dates,
    derived_id,
    expect,
    iso_time,
    label,
    optional,
    rest,
)
from hardwon.model.record import NOTE_KINDS

_PROSE = ("title", "body", "pattern", "fix", "problem", "solution", "choice", "reason")
_TRANSLATED = (*_PROSE, "steps", "files", "symbols", "tags", "sourceFile", "createdAt", "updatedAt")


def read(source: Source) -> Iterator[Item]:
    lists: dict[str, list[Any]] = {}
    for name in ("experience.json", "insights.json", "tasks.json", "watch.json"):
        try:
            if (source.path / name).exists():
                value = source.load(source.path / name)
                lists[name] = _items(value) if name == "insights.json" else expect(list, value, "it")
        except HardwonError as error:
            yield Unreadable(name, str(error))
    notes, insights, tasks = (lists.get(f"{name}.json", []) for name in ("experience", "insights", "tasks"))
    # watch.json may also list other projects, whose paths must stay absolute.
    watched = lists.get("watch.json", [])
    known = [*watched[: len(watched) == 1], *(t.get("projectRoot") for t in tasks if isinstance(t, dict))]
    roots = [root for root in known if isinstance(root, str)]

    # Notes were copied into the insights once, and only experience.json has been kept up since.
    copies = {_id_of(raw): raw for raw in insights if _id_of(raw) and raw.get("source") == "migrate"}
    for number, raw in enumerate(notes, 1):
        copy = copies.pop(_id_of(raw), None)
        both = {**raw, "insight": copy} if copy else raw
        yield converted(f"experience.json note {number}", both, _record, "project", roots)
    noted = {_id_of(raw) for raw in notes} - {""}
    for number, raw in enumerate(insights, 1):
        if _id_of(raw) not in noted:
            deleted = _id_of(raw) in copies and "experience.json" in lists
            yield converted(f"insights.json item {number}", raw, _record, "project", roots, deleted)
    yield from _tasks(tasks, roots)
    yield from _left_behind(source)


def read_global(source: Source) -> Iterator[Item]:
    for number, raw in enumerate(_items(source.load(source.path)), 1):
        yield converted(f"item {number}", raw, _record, "global", [])


def _items(store: Any) -> list[Any]:
    return list(expect(list, expect(dict, store, "it").get("items"), "items"))


def _id_of(raw: Any) -> str:
    return raw["id"] if isinstance(raw, dict) and isinstance(raw.get("id"), str) else ""


def _record(raw: Json, scope: str, roots: list[str], deleted: bool = False) -> Incoming:
    name = expect(str, raw.get("id"), "id")
    status, reason = "pending" if raw.get("draft") else "active", ""
    if deleted:
        status, reason = "forgotten", "It is a copy of a note that was deleted."
    elif raw.get("archived"):
        status, reason = "invalidated", "It was archived."
    when = optional(dict, optional(dict, raw, "trigger"), "when")
    cited = optional(str, raw, "sourceFile")
    document = {
        "id": derived_id("insight", name, scope),
        "scope": scope,
        "status": status,
        "files": [*optional(list, raw, "files"), *filter(None, [cited])],
        "symbols": raw.get("symbols"),
        "tags": [
            *optional(list, raw, "tags"),
            *optional(list, when, "ops"),
            *optional(list, when, "intents"),
        ],
        "change": {"reason": reason},
        "extra": rest(raw, *_TRANSLATED),
        **dates(raw),
        **_prose(raw),
    }
    return Incoming(name, document, roots=roots)


def _prose(raw: Json) -> Json:
    """A problem with its fix is a finding. A decision, a procedure or a bare lesson is a note."""
    said = {key: optional(str, raw, key).strip() for key in _PROSE}
    steps = [f"{n}. {_step_text(step)}" for n, step in enumerate(optional(list, raw, "steps"), 1)]
    if (said["fix"] or said["solution"]) and not (steps or said["choice"]):
        problem, *symptoms = _distinct(said["problem"], said["title"], said["pattern"]) or [""]
        return {
            "problem": problem,
            "conclusion": "inferred",
            "symptoms": symptoms,
            "root_cause": said["reason"],
            "facts": _distinct(said["body"]),
            "changes": _distinct(said["solution"], said["fix"]),
        }
    prevents = optional(str, optional(dict, raw, "trigger"), "prevents")
    lines = _distinct(*(said[key] for key in _PROSE if key != "reason"), *steps)
    lines += _distinct(said["reason"] and f"Why: {said['reason']}", prevents and f"Prevents: {prevents}")
    named = label(raw.get("kind"))
    kind = named if named in NOTE_KINDS else "fact" if steps else "pitfall"
    return {"kind": kind, "text": "\n".join(lines)}


def _distinct(*texts: str) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))


def _step_text(step: Any) -> str:
    text = step.get("content", step.get("text")) if isinstance(step, dict) else step
    return str(expect(str, text, "each of steps"))


def _tasks(tasks: list[Any], roots: list[str]) -> Iterator[Item]:
    """The task last worked on comes last, so that it is the one that stays current."""
    states = []
    for number, raw in enumerate(tasks, 1):
        item = converted(f"tasks.json task {number}", raw, _state)
        if isinstance(item, Row):
            states.append((not raw.get("archived"), str(item.document["updatedAt"]), number, item))
        else:
            yield item
        if isinstance(raw, dict) and isinstance(raw.get("insights"), list):
            for insight in raw["insights"]:
                yield converted(f"an insight of task {number}", insight, _record, "project", roots)
    yield from (state for *_, state in sorted(states))


def _state(raw: Json) -> Row:
    steps = optional(list, raw, "steps")
    done = [step for step in steps if isinstance(step, dict) and label(step.get("status")) == "completed"]
    title = expect(str, raw.get("title"), "title")
    document = {
        "updatedAt": iso_time(raw.get("lastActiveAt") or raw.get("updatedAt")),
        "updatedBy": {"sessionId": raw.get("lastSessionId")},
        "task": {
            "id": raw.get("id"),
            "title": title,
            "status": "archived" if raw.get("archived") else "in_progress",
            "startedAt": raw.get("createdAt"),
        },
        "progress": {"summary": "; ".join(map(_step_text, done))} if done else None,
        "next": [{"step": _step_text(step)} for step in steps if step not in done],
        "touched": [{"path": path} for path in optional(list, raw, "files")],
    }
    return Row(f"task {title}", "state", document)


def _left_behind(source: Source) -> Iterator[Remark]:
    """Once there is a format.json, the files of the first layout are leftovers."""
    sizes = []  # The index is only counted, never copied, so a damaged part of it loses nothing.
    if (source.path / "format.json").exists():
        for shard in source.path.glob("shards/*.json"):
            with suppress(HardwonError):
                sizes.append(len(optional(list, expect(dict, source.load(shard), "it"), "entries")))
    else:
        with suppress(HardwonError):
            index, entries = (
                expect(dict, source.load(source.path / name), "it") for name in ("index.json", "entries.json")
            )
            sizes = [len(optional(list, entries, key)) for key in optional(dict, index, "files")]
    if sizes:
        yield Remark(
            f"Its index of {len(sizes):,} files ({sum(sizes):,} entries) is not copied: "
            "`hardwon index` builds one from the files."
        )
    if (source.path / "binding.json").exists():
        yield Remark("Which session was on which task is not copied: state belongs to a branch here.")
