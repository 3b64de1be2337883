"""`hardwon demo`: the app on a throw-away example project."""

import os
import sys
from pathlib import Path

import click

from hardwon.errors import HardwonError
from hardwon_tui.cli.output import say
from hardwon_tui.cli.parsing import PATH, Group

commands = Group()


@commands.command()
@click.option(
    "--into",
    type=PATH,
    metavar="FOLDER",
    help="Build it in this new folder and leave it there, for the commands.",
)
def demo(into: Path | None) -> None:
    """Open the app on an example project. It needs no network, and never touches your own memory."""
    import signal
    import tempfile

    from hardwon_tui.demo import build

    if into:
        try:
            into.mkdir(parents=True)
        except OSError as error:
            raise HardwonError(f"Cannot create {into}: {error.strerror}.") from error
        os.environ["HARDWON_HOME"] = str(into.absolute() / "home")
        built = build(into.absolute())
        say(f"Built the example. Run hardwon in {built.project} with HARDWON_HOME={built.home}")
        return
    # Closing the terminal would otherwise end the process before the folder is removed.
    for name in ("SIGHUP", "SIGTERM"):
        if number := getattr(signal, name, None):
            signal.signal(number, lambda number, _: sys.exit(128 + number))
    with tempfile.TemporaryDirectory(prefix="hardwon-demo-", ignore_cleanup_errors=True) as folder:
        # Also for whatever finds the home by itself, such as the log of faults.
        os.environ["HARDWON_HOME"] = str(Path(folder, "home"))
        built = build(Path(folder))
        from hardwon_tui.demo.tour import DemoApp

        with built.open() as memory:
            DemoApp(memory, built).run()
