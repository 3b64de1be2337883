"""A process of its own that upgrades a store and backs it up, for a hook that has no time to.

Usage: python -m hardwon.db.maintenance STORE_FILE BACKUPS_TO_KEEP
"""

import sys
from contextlib import closing
from pathlib import Path

from hardwon.db import backups
from hardwon.db.store import Store
from hardwon.errors import HardwonError, StoreBusy
from hardwon.project import faults


def main(path: Path, keep: int) -> None:
    store = Store(path, "")
    try:
        with closing(store.database):
            store.writes()  # Opening it upgrades it.
            if keep and backups.delay(store, closing=True) == 0:
                backups.take(store, keep)
    except StoreBusy:
        return  # Another process is upgrading it.
    except (HardwonError, OSError) as error:
        if path.parent.is_dir():
            faults.note("upgrading or backing up a store", error)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
