"""Connects harnesses to Hardwon by editing their settings, and takes exactly those edits out again."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import product
from pathlib import Path

from hardwon.agents import harnesses
from hardwon.agents.config import originals
from hardwon.agents.config.entries import Connection
from hardwon.agents.config.files import Change
from hardwon.agents.harnesses.base import Harness
from hardwon.errors import HardwonError
from hardwon.project.home import default_home
from hardwon.project.identity import is_too_wide, locate
from hardwon.project.places import Places
from hardwon.project.settings import SettingsFiles

_NEXT = (
    "`hardwon doctor` tests each connection.",
    "A harness's own memory stays on. In a project, `hardwon import` previews bringing it in.",
)


class Setup:
    """Installing or uninstalling, for the user or for the project at `cwd`. Only `apply` writes.

    Either also mends the harness's unsafe settings in other places. A harness with a file that cannot be read is
    left whole and named in `refusals`; the others go ahead.
    """

    def __init__(self, names: Sequence[str], cwd: Path | None, *, connect: bool) -> None:
        self._project, self._connect = locate(cwd)[0] if cwd else None, connect
        if self._project and is_too_wide(self._project):
            raise HardwonError(
                f"{self._project} is no project, and settings there may hold for all of yours. "
                "Run this in a project's folder, or without --project."
            )
        self._chosen = _chosen(names, connect)
        self._harnesses: list[Harness] = []
        self.changes: list[Change] = []
        self.refusals: list[str] = []
        for harness in self._chosen:
            try:
                self.changes += self._plan(harness)[0] + self._mending(harness)
                self._harnesses.append(harness)
            except HardwonError as refusal:
                self.refusals.append(f"{harness.title}: {refusal}")

    def apply(self) -> list[str]:
        """Write the changes, and return what to tell the user, any steps left included."""
        remarks = []
        for harness in self._harnesses:
            # Planned again, since a running harness may have saved its settings while the user read ours.
            (changes, left), mending = self._plan(harness), self._mending(harness)
            with self._noting_originals(harness, changes):
                for change in changes + mending:
                    change.apply()
            remarks += left + [f"Mended {change.path}." for change in mending]
            if self._connect:
                state = "connected; restart it" if changes else "already connected"
                remarks.append(f"{harness.title} is {state}.")
                remarks += [f"  {step}" for step in harness.steps_left(self._project)]
            elif changes:
                remarks.append(f"{harness.title} is disconnected.")
        if not self._connect:
            return remarks or ["There was nothing of Hardwon's to remove."]
        return [*remarks, *_fetch_model(), *_NEXT] if remarks else []

    def _plan(self, harness: Harness) -> tuple[list[Change], list[str]]:
        """The changes, and a remark on each file that is left alone because a link shares it with another."""
        planned = _changes(harness, self._project, self._connect)
        if self._connect or not planned:
            return planned, []
        users, changes, left = self._files_in_use(), [], []
        for change in planned:
            if user := users.get(change.path.resolve()):
                left.append(f"Hardwon stays in {change.path}, since {user} uses the same file.")
            else:
                changes.append(originals.keeping(change))
        return changes, left

    def _files_in_use(self) -> dict[Path, str]:
        """The real files of the connections that are to stay, each with whose it is."""
        users: dict[Path, str] = {}
        for other, place in product(harnesses.every(), places(self._project or locate(".")[0])):
            if other in self._chosen and place == self._project:
                continue
            # Settings that cannot be read connect nothing.
            with suppress(HardwonError), _refusing_odd_shapes(other, place):
                found = other.inspect(place)
                if found and any(f" {other.name}" in hook for hook in found.hooks):
                    title = f"{other.title} in this project" if place else other.title
                    users |= {change.path.resolve(): title for change in _changes(other, place, False)}
        return users

    @contextmanager
    def _noting_originals(self, harness: Harness, changes: list[Change]) -> Iterator[None]:
        ours = {change.path for change in _changes(harness, self._project, False)}
        first = [(change, change.path.exists()) for change in changes if change.path not in ours]
        yield
        if first:
            undoing = _changes(harness, self._project, False)
            emptied = {change.path for change in undoing if change.after.strip() in ("", "{}")}
            originals.note(first, emptied)

    def _mending(self, harness: Harness) -> list[Change]:
        unsafe = unsafe_connections(harness, self._project or locate(".")[0])
        return [
            change for place in unsafe if place != self._project for change in _changes(harness, place, True)
        ]


def is_present(harness: Harness) -> bool:
    return shutil.which(harness.program) is not None or harness.files.home().is_dir()


def places(worktree: Path) -> tuple[Path | None, ...]:
    """Where a harness may be connected for this worktree; None is the user's own settings."""
    return (None,) if worktree == Path.home().resolve() else (None, worktree)


def connection(harness: Harness, project: Path | None, worktree: Path) -> Connection | None:
    """What the harness's settings in that place would run, and what keeps it from working in `worktree`."""
    with _refusing_odd_shapes(harness, project):
        found = harness.inspect(project)
        return found and found._replace(problems=(*found.problems, *harness.switched_off(worktree)))


def unsafe_connections(harness: Harness, worktree: Path) -> dict[Path | None, Connection]:
    """The settings that a reader may discard because of us: the user's, and those of every known project."""
    roots = [worktree, *(project.worktree for project in Places(default_home()).all())]
    unsafe = {}
    for place in dict.fromkeys(place for root in roots for place in places(root)):
        # Settings that cannot be read are reported by `install` and `doctor` in their own project.
        with suppress(HardwonError), _refusing_odd_shapes(harness, place):
            if (found := harness.inspect(place)) and found.unsafe:
                unsafe[place] = found
    return unsafe


def _changes(harness: Harness, project: Path | None, connect: bool) -> list[Change]:
    with _refusing_odd_shapes(harness, project):
        return [change for change in harness.plan(project, connect) if change.after != change.before]


@contextmanager
def _refusing_odd_shapes(harness: Harness, project: Path | None) -> Iterator[None]:
    """People edit these files, so any value in them may be of any type."""
    try:
        yield
    except (AttributeError, LookupError, TypeError) as error:
        raise HardwonError(
            f"The settings in {project or harness.files.home()} were left alone, because an entry for hooks or "
            f"servers has the wrong shape ({error})."
        ) from error


def _chosen(names: Sequence[str], connect: bool) -> list[Harness]:
    choices = ", ".join(sorted(harnesses.NAMES))
    for name in names:
        if name not in harnesses.NAMES:
            raise HardwonError(f"There is no harness called {name!r}. Choose from {choices}.")
    if names:
        return [harnesses.named(name) for name in dict.fromkeys(names)]
    found = [harness for harness in harnesses.every() if is_present(harness) or not connect]
    if not found:
        raise HardwonError(
            f"No harness was found here. Name one of {choices}, or have any other MCP client run `hardwon-mcp`."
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
