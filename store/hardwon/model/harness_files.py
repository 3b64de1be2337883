"""Where a harness keeps its files, and which of them it shows its agent by itself."""

import os
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import NamedTuple


class HarnessFiles(NamedTuple):
    """Declared by each module of `agents/harnesses`. Patterns are globs with forward slashes."""

    #: The environment variable that moves its home.
    variable: str
    #: The name of its home in the user's home.
    folder: str
    #: The variable names the folder that holds `folder`, and not the home itself.
    variable_names_parent: bool = False
    #: The rule files that it loads, from the top of a project.
    rules: tuple[str, ...] = ()
    #: The rule files that it loads for every project, from its home.
    user_rules: tuple[str, ...] = ()
    #: Rule files that it passes over if one of these others is beside them.
    overridden_by: Mapping[str, tuple[str, ...]] = {}
    #: It also loads a subfolder's rule files, when its agent works there.
    loads_nested: bool = False
    #: It also loads the files that a rule file names as `@path`.
    follows_includes: bool = False
    #: Folders of memory in its home, each with its layout: `memory folder`, `task groups` or `plugin`.
    stores: Mapping[str, str] = {}
    #: The files of those folders that it loads at a session's start, from its home.
    loaded_memory: tuple[str, ...] = ()

    def home(self) -> Path:
        if not (chosen := os.environ.get(self.variable)):
            return Path.home() / self.folder
        return Path(chosen, self.folder if self.variable_names_parent else "").expanduser()


def declared() -> Mapping[str, HarnessFiles]:
    """By harness name. Harnesses are plug-ins that lie above this layer, so they are looked up by name."""
    files: Mapping[str, HarnessFiles] = import_module("hardwon.agents.harnesses").declared_files()
    return files
