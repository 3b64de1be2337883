"""Which store each project root uses. A root has one small file, so a lookup is one read and one `stat`.

A file lists every project that has been at its root: containers mount one repository after another there.
"""

from __future__ import annotations

import json
import os
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from hardwon.errors import HardwonError, NotFound, StoreDamaged
from hardwon.model.project import Project, Relative
from hardwon.project import git
from hardwon.project.home import delete, locked, refusing_os_errors, write_whole
from hardwon.project.identity import (
    Location,
    Traits,
    is_same_folder,
    is_too_wide,
    location_of,
    path_key,
    stamp,
)

if TYPE_CHECKING:
    from hardwon.project.recognition import Checkout

#: Several containers may each have a copy of one repository at one path.
_STAMPS_KEPT = 8


class _Place(NamedTuple):
    """One project at one root."""

    root: str
    project: str
    traits: Traits
    #: While the root's stamp is one of these, it holds this project.
    stamps: tuple[str, ...] = ()
    #: It was linked to the project whose checkout encloses it, and counts as a subfolder of this one.
    part_of: str = ""
    #: It was taken for a move to another disk. Should this root and identity turn up again, it was a copy.
    copy_of: tuple[str, ...] = ()


class Places:
    def __init__(self, home: Path, wait: float = 10.0) -> None:
        self.home, self._wait = home, wait

    def project_at(self, cwd: str | os.PathLike[str]) -> Project:
        """The project that holds `cwd`. One seen for the first time is registered."""
        location = location_of(cwd)
        with refusing_os_errors(f"use {self.home}"):
            place = self._unchanged(location)
            if place is None or _has_its_first_commit(place, location):
                place = self._recognise(_checkout(location))
        if place.part_of and Path(place.part_of) in location.worktree.parents:
            enclosing = self.project_at(place.part_of)
            if enclosing.id == place.project:
                return enclosing
        return self._project(place)._replace(worktree=location.worktree)

    def all(self) -> list[Project]:
        """Every known project at every known root. Linked roots share an id."""
        projects = {self._project(place) for place in self._all()}
        return sorted(projects, key=lambda p: (p.name.casefold(), p.root, p.id))

    def find(self, name: str) -> Project:
        """The project with this id, root or unambiguous name."""
        projects, path = self.all(), Path(name).expanduser().resolve()
        paths = {path, location_of(path).root} if os.path.exists(path / ".git") else {path}
        found = [p for p in projects if p.id == name or any(is_same_folder(p.root, at) for at in paths)] or [
            p for p in projects if p.name == name
        ]
        store = self.home / "projects" / name
        if not found and name.replace("-", "").isalnum() and os.path.isdir(store):
            return Project(name, store, store, store)  # The file that listed it was damaged, and deleted.
        if not found:
            raise NotFound(f"No project is called {name!r}. `hardwon projects` lists them.")
        if len({project.id for project in found}) > 1:
            raise HardwonError(
                f"Several projects are called {name!r}. Use an id: {', '.join(p.id for p in found)}."
            )
        return found[0]

    def relatives(self, project: Project) -> list[Relative]:
        """The other projects that may be this one, each once. Starts no process."""
        places = self._all()
        own = [place for place in places if _is_at(place, project)]
        found = {
            other.project: Relative(self._project(other), relation)
            for here in own
            for other in places
            if other.project != project.id and (relation := _relation(here, other, project.worktree))
        }
        return sorted(found.values(), key=lambda relative: relative.project.id)

    def point(self, here: Project, there: Project, *, moved: bool) -> None:
        """Make a project's root use another's store. If that one `moved` here, its old root gives it up."""
        submodule = there.root / ".git" in here.root.parents
        subfolder = there.root in here.root.parents and not os.path.exists(here.root / ".git")
        part_of = str(there.root) if (submodule or subfolder) and git.directories(there.root) else ""
        with refusing_os_errors(f"write to {self.home}"), locked(self.home, self._wait):
            places = [
                place._replace(project=there.id, part_of=part_of, copy_of=())
                if _is_at(place, here)
                else place
                for place in self._read(here.root)
                if not (moved and _is_at(place, there))
            ]
            self._write(here.root, places)
            if moved and there.root != here.root:
                self._write(there.root, [p for p in self._read(there.root) if not _is_at(p, there)])

    def refresh(self, project: Project) -> None:
        """Note a project's present commit, by which a later clone or copy of it is recognised."""
        if not os.path.isdir(project.worktree):
            return
        checkout = _checkout(location_of(project.worktree))
        with refusing_os_errors(f"write to {self.home}"):
            place = self._unchanged(checkout.location)
            if place and _is_at(place, project) and checkout.head not in ("", *place.traits.heads[-1:]):
                self._recognise(checkout)

    def _unchanged(self, location: Location) -> _Place | None:
        """The place at this root, if it is plain without git that the root still holds it."""
        places, now = self._read(location.root), stamp(location)
        for place in places:
            if now in place.stamps:
                return place
        if location.git_dir is None and places:  # A plain folder's stamp changes with every new file in it.
            folder = _checkout(location).folder
            return next((p for p in places if p.traits.in_git is False and p.traits.folder == folder), None)
        return None

    def _recognise(self, checkout: Checkout) -> _Place:
        """Find or register the place of a checkout, and note its present traits."""
        root, now = checkout.location.root, stamp(checkout.location)
        # Worked out before the lock too, so that git has answered by the time that the lock is held.
        old = self._match(checkout)
        checkout.added_to(old.traits if old else Traits())
        try:
            with locked(self.home, self._wait):
                old = self._match(checkout)
                place = self._successor(old, checkout, now)
                self._write(root, [*(p for p in self._read(root) if p != old), place])
                if old and old.root != str(root) and not _is_mounted_twice(Path(old.root), root):
                    self._write(Path(old.root), [p for p in self._read(Path(old.root)) if p != old])
                return place
        except (HardwonError, OSError):
            if old and old.root == str(root):
                return old  # Noting its traits only saves time later, so a busy or full home is no obstacle.
            raise

    def _match(self, checkout: Checkout) -> _Place | None:
        """The place whose project this checkout is, here or at a root that it has left. None if in doubt."""
        root = checkout.location.root
        here, now = self._read(root), stamp(checkout.location)
        same = [p for p in here if now in p.stamps] or [p for p in here if checkout.is_same_on_disk(p.traits)]
        if same:
            return max(same, key=lambda place: place.traits.remote == checkout.traits.remote)
        elsewhere = [place for place in self._all() if place.root != str(root)]
        for place in elsewhere:
            if place.copy_of == (str(root), checkout.on_disk):
                return place
            if checkout.is_same_on_disk(place.traits) and _has_left(place, root):
                return place
        # A link that was left at the old root says where the project went. Or the root was typed in another case.
        linked = [place for place in elsewhere if is_same_folder(Path(os.path.realpath(place.root)), root)]
        plain = checkout.location.git_dir is None
        return _surest(
            here + linked,
            lambda p: checkout.continuity(p.traits) or (plain and not p.traits.in_git and p in linked),
        ) or _surest(
            [
                p
                for p in elsewhere
                if p.traits.created == checkout.traits.created and not os.path.exists(p.root)
            ],
            lambda p: checkout.is_moved_copy(p.traits, self._last_used(p)),
        )

    def _successor(self, old: _Place | None, checkout: Checkout, now: str) -> _Place:
        """What to note for a checkout that was matched with `old`, or with nothing."""
        from hardwon.project.recognition import on_disk

        root = checkout.location.root
        if old is None:
            return _Place(str(root), self._new_id(root), checkout.added_to(Traits()), (now,))
        traits = checkout.added_to(old.traits)
        if old.root == str(root):
            stamps = (*(earlier for earlier in old.stamps if earlier != now), now)
            return old._replace(traits=traits, stamps=stamps[-_STAMPS_KEPT:])
        copy_of = old.copy_of
        if copy_of == (str(root), checkout.on_disk):
            copy_of = ()
        elif not checkout.is_same_on_disk(old.traits):
            copy_of = (old.root, on_disk(old.traits))
        # A submodule moves with the checkout that encloses it.
        levels = len(Path(old.root).parts) - len(Path(old.part_of).parts)
        part_of = str(root.parents[levels - 1]) if old.part_of and levels <= len(root.parents) else ""
        return _Place(str(root), old.project, traits, (now,), part_of, copy_of)

    def _new_id(self, root: Path) -> str:
        name = Project("", root, root, root).name.lower()
        slug = "".join(c if c.isascii() and c.isalnum() else "-" for c in name).strip("-")[:32]
        project = f"{slug or 'project'}-{path_key(root)[:8]}"
        taken = {place.project for place in self._all()}
        return f"{project}-{os.urandom(4).hex()}" if project in taken else project

    def _last_used(self, place: _Place) -> int:
        return max((file.stat().st_mtime_ns for file in self._project(place).folder.glob("*.db")), default=0)

    def _project(self, place: _Place) -> Project:
        root = Path(place.root)
        return Project(place.project, root, root, self.home / "projects" / place.project)

    def _file(self, root: Path) -> Path:
        return self.home / "places" / f"{path_key(root)}.json"

    def _all(self) -> list[_Place]:
        places = []
        for file in sorted((self.home / "places").glob("*.json")):
            try:
                places += _load(file)
            except StoreDamaged:
                continue  # Told to whoever opens that root; the other projects carry on.
        return places

    def _read(self, root: Path) -> list[_Place]:
        places = _load(self._file(root))
        if places and Path(places[0].root) != root:
            raise HardwonError(f"{root} cannot be told apart from {places[0].root}. Rename one of them.")
        return places

    def _write(self, root: Path, places: list[_Place]) -> None:
        if places:
            listed = [place._asdict() | {"traits": place.traits._asdict()} for place in places]
            write_whole(self._file(root), json.dumps(listed, indent=1))
        else:
            delete(self._file(root))


def _checkout(location: Location) -> Checkout:
    from hardwon.project.recognition import Checkout

    return Checkout(location)


def _load(file: Path) -> list[_Place]:
    try:
        if b'"traits"' in (data := file.read_bytes()):
            return list(_parsed(data))
        old = json.loads(data)  # As 0.1.0 wrote it.
        roots = (old["root_commit"],) if old["root_commit"] else ()
        traits = Traits(folder=old["identity"], created=file.stat().st_mtime_ns, root_commits=roots)
        return [_Place(old["root"], old["project"], traits)]
    except FileNotFoundError:
        return []
    except (ValueError, TypeError, KeyError, AttributeError) as error:
        raise StoreDamaged(
            f"{file}, which says where this project's memory is, is damaged. Delete it; if the project was "
            f"moved or linked, run `hardwon projects link` with its folder's name in {file.parent.parent / 'projects'}."
        ) from error


@lru_cache(16)  # A resident process reads the same file for every event.
def _parsed(data: bytes) -> tuple[_Place, ...]:
    return tuple(
        _Place(**_tupled(place))._replace(traits=Traits(**_tupled(place["traits"])))
        for place in json.loads(data)
    )


def _tupled(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: tuple(value) if isinstance(value, list) else value for name, value in fields.items()}


def _is_at(place: _Place, project: Project) -> bool:
    return place.project == project.id and Path(place.root) == project.root


def _has_its_first_commit(place: _Place, location: Location) -> bool:
    return bool(location.git_dir and not place.traits.heads and git.head(location.worktree).commit)


def _has_left(place: _Place, root: Path) -> bool:
    """Whether `root` is what was at the old root. A snapshot has the identity of its original, and is not."""
    from hardwon.project.recognition import disk_identity

    old = Path(place.root)
    return not os.path.isdir(old) or old.samefile(root) or disk_identity(old) != disk_identity(root)


def _is_mounted_twice(old: Path, root: Path) -> bool:
    return os.path.isdir(old) and old.resolve() == old and old.samefile(root)


def _surest(places: list[_Place], sureness: Callable[[_Place], int]) -> _Place | None:
    """The place that scores highest and above 0, unless another project's scores the same."""
    scores = [sureness(place) for place in places]
    best = [place for place, score in zip(places, scores, strict=True) if score and score == max(scores)]
    return best[0] if len({place.project for place in best}) == 1 else None


def _relation(here: _Place, other: _Place, worktree: Path) -> str:
    """Why `other` may be the same project as `here`, or ""."""
    ours, theirs, root = here.traits, other.traits, Path(other.root)
    if other.root == here.root:
        return "was at this path too"
    # A repository of dotfiles encloses everything, but no other repository was ever taken for a part of it.
    if root in worktree.parents and git.directories(root) and not (ours.in_git and is_too_wide(root)):
        return "is the repository that encloses this folder"
    commits = {*ours.root_commits, *ours.heads} & {*theirs.root_commits, *theirs.heads}
    if commits or (ours.remote and ours.remote == theirs.remote):
        return "is a clone, fork or copy of this project" + ("" if os.path.exists(root) else " that has gone")
    if root.name == Path(here.root).name and not (ours.in_git or theirs.in_git or os.path.exists(root)):
        return "had the same name and has gone"
    return ""
