"""One module for each harness: its files, its tools, its events and how it is connected.

The hook imports a harness's module for every event, so the module imports what only installing needs inside
the methods that install. To add a harness, write its module and list its name here.
"""

from importlib import import_module

from hardwon.agents.harnesses.base import Harness
from hardwon.agents.payload import Payload
from hardwon.project.harness_files import HarnessFiles

#: In the order in which they are asked whether they sent a payload. Claude Code's format is the default.
NAMES = ("cursor", "copilot", "qwen", "gemini", "codex", "dsh", "claude-code", "opencode", "pi")
#: These also run the hooks in Claude Code's settings.
_BORROWING = ("cursor", "copilot")


def named(name: str) -> Harness:
    """A name that is not listed stands for a harness of the user's own, which speaks the common protocol."""
    if name not in NAMES:
        return Harness(name)
    harness: Harness = import_module(f"{__name__}.{name.replace('-', '_')}").HARNESS
    return harness


def every() -> list[Harness]:
    return [named(name) for name in sorted(NAMES)]


def sender(payload: Payload, name: str | None = None) -> Harness | None:
    """The harness behind a hook that was set up under this name, or by hand without one.

    None means that another of our hooks gets the same event, and answers it.
    """
    # Without one of these fields it is none of those that borrow, and their modules need not be imported.
    marked = "timestamp" in payload or "cursor_version" in payload
    if not name:
        asked = (candidate for candidate in NAMES if marked or candidate not in (*_BORROWING, "qwen"))
        return next(harness for harness in map(named, asked) if harness.sent(payload))
    borrowers = map(named, _BORROWING if marked and name == "claude-code" else ())
    harness = next((harness for harness in borrowers if harness.sent(payload)), named(name))
    return None if harness.repeats(payload, name) else harness


def declared_files() -> dict[str, HarnessFiles]:
    return {harness.name: harness.files for harness in every()}
