"""Building Hardwon's wheel, as on glibc or as on musl."""

from importlib.metadata import PathDistribution
from pathlib import Path
from unittest.mock import patch
from zipfile import Path as Zipped

from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]


def build_wheel(folder, *, musl=False, source=ROOT):
    platform = "musllinux_1_2_x86_64" if musl else "manylinux_2_28_x86_64"
    with patch("packaging.tags.platform_tags", lambda: iter([platform])):
        return Path(next(WheelBuilder(str(source)).build(directory=str(folder), versions=["standard"])))


def requirements(wheel):
    (info,) = [entry for entry in Zipped(wheel).iterdir() if entry.name.endswith(".dist-info")]
    return [line for line in PathDistribution(info).requires if "extra ==" not in line]
