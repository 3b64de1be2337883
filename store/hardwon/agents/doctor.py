"""Everything that `hardwon doctor` looks at: the store, the model, the connections and recent faults."""

from pathlib import Path
from typing import NamedTuple

from hardwon.agents.round_trips import check_connections
from hardwon.errors import HardwonError
from hardwon.memory import Memory
from hardwon.model.audit import Fault
from hardwon.model.health import Check
from hardwon.project import faults
from hardwon.project.home import default_home
from hardwon.project.identity import locate
from hardwon.records import health


class Report(NamedTuple):
    ok: bool
    repairs: list[str]
    checks: list[Check]
    #: Newest first. They are in the past, so they do not count against `ok`.
    faults: list[Fault]


def examine(cwd: Path, *, repair: bool = False) -> Report:
    repairs = health.repair(cwd) if repair else []
    checks = [*health.examine(cwd), _check_model(cwd), *check_connections(locate(cwd)[0])]
    return Report(all(check.ok for check in checks), repairs, checks, faults.recent(default_home()))


def _check_model(cwd: Path) -> Check:
    """Going without the model is a choice; having one that does not run is a fault."""
    try:
        with Memory.open(cwd) as memory:
            status = memory.model.status()
            if status.in_use:
                memory.model.download()  # It is here, so this only loads and runs it.
            return Check("model", True, status.summary)
    except HardwonError as error:
        return Check("model", False, str(error))
