"""Everything that `hardwon doctor` looks at: the store, the model, the connections and recent faults."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from hardwon.agents.round_trips import check_connections
from hardwon.errors import HardwonError
from hardwon.memory import Memory
from hardwon.model.audit import Fault
from hardwon.model.health import Check
from hardwon.project import faults
from hardwon.project.home import default_home, delete, locked, refusing_os_errors, write_whole
from hardwon.project.identity import locate
from hardwon.records import health
from hardwon.sources.symbols import NO_PARSER

_LOCK_SECONDS = 2.0
#: About what opening the files and logging one recall takes.
_PROBE_BYTES = 256 * 1024


class Report(NamedTuple):
    ok: bool
    repairs: list[str]
    checks: list[Check]
    #: Newest first. They are in the past, so they do not count against `ok`.
    faults: list[Fault]


def examine(cwd: Path, *, repair: bool = False) -> Report:
    repairs = health.repair(cwd) if repair else []
    checks = [_check_home(), *health.examine(cwd), *_check_project(cwd), *_check_parser()]
    checks += check_connections(locate(cwd)[0])
    return Report(all(check.ok for check in checks), repairs, checks, faults.recent(default_home()))


def _check_home() -> Check:
    """A home that cannot be written holds no faults either, so that cause is looked for here."""
    home = default_home()
    try:
        with refusing_os_errors(f"write to {home}"), locked(home, _LOCK_SECONDS):
            write_whole(home / "probe", " " * _PROBE_BYTES)
            delete(home / "probe")
    except HardwonError as error:
        return Check("home", False, str(error))
    return Check("home", True, str(home))


def _check_project(cwd: Path) -> list[Check]:
    """The stores that may be this project's but are kept apart, and the model."""
    try:
        with Memory.open(cwd, wait=_LOCK_SECONDS, hurried=True) as memory:
            relatives = [
                Check("project", True, other.describe()) for other in memory.projects.relatives()[:3]
            ]
            return [*relatives, _check_model(memory)]
    except HardwonError:  # The checks of the stores and settings say why.
        return []


def _check_parser() -> list[Check]:
    """Going without it is no fault, since some systems have none to install."""
    lost = "No symbols are indexed or imports checked, and only a missing file makes a record stale"
    return [] if find_spec("ast_grep_py") else [Check("code", True, f"{lost}: {NO_PARSER}.")]


def _check_model(memory: Memory) -> Check:
    """Going without the model is a choice; having one that does not run is a fault."""
    status = memory.model.status()
    try:
        if status.in_use:
            memory.model.download()  # It is here, so this only loads and runs it.
    except HardwonError as error:
        return Check("model", False, str(error))
    return Check("model", True, status.summary)
