"""Plays some months of the example project through the real store. No score or verdict is written down here."""

import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from random import Random
from typing import Any, NamedTuple
from zlib import crc32

from hardwon import Memory
from hardwon.agents import tools
from hardwon.agents.enacting import enact
from hardwon.agents.events import Event
from hardwon.model.record import PERSON, Actor
from hardwon_tui.demo import acting, shop

_DAY = 86_400
_STEP_SECONDS = 50


class Demo(NamedTuple):
    project: Path
    #: Stands in for `HARDWON_HOME`.
    home: Path
    #: Record ids, by their names in `records.toml`.
    ids: Mapping[str, str]
    #: The last recall, which handed an agent a wrong conclusion.
    recall_id: str
    now: float

    def open(self, *, frozen: bool = False) -> Memory:
        """Its memory. When `frozen`, the time stands still and new ids are the same on every run."""
        if frozen:
            return Memory.open(
                self.project, home=self.home, clock=lambda: self.now, entropy=Random(1).randbytes
            )
        return Memory.open(self.project, home=self.home)


def build(folder: Path, now: float | None = None) -> Demo:
    """Make the project and its memory inside `folder`. With the same `now`, ids and times are the same."""
    return _Story(folder, time.time() if now is None else now).play()


class _Story:
    def __init__(self, folder: Path, now: float) -> None:
        self.project, self.home, self.now = folder / "shop", folder / "home", now
        self.time = now - 141 * _DAY
        self.records, self.task = shop.load("records"), shop.load("task")
        self.ids: dict[str, str] = {}
        shop.commit(self.project, "files", "Open the shop", self.time)
        self.memory = Memory.open(
            self.project, home=self.home, clock=lambda: self.time, entropy=Random(7).randbytes
        )

    def play(self) -> Demo:
        events: list[tuple[float, Callable[[], object]]] = [
            (fields.pop("days"), partial(self.find_out, name, fields.pop("by", "")))
            for name, fields in self.records.items()
            if "days" in fields
        ]
        events += [
            (session["days"], partial(self.act, key, session))
            for key, session in shop.load("sessions").items()
        ]
        events += [(21, self.correct_the_webhook), (4, self.tidy_up), (1.5, self.carry_on)]
        with self.memory:
            for days, event in sorted(events, key=lambda event: -event[0]):
                self.time = max(self.time + 260, self.now - days * _DAY)
                event()
            recall_id = self.memory.audit("recall", 1)[0].id
        return Demo(self.project, self.home, self.ids, recall_id, self.now)

    def acting(self, session: str) -> Memory:
        return self.memory.acting_as(Actor("agent", session) if session else PERSON)

    def write(self, name: str, session: str) -> None:
        fields, memory = self.records[name], self.acting(session)
        self.ids[name] = (memory.remember(**fields) if "text" in fields else memory.record(**fields)).id

    def find_out(self, name: str, harness: str) -> None:
        if harness:
            steps = [{"prompt": self.records[name]["when"][0]}, {"write": name}]
            self.act(f"{harness}/{crc32(name.encode()) >> 8:06x}", {"steps": steps})
        else:
            self.write(name, "")

    def act(self, key: str, session: Mapping[str, Any]) -> None:
        if not session.get("before"):
            enact(self.memory, key, Event("start"))
        for step in session["steps"]:
            self.time += _STEP_SECONDS
            if "write" in step:
                self.write(step["write"], key)
            elif "open" in step:
                tools.call(self.acting(key), "memory_read", {"id": self.ids[step["open"]]})
            else:
                (acting.learned if session.get("before") else acting.live)(self.memory, key, step)

    def replace(self, old: str, new: str, status: str, reason: str) -> None:
        correction = self.memory.correct(self.ids[old], status, reason, replacement=self.records[new])
        assert correction.replacement
        self.ids[new] = correction.replacement.id

    def correct_the_webhook(self) -> None:
        self.replace("webhook_clock", "webhook_body", "corrected", "The clocks agree to within 40 ms.")

    def tidy_up(self) -> None:
        memory, ids = self.memory, self.ids
        self.replace("python", "python_now", "superseded", "Upgraded with release 2.4.")
        memory.correct(ids["delete_locks"], "invalidated", "It deleted locks that other workers held.")
        memory.forget(ids["staging"], "Staging is gone: each pull request has a preview now.")
        for name in ("double_charge", "oversell", "rounding"):
            memory.correct(ids[name], "confirmed", "No case in production since the fix.")
        for words, name, recalled in (
            ("refund webhook", "refunds", True),
            ("stock import", "oversell", False),
        ):
            (entry,) = memory.audit_entries(memory.audit_ids("recall", text=words))
            memory.curation.expectations.add(memory.replay(entry.id).then, ids[name], recalled=recalled)
        memory.curation.decide(memory.curation.review(["new"]), "accept")

    def carry_on(self) -> None:
        session = "claude-code/52c7f1"
        agent = self.acting(session)
        self.act(
            session,
            {"steps": [{"prompt": "Get the Docker image running on ARM, then go on with gift cards"}]},
        )
        (self.project / "scripts" / "check_dkim.sh").unlink()
        shop.commit(self.project, "later", "Search products by full text", self.time)
        agent.search("docker arm exec format error")
        agent.edit(
            self.ids["docker"],
            reason="Rebuilt it for both platforms.",
            conclusion="verified",
            root_cause="The base image was pinned to an amd64 digest",
            verification="The image starts on an M2 laptop and in CI",
        )
        self.memory.sources.index()
        agent.continuity.update(**self.task["state"])
        agent.continuity.hand_off(**self.task["hand_off"])
        agent.continuity.harvest(self.task["summary"], "claude-code", session)
        agent.continuity.capture_rules(self.task["prompt"], session)
        self.memory.settings.set("hold_agent_writes", True)
        self.write("skip_tests", session)
        self.memory.settings.set("hold_agent_writes", None)
