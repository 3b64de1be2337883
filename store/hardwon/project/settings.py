"""Reads and edits the settings: user-wide TOML, with overrides for each project."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from hardwon.errors import HardwonError
from hardwon.model.settings import Setting, Settings
from hardwon.project.home import locked, refusing_os_errors, write_whole


def key_variables(home: Path) -> list[str]:
    """The variables that may hold the language model's key, which a harness has to pass on to our server."""
    chosen = SettingsFiles(home, home).given("user").get("llm_key_env")
    return list(dict.fromkeys(filter(None, (Settings().llm_key_env, chosen))))


class SettingsFiles:
    def __init__(self, home: Path, project_folder: Path) -> None:
        self._home = home
        self.paths = {"user": home / "settings.toml", "project": project_folder / "settings.toml"}
        self._cached: tuple[object, Settings] = (None, Settings())

    def current(self) -> Settings:
        """The settings in force. A broken file is refused: guessing could log what was switched off."""
        stamp = [_stamp(path) for path in self.paths.values()]
        if stamp != self._cached[0]:
            self._cached = stamp, Settings(**(self.given("user") | self.given("project")))
        return self._cached[1]

    def changed(self, values: Mapping[str, Any]) -> Settings:
        """The settings in force with some values replaced. Nothing is saved."""
        from hardwon.project.setting_rules import check

        for name, value in values.items():
            check(name, value)
        return self.current()._replace(**values)

    def describe(self) -> list[Setting]:
        from hardwon.project.setting_rules import RULES

        sources = {name: level for level in self.paths for name in self.given(level)}
        return [
            Setting(name, value, sources.get(name, "default"), RULES[name].help)
            for name, value in self.current()._asdict().items()
        ]

    def parse(self, name: str, typed: str) -> Any:
        """The valid value that a person means by `typed`: TOML, though a string needs no quotes."""
        import tomllib

        from hardwon.project.setting_rules import check

        value: Any = typed.strip()
        if not isinstance(Settings._field_defaults.get(name, ""), str) or value.startswith(('"', "'")):
            try:
                value = tomllib.loads(f"value = {value}")["value"]
            except tomllib.TOMLDecodeError:
                value = typed
        check(name, value)
        return value

    def set(self, name: str, value: Any, level: str = "project") -> None:
        """Write one setting, keeping the file's comments. None removes it."""
        import tomlkit

        from hardwon.project.setting_rules import check

        if level not in self.paths:
            raise HardwonError(f"Settings are kept for the user or the project, not for {level!r}.")
        path = self.paths[level]
        with refusing_os_errors(f"write {path}"), locked(self._home):
            try:
                document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
            except ValueError as error:
                raise HardwonError(f"Cannot read {path}: {error}.") from error
            if value is not None:
                check(name, value)
                document[name] = value
            elif document.pop(name, None) is None:
                check(name, Settings._field_defaults.get(name))
            write_whole(path, tomlkit.dumps(document))

    def given(self, level: str) -> dict[str, Any]:
        """The values that one level's file sets."""
        path = self.paths[level]
        if not os.path.exists(path):
            return {}
        import tomllib

        from hardwon.project.setting_rules import check

        try:
            values = tomllib.loads(path.read_text("utf-8-sig"))
            for name, value in values.items():
                check(name, value)
        except UnicodeDecodeError as error:
            raise HardwonError(f"Cannot use {path}: it is not UTF-8. Save it again as UTF-8.") from error
        except (OSError, ValueError, HardwonError) as error:
            raise HardwonError(f"Cannot use {path}: {error}") from error
        return values


def _stamp(path: Path) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
