"""Which files of a worktree may be read: those that git would show, less the foreign and the secret."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.project import git
from hardwon.project.home import refusing_os_errors
from hardwon.sources.grammars import language_of

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_VENDORED = (
    "node_modules bower_components vendor vendored _vendor third_party third-party thirdparty site-packages "
    "venv Pods Carthage __pycache__"
)
# People also give these names to folders of their own code, so below `src` they are not taken for output.
_BUILT = {"dist", "build", "target", "obj", "coverage", "htmlcov", "_build"}
_SOURCE_FOLDERS = {"src", "lib", "internal", "pkg", "cmd", "docs", "scripts"}
_SKIPPED_FOLDERS = frozenset(_VENDORED.split())
_OPEN_DOT_FOLDERS = {".github", ".gitlab"}
_SECRET = re.compile(
    r"\.env(\..*)?|.*\.(env|pem|key|p12|pfx|jks|keystore|kdbx|tfvars)|id_(rsa|dsa|ecdsa|ed25519).*"
    r"|\.(netrc|npmrc|pypirc|pgpass|htpasswd)"
    r"|(.*[._-])?(secrets?|credentials?|passwords?|tokens?|api[_-]?keys?)(\.(txt|json|ya?ml|toml|ini))?",
    re.IGNORECASE,
)
_GENERATED = re.compile(
    r".*(\.min\.js|\.bundle\.js|_pb2(_grpc)?\.pyi?|\.pb\.(go|cc|h)|\.(g|designer)\.cs|[._]generated\.\w+)",
    re.IGNORECASE,
)
_GIT_SECONDS = 60.0


def is_secret(path: str) -> bool:
    *folders, name = path.lower().split("/")
    # Code in a folder called `secrets` is about secrets; any other file there is likely one.
    return bool(_SECRET.fullmatch(name)) or ("secrets" in folders and not language_of(name))


def exclusion(path: str) -> str | None:
    """Why a worktree-relative file is left alone whatever `.gitignore` says, or None."""
    *folders, name = path.split("/")
    if is_secret(path):
        return "a secrets file"
    if name.startswith("."):
        return "a hidden file"
    if _GENERATED.fullmatch(name):
        return "a generated file"
    return folder_exclusion(folders)


def folder_exclusion(folders: Sequence[str]) -> str | None:
    for depth, folder in enumerate(folders):
        if folder.startswith(".") and folder not in _OPEN_DOT_FOLDERS:
            return f"in the hidden folder {folder}"
        if folder in _SKIPPED_FOLDERS or folder.endswith(".egg-info"):
            return f"vendored, in {folder}"
        if folder in _BUILT and _SOURCE_FOLDERS.isdisjoint(folders[:depth]):
            return f"build output, in {folder}"
    return None


def list_files(worktree: Path, under: Sequence[str] = ()) -> Iterator[str]:
    """Worktree-relative files at or below `under` (default: all) that are neither ignored nor excluded.

    Git may list a file that has been deleted since, or a link, so open them through `files.inside`.
    """
    listed = None
    if (worktree / ".git").exists():
        command = ("--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        listed = git.run(worktree, *command, "--", *under, timeout=_GIT_SECONDS)
    if listed is None:
        paths: Iterable[str] = _walk(worktree, "", _excludes(worktree), under)
    else:  # A file is listed once for each side of a merge conflict, and a nested repository as `folder/`.
        paths = dict.fromkeys(listed.split("\0"))
    return (path for path in paths if path and not path.endswith("/") and not exclusion(path))


def is_under(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. Everything lies below ""."""
    return not folder or path == folder or path.startswith(folder + "/")


def _excludes(worktree: Path) -> list[tuple[str, "GitIgnoreSpec"]]:
    """What git ignores besides `.gitignore`, for a repository that it refuses: `info/exclude`, then the user's."""
    directories = git.directories(worktree)
    if directories is None:
        return []
    ask = ("--includes", "--path", "--get", "core.excludesFile")
    named = git.run(worktree, "config", "--file", str(directories[1] / "config"), *ask) or git.run(
        worktree, "config", *ask
    )
    default = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "git", "ignore")
    lists = (directories[1] / "info" / "exclude", worktree / named.rstrip("\n") if named else default)
    with refusing_os_errors("read what git ignores"):
        return [("", _read_ignores(path)) for path in lists if os.path.isfile(path)]


def _walk(
    worktree: Path, folder: str, ignores: list[tuple[str, "GitIgnoreSpec"]], under: Sequence[str]
) -> Iterator[str]:
    """Without git to ask, read the `.gitignore` files on the way down."""
    try:
        with os.scandir(worktree / folder) as scan:
            entries = sorted(scan, key=lambda entry: entry.name)
        if any(entry.name == ".gitignore" and entry.is_file(follow_symlinks=False) for entry in entries):
            ignores = [(folder, _read_ignores(worktree / folder / ".gitignore")), *ignores]
    except OSError:
        return
    if folder and any(entry.name in (".git", "pyvenv.cfg") for entry in entries):
        return
    for entry in entries:
        path = folder + entry.name
        if under and not any(is_under(path, wanted) or is_under(wanted, path) for wanted in under):
            continue
        is_folder = entry.is_dir(follow_symlinks=False)
        verdicts = (spec.check_file(path[len(base) :] + "/" * is_folder).include for base, spec in ignores)
        if next((verdict for verdict in verdicts if verdict is not None), False):
            continue
        if not is_folder:
            yield path
        elif not folder_exclusion(path.split("/")):
            yield from _walk(worktree, path + "/", ignores, under)


def _read_ignores(path: Path) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    lines = []
    for line in path.read_text("utf-8-sig", "replace").split("\n"):
        with suppress(ValueError):  # git, too, passes over a malformed pattern
            GitIgnoreSpec.from_lines([line])
            lines.append(line)
    return GitIgnoreSpec.from_lines(lines)
