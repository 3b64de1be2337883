"""Makes `screenshots/` by pressing keys in the running demo: `python -m tests.screenshots [NAME ...]`.

It needs `rsvg-convert`, from librsvg, and the Fira Code font.
"""

import asyncio
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from PIL import Image
from textual.content import Content

from hardwon_tui.app import HardwonApp
from hardwon_tui.demo import build
from hardwon_tui.demo.tour import DemoApp
from tests.app.pictures import save_png
from tests.support.driving import running

FOLDER = Path(__file__).parent.parent / "screenshots"
NOW = 1_790_000_000


class Typed(str):
    """Text, where a plain string is one key."""


class Shot(NamedTuple):
    keys: tuple[str, ...]
    size: tuple[int, int] = (124, 38)
    theme: str = "hardwon-dark"
    captions: bool = False


INVALIDATE = ("2", "enter", "i", "enter", "enter")
WHY_NOT = ("W", Typed("outlives"), "enter")
FIND = ("/", Typed("lock outlives"), "enter")
SHOTS = {
    "recalls": Shot((*INVALIDATE, *WHY_NOT, "enter", "n")),
    "recalls-light": Shot(("2", Typed("/webhook signature\n"), "enter"), (160, 40), "hardwon-light"),
    "preview": Shot(INVALIDATE[:-1]),
    "playground": Shot(
        ("t", Typed("a customer was billed twice after a timeout"), "tab", "tab", "tab", *["left"] * 6)
    ),
    "timeline": Shot(("2", "V"), (140, 38)),
    "lead": Shot(("5", "o", "enter")),
    "guard": Shot(("/", Typed("force-push"), "enter", "N"), (110, 26)),
    "outcomes": Shot(("/", Typed("alembic"), "enter", "escape")),
    "records": Shot((*FIND, "escape")),
    "edit": Shot((*FIND, "e")),
    "review": Shot(("3", *"jjjj")),
    "sources": Shot(("4", "/", Typed("verify_signature"), "enter", "j")),
    "project": Shot(("5",)),
    "answers": Shot((*FIND, "delete"), (80, 24)),
    "demo": Shot(("2", "enter"), (80, 24), captions=True),
}
#: The animation: keys, then the part of the loop that the frame shows, and its caption.
LOOP = (
    (("2", "B"), "Learn", "Hardwon reads the project's past sessions and commits."),
    (
        ("escape", "5", "o", "enter", "enter"),
        "Learn",
        "An error that keeps coming back becomes a lead. One key keeps it.",
    ),
    (("c", "escape", "2", "enter"), "Recall", "A prompt brings up what matches, and you see why."),
    (("V", "k", "k"), "Guard", "A rule that you guard stops the call that would break it."),
    (("3", "f", Typed("conflict\n"), "enter"), "Review", "What conflicts or goes stale waits for you."),
    (("delete",), "Review", "It is right, needs fixing, or should go."),
)
FRAME_MS = 3500


async def press(person, keys):
    for key in keys:
        person.app.clear_notifications()
        await (person.type(key) if isinstance(key, Typed) else person.press(key))
    await asyncio.sleep(0.3)  # Review previews a decision once the cursor has rested.
    await person.notice()
    person.app.clear_notifications()
    await person.wait()


async def animate(folder):
    frames = []
    with build(folder, NOW).open(frozen=True) as memory:
        async with running(memory, (92, 26)) as person:
            for number, (keys, part, caption) in enumerate(LOOP):
                person.app.show_caption(Content.assemble((f" {part} ", "bold reverse"), " ", caption))
                await press(person, keys)
                save_png(person.app, folder / f"{number}.png")
                with Image.open(folder / f"{number}.png") as frame:
                    frames.append(frame.convert("RGB").quantize(128, Image.Quantize.FASTOCTREE))
    frames[0].save(FOLDER / "loop.gif", save_all=True, append_images=frames[1:], duration=FRAME_MS, loop=0)


async def take(name, shot, folder):
    demo = build(folder, NOW)
    with demo.open(frozen=True) as memory:
        app = DemoApp(memory, demo) if shot.captions else HardwonApp(memory)
        app.theme = shot.theme
        async with running(app, shot.size) as person:
            await press(person, shot.keys)
            save_png(app, FOLDER / f"{name}.png")


def main():
    if not shutil.which("rsvg-convert"):
        sys.exit(
            "Install rsvg-convert (librsvg2-bin on Debian, librsvg in Homebrew), which draws the pictures."
        )
    FOLDER.mkdir(exist_ok=True)
    os.environ.pop("NO_COLOR", None)
    # The pictures show nothing of the user's own harnesses, but the model is found where it was fetched.
    cache = os.environ.get("XDG_CACHE_HOME", "~/.cache")
    os.environ.setdefault("HF_HOME", os.path.expanduser(f"{cache}/huggingface"))
    for name in sys.argv[1:] or (*SHOTS, "loop"):
        with tempfile.TemporaryDirectory(prefix="demo-") as folder:
            os.environ.update(HOME=folder, HARDWON_HOME=str(Path(folder, "home")))
            asyncio.run(animate(Path(folder)) if name == "loop" else take(name, SHOTS[name], Path(folder)))
        print(f"screenshots/{name}")


if __name__ == "__main__":
    main()
