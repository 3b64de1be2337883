"""Any sequence of actions leaves the store as a plain model of it says."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from hardwon import HardwonError, Memory
from hardwon.model.record import EVERYTHING

WORDS = ("lantern", "coupon", "refund", "invoice")
picks = st.integers(0, 50)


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


TestLifecycle = Lifecycle.TestCase
TestLifecycle.settings = settings(
    derandomize=True, max_examples=25, stateful_step_count=25, database=None, deadline=None
)
