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
}
VERIFIERS = ("test", "manual", "none")


class Item(NamedTuple):
    text: str
    note: str = ""
    id: str = ""

    def describe(self) -> str:
        return f"{self.id}: " * bool(self.id) + self.text + f" ({self.note})" * bool(self.note)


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
        return f"{self.branch or 'detached'} {at}" + ", with uncommitted changes" * bool(self.dirty)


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
        document: dict[str, Any] = {
            name: {camel(key): value for key, value in part._asdict().items() if value} or None
            for name, part in (("task", self.task), ("progress", self.progress))
        }
        for name, keys in LISTS.items():
            items = [
                dict(pair for pair in zip(keys, i, strict=False) if pair[1]) for i in getattr(self, name)
            ]
            document[camel(name)] = items if len(keys) > 1 else [item["text"] for item in items]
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

        def part(shape: Any, name: str) -> Any:
            return shape(*((document[name] or {}).get(camel(key), "") for key in shape._fields))

        def item(keys: tuple[str, ...], raw: Any) -> Item:
            return Item(raw) if isinstance(raw, str) else Item(*(raw.get(key, "") for key in keys))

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
            part(Task, "task"),
            part(Progress, "progress"),
            *(tuple(item(keys, raw) for raw in document[camel(name)]) for name, keys in LISTS.items()),
        )


CONTENT = ("task", "progress", *LISTS)


class Freshness(NamedTuple):
    """Whether git has moved on since a state was saved: `fresh`, `advanced`, `branch-changed` or `unknown`."""

    status: str
    #: A sentence, when git has moved on.
    message: str = ""

    def to_document(self) -> dict[str, str]:
        return {"staleness": self.status} | ({"note": self.message} if self.message else {})


def camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(map(str.title, rest))


def minute(time: float) -> str:
    return strftime("%Y-%m-%d %H:%M UTC", gmtime(time))


def iso(time: float) -> str:
    return strftime("%Y-%m-%dT%H:%M:%SZ", gmtime(time))
