"""The app on the example project, with a caption that says what to try next."""

from textual.content import Content

from hardwon import Memory
from hardwon_tui.app import HardwonApp
from hardwon_tui.calls import call
from hardwon_tui.demo.story import Demo
from hardwon_tui.screens.playground import Playground
from hardwon_tui.screens.recalls import RecallsScreen
from hardwon_tui.widgets.text import KEY, MUTED

#: Keys are in backticks.
_CAPTIONS = {
    "welcome": "A made-up shop's memory. Press `2` to see what its agent was told last.",
    "wrong": "The top record blames the lock timeout. It is wrong: `enter`, then `i`.",
    "missed": "NOW it is out ▼. But the real cause lost too: press `W` and type `outlives`.",
    "fixed": "The real cause goes in now ▲. Press `t` and type a prompt of your own.",
    "review": "Press `3`: Review lists what else needs a look, and why.",
    "done": "Explore: nothing here is kept. `hardwon install` connects your own agent.",
}
_ELSEWHERE = "The story goes on at “The checkout test hangs again…”. `[` and `]` step there."


class DemoApp(HardwonApp):
    """The caption follows the store, so it is right in whatever order things are done or undone."""

    def __init__(self, memory: Memory, demo: Demo) -> None:
        super().__init__(memory)
        self._demo = demo
        self._visited: set[str] = set()
        self._story = "wrong"

    def on_load(self) -> None:
        self.screen_change_signal.subscribe(self, lambda _: self._guide())

    def poll(self) -> None:
        super().poll()
        call(self, self._story_so_far, self._move_on, group="tour", refused=lambda error: None)

    def _story_so_far(self) -> str:
        ids, sent = self._demo.ids, self.memory.replay(self._demo.recall_id).now.injected
        missed = [
            cause
            for cause in self.memory.get_many([ids["dead_holder"]])
            if cause.live and cause.id not in sent
        ]
        return "wrong" if ids["timeout"] in sent else "missed" if missed else "fixed"

    def _move_on(self, story: str) -> None:
        self._story = story
        self._guide()

    def _guide(self) -> None:
        self._visited.add("playground" if isinstance(self.screen, Playground) else self.current_mode)
        step = self._story
        if step != "fixed" and self.current_mode != "recalls":
            step = "welcome"
        elif step == "fixed" and "playground" in self._visited:
            step = "done" if "review" in self._visited else "review"
        number, text = list(_CAPTIONS).index(step) + 1, _CAPTIONS[step]
        screen = self.main_screen
        shown = screen.opened if isinstance(screen, RecallsScreen) else None
        if (
            step in ("wrong", "missed")
            and shown
            and not (shown.entry and shown.entry.id == self._demo.recall_id)
        ):
            text = _ELSEWHERE
        elif isinstance(screen, RecallsScreen) and screen.ranking.has_focus_within:
            text = text.replace("`enter`, then", "press")
        pieces = [(piece, KEY if place % 2 else "") for place, piece in enumerate(text.split("`"))]
        caption = Content.assemble((f"{number}/{len(_CAPTIONS)} ", MUTED), *pieces)
        if caption != self.caption:
            self.show_caption(caption)
