"""What happened in a project's past sessions and commits, in terms that belong to no harness."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple, get_args

EntryKind = Literal[
    "prompt",  # text: the user's words, without what a harness or a hook added
    "command",  # text: a shell command that finished; failed, errors
    "edit",  # files: were edited or written
    "rejection",  # text: the user's reason for refusing a tool call, or ""; call
    "closing",  # text: the agent's last message of a turn
    "summary",  # text: the summary that replaced a session's context
    "commit",  # text: its message; commit, reverts, files
]
KINDS: tuple[str, ...] = get_args(EntryKind)


class Entry(NamedTuple):
    """One moment of the history. What comes out of the history is redacted and cut to length."""

    kind: EntryKind
    text: str = ""
    #: `harness/id`, as in the audit trail. A subagent's entries have their parent's, and a commit has none.
    session: str = ""
    time: float = 0.0
    subagent: str = ""
    #: The command's exit code was not zero. One that printed errors and exited 0 has only `errors`.
    failed: bool = False
    #: The lines of the command's output that read as errors, and a failed command's last lines.
    errors: tuple[str, ...] = ()
    #: Relative to the top of the checkout, with forward slashes.
    files: tuple[str, ...] = ()
    #: The prompt or reason is the person's, as far as is known: no program's, and no subagent's task.
    typed: bool = True
    #: The call that was refused: a command, or a tool's name and its file.
    call: str = ""
    commit: str = ""
    #: The commit that this one says it reverts, by its hash or else by its subject.
    reverts: str = ""
    #: Only on the way in: what the command printed. `errors` is made from it, and it is not kept.
    output: str = ""
    #: Grows with each entry that is stored.
    id: int = 0

    @property
    def harness(self) -> str:
        return self.session.partition("/")[0]

    @property
    def all_text(self) -> str:
        return "\n".join(filter(None, (self.text, self.call, *self.errors, *self.files, self.commit[:10])))

    @property
    def source(self) -> str:
        return citation(self.session, self.commit)


def citation(session: str, commit: str) -> str:
    return f"commit {commit[:10]}" if commit else f"session {session}"


class PastSession(NamedTuple):
    key: str
    started: float
    ended: float
    prompts: int
    commands: int
    failures: int
    first_prompt: str


class HistoryHit(NamedTuple):
    entry: Entry
    #: The part of the entry that matched, on one line.
    excerpt: str
    #: How many entries say the same, and in how many sessions. `entry` is the latest of them.
    times: int
    sessions: int


class Transcript(NamedTuple):
    """A harness's log of one session: a file of JSON lines, which may be compressed, or one `.json` document."""

    path: str
    #: The folder in which the session began. Left empty, it is the first `"cwd"` in the file.
    cwd: str = ""
    #: For a session that is part of a database: its id there, what changes when it grows, and its lines.
    part: str = ""
    stamp: str = ""
    lines: Callable[[], Iterable[dict[str, Any]]] | None = None


class Unread(NamedTuple):
    """What `learn` would read of one harness."""

    title: str
    folder: str
    transcripts: int
    size: int


class Learned(NamedTuple):
    """What one run of `learn` did."""

    transcripts: int
    commits: int
    #: The new entries, by kind.
    entries: Mapping[str, int]
    #: Lines of an unknown type, or that were cut, too long or no JSON.
    skipped_lines: int
    #: A sentence for each file that could not be read to its end.
    problems: tuple[str, ...]
