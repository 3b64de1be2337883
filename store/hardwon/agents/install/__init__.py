"""Connects harnesses to Hardwon by editing their settings, and takes exactly those edits out again."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from hardwon.agents.install import claude_code, codex, dsh, gemini
from hardwon.agents.install.files import Change
from hardwon.agents.install.harness import Harness
from hardwon.errors import HardwonError

__all__ = ["HARNESSES", "Change", "Harness", "chosen", "plan"]

HARNESSES = {module.HARNESS.name: module.HARNESS for module in (dsh, claude_code, codex, gemini)}


def chosen(names: Sequence[str]) -> list[Harness]:
    """The named harnesses or, when none is named, those on this machine."""
    for name in names:
        if name not in HARNESSES:
            raise HardwonError(f"There is no harness called {name!r}. Choose from {', '.join(HARNESSES)}.")
    return [HARNESSES[name] for name in dict.fromkeys(names)] or [
        harness for harness in HARNESSES.values() if harness.is_present()
    ]


def plan(harness: Harness, project: Path | None, *, connect: bool) -> list[Change]:
    """The files that would change, for one project or for the user. Nothing is written.

    If any of the harness's files cannot be read, the whole plan is refused, so it is never half connected.
    """
    return [change for change in harness.changes(project, connect) if change.after != change.before]
