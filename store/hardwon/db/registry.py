"""Every TinyDB table, declared once with its fate under link, export, restore, salvage, backup and erase.

The constants are the tables' names, which are spelled nowhere else. A table appears in its file with its
first document, so a new one needs a declaration here and no migration.
"""

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

Document = Mapping[str, Any]
STORE_FILE, TRAIL_FILE, HISTORY_FILE = "memory.db", "audit.db", "history.db"


class TableSpec(NamedTuple):
    """Under each operation, `custom` means that the operation has code of its own for this table."""

    name: str
    file: str
    #: What `projects link` carries over. `merge`: the documents that the other project lacks.
    link: Literal["merge", "skip", "custom"]
    #: Whether a JSON export holds it.
    export: Literal["rows", "skip", "custom"]
    #: The fields that a document needs, with their types, to be read back from an export.
    restore: Mapping[str, Any] | Literal["skip", "custom"]
    #: What a repair keeps. `union`: all that the damaged file and the backups hold, for a table that only
    #: grows. `readable`: the damaged file's documents. `fill`: those, and a backup's if any were unreadable.
    salvage: Literal["union", "fill", "readable", "skip", "custom"]
    #: Whether a change to it makes a backup due.
    backup: bool
    #: `quotes`: an erased record's passages and secrets are replaced by a marker. `prompts`: so are the rare
    #: words that only it held. `skip`: the table holds no text.
    #: Unless that is `custom`, a document whose `record_id` is the erased record's goes too.
    erase: Literal["quotes", "prompts", "skip", "custom"]
    #: The field by which documents are looked up without a scan.
    key: str = "key"
    #: The fields that together tell one document from another, where the key alone does not.
    identity: tuple[str, ...] = ("key",)
    #: Makes one document of two with the same identity, when projects are linked. By default the first stays.
    combine: Callable[[Document, Document], Document] | None = None
    #: Its name in an export, if that differs.
    exported_as: str = ""

    def identify(self, document: Document) -> tuple[Any, ...]:
        return tuple(map(document.get, self.identity))


TABLES: dict[str, TableSpec] = {}


def in_file(file: str) -> list[TableSpec]:
    return [spec for spec in TABLES.values() if spec.file == file]


def declared(name: str, file: str) -> str:
    """The name, if that file may have such a table."""
    if name not in TABLES or TABLES[name].file != file:
        raise LookupError(f"{file} has no table {name!r}. Declare it in {__name__}.")
    return name


def _declare(name: str, file: str = STORE_FILE, **fates: Any) -> str:
    TABLES[name] = TableSpec(name, file, **fates)
    return name


def _all_entries(ours: Document, theirs: Document) -> Document:
    return {**ours, "entries": " ".join(dict.fromkeys(f"{ours['entries']} {theirs['entries']}".split()))}


def _summed_usage(ours: Document, theirs: Document) -> Document:
    counters = (ours.keys() | theirs.keys()) - {"key", "last"}
    summed = {name: ours.get(name, 0) + theirs.get(name, 0) for name in counters}
    return {**ours, **summed, "last": max(ours["last"], theirs["last"])}


# fmt: off

#: Each record's latest revision.
RECORDS = _declare(
    "records", key="id",
    link="custom", export="custom", restore="custom", salvage="custom", backup=True, erase="custom",
)
#: Its earlier revisions.
HISTORY = _declare(
    "history", key="id",
    link="custom", export="custom", restore="custom", salvage="custom", backup=True, erase="custom",
)
#: The undo log.
ACTIONS = _declare(
    "actions",
    link="skip", export="skip", restore="skip", salvage="skip", backup=False, erase="custom",
)

#: Every revision of each branch's task state. Link and export take it whole, from `records.state`.
STATE_REVISIONS = _declare(
    "state_revisions", exported_as="state",
    link="custom", export="custom", restore="custom", salvage="union", backup=True, erase="quotes",
)
#: The revision that each branch is at. After a repair, a branch without one is at its newest.
STATES = _declare(
    "states",
    link="skip", export="skip", restore="skip", salvage="readable", backup=True, erase="skip",
)
#: Each branch's last written state, whole.
STATE_COPIES = _declare(
    "state_copies",
    link="skip", export="skip", restore="skip", salvage="fill", backup=True, erase="quotes",
)
#: The statements of each session's compaction summaries.
SESSION_NOTES = _declare(
    "session_notes", identity=("key", "text"),
    link="merge", export="rows", salvage="fill", backup=True, erase="prompts",
    restore={"key": str, "text": str, "heading": str, "time": int | float, "current": bool},
)

#: What a person said should, or should not, be recalled for a prompt.
EXPECTATIONS = _declare(
    "expectations",
    link="merge", export="rows", restore="custom", salvage="fill", backup=True, erase="prompts",
)
#: An index of those by hashed term, which restoring an expectation adds to.
EXPECTATION_BUCKETS = _declare(
    "expectation_buckets", combine=_all_entries,
    link="merge", export="skip", restore="skip", salvage="fill", backup=False, erase="skip",
)
#: Review items that a person dismissed.
REVIEWED = _declare(
    "reviewed",
    link="merge", export="rows", salvage="fill", backup=True, erase="skip",
    restore={"key": str, "record_id": str, "revision": int, "mark": int | str},
)
#: Leads that a person accepted or dismissed, by hash.
LEADS = _declare(
    "leads",
    link="merge", export="rows", salvage="fill", backup=True, erase="skip",
    restore={"key": str, "decision": str},
)
#: Changes to records that wait for a person.
PROPOSALS = _declare(
    "proposals",
    link="merge", export="rows", restore="custom", salvage="fill", backup=True, erase="quotes",
)

#: The ids and salted hashes of erased records, and the salts.
TOMBSTONES = _declare(
    "tombstones", identity=("key", "value"),
    link="merge", export="custom", restore="custom", salvage="fill", backup=True, erase="skip",
)
#: Salted hashes of what erased records said, by which the history refuses to learn it again.
ERASED_TRACES = _declare(
    "erased_traces", key="salt", identity=("salt",),
    link="merge", export="skip", restore="skip", salvage="fill", backup=True, erase="custom",
)
#: Erases that are committed, and whose clean-up is not finished.
ERASURES = _declare(
    "erasures",
    link="skip", export="skip", restore="skip", salvage="fill", backup=False, erase="custom",
)

#: For each shared record, how it stands with its file.
SHARES = _declare(
    "shares",
    link="merge", export="skip", restore="skip", salvage="fill", backup=True, erase="skip",
)
#: For each worktree, the stamp of each shared file when it was last read, and why any could not be.
SHARE_SCANS = _declare(
    "share_scans",
    link="skip", export="skip", restore="skip", salvage="skip", backup=False, erase="quotes",
)
#: For each worktree, the stamp of the shared folder when all of it was last read.
SHARE_FOLDERS = _declare(
    "share_folders",
    link="skip", export="skip", restore="skip", salvage="skip", backup=False, erase="skip",
)
#: Whether this clone's shared records take effect without review. A backup may predate its withdrawal.
SHARE_TRUST = _declare(
    "share_trust",
    link="skip", export="skip", restore="skip", salvage="readable", backup=True, erase="skip",
)

#: The audit trail.
ENTRIES = _declare(
    "entries", TRAIL_FILE, exported_as="audit",
    link="custom", export="custom", restore="custom", salvage="custom", backup=False, erase="custom",
)
#: What each session was shown and what it touched.
SESSIONS = _declare(
    "sessions", TRAIL_FILE,
    link="merge", export="skip", restore="skip", salvage="readable", backup=False, erase="prompts",
)
#: How often each record was sent to an agent.
USAGE = _declare(
    "usage", TRAIL_FILE, combine=_summed_usage,
    link="merge", export="skip", restore="skip", salvage="readable", backup=False, erase="skip",
)
