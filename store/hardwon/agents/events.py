"""What happens in an agent's session, in terms that belong to no harness."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Kind = Literal[
    "start",  # a session or subagent begins, resumes, or goes on after compaction; text: goes before the baseline
    "prompt",  # text: the user's words, without what the harness or a hook added
    "delegation",  # text: what the agent asks of a subagent that has not started yet; key: its type
    "task",  # text: what this subagent was asked, if the harness says; key: its type
    "call",  # the agent is about to call one of our tools; key: its name; text: the call's id, if any
    "read",  # files: were read, or are named in a command
    "edit",  # files: are about to be edited or written
    "edited",  # files: were edited or written
    "command",  # text: a shell command that is about to run; key: the folder that it runs in
    "output",  # text: what a finished command printed, not redacted; key: the command
    "rejected",  # the user refused a call; text: their reason; key: the command; files: the edit's
    "closing",  # text: the agent's last message of a turn
    "compaction",  # earlier context is gone; key: which of the harness's signals says so
    "summary",  # text: the summary that replaced it; key: the compaction's id, if it has one
]


class Event(NamedTuple):
    kind: Kind
    text: str = ""
    files: tuple[str, ...] = ()
    key: str = ""
    #: For an output: the command's exit code was not zero or, where the harness gives none, it looks so.
    failed: bool = False
    #: For a call: the fingerprint of its arguments.
    arguments: int = 0


class Notice(NamedTuple):
    """One message from a harness: who sent it, from which folder, and the events it amounts to."""

    harness: str
    session: str
    subagent: str
    cwd: str
    events: tuple[Event, ...]
    #: The prompt or session is known to come from a program and not from a person. False means that it is not known.
    scripted: bool = False
    #: The harness reports every compaction, so what a session was shown need not expire.
    reports_compaction: bool = True
    #: The harness takes context only with a call's result, so a command's warning waits for its output.
    context_with_result: bool = False
    #: The harness can show the person a line without the model.
    shows_lines: bool = False
    #: The session is in plan mode, where the agent may change nothing.
    planning: bool = False
    #: The file in which the harness keeps the session, if it says.
    transcript: str = ""

    @property
    def is_about_tools(self) -> bool:
        return all(event.kind in ("command", "output", "read", "edit", "edited") for event in self.events)

    @property
    def key(self) -> str:
        """The session's name in the audit trail; "" if the harness gave none, and then nothing is kept."""
        return "/".join(filter(None, (self.harness, self.session, self.subagent))) if self.session else ""


class Answer(NamedTuple):
    """What we say to a notice."""

    #: For the model.
    context: str = ""
    #: The call must not run, and this is the reason that the model is given.
    denial: str = ""
    #: For the person alone.
    line: str = ""

    def __bool__(self) -> bool:
        return any(self)


def combined(answers: Iterable[Answer]) -> Answer:
    return Answer(*("\n".join(filter(None, parts)) for parts in zip(*answers, strict=True)))
