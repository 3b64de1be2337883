"""Which store each project root uses: one small file a root, so that a lookup is one read."""

import json
import os
from pathlib import Path
from typing import NamedTuple

from hardwon.errors import HardwonError, NotFound, StoreDamaged
from hardwon.model.project import Project
from hardwon.project import git
from hardwon.project.home import locked, refusing_os_errors, write_whole
from hardwon.project.identity import folder_identity, locate, path_key

#: Seconds that git gets to find the root commit: the hook may be waiting.
_GIT_WAIT = 0.4


class _Place(NamedTuple):
    root: str
    project: str
    root_commit: str
    identity: str


class Places:
    def __init__(self, home: Path, wait: float = 10.0) -> None:
        self.home, self._wait = home, wait

    def project_at(self, cwd: str | os.PathLike[str]) -> Project:
        """The project that holds `cwd`. A root seen for the first time is registered."""
        worktree, root = locate(cwd)
        with refusing_os_errors(f"use {self.home}"):
            place = self._lookup(root) or self._register(root, worktree)
        return self._project(place)._replace(worktree=worktree)

    def all(self) -> list[Project]:
        """Every known root. Linked roots share an id."""
        return sorted(
            (self._project(place) for place in self._all()), key=lambda p: (p.name.casefold(), p.root)
        )

    def find(self, name: str) -> Project:
        """The project with this id, root or unambiguous name."""
        projects, path = self.all(), Path(name).expanduser().resolve()
        found = [p for p in projects if p.id == name or p.root == path] or [
            p for p in projects if p.name == name
        ]
        if not found:
            raise NotFound(f"No project is called {name!r}. `hardwon projects` lists them.")
        if len({project.id for project in found}) > 1:
            raise HardwonError(
                f"Several projects are called {name!r}. Use an id: {', '.join(p.id for p in found)}."
            )
        return found[0]

    def point(self, here: Project, there: Project, *, moved: bool) -> None:
        """Make one root use another's store. If the project `moved`, the other root gives it up."""
        with refusing_os_errors(f"write to {self.home}"), locked(self.home, self._wait):
            self._write(self._describe(here.root, here.worktree)._replace(project=there.id))
            if moved and there.root != here.root:
                self._file(there.root).unlink(missing_ok=True)

    def learn_root_commit(self, project: Project) -> None:
        """Note the root commit of a project that was registered before it had one."""
        place = self._read(self._file(project.root))
        if place and not place.root_commit and (commit := git.root_commit(project.worktree, _GIT_WAIT)):
            with refusing_os_errors(f"write to {self.home}"), locked(self.home, self._wait):
                if self._read(self._file(project.root)) == place:
                    self._write(place._replace(root_commit=commit))

    def _lookup(self, root: Path) -> _Place | None:
        place = self._read(self._file(root))
        if place and Path(place.root) != root:
            raise HardwonError(f"{root} cannot be told apart from {place.root}. Rename one of them.")
        return place

    def _register(self, root: Path, worktree: Path) -> _Place:
        place = self._describe(root, worktree)
        with locked(self.home, self._wait):
            if registered := self._read(self._file(root)):
                return registered
            known = self._all()
            gone = [old for old in known if not os.path.exists(old.root)]
            matches = [old for old in gone if place.identity and old.identity == place.identity] or [
                old for old in gone if place.root_commit and old.root_commit == place.root_commit
            ]
            if len({old.project for old in matches}) == 1:
                place = place._replace(project=matches[0].project)
                self._write(place)
                self._file(Path(matches[0].root)).unlink()
                return place
            if any(old.project == place.project for old in known):  # It went with a project that moved away.
                place = place._replace(project=f"{place.project}-{os.urandom(2).hex()}")
            self._write(place)
            return place

    def _describe(self, root: Path, worktree: Path) -> _Place:
        slug = "".join(c if c.isascii() and c.isalnum() else "-" for c in root.name.lower()).strip("-")[:32]
        project = f"{slug or 'project'}-{self._file(root).stem[:8]}"
        return _Place(str(root), project, git.root_commit(worktree, _GIT_WAIT), folder_identity(root))

    def _project(self, place: _Place) -> Project:
        return Project(
            place.project, Path(place.root), Path(place.root), self.home / "projects" / place.project
        )

    def _file(self, root: Path) -> Path:
        return self.home / "places" / f"{path_key(root)}.json"

    def _all(self) -> list[_Place]:
        places = []
        for file in (self.home / "places").glob("*.json"):
            try:
                places.append(self._read(file))
            except StoreDamaged:
                continue  # Told to whoever opens that root; the other projects carry on.
        return [place for place in places if place]

    def _read(self, file: Path) -> _Place | None:
        try:
            return _Place(**json.loads(file.read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError) as error:
            raise StoreDamaged(
                f"{file}, which says where this project's memory is, is damaged. Delete it; if the project "
                "was moved or linked, run `hardwon projects link` again."
            ) from error

    def _write(self, place: _Place) -> None:
        write_whole(self._file(Path(place.root)), json.dumps(place._asdict(), indent=1))
