"""`hardwon model`: the embedding model behind recall by meaning."""

from typing import Annotated

import typer

import hardwon
from hardwon.model.recall import ModelStatus
from hardwon_tui.cli.output import AsJson, emit, progress, say

commands = typer.Typer()
model = typer.Typer(help="The embedding model behind recall by meaning.", no_args_is_help=True)
commands.add_typer(model, name="model", rich_help_panel="Set-up")


@model.command()
def fetch(
    force: Annotated[bool, typer.Option("--force", help="Download it even if it is here.")] = False,
    download_only: Annotated[
        bool, typer.Option("--download-only", help="Download the default model, and open no store.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Download the model from Hugging Face, and embed this project's records."""
    if download_only:
        folder = hardwon.Memory.download_model(force=force)
        emit({"folder": folder}) if as_json else say(f"The model is in {folder}.")
        return
    with hardwon.Memory.open() as memory:
        memory.model.download(force=force)
        with progress("Embedding records") as advance:
            memory.model.fill(advance)
        _show(memory.model.status(), as_json)


@model.command()
def status(as_json: AsJson = False) -> None:
    """Say whether recall goes by meaning. Uses no network."""
    with hardwon.Memory.open() as memory:
        _show(memory.model.status(), as_json)


def _show(state: ModelStatus, as_json: bool) -> None:
    if as_json:
        emit(state)
    else:
        say(state.summary)
