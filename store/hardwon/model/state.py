"""Where the work on one branch stands."""

from collections.abc import Mapping
from time import gmtime, strftime
from typing import Any, NamedTuple

#: Each list, with what documents call an item's `text`, `note` and `id`.
LISTS = {
    "next": ("step", "why"),
    "blockers": ("text", "since"),
    "decisions": ("text", "ref", "id"),
    "invariants": ("text",),
    "touched": ("path", "why"),
    "open_questions": ("text",),
}
TITLES = {
    "next": "Next steps",
    "blockers": "Blockers",
    "decisions": "Decisions",
    "invariants": "Invariants",
    "touched": "Touched files",
    "open_questions": "Open questions",
    "other_tasks": "Other tasks",
}
#: The fields that a patch can set.
WRITABLE = ("task", "progress", *LISTS)
CONTENT = (*WRITABLE, "other_tasks")
REMOVABLE = (*LISTS, "other_tasks")
#: The fields that belong to one task. The rest are shared by every task on the branch.
OF_A_TASK = ("task", "progress", "next", "blockers")
VERIFIERS = ("test", "manual", "none")


class Item(NamedTuple):
    text: str
    note: str = ""
    id: str = ""

    def describe(self) -> str:
        text = f"{self.id}: {self.text}" if self.id else self.text
        return f"{text} ({self.note})" if self.note else text


class Task(NamedTuple):
    title: str = ""
    id: str = ""
    status: str = ""
    phase: str = ""
    started_at: str = ""

    def describe(self) -> str:
        stage = ", ".join(filter(None, (self.status, self.phase and f"phase: {self.phase}")))
        return " ".join(filter(None, (self.id, self.title, stage and f"({stage})")))


class Progress(NamedTuple):
    summary: str = ""
    verified_by: str = ""
    last_verified_at: str = ""

    @property
    def verification(self) -> str:
        checks = {"test": "verified by a test", "manual": "verified by hand", "none": "not verified"}
        return checks.get(self.verified_by, "")

    def describe(self) -> str:
        return f"{self.summary} ({self.verification})" if self.summary and self.verification else self.summary


class GitFacts(NamedTuple):
    """All empty outside git. `branch` is empty when detached, and `dirty` None when git was not asked."""

    branch: str = ""
    head: str = ""
    dirty: bool | None = None
    worktree: str = ""

    def describe(self) -> str:
        if not (self.branch or self.head):
            return ""
        at = f"at {self.head[:7]}" if self.head else "before its first commit"
        changes = ", with uncommitted changes" if self.dirty else ""
        return f"{self.branch or 'detached'} {at}{changes}"


class OtherTask(NamedTuple):
    """A task that was set aside when another, or a parallel session's work, became the branch's current one."""

    task: Task = Task()
    progress: Progress = Progress()
    next: tuple[Item, ...] = ()
    blockers: tuple[Item, ...] = ()
    session: str = ""
    updated_at: float = 0.0
    #: Its steps are still open: the session that set it aside had not seen it, or was on another known task.
    parallel: bool = False

    def heading(self) -> str:
        return ": ".join(filter(None, (self.task.describe(), self.progress.describe()))) or "Untitled"

    def describe(self) -> str:
        lists = ((TITLES[name], getattr(self, name)) for name in ("next", "blockers"))
        said = (f"{title}: {'; '.join(item.describe() for item in items)}" for title, items in lists if items)
        return " · ".join((self.heading(), *said))

    def to_document(self) -> dict[str, Any]:
        written = {name: _to_json(name, getattr(self, name)) for name in OF_A_TASK}
        return written | {"sessionId": self.session, "time": self.updated_at, "parallel": self.parallel}

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "OtherTask":
        written = {name: _from_json(name, document[name]) for name in OF_A_TASK}
        return cls(
            **written,
            session=document["sessionId"],
            updated_at=document["time"],
            parallel=document["parallel"],
        )


class State(NamedTuple):
    """One revision of a branch's state. Revision 0 is the state of a branch that has none."""

    #: The branch's name; `detached:` and the worktree's name without a branch; empty outside git.
    branch: str = ""
    revision: int = 0
    updated_at: float = 0.0
    actor: str = ""
    session: str = ""
    #: What made this revision: `update`, `handoff`, `restore` or `import`.
    source: str = ""
    #: The fields in which it differs from the one before.
    changed: tuple[str, ...] = ()
    git: GitFacts = GitFacts()
    task: Task = Task()
    progress: Progress = Progress()
    next: tuple[Item, ...] = ()
    blockers: tuple[Item, ...] = ()
    decisions: tuple[Item, ...] = ()
    invariants: tuple[Item, ...] = ()
    touched: tuple[Item, ...] = ()
    open_questions: tuple[Item, ...] = ()
    #: Latest first.
    other_tasks: tuple[OtherTask, ...] = ()
    #: The sessions that wrote the current task, each with the time of its last write, latest first.
    writers: tuple[tuple[str, float], ...] = ()

    @property
    def empty(self) -> bool:
        return not self.differences(State())

    def lists(self) -> dict[str, tuple[Item, ...]]:
        return {name: getattr(self, name) for name in LISTS}

    def differences(self, other: "State") -> tuple[str, ...]:
        return tuple(name for name in CONTENT if getattr(self, name) != getattr(other, name))

    def gist(self) -> str:
        """What this revision did, in a line."""
        if self.progress.summary and (self.source == "handoff" or "progress" in self.changed):
            return self.progress.summary
        if self.changed == ("task",) and self.task.describe():
            return self.task.describe()
        return ", ".join(TITLES.get(name, name).lower() for name in self.changed)

    def content(self) -> dict[str, Any]:
        """What was written, as JSON values, in the shape that the tools take."""
        document = {camel(name): _to_json(name, getattr(self, name)) for name in WRITABLE}
        if self.other_tasks:
            document["otherTasks"] = [other.to_document() for other in self.other_tasks]
        return document

    def to_document(self) -> dict[str, Any]:
        return {
            "branch": self.branch,
            "rev": self.revision,
            "time": self.updated_at,
            "updatedAt": iso(self.updated_at) if self.revision else None,
            "updatedBy": {"actor": self.actor, "sessionId": self.session, "source": self.source},
            "changed": [camel(name) for name in self.changed],
            "git": self.git._asdict(),
            **self.content(),
        }

    @classmethod
    def from_document(cls, document: Mapping[str, Any]) -> "State":
        """The reverse of `to_document`. It trusts its input: documents from outside go through `records`."""
        by = document["updatedBy"]
        return cls(
            document["branch"],
            document["rev"],
            document["time"],
            by["actor"],
            by["sessionId"],
            by["source"],
            tuple(name for name in CONTENT if camel(name) in document["changed"]),
            GitFacts(**document["git"]),
            *(_from_json(name, document[camel(name)]) for name in WRITABLE),
        )._replace(
            other_tasks=tuple(map(OtherTask.from_document, document.get("otherTasks", ()))),
            writers=tuple((session, time) for session, time in document.get("writers", ())),
        )


class Freshness(NamedTuple):
    """Whether git has moved on since a state was saved: `fresh`, `advanced`, `branch-changed` or `unknown`."""

    status: str
    #: A sentence, when git has moved on.
    message: str = ""

    def to_document(self) -> dict[str, str]:
        return {"staleness": self.status} | ({"note": self.message} if self.message else {})


def _to_json(name: str, value: Any) -> Any:
    if name not in LISTS:
        return {camel(key): part for key, part in value._asdict().items() if part} or None
    keys = LISTS[name]
    if len(keys) == 1:
        return [item.text for item in value]
    return [{key: part for key, part in zip(keys, item, strict=False) if part} for item in value]


def _from_json(name: str, value: Any) -> Any:
    if name not in LISTS:
        shape = Task if name == "task" else Progress
        return shape(*((value or {}).get(camel(key), "") for key in shape._fields))
    keys = LISTS[name]
    return tuple(
        Item(raw) if isinstance(raw, str) else Item(*(raw.get(key, "") for key in keys)) for raw in value
    )


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


def minute(time: float) -> str:
    return strftime("%Y-%m-%d %H:%M UTC", gmtime(time))


def iso(time: float) -> str:
    return strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(time))
