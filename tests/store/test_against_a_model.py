"""Any sequence of actions leaves the store as a plain model of it says."""

import os
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from hardwon import HardwonError, Memory
from hardwon.errors import Retired
from hardwon.model.record import EVERYTHING
from hardwon.records import health
from tests.support.bytes_on_disk import files_holding

WORDS = ("lantern", "coupon", "refund", "invoice")
picks, sides = st.integers(0, 50), st.integers(0, 1)


class Lifecycle(RuleBasedStateMachine):
    """The model: `records` maps an id to its text and status, and an action is the states before and after."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.memory = Memory.open(self.folder.name, home=Path(self.folder.name) / "home")
        self.records, self.done, self.undone, self.serial = {}, [], [], 0

    def teardown(self):
        self.memory.close()
        self.folder.cleanup()

    def text(self, word):
        self.serial += 1
        return f"{word} number{self.serial}"

    def pick(self, index):
        record_id = list(self.records)[index % len(self.records)]
        return record_id, *self.records[record_id]

    def acted(self, after):
        before = {key: self.records.get(key, (text, "forgotten")) for key, (text, _) in after.items()}
        self.records |= after
        self.done.append((before, after))
        self.undone.clear()

    @rule(word=st.sampled_from(WORDS), scope=st.sampled_from(["project", "global"]))
    def record(self, word, scope):
        record = self.memory.record(problem=self.text(word), conclusion="fact", scope=scope)
        self.acted({record.id: (record.problem, "active")})

    @precondition(lambda self: self.records)
    @rule(index=picks, word=st.sampled_from(WORDS))
    def edit(self, index, word):
        record_id, _, status = self.pick(index)
        self.acted({record_id: (self.memory.edit(record_id, problem=self.text(word)).problem, status)})

    @precondition(lambda self: self.records)
    @rule(index=picks, word=st.sampled_from(WORDS))
    def correct(self, index, word):
        (record_id, text, status), new = self.pick(index), self.text(word)
        if status == "active":
            replacement = self.memory.correct(record_id, "corrected", "why", new_problem=new).replacement
            self.acted({record_id: (text, "corrected"), replacement.id: (new, "active")})
        else:
            with pytest.raises(HardwonError):
                self.memory.correct(record_id, "corrected", "why", new_problem=new)

    @precondition(lambda self: self.records)
    @rule(index=picks)
    def forget(self, index):
        record_id, text, status = self.pick(index)
        if status != "forgotten":
            self.memory.forget(record_id)
            self.acted({record_id: (text, "forgotten")})

    @rule(back=st.booleans())
    def undo_or_redo(self, back):
        step, source, target = (
            (self.memory.undo, self.done, self.undone) if back else (self.memory.redo, self.undone, self.done)
        )
        if not source:
            with pytest.raises(HardwonError, match="nothing"):
                step()
            return
        step()
        target.append(source.pop())
        self.records |= target[-1][0 if back else 1]

    @precondition(lambda self: len(self.records) > 2)
    @rule(index=picks)
    def erase(self, index):
        record_id = self.pick(index)[0]
        self.memory.erase(record_id)
        del self.records[record_id]
        for stack in (self.done, self.undone):
            for states in (side for action in stack for side in action):
                states.pop(record_id, None)
            stack[:] = [action for action in stack if action[0]]

    @invariant()
    def agrees(self):
        stored = self.memory.get_many(self.memory.browse(EVERYTHING))
        assert {record.id: (record.problem, record.status) for record in stored} == self.records
        for word in WORDS:
            live = {
                key for key, (text, status) in self.records.items() if word in text and status == "active"
            }
            assert {hit.id for hit in self.memory.search(word, 100, log=False)} == live


class Model:
    """One store: each record's wordings, each branch's next step with its time, and the texts that were erased."""

    def __init__(self):
        self.records, self.steps, self.erased, self.damaged = {}, {}, set(), False

    def scrub(self, texts):
        self.steps = {
            branch: (time, "see [erased]" if step.removeprefix("see ") in texts else step)
            for branch, (time, step) in self.steps.items()
        }


class TwoProjects(RuleBasedStateMachine):
    """Records, task state, sharing, erase, damage and link together. Each step opens the memory anew."""

    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.home = Path(self.scratch.name) / "home"
        self.patch = pytest.MonkeyPatch()
        self.patch.setenv("HARDWON_HOME", str(self.home))
        self.roots = [Path(self.scratch.name) / name for name in ("one", "two")]
        for root in self.roots:
            subprocess.run(["git", "init", "-q", "-b", "main", root], check=True)
        self.models, self.everywhere, self.serial = [Model(), Model()], Model(), 0
        self.folders = []
        for root in self.roots:
            with Memory.open(root) as memory:
                memory.remember("A first note, so that there is a backup")
                self.folders.append(memory.project.folder)

    def teardown(self):
        self.patch.undo()
        self.scratch.cleanup()

    def open(self, side):
        if self.models[side].damaged:
            self.repair(side)
        return Memory.open(self.roots[side])

    def text(self):
        self.serial += 1
        return f"Invoice quokka{self.serial:04} on paper"

    def pick(self, side, index):
        visible = [(model, key) for model in (self.models[side], self.everywhere) for key in model.records]
        if not visible:
            self.remember(side, "project")
        return visible[index % len(visible)] if visible else self.pick(side, index)

    @rule(side=sides, scope=st.sampled_from(["project", "global"]))
    def remember(self, side, scope):
        with self.open(side) as memory:
            note = memory.remember(self.text(), scope=scope)
        (self.everywhere if scope == "global" else self.models[side]).records[note.id] = [note.text]

    @rule(side=sides, index=picks)
    def edit(self, side, index):
        model, key = self.pick(side, index)
        with self.open(side) as memory:
            model.records[key].append(memory.edit(key, text=self.text()).text)

    @precondition(lambda self: self.models[0] is not self.models[1])
    @rule(side=sides, index=picks)
    def repeat_in_the_other(self, side, index):
        (model, key), other = self.pick(side, index), self.models[1 - side]
        text = model.records[key][-1]
        if model is not self.everywhere and not any(text in texts for texts in other.records.values()):
            with self.open(1 - side) as memory, suppress(*[Retired] * (text in other.erased)):
                other.records[memory.remember(text).id] = [text]

    @rule(side=sides, index=picks, branch=st.sampled_from(["main", "feature"]))
    def quote_in_the_state_and_a_prompt(self, side, index, branch):
        model, key = self.pick(side, index)
        step = f"see {model.records[key][-1]}"
        (self.roots[side] / ".git" / "HEAD").write_text(f"ref: refs/heads/{branch}\n")
        with self.open(side) as memory:
            memory.continuity.hand_off("Worked", next=[step])
            memory.recall(step)
        self.serial += 1
        self.models[side].steps[branch] = (self.serial, step)

    @rule(side=sides, index=picks)
    def share(self, side, index):
        model, key = self.pick(side, index)
        if model is not self.everywhere:
            with self.open(side) as memory:
                memory.exchange.share(key)

    @rule(side=sides, index=picks)
    def erase(self, side, index):
        model, key = self.pick(side, index)
        with self.open(side) as memory:
            memory.erase(key)
        texts = set(model.records.pop(key))
        model.erased |= texts
        # Other checkouts get the blank file through git.
        file = self.roots[side] / ".hardwon" / "records" / f"{key}.toml"
        assert not file.exists() or "quokka" not in file.read_text()
        for reached in self.models if model is self.everywhere else [model]:
            reached.scrub(texts)

    @rule(side=sides, page=st.integers(0, 60), whole=st.booleans())
    def damage(self, side, page, whole):
        path = self.folders[side] / "memory.db"
        if not self.models[side].damaged:
            data = path.read_bytes()
            start = page * 4096 % len(data)
            path.write_bytes(b"junk" if whole else data[:start] + bytes(4096) + data[start + 4096 :])
            self.models[side].damaged = True

    @rule(side=sides)
    def repair(self, side):
        health.repair(self.roots[side])
        self.models[side].damaged = False

    @precondition(lambda self: self.models[0] is not self.models[1])
    @rule(side=sides)
    def link(self, side):
        with self.open(1 - side) as other, self.open(side) as memory:
            memory.projects.link(other.project.id)
        ours, theirs, joined = self.models[side], self.models[1 - side], Model()
        gone = set()
        for model, eraser in ((ours, theirs), (theirs, ours)):
            for key, texts in model.records.items():
                if texts[-1] in eraser.erased:
                    joined.erased |= set(texts)
                else:
                    joined.records[key] = texts
                gone |= set(texts) if texts[-1] in eraser.erased else eraser.erased.intersection(texts)
        joined.erased |= ours.erased | theirs.erased
        for branch, step in (*ours.steps.items(), *theirs.steps.items()):
            joined.steps[branch] = max(step, joined.steps.get(branch, step))
        joined.scrub(gone)
        self.models, self.folders = [joined] * 2, [self.folders[1 - side]] * 2

    @invariant()
    def agrees(self):
        for root, model in zip(self.roots, self.models, strict=True):
            if not model.damaged:
                with Memory.open(root) as memory:
                    found = memory.get_many(memory.browse(EVERYTHING))
                    states = memory.continuity.branches()
                assert {r.id: (r.text, r.status) for r in found if "first note" not in r.text} == {
                    key: (texts[-1], "active")
                    for key, texts in (model.records | self.everywhere.records).items()
                }
                assert {s.branch: s.next[0].text for s in states} == {b: s[1] for b, s in model.steps.items()}

    @invariant()
    def what_was_erased_is_in_no_file(self):
        for folder, model in zip(self.folders, self.models, strict=True):
            live = {texts[-1] for texts in model.records.values()}
            for text in (model.erased | self.everywhere.erased) - live if not model.damaged else ():
                for place in (folder, self.home / "global"):
                    assert files_holding(place, text.split()[1]) == [], text


# HARDWON_MODEL_SCALE=10 makes a long run.
SCALE = int(os.environ.get("HARDWON_MODEL_SCALE", 1))
SEEDED = settings(derandomize=True, database=None, deadline=None, report_multiple_bugs=False)
TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(SEEDED, max_examples=25, stateful_step_count=25 * SCALE)
TestTwoProjects = TwoProjects.TestCase
TestTwoProjects.settings = settings(
    SEEDED, max_examples=8 * SCALE, stateful_step_count=20 + 5 * SCALE, phases=[Phase.generate]
)
