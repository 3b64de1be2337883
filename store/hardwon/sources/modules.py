"""Which file or folder of the project an import means, without running any build tool."""

import posixpath
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.sources import files
from hardwon.sources.grammars import language_of, suffix_of

_NAME_SEPARATORS = re.compile(r"::|[.\\/]")
_FAMILIES = {"typescript": "javascript", "tsx": "javascript", "cpp": "c", "kotlin": "java"}
_ROOT_ALIAS = re.compile(r"[@~#]/")


class Modules:
    """The project's code files and their folders, by every tail of their path."""

    def __init__(self, worktree: Path, paths: Iterable[str]) -> None:
        self._by_tail: dict[tuple[str, str], dict[str, str]] = {}  # (family, tail) -> {root: path}
        self._packages: set[str] = set()
        self._go_modules: dict[str, str] = {}
        folders: set[tuple[str, str]] = set()
        for path in paths:
            folder, name = posixpath.split(path)
            if name == "go.mod":
                self._add_go_module(worktree, path)
            if name == "__init__.py":
                self._packages.add(folder)
            if language := language_of(path):
                family = _FAMILIES.get(language, language)
                self._add(family, path, path)
                self._add(family, posixpath.splitext(path)[0], path)
                while folder and (family, folder) not in folders:
                    folders.add((family, folder))
                    self._add(family, folder, folder)
                    if family == "csharp":  # the project Shop.Db lies in a folder of that name
                        self._add(family, folder.replace(".", "/"), folder)
                    folder = posixpath.dirname(folder)

    def resolve(self, importer: str, language: str, specifier: str) -> str:
        """The worktree-relative path that `specifier` means, or "" if it is from elsewhere."""
        family, folder = _FAMILIES.get(language, language), posixpath.dirname(importer)
        if family == "go":
            return self._go(specifier)
        if family == "python":
            return self._python(folder, specifier)
        if family == "rust":
            return self._rust(importer, specifier.split("::"))
        if family in ("java", "csharp", "swift", "php") and suffix_of(specifier) != ".php":
            names = _NAME_SEPARATORS.split(specifier)
            # In PHP and C#, the first name often stands for a source folder that is called otherwise.
            renamed = (
                names[1:] if family in ("php", "csharp") and names[0] not in ("System", "Microsoft") else []
            )
            tails = [*_shortenings(names, keep=2), *_shortenings(renamed, keep=2)]
            return next((path for tail in tails if (path := self._nearest(family, tail, folder))), "")
        beside = posixpath.normpath(posixpath.join(folder, specifier))
        if specifier.startswith("."):
            return self._exact(family, beside) or beside
        if family == "javascript":
            # A bare name is a package. With a slash, it may be a path from the configured base folder.
            tail = _ROOT_ALIAS.sub("", specifier, count=1)
            return self._nearest(family, tail, folder) if "/" in specifier else ""
        return (family != "ruby" and self._exact(family, beside)) or self._nearest(family, specifier, folder)

    def _add(self, family: str, key: str, path: str) -> None:
        parts = key.split("/")
        for start in range(len(parts)):
            roots = self._by_tail.setdefault((family, "/".join(parts[start:])), {})
            roots.setdefault("/".join(parts[:start]), path)

    def _add_go_module(self, worktree: Path, path: str) -> None:
        with suppress(HardwonError):
            target = files.inside(worktree, path)
            text = files.decode_code(files.read_bytes(target)) if target else ""
            if module := re.search(r'^module\s+"?([^\s"]+)', text, re.MULTILINE):
                self._go_modules[module[1]] = posixpath.dirname(path)

    def _exact(self, family: str, key: str) -> str:
        return self._by_tail.get((family, key), {}).get("", "")

    def _nearest(self, family: str, tail: str, folder: str) -> str:
        """Of the paths with this tail, the one whose root shares most with the importer's folder."""
        roots = self._by_tail.get((family, tail), {})
        # Python finds a module below a root, and a folder with an __init__.py is not a root.
        usable = [root for root in roots if family != "python" or not root or root not in self._packages]
        own = folder.split("/")
        best = max(
            usable, key=lambda r: (len(posixpath.commonprefix([r.split("/"), own])), -len(r)), default=None
        )
        return "" if best is None else roots[best]

    def _go(self, specifier: str) -> str:
        for module in sorted(self._go_modules, key=len, reverse=True):
            if (specifier + "/").startswith(module + "/"):
                return posixpath.join(self._go_modules[module], specifier[len(module) + 1 :]).rstrip("/")
        return ""

    def _python(self, folder: str, specifier: str) -> str:
        names = specifier.lstrip(".").split(".")
        if dots := len(specifier) - len(specifier.lstrip(".")):
            return self._below(
                "python", posixpath.normpath(posixpath.join(folder, *[".."] * (dots - 1))), names
            )
        if names[0] in sys.stdlib_module_names:
            return ""
        return next(
            (path for tail in _shortenings(names) if (path := self._nearest("python", tail, folder))), ""
        )

    def _rust(self, importer: str, names: list[str]) -> str:
        folder, name = posixpath.split(importer)
        module = folder if name in ("mod.rs", "lib.rs", "main.rs") else importer.removesuffix(".rs")
        if names[0] == "crate":
            while folder and not any(
                self._exact("rust", f"{folder}/{root}") for root in ("lib.rs", "main.rs")
            ):
                folder = posixpath.dirname(folder)
            return self._below("rust", folder or "src", names[1:])
        if names[0] in ("super", "self"):
            for _ in range(names.count("super")):
                module = posixpath.dirname(module)
            return self._below("rust", module, [name for name in names if name not in ("super", "self")])
        for crate in (names[0], names[0].replace("_", "-")):  # another crate of the workspace
            if source := self._nearest("rust", f"{crate}/src", folder):
                return self._below("rust", source, names[1:])
        return self._exact("rust", posixpath.join(module, names[0])) and self._below("rust", module, names)

    def _below(self, family: str, base: str, names: list[str]) -> str:
        """The deepest module that the names reach from `base`; the last of them may be a class in it."""
        keys = (posixpath.normpath(posixpath.join(base, tail)) for tail in _shortenings(names))
        return next((path for key in keys if (path := self._exact(family, key))), base)


def _shortenings(names: list[str], keep: int = 1) -> Iterator[str]:
    """`a/b/C`, `a/b`, `a`: down to `keep` names, or the one name there is."""
    return ("/".join(names[:count]) for count in range(len(names), max(min(keep, len(names)), 1) - 1, -1))
