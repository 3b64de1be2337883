"""Checks that Hardwon installs from wheels alone on each platform and Python: `python -m tests.platforms`.

It asks the package index that uv is set up for, and downloads only metadata.
"""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from itertools import product

from uv import find_uv_bin

from tests.support.building import build_wheel, requirements

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
#: For each platform, the Pythons that get the embedding model, and those that get the code parser.
PLATFORMS = {
    "x86_64-manylinux_2_28": (PYTHONS[:4], PYTHONS[:4]),
    "aarch64-manylinux_2_28": (PYTHONS[:4], PYTHONS[:4]),
    "x86_64-unknown-linux-musl": ((), ()),
    "aarch64-unknown-linux-musl": ((), ()),
    "x86_64-apple-darwin": (PYTHONS[:3], PYTHONS[:4]),
    "aarch64-apple-darwin": (PYTHONS[:4], PYTHONS[:4]),
    "x86_64-pc-windows-msvc": (PYTHONS[:4], PYTHONS[:4]),
    "aarch64-pc-windows-msvc": (PYTHONS[1:4], ()),
}
OLDEST_MACOS = "14.0"
UV = find_uv_bin()


def problem(required, platform, python):
    """Why these requirements do not give what the table promises, or ""."""
    options = ["--python-platform", platform, "--python-version", python, "--only-binary", ":all:"]
    resolved = subprocess.run(
        [UV, "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate", *options],
        input="\n".join(required),
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS, "UV_PYTHON_DOWNLOADS": "never"},
        capture_output=True,
        encoding="utf-8",
    )
    if resolved.returncode:
        return resolved.stderr
    names = {line.partition("==")[0] for line in resolved.stdout.splitlines()}
    for name, pythons in zip(("onnxruntime", "ast-grep-py"), PLATFORMS[platform], strict=True):
        if (name in names) != (python in pythons):
            return f"{name} is {'' if name in names else 'not '}installed"
    return ""


def main():
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(4) as pool:
        required = {musl: requirements(build_wheel(folder, musl=musl)) for musl in (False, True)}
        cases = list(product(PLATFORMS, PYTHONS))
        problems = list(pool.map(lambda case: problem(required["musl" in case[0]], *case), cases))
    for (platform, python), cause in zip(cases, problems, strict=True):
        if cause:
            print(f"{platform}, Python {python}: {cause}")
    print(f"{problems.count('')} of {len(cases)} pairs of a platform and a Python resolve to wheels.")
    return any(problems)


if __name__ == "__main__":
    sys.exit(main())
