"""Everything that `hardwon doctor` looks at: the store, the model, the connections and recent faults."""

from pathlib import Path
from typing import NamedTuple

from hardwon.agents.round_trips import check_connections
from hardwon.errors import HardwonError
from hardwon.model.audit import Fault
from hardwon.model.health import Check
from hardwon.project import faults
from hardwon.project.home import default_home
from hardwon.project.identity import locate
from hardwon.project.places import Places
from hardwon.project.settings import SettingsFiles
from hardwon.recall.meaning import models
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
    if not models.switched_on():
        return Check("model", True, "switched off by HARDWON_SEMANTIC; recall goes by words")
    try:
        home = default_home()
        name = SettingsFiles(home, Places(home).project_at(cwd).folder).current().model
        if (files := models.locate(name)) is None:
            return Check("model", True, "not here, so recall goes by words; `hardwon model fetch` gets it")
        from hardwon.recall.meaning import encoder

        return Check("model", True, f"{name} gives {len(encoder.load(files).encode('a test'))} dimensions")
    except HardwonError as error:
        return Check("model", False, str(error))
