"""Connects harnesses to Hardwon by editing their settings, and takes exactly those edits out again."""

from collections.abc import Sequence
from pathlib import Path

from hardwon.agents.install import claude_code, codex, dsh, gemini
from hardwon.agents.install.files import Change
from hardwon.agents.install.harness import Harness
from hardwon.errors import HardwonError
from hardwon.project.home import default_home
from hardwon.project.identity import locate
from hardwon.project.settings import SettingsFiles

__all__ = ["HARNESSES", "Change", "Harness", "Setup"]

HARNESSES = {module.HARNESS.name: module.HARNESS for module in (dsh, claude_code, codex, gemini)}

_NEXT = (
    "`hardwon doctor` tests each connection.",
    "A harness's own memory stays on. In a project, `hardwon import` previews bringing it in.",
)


class Setup:
    """Installing or uninstalling, for the user or for the project at `cwd`. Only `apply` writes.

    A harness with a file that cannot be read is left whole and named in `refusals`; the others go ahead.
    """

    def __init__(self, names: Sequence[str], cwd: Path | None, *, connect: bool) -> None:
        self._project, self._connect = locate(cwd)[0] if cwd else None, connect
        self._harnesses: list[Harness] = []
        self.changes: list[Change] = []
        self.refusals: list[str] = []
        for harness in _chosen(names, connect):
            try:
                self.changes += harness.changes(self._project, self._connect)
                self._harnesses.append(harness)
            except HardwonError as refusal:
                self.refusals.append(f"{harness.title}: {refusal}")

    def apply(self) -> list[str]:
        """Write the changes, and return what to tell the user, any steps left included."""
        remarks = []
        for harness in self._harnesses:
            # Planned again, since a running harness may have saved its settings while the user read ours.
            changes = harness.changes(self._project, self._connect)
            for change in changes:
                change.apply()
            if self._connect:
                remarks.append(
                    f"{harness.title} is connected; restart it."
                    if changes
                    else f"{harness.title} is already connected."
                )
                remarks += [f"  {step}" for step in harness.steps_left(self._project)]
            elif changes:
                remarks.append(f"{harness.title} is disconnected.")
        if not self._connect:
            return remarks or ["There was nothing of Hardwon's to remove."]
        return [*remarks, *_fetch_model(), *_NEXT] if remarks else []


def _chosen(names: Sequence[str], connect: bool) -> list[Harness]:
    for name in names:
        if name not in HARNESSES:
            raise HardwonError(f"There is no harness called {name!r}. Choose from {', '.join(HARNESSES)}.")
    if names:
        return [HARNESSES[name] for name in dict.fromkeys(names)]
    found = [harness for harness in HARNESSES.values() if harness.is_present() or not connect]
    if not found:
        raise HardwonError(
            f"No harness was found here. Name one of {', '.join(HARNESSES)}, "
            "or have any other MCP client run `hardwon-mcp`."
        )
    return found


def _fetch_model() -> list[str]:
    from hardwon.recall.embeddings import models, upkeep

    if not models.switched_on():
        return []
    try:
        home = default_home()
        upkeep.download(SettingsFiles(home, home).current().model)
    except HardwonError as error:
        return [str(error), "Hardwon works without it; `hardwon model fetch` tries again."]
    return ["The embedding model is ready."]
