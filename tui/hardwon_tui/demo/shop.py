"""The example project's files, and its git history."""

import os
import subprocess
import tomllib
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any


def load(name: str) -> dict[str, Any]:
    return tomllib.loads(files("hardwon_tui.demo").joinpath(f"{name}.toml").read_text("utf-8"))


def commit(project: Path, section: str, message: str, when: float) -> None:
    """Write a section of `shop.toml` into the project, and commit it if git is installed."""
    for name, text in load("shop")[section].items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, "utf-8", newline="\n")
    # None of the user's own hooks, signing or repositories take part.
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    for role in ("AUTHOR", "COMMITTER"):
        identity = {"NAME": "Hardwon demo", "EMAIL": "demo@example.invalid", "DATE": f"{when:.0f} +0000"}
        env |= {f"GIT_{role}_{key}": value for key, value in identity.items()}
    with suppress(OSError, subprocess.CalledProcessError):
        for args in (["init", "--initial-branch=main"], ["add", "--all"], ["commit", "--message", message]):
            subprocess.run(["git", *args], cwd=project, env=env, check=True, capture_output=True)
