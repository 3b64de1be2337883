"""Learning: finds what is new in a project's transcripts and commits, and takes it into the history."""

import os
import stat
from collections import Counter
from collections.abc import Callable, Iterator
from hashlib import blake2b
from importlib import import_module
from typing import NamedTuple

from hardwon.db.history import Row
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.history import commits, intake
from hardwon.history.folders import Folders
from hardwon.history.transcripts import UNREADABLE, Reading, Source, first_cwd
from hardwon.model.history import Entry, Learned, Transcript, Unread
from hardwon.project.pauses import Pauses

Progress = Callable[[int, int], None]

#: Few enough that a hook which waits for the lock meanwhile gets it in time.
_ROWS_A_COMMIT = 500
_PROGRESS_BYTES = 1 << 20
#: The most that the end of a turn reads of its transcript.
_TURN_BYTES = 4 << 20


class _Job(NamedTuple):
    source: Source
    transcript: Transcript
    #: Its name among the stamps, and the state that it is in now.
    key: str
    state: str
    size: int
    time: float


class Learning:
    """What there is to learn. Finding that out reads only as far as the folder that each transcript names."""

    def __init__(self, workspace: Workspace, *, search: bool = True) -> None:
        self._workspace, self._folders = workspace, Folders(workspace)
        self._known = workspace.past.stamps() if search else {}
        self._prompts, self._now = workspace.settings.log_prompts, workspace.clock()
        self._rows: list[Row] = []
        self._stamps: dict[str, str] = {}
        self._added: Counter[str] = Counter()
        self._skipped = 0
        self._problems: list[str] = []
        #: The stamp of another project's transcript. It lapses when this one gains a folder.
        self._elsewhere = _key(*self._folders.tops)
        self._jobs: list[_Job] = []
        #: By harness, the transcripts that are new or have changed.
        self.unread: list[Unread] = []
        for source in import_module("hardwon.agents.harnesses").every() if search else ():
            if jobs := list(self._search(source)):
                self._jobs += jobs
                size = sum(job.size for job in jobs)
                self.unread.append(Unread(source.title, str(source.files.home()), len(jobs), size))
        self._log_key = _key("git", str(workspace.worktree))
        self._tip = commits.tip(workspace.worktree) if search else ""
        self.has_commits = self._tip not in ("", self._known.get(self._log_key))

    def __bool__(self) -> bool:
        return bool(self.unread) or self.has_commits

    def run(self, progress: Progress = lambda done, total: None) -> Learned:
        """Read it all, oldest first. `progress` gets the bytes done and their total."""
        self._workspace.project.require_on()
        total, done, read = sum(job.size for job in self._jobs), 0, 0
        for job in sorted(self._jobs, key=lambda job: job.time):
            try:
                for part in self._read(job, self._known.get(job.key, "")):
                    progress(done + min(part, job.size), total)
                read += 1
            except (*UNREADABLE, ValueError) as error:
                self._note(job.transcript.path, error)
            progress(done := done + job.size, total)
        if self.has_commits:
            self._read_commits()
        self._commit()
        self._jobs, self.unread, self.has_commits = [], [], False
        found = self._added.pop("commit", 0)
        return Learned(read, found, dict(self._added), self._skipped, tuple(self._problems))

    def follow(self, source: Source, path: str) -> None:
        """Read the end of a running session's transcript. Its stamp is its own, so `run` still reads the rest."""
        key = _key("live", path)
        cwd = first_cwd(path) or str(self._workspace.worktree)
        if self._folders.locate(cwd):
            job = _Job(source, Transcript(path, cwd), key, "live", 0, self._now)
            for _ in self._read(job, self._workspace.past.stamps(key).get(key, ""), _TURN_BYTES):
                pass
            self._commit()

    def _search(self, source: Source) -> Iterator[_Job]:
        try:
            transcripts = list(source.transcripts(self._folders.tops))
        except (HardwonError, OSError, ValueError, TypeError, AttributeError) as error:
            self._note(str(source.files.home()), error)
            return
        for transcript in transcripts:
            try:
                if job := self._job(source, transcript):
                    yield job
            except UNREADABLE as error:
                self._note(transcript.path, error)

    def _job(self, source: Source, transcript: Transcript) -> _Job | None:
        key = _key(transcript.path, transcript.part)
        known = self._known.get(key, "")
        if known == self._elsewhere:
            return None
        status = os.stat(transcript.path)
        state = transcript.stamp or f"{status.st_size}:{status.st_mtime_ns}"
        if state == known.rpartition(" ")[0] or not stat.S_ISREG(status.st_mode):
            return None
        cwd = transcript.cwd or first_cwd(transcript.path)
        if not self._folders.locate(cwd):
            self._stamps[key] = self._elsewhere if cwd else f"{state} "
            return None
        size = 0 if transcript.part else status.st_size
        return _Job(source, transcript._replace(cwd=cwd), key, state, size, status.st_mtime)

    def _read(self, job: _Job, stamp: str, tail: int = 0) -> Iterator[int]:
        """Yields the bytes read so far, now and then."""
        began_in = self._folders.locate(job.transcript.cwd) or ""

        pauses = Pauses(self._workspace.project)
        interrupted = pauses.interrupted(job.transcript.path, job.time)

        def take(entry: Entry, cwd: str) -> None:
            top = self._folders.locate(cwd)
            # A summary retells its session, and an entry without a time of its own has the file's.
            unplaced = entry.kind == "summary" or entry.time == job.time
            if pauses and (pauses.cover(entry.time) or (interrupted and unplaced)):
                return
            if top is not None and entry.time >= self._folders.since:
                self._keep(entry, top or began_in)

        reading = Reading(job.source, job.transcript, job.time, take)
        done = told = 0
        for size in reading.lines(stamp.rpartition(" ")[2], tail):
            if len(self._rows) >= _ROWS_A_COMMIT:
                self._commit()
            if (done := done + size) > told + _PROGRESS_BYTES:
                yield (told := done)
        self._skipped += reading.skipped
        self._stamps[job.key] = f"{job.state} {reading.bookmark}"

    def _read_commits(self) -> None:
        worktree = self._workspace.worktree
        try:
            found = list(commits.since(worktree, self._known.get(self._log_key, "")))
        except HardwonError as error:
            self._problems.append(str(error))
            return
        for entry in reversed(found):
            self._keep(entry, str(worktree))
            if len(self._rows) >= _ROWS_A_COMMIT:
                self._commit()
        self._stamps[self._log_key] = self._tip

    def _keep(self, entry: Entry, top: str) -> None:
        if row := intake.cleaned(entry, top, self._now, prompts=self._prompts):
            self._rows.append(row)

    def _commit(self) -> None:
        if self._rows or self._stamps:
            self._added.update(
                row.entry.kind for row in intake.store(self._workspace, self._rows, self._stamps)
            )
            self._rows, self._stamps = [], {}

    def _note(self, path: str, error: Exception) -> None:
        self._problems.append(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.")


def catch_up(workspace: Workspace, harness: str, path: str) -> None:
    """At the end of a turn, take in what only the transcript tells, such as exit codes and rejected calls."""
    if os.path.isfile(path) and not workspace.project.is_off:
        Learning(workspace, search=False).follow(
            import_module("hardwon.agents.harnesses").named(harness), path
        )


def _key(*parts: str) -> str:
    """A hash, so that the history does not name other projects' files."""
    return blake2b(os.fsencode("\n".join(parts)), digest_size=8).hexdigest()
