"""Import, export and sharing: `memory.exchange`. Each part is imported on use, to keep start-up short."""

import os
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from hardwon.model.exchange import Authorship, Exported, Found, ImportReport, SharedRecord
from hardwon.project import git
from hardwon.project.home import refusing_os_errors
from hardwon.records.revising import require_person
from hardwon.records.writer import Writer
from hardwon.sharing import folder, sync, trust

#: Is told how many records are done, and how many there are, or 0 if that is not known.
Progress = Callable[[int, int], None]


def _silent(done: int, total: int) -> None:
    pass


class Exchange:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace

    def found(self) -> list[Found]:
        """The stores in the usual places that hold something for this project."""
        from hardwon.importing import discovery, importer

        with refusing_os_errors("look for stores"):
            sources = discovery.usual(self._workspace.worktree)
        return importer.Import(self._writer, elsewhere=False).survey(sources)

    def import_from(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        from_projects: Sequence[str] = (),
        dry_run: bool = False,
        elsewhere: bool = True,
        progress: Progress = _silent,
    ) -> ImportReport:
        """Import the stores at `path`, or in the usual places. The sources are only read.

        `from_projects` names projects of the source that lived elsewhere and are this one. Records of other
        projects on this machine go to those, unless `elsewhere` is false.
        """
        from hardwon.importing import discovery, importer

        require_person(self._writer, "import")
        with refusing_os_errors("look for stores"):
            sources = discovery.usual(self._workspace.worktree) if path is None else discovery.at(Path(path))
        mapped = [from_projects] if isinstance(from_projects, str) else from_projects
        job = importer.Import(self._writer, mapped, dry_run=dry_run, elsewhere=elsewhere, progress=progress)
        return job.run(sources)

    def export(
        self,
        path: str | os.PathLike[str],
        format: str = "",
        *,
        audit: bool = False,
        with_global: bool = True,
        progress: Progress = _silent,
    ) -> Exported:
        """Write, or replace, a file in the format that its name ends in. Other processes may write meanwhile."""
        from hardwon import exporting

        file = Path(path).expanduser()
        return exporting.export(
            self._workspace, file, format, audit=audit, with_global=with_global, progress=progress
        )

    def share(self, *ids: str) -> list[SharedRecord]:
        """Write records to the repository. From then on their changes go there too."""
        from hardwon.sharing import actions

        return actions.share(self._writer, ids)

    def stop_sharing(self, *ids: str) -> list[str]:
        from hardwon.sharing import actions

        return actions.stop(self._writer, ids)

    def shared(self, ids: Sequence[str]) -> list[str]:
        """Those of the ids that have, or had, a file in the repository."""
        return sync.shared(self._workspace, ids)

    def authorship(self, record_id: str) -> Authorship | None:
        """Who committed a shared record's file, or None for a record that is not shared. It runs git."""
        if not (shared := self.shared([record_id])):
            return None
        from hardwon.sharing import git_history

        return git_history.authorship(self._workspace, shared[0])

    def standings(self) -> list[SharedRecord]:
        """Read every shared file again, and say how each stands."""
        from hardwon.sharing import actions

        return list(actions.standings(self._writer))

    def are_in_step(self, ids: Sequence[str]) -> bool:
        """Whether each has a file in this checkout that says what it says."""
        from hardwon.sharing import actions

        records = self._workspace.get_many(self.shared(ids)).values()
        return [actions.state_of(self._workspace, record) for record in records] == ["shared"] * len(ids)

    def notice(self) -> bool:
        """Take in what git or an editor has changed, and say if anything had. Opening the memory does too."""
        return sync.notice(self._writer)

    def problems(self) -> list[tuple[str, str]]:
        """The shared files that could not be used when last read, each with the cause."""
        causes = folder.problems(self._workspace)
        return [(folder.name_of(name), cause) for name, cause in sorted(causes.items())]

    def ignored_by_git(self) -> bool:
        return bool(git.run(self._workspace.worktree, "check-ignore", folder.name_of("any")))

    def trusted(self) -> bool:
        return trust.is_trusted(self._workspace)

    def trust(self, trusted: bool = True) -> None:
        """Let what arrives from this repository, or has arrived, take effect without review. Conflicts still wait."""
        require_person(self._writer, "trust a repository")
        trust.set_trust(self._workspace, trusted)
        with refusing_os_errors("read the shared records"):
            sync.catch_up(self._writer, everything=True)

    def erase_warning(self, ids: Sequence[str]) -> str:
        """What a person must know before erasing these records, or ""."""
        shared = self.shared(ids)
        if not shared:
            return ""
        which, files = ("is", "its file") if len(shared) == 1 else ("are", "their files")
        return (
            f"{', '.join(shared)} {which} shared. Erasing takes the text out of {files} in your worktrees, but git "
            "history still holds it if it was ever committed, as do other branches and every clone. Only "
            "rewriting that history removes it; treat a secret in it as leaked."
        )

    def erasing(self, ids: Sequence[str]) -> AbstractContextManager[None]:
        """Goes round an erase, to take the text of the shared records among these out of their files."""
        from hardwon.sharing import actions

        shared = self.shared(ids)
        return actions.erasing(self._workspace, shared) if shared else nullcontext()
