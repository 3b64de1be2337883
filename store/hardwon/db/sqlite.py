"""One SQLite file: connections, transactions, migrations and errors."""

import os
import threading
import time
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import apsw

from hardwon.errors import HardwonError, StoreBusy, StoreDamaged
from hardwon.project.home import make_private, refusing_os_errors

DEFAULT_WAIT = 30.0
_LOG_TO_LEAVE = 200_000
_RETIRED = -1


class Schema(NamedTuple):
    """A kind of file. Its format version is the number of migrations that it has been through."""

    migrations: Sequence[str | Callable[["Database"], None]]
    #: It holds what cannot be rebuilt: each commit is synced, and a missing file is damage.
    essential: bool = False
    #: SQL that runs before the commit of a transaction that called `mark_written`.
    count_write: str = ""
    #: The names of SQL functions that do nothing. A trigger calls one to fail in a version that lacks it.
    markers: tuple[str, ...] = ()


class Database:
    """Safe from threads: each gets a connection of its own, opened on first use."""

    def __init__(self, path: Path, schema: Schema, wait: float = DEFAULT_WAIT) -> None:
        self.path, self.schema, self.wait = path, schema, wait
        #: Called after each commit that `count_write` counted.
        self.after_write: Callable[[], None] | None = None
        #: Called under the lock before an existing file is migrated. It may raise to prevent that.
        self.before_upgrade: Callable[[], None] | None = None
        self._local = threading.local()
        self._connections: weakref.WeakSet[apsw.Connection] = weakref.WeakSet()

    @property
    def connection(self) -> apsw.Connection:
        connection: apsw.Connection | None = getattr(self._local, "connection", None)
        return connection or self._connect()

    def rows(self, sql: str, args: Any = ()) -> list[Any]:
        """Run a statement to its end. A half-read cursor would pin a snapshot and block checkpoints."""
        try:
            return self.connection.execute(sql, args).fetchall()
        except (apsw.Error, UnicodeDecodeError) as error:
            raise self._refusal(error) from error

    def column(self, sql: str, args: Any = ()) -> list[Any]:
        return [row[0] for row in self.rows(sql, args)]

    def value(self, sql: str, args: Any = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, args)
        return rows[0][0] if rows else None

    def run_many(self, sql: str, args: Iterable[Sequence[Any]]) -> None:
        try:
            self.connection.executemany(sql, args)
        except apsw.Error as error:
            raise self._refusal(error) from error

    @property
    def writing(self) -> bool:
        return self.connection.txn_state() == apsw.SQLITE_TXN_WRITE

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Hold the write lock; commit on success. Inside another transaction, a failure undoes only this one."""
        connection = self._current()
        nested = connection.in_transaction
        self.rows("SAVEPOINT nested" if nested else "BEGIN IMMEDIATE")
        try:
            if not nested:
                if self._local.inode != _inode(self.path):
                    raise StoreBusy(f"{self.path} was replaced while this write waited for it. Try again.")
                self._version()
                self._local.written = False
            yield
            if counted := not nested and self._local.written and self.schema.count_write:
                self.rows(counted)
            self.rows("RELEASE nested" if nested else "COMMIT")
        except BaseException:
            if connection.in_transaction:  # A full disk rolls back by itself.
                self.rows("ROLLBACK TO nested; RELEASE nested" if nested else "ROLLBACK")
            raise
        if counted and self.after_write:
            self.after_write()

    def mark_written(self) -> None:
        """Say that this thread's transaction has changed something that a backup should hold."""
        self._local.written = True

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Read one consistent state while others write."""
        connection = self._current()
        if connection.in_transaction:
            yield
            return
        self.rows("BEGIN")
        try:
            self._version()
            yield
        finally:
            if connection.in_transaction:
                self.rows("ROLLBACK")

    @contextmanager
    def private_copy(self) -> Iterator[None]:
        """Give this thread a throw-away copy to work on, so that a long rehearsal keeps no other writer waiting."""
        real = self._current()
        with closing(self._with_markers(apsw.Connection(""))) as copy:
            try:
                with copy.backup("main", real, "main") as backup:
                    backup.step()
            except apsw.Error as error:
                raise self._refusal(error) from error
            self._local.connection = copy
            try:
                yield
            finally:
                self._local.connection = real

    def create(self) -> None:
        self._connect(create=True)

    def retire(self) -> None:
        """Inside a transaction. From its commit on, every process is refused this file."""
        self.rows(f"PRAGMA user_version = {_RETIRED}")

    def size(self) -> int:
        return int(self.value("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"))

    def scrub(self) -> None:
        """Leave no byte of what was deleted. SQLite's secure_delete misses what page splits leave behind."""
        self._version()
        self.rows("VACUUM")
        if self.value("PRAGMA wal_checkpoint(TRUNCATE)"):  # Reports a reader in the way without raising.
            raise self._refusal(apsw.BusyError())

    def close(self) -> None:
        connections = list(self._connections)  # First: this thread's would close as soon as it is dropped.
        self._local = threading.local()
        for connection in connections:
            # Folding a short log into the file costs two syncs, which a hook would pay on every prompt.
            log = f"{self.path}-wal"
            if not self.schema.essential and os.path.exists(log) and os.path.getsize(log) < _LOG_TO_LEAVE:
                connection.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
            connection.close(force=True)
        self._connections.clear()

    def damaged(self, cause: object) -> StoreDamaged:
        return StoreDamaged(f"{self.path} is damaged ({cause}). Run `hardwon doctor --repair`.")

    def _current(self) -> apsw.Connection:
        """A repair swaps the file. A process that kept the old one open would write where nobody reads."""
        connection = self.connection
        if connection.in_transaction or self._local.inode == _inode(self.path):
            return connection
        self._local.connection = None
        connection.close(force=True)
        self._connections.discard(connection)
        return self._connect()

    def _connect(self, create: bool = False) -> apsw.Connection:
        create = create or not self.schema.essential
        if not os.path.exists(self.path) or not os.path.getsize(self.path):
            if not create:
                raise self.damaged("the file is missing or empty")
            with refusing_os_errors(f"create {self.path}"):
                make_private(self.path.parent)
                self.path.touch(mode=0o600)
        try:
            connection = apsw.Connection(str(self.path), flags=apsw.SQLITE_OPEN_READWRITE)
        except apsw.Error as error:
            raise self._refusal(error) from error
        connection.set_busy_handler(_patience(self.wait))
        self._local.connection, self._local.inode = self._with_markers(connection), _inode(self.path)
        try:
            self._migrate(create)
            self.rows(f"PRAGMA synchronous = {'FULL' if self.schema.essential else 'NORMAL'}")
        except BaseException:
            self._local.connection = None
            connection.close(force=True)
            raise
        self._connections.add(connection)
        return connection

    def _with_markers(self, connection: apsw.Connection) -> apsw.Connection:
        for marker in self.schema.markers:
            connection.create_scalar_function(marker, lambda *_: None, 0)
        return connection

    def _version(self) -> int:
        """The file's format. It is read for each transaction, since a newer Hardwon may migrate it at any time."""
        version: int = self.value("PRAGMA user_version")
        if version == _RETIRED:
            raise StoreBusy(f"{self.path.parent} was left behind by a link. Try again; it can be deleted.")
        self._refuse_newer(version)
        return version

    def _refuse_newer(self, version: int) -> None:
        if version > (latest := len(self.schema.migrations)):
            raise HardwonError(
                f"{self.path} was written by a newer Hardwon (format {version}; this one reads {latest}). "
                "Upgrade Hardwon, and restart any agent that is running, to open it."
            )

    def _migrate(self, create: bool) -> None:
        version, latest = self._version(), len(self.schema.migrations)
        if version == latest:
            return
        if version < 1:
            if not create:
                raise self.damaged("it is not a Hardwon store")
            self._use_write_ahead_log()
        try:
            with self.transaction():
                version = self._version()  # Another process may have been first.
                if 0 < version < latest and self.before_upgrade:
                    self.before_upgrade()
                for migration in self.schema.migrations[version:]:
                    if isinstance(migration, str):
                        self.rows(migration)
                    else:
                        migration(self)
                self.rows(f"PRAGMA user_version = {latest}")
        except StoreBusy as error:
            if version < 1:
                raise
            raise StoreBusy(
                f"{self.path} is being upgraded to format {latest}. Try again shortly."
            ) from error

    def _use_write_ahead_log(self) -> None:
        # SQLite skips the busy handler when two new connections both try this.
        waiting, tries = _patience(self.wait), 0
        while True:
            try:
                self.rows("PRAGMA journal_mode = WAL")
                return
            except StoreBusy:
                if not waiting(tries):
                    raise
                tries += 1

    def _refusal(self, error: Exception) -> HardwonError:
        if isinstance(error, apsw.BusyError | apsw.LockedError):
            return StoreBusy(f"Another process has held {self.path} for over {self.wait:g} s. Try again.")
        if isinstance(error, apsw.SQLError):  # A table may be missing because a newer version dropped it.
            with suppress(apsw.Error):
                self._refuse_newer(self.connection.pragma("user_version"))
        if isinstance(error, apsw.CorruptError | apsw.NotADBError | apsw.SQLError | UnicodeDecodeError):
            return self.damaged(error)
        if isinstance(error, apsw.FullError):
            return HardwonError(f"Cannot write {self.path}: the disk is full.")
        return HardwonError(f"Cannot use {self.path}: {error}. Check its permissions and the free space.")


def _inode(path: Path) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def _patience(wait: float) -> Callable[[int], bool]:
    """A busy handler that looks often. SQLite's own backs off to 100 ms, and starves among busy writers."""
    deadline = 0.0

    def keep_waiting(tries: int) -> bool:
        nonlocal deadline
        if tries == 0:
            deadline = time.monotonic() + wait
        time.sleep(0.001 if tries < 1000 else 0.01)
        return time.monotonic() < deadline

    return keep_waiting
