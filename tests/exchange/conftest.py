import shutil
from pathlib import Path

import pytest

SAMPLES = Path(__file__).parents[1] / "data" / "import-samples"


@pytest.fixture(autouse=True)
def no_real_harness(monkeypatch):
    for name in ("DSH_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def sample(tmp_path):
    """A copy of the sample that a pattern names."""

    def copy(pattern):
        (found,) = SAMPLES.glob(pattern)
        return Path(shutil.copytree(found, tmp_path / "samples" / found.relative_to(SAMPLES)))

    return copy
