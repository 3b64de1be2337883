import os
import shutil
import subprocess

import pytest

from tests.harnesses.drivers import DRIVERS, READERS
from tests.harnesses.scripted_model import ScriptedModel


@pytest.fixture(params=DRIVERS)
def harness(request, tmp_path):
    """A real harness in a new project, with nothing of Hardwon's set up yet. Both paths have spaces."""
    if "SANDBOXED" not in os.environ:
        pytest.exit("Start these tests with tests/harnesses/run.sh, which keeps them off the network.", 2)
    driver = (DRIVERS | READERS)[request.param]
    path = f"{os.environ['TOOLS']}/{driver.folder}/node_modules/.bin" if driver.folder else None
    assert shutil.which(driver.program, path=path), "Run tests/harnesses/install-tools.sh first."
    home, project = tmp_path / "my home", tmp_path / "lantern shop"
    subprocess.run(["git", "init", "-q", "-b", "main", project], check=True)
    (project / "cart.py").write_text("def total(items):\n    return sum(items)\n")
    (project / "migrate.sh").write_text(
        "echo 'error: advisory lock 7411 is held by another migrator' >&2\nsleep 1\nexit 3\n"
    )
    with ScriptedModel() as model:
        running = driver(home, project, model)
        yield running
        running.close()
        model.shutdown()
