"""`hardwon model`: the embedding model behind recall by meaning."""

import click

import hardwon
from hardwon.model.recall import ModelStatus
from hardwon_tui.cli.output import emit, progress, say
from hardwon_tui.cli.parsing import Group, json_option

commands = Group()


@commands.group()
def model() -> None:
    """Fetch or check the embedding model behind recall by meaning."""


@model.command()
@click.option("--force", is_flag=True, help="Download it even if it is here.")
@click.option("--download-only", is_flag=True, help="Download the default model, and open no store.")
@json_option
def fetch(force: bool, download_only: bool, as_json: bool) -> None:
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
@json_option
def status(as_json: bool) -> None:
    """Say whether recall goes by meaning. Uses no network."""
    with hardwon.Memory.open() as memory:
        _show(memory.model.status(), as_json)


def _show(state: ModelStatus, as_json: bool) -> None:
    if as_json:
        emit(state)
    else:
        say(state.summary)
