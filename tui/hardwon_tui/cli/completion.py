"""`--install-completion` and `--show-completion`. Click writes the scripts and answers the shell."""

import shutil
import subprocess
from pathlib import Path

import click
import shellingham
from click.shell_completion import get_completion_class

from hardwon.errors import HardwonError

#: Where each shell's script goes under the home folder, and the file and line that load it.
_PLACES = {
    "bash": (".bash_completions/hardwon.sh", ".bashrc", "source ~/.bash_completions/hardwon.sh"),
    "zsh": (".zfunc/_hardwon", ".zshrc", "fpath+=~/.zfunc; autoload -Uz compinit; compinit"),
    "fish": (".config/fish/completions/hardwon.fish", "", ""),
    "powershell": (".config/powershell/hardwon.ps1", "$profile", '. "$HOME/.config/powershell/hardwon.ps1"'),
}


def script(program: click.Command, shell: str) -> str:
    """The completion script for a shell, by default the one that started us."""
    completer = get_completion_class(_dialect(shell or _current_shell()))
    assert completer
    return completer(program, {}, "hardwon", "_HARDWON_COMPLETE").source()


def install(program: click.Command, shell: str) -> Path:
    """Write the script and have the shell load it. Returns its path."""
    shell = shell or _current_shell()
    place, profile, line = _PLACES[_dialect(shell)]
    if profile == "$profile":
        profile = _profile_of(shell)
    path = Path.home() / place
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(script(program, shell).encode())
    if profile:
        _add_line(Path.home() / profile, line)
    return path


def _current_shell() -> str:
    try:
        return str(shellingham.detect_shell()[0])
    except shellingham.ShellDetectionFailure as error:
        raise HardwonError(f"Cannot tell which shell this is. Name it: {', '.join(_PLACES)}.") from error


def _dialect(shell: str) -> str:
    dialect = "powershell" if shell == "pwsh" else shell
    if dialect not in _PLACES:
        raise HardwonError(f"There is no completion for {shell}. Name one of {', '.join(_PLACES)} or pwsh.")
    return dialect


def _profile_of(powershell: str) -> str:
    """Its absolute path."""
    if not shutil.which(powershell):
        raise HardwonError(f"{powershell} is not installed, or not on the PATH.")
    ask = [
        powershell,
        "-NoProfile",
        "-Command",
        "[Console]::OutputEncoding = [Text.UTF8Encoding]::new(); $profile",
    ]
    done = subprocess.run(ask, capture_output=True, encoding="utf-8")
    if done.returncode or not done.stdout.strip():
        raise HardwonError(f"{powershell} did not say where its profile is. {done.stderr.strip()}")
    return done.stdout.strip()


def _add_line(profile: Path, line: str) -> None:
    """The user's own bytes are left as they are."""
    present = profile.read_bytes() if profile.exists() else b""
    if b"\0" in present:
        raise HardwonError(f"{profile} is not UTF-8. Add this line to it yourself: {line}")
    if line.encode() not in present:
        profile.parent.mkdir(parents=True, exist_ok=True)
        with profile.open("ab") as file:
            file.write(f"\n{line}\n".encode())
