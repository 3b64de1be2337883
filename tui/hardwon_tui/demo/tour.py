"""The app on the example project, with a caption that says what to try next."""

from textual.content import Content

from hardwon import Memory
from hardwon_tui.app import HardwonApp
from hardwon_tui.calls import call
from hardwon_tui.demo.story import Demo
from hardwon_tui.places import Place
from hardwon_tui.screens.playground import Playground
from hardwon_tui.screens.recalls import RecallsScreen
from hardwon_tui.widgets.text import KEY, MUTED

#: Keys are in backticks.
_CAPTIONS = {
    "welcome": "A made-up shop's memory. Press `2` to see what its agent was told last.",
    "wrong": "The top record blames the lock timeout. It should go: `enter`, then `del`.",
    "missed": "NOW it is out ▼. But the real cause lost too: press `W` and type `outlives`.",
    "fixed": "The real cause goes in now ▲. Press `t` and type a prompt of your own.",
    "review": "Press `3`: Review lists what needs a look, and leads from past sessions.",
    "lead": "Four sessions hit this lead's error. It is right: `c` makes it a record.",
    "timeline": "Press `2`, then `V`: the session that hit it last, as one story.",
    "done": "Explore: nothing here is kept. `hardwon install` connects your own agent.",
}
_ELSEWHERE = "The story goes on at “The checkout test hangs again…”. `[` and `]` step there."


class DemoApp(HardwonApp):
    """The caption follows the store, so it is right in whatever order things are done or undone."""

    def __init__(self, memory: Memory, demo: Demo) -> None:
        super().__init__(memory)
        self._demo = demo
        self._visited: set[str] = set()
        self._story, self._lead = "wrong", ""

    def on_load(self) -> None:
        self.screen_change_signal.subscribe(self, lambda _: self._guide())

    def poll(self) -> None:
        super().poll()
        call(self, self._story_so_far, self._move_on, group="tour", refused=lambda error: None)

    def _story_so_far(self) -> tuple[str, str]:
        """How far the wrong recall is mended, and the id of the lead that waits, if it does."""
        ids, sent = self._demo.ids, self.memory.replay(self._demo.recall_id).now.injected
        missed = [
            cause
            for cause in self.memory.get_many([ids["dead_holder"]])
            if cause.live and cause.id not in sent
        ]
        lead = next((lead.id for lead in self.memory.curation.leads() if lead.kind == "error"), "")
        return "wrong" if ids["timeout"] in sent else "missed" if missed else "fixed", lead

    def _move_on(self, progress: tuple[str, str]) -> None:
        self._story, self._lead = progress
        self._guide()

    def _step(self) -> str:
        if self._story != "fixed":
            return self._story if self.current_mode == "recalls" else "welcome"
        if "playground" not in self._visited:
            return "fixed"
        if self._lead:
            return "lead" if self.current_mode == "review" else "review"
        return "done" if "timeline" in self._visited else "timeline"

    def _guide(self) -> None:
        screen = self.main_screen
        if isinstance(self.screen, Playground):
            self._visited.add("playground")
        if isinstance(screen, RecallsScreen) and screen.trail_pane.where.view == "story" and not self._lead:
            self._visited.add("timeline")
        step = self._step()
        if step == "lead" and screen and "lead" not in self._visited:
            self._visited.add("lead")
            screen.call_later(screen.reveal, Place("review", self._lead))
        number, text = list(_CAPTIONS).index(step) + 1, _CAPTIONS[step]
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
