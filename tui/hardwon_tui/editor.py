"""Round trips through the person's own editor."""

import os
import shlex
import shutil
import subprocess
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from textual.app import App, SuspendNotSupported

from hardwon.errors import HardwonError

#: How editors are told a line, where `+LINE PATH` will not do.
_AT_LINE = {
    **dict.fromkeys(("code", "code-insiders", "codium", "cursor"), ("--goto", "{path}:{line}")),
    **dict.fromkeys(("subl", "zed", "hx"), ("{path}:{line}",)),
    "notepad": ("{path}",),
}


def edit_draft(app: App[Any], draft: bytes, suffix: str) -> bytes:
    """The file as `$VISUAL` or `$EDITOR` saved it. An editor that fails, as `:cq` does, is a refusal."""
    try:
        with TemporaryDirectory(prefix="hardwon-") as folder:
            path = Path(folder, f"draft{suffix}")
            path.write_bytes(draft)
            open_file(app, path)
            return path.read_bytes()
    except OSError as error:
        raise HardwonError(f"Cannot hand the text to the editor: {error}.") from None


def open_file(app: App[Any], path: Path, line: int = 0) -> None:
    """Give the terminal to the editor until it ends."""
    editor = os.environ.get("VISUAL") or os.environ.get("EDITOR") or ("notepad" if os.name == "nt" else "vi")
    try:
        program, *options = shlex.split(editor, posix=os.name != "nt")
        program = program.strip('"')
        target = _AT_LINE.get(Path(program).stem.lower(), ("+{line}", "{path}")) if line else ("{path}",)
        options += [word.format(path=path.absolute(), line=line) for word in target]
        status = _run(app, [shutil.which(program) or program, *options])
    except (OSError, ValueError, SuspendNotSupported) as error:
        raise HardwonError(f"Cannot run the editor {editor!r}: {error}. Set $VISUAL or $EDITOR.") from None
    if status:
        raise HardwonError(f"The editor ended with status {status}, so its changes are not taken.")


def _run(app: App[Any], command: list[str]) -> int:
    with nullcontext() if app.is_headless else app.suspend():
        try:
            return subprocess.run(command).returncode
        except OSError as error:
            # Raised later, because `suspend` takes the terminal back only after a clean exit.
            failure = error
    raise failure
