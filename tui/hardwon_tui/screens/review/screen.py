"""What needs a person's look. One key decides, and the cursor moves on."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import islice
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Input, Static

from hardwon import HardwonError
from hardwon.model.outcomes import Trial
from hardwon.model.record import Record
from hardwon.model.review import DONE, REASONS, Evidence, Preview, ReviewItem
from hardwon.text.phrases import counted
from hardwon_tui.calls import call, flow, in_thread
from hardwon_tui.dialogs.common import Confirm, Option, Picker
from hardwon_tui.dialogs.merge import MergeDialog
from hardwon_tui.dialogs.preview import approved, preview_blocks
from hardwon_tui.dialogs.question import Answer
from hardwon_tui.dialogs.trial import trial_blocks
from hardwon_tui.places import Place
from hardwon_tui.screens import answers
from hardwon_tui.screens.record_screen import ANSWERS, RecordScreen
from hardwon_tui.screens.review.views import decided, evidence_blocks, item_row, opening_blocks, reason_badge
from hardwon_tui.widgets.panes import Pane, SearchBox
from hardwon_tui.widgets.record_view import record_label
from hardwon_tui.widgets.sheet import Block, Heading, Row, Sheet
from hardwon_tui.widgets.text import BAD, MUTED, hint, line, plain
from hardwon_tui.widgets.virtual_list import VirtualList

#: How long the cursor rests on an item before past recalls are run for it.
_DWELL = 0.25
_LISTED = 8
#: A preview makes the change twice over, which for more items than this is a wait.
_PREVIEWED_TOGETHER = 300
_LOOKING = "Looking…"
_ALL_CLEAR = (
    "Nothing needs a look.\n\nRecords come here when an agent writes or changes them, when they repeat or "
    "contradict each other, when the code that they cite changes, and when they go unverified or unused. "
    "So do leads from past sessions and commits."
)


class ReviewScreen(RecordScreen):
    NAME = "review"
    ABOUT = "Each item says why it is here and what acting would change. A decision moves on to the next."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("A", "decide('accept')", "accept", tooltip="Accept what was written or changed"),
        Binding("R", "decide('reject')", "reject", tooltip="Reject it: forget a new record, revert a change"),
        Binding("c", "approve", "right", tooltip="It is right: confirm it, or accept a lead or held write"),
        Binding("i", "decide('invalidate')", "invalidate", tooltip="Invalidate: it is wrong"),
        Binding("d", "decide('forget')", "forget", tooltip="Forget: never recalled, but can be restored"),
        Binding("m", "decide('merge')", "merge", tooltip="Merge the pair, side by side"),
        Binding(
            "K", "decide('keep')", "keep this", tooltip="Keep this record of a pair, and retire the other"
        ),
        Binding(
            "O", "decide('keep-other')", "keep other", tooltip="Keep the other record, and retire this one"
        ),
        Binding(
            "x",
            "decide('dismiss')",
            "dismiss",
            tooltip="Dismiss the item until its record changes, or a lead for good",
        ),
        Binding("f", "filter", "filter", tooltip="Show only one reason"),
    ]
    FOOTER = (*ANSWERS, "x", "u", "f", "space", "slash", "colon")

    def __init__(self) -> None:
        super().__init__()
        self.rows: VirtualList[str, ReviewItem] = VirtualList(item_row, row_height=2, markable=True)
        self.sheet, self.box = Sheet(), SearchBox()
        self._items: list[ReviewItem] | None = None
        #: Until it is, the items are those of a glance at the latest records.
        self._whole = False
        self._reason = ""
        #: The key or the record of the item that a link leads to, until it is listed.
        self._wanted = ""
        # Decided items leave at once, so that a quick second key acts on the next one.
        self._deciding: set[str] = set()
        self._decided: set[str] = set()
        self._evidence: Evidence | None = None
        self._dwell: Timer | None = None

    def compose_panes(self) -> ComposeResult:
        yield Pane(self.box, self.rows, Static(id="unusable"), title="Needs a look", id="items")
        yield Pane(self.sheet, id="evidence")

    def chosen_ids(self) -> list[str]:
        return list(dict.fromkeys(item.record_id for item in self._chosen() if item.reason != "lead"))

    def has_chosen(self) -> bool:
        return bool(self.rows.keys)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        item = self.rows.value
        if parameters == ("dismiss",) and item and not self.rows.marks:
            return "dismiss" in item.decisions
        return (
            self.has_chosen() if action in ("approve", "decide") else super().check_action(action, parameters)
        )

    def answers_for(self, verdict: str, records: Sequence[Record]) -> list[Answer]:
        return answers.for_items(verdict, self._chosen(), records)

    def _chosen(self) -> list[ReviewItem]:
        return [self.rows.values[key] for key in self.rows.chosen]

    def action_approve(self) -> None:
        """Each item takes the decision that says that its record is right."""
        groups: dict[str, list[ReviewItem]] = {}
        for item in self._chosen():
            decision = "reject" if item.retires else "confirm" if "confirm" in item.decisions else "accept"
            groups.setdefault(decision, []).append(item)
        if self.rows.marks:
            flow(self, partial(self._decide_many, groups, "Right", "marked as right"))
        else:
            self.action_decide(next(iter(groups)))

    def action_record(self, verb: str) -> None:
        item = self.rows.value
        if not item or item.reason != "lead" or self.chosen_ids():
            super().action_record(verb)
        elif verb in ("edit", "edit_outside"):
            flow(self, partial(self._edit_lead, item, outside=verb == "edit_outside"))
        else:
            self.app.announce("A lead is not a record yet. c accepts it, and = edits it first.")

    def reload(self) -> None:
        written = set(self._decided)

        def arrived(items: list[ReviewItem]) -> None:
            self._items, self._decided, self._whole = items, self._decided - written, True
            self._list()
            if self._wanted:
                self.app.announce("That item is no longer in Review.")
                self._wanted = ""
                self._list()
            self.look()

        def glanced(items: list[ReviewItem]) -> None:
            self._items = items or None
            self._list()
            call(self, self.memory.curation.review, arrived, group="items")

        if self._items is None:
            self.rows.show([], empty=plain(_LOOKING, MUTED))
            call(self, self.memory.curation.glance, glanced, group="items")
        else:
            call(self, self.memory.curation.review, arrived, group="items")
        call(self, self.memory.exchange.problems, self._show_unusable, group="unusable")

    def _show_unusable(self, problems: Sequence[tuple[str, str]]) -> None:
        """List the shared files that cannot be read. They have no record, so they are not items."""
        note = self.query_one("#unusable", Static)
        note.display = bool(problems)
        if problems:
            name, cause = problems[0]
            heading = plain(f"✗ {counted(len(problems), 'shared file')} cannot be used  ", BAD)
            note.update(heading + hint("ctrl+g", "lists all") + "\n" + plain(f"{name}: {cause}", MUTED))

    def on_screen_resume(self) -> None:
        # Code goes stale without any write to the store, so nothing else would notice.
        if self._items is not None and self._stamp == self.app.stamp:
            self.reload()

    def reveal(self, place: Place) -> None:
        self._wanted = place.item or place.record
        self.step_back()
        if self._wanted and self._whole:  # It may have come in since the list was read.
            self.reload()

    def step_back(self) -> bool:
        narrowed = bool(self._reason or self.box.value)
        self._reason = self.box.value = ""
        self._list()
        return narrowed

    @on(Input.Changed)
    def _list(self) -> None:
        if self._items is None:
            return
        gone, words = self._deciding | self._decided, self.box.value.casefold().split()
        waiting = {key: item for item in self._items if (key := item.key) not in gone}
        shown = {
            key: item
            for key, item in waiting.items()
            if self._reason in ("", item.reason)
            and (not words or all(word in f"{key} {item.why} {item.title}".casefold() for word in words))
        }
        empty = "Nothing here matches. Press esc to see every item." if waiting else _ALL_CLEAR
        wanted = next((key for key, item in shown.items() if self._wanted in (key, item.record_id)), "")
        if self._wanted and not wanted:  # An answer that is meant for it must not land on another.
            shown, empty = {}, _LOOKING
        self.rows.show(list(shown), shown, empty=plain(empty if self._whole else _LOOKING, MUTED))
        if wanted:
            self.rows.select(wanted)
            self._wanted = ""
        if not shown and self.sheet.has_focus:
            self.focus_pane(self.rows)
        if self._whole:
            self.app.show_badge("review", len(waiting))
        self.label_list()

    @on(VirtualList.Marked)
    def label_list(self) -> None:
        rows = self.rows
        place = f"{rows.cursor + 1:,} of {len(rows.keys):,}" if rows.keys else ""
        place += " so far" if place and not self._whole else ""
        title = line("Needs a look") + (" · " + reason_badge(self._reason) if self._reason else "")
        self.query_one("#items", Pane).label(title, f"{len(rows.marks):,} marked" if rows.marks else place)

    @on(VirtualList.Chosen)
    def open_item(self) -> None:
        self.focus_pane(self.sheet)

    @on(VirtualList.Highlighted)
    def look(self) -> None:
        self.refresh_bindings()
        self.label_list()
        if item := self.rows.value:
            job = partial(self.memory.curation.evidence, item)
            call(
                self, job, self._show_evidence, group="evidence", refused=lambda _: self._show_evidence(None)
            )
        else:
            self._show_evidence(None)

    def _show_evidence(self, evidence: Evidence | None) -> None:
        evidence = evidence if evidence and evidence.item == self.rows.value else None
        if evidence != self._evidence:
            self._evidence = evidence
            label = evidence and (line(evidence.lead.id) if evidence.lead else record_label(evidence.record))
            self.query_one("#evidence", Pane).label(label or "")
            self.sheet.show(self._blocks(evidence) if evidence else ())
        if self._dwell:
            self._dwell.stop()
        if evidence:
            self._dwell = self.set_timer(_DWELL, partial(self._preview_decision, evidence))

    def _preview_decision(self, evidence: Evidence) -> None:
        """Preview how the item's main decision would change past recalls."""
        item, curation = evidence.item, self.memory.curation
        decision = "reject" if item.reason in ("new", "changed") else "invalidate"
        decision = "accept" if item.held or evidence.lead else decision

        def job() -> tuple[Preview, list[Trial]]:
            # One key accepts a lead, so what its triggers match is shown beforehand.
            trials = self.memory.trial(evidence.record.triggers) if evidence.lead else []
            return curation.preview(partial(curation.decide, [item], decision)), trials

        def show(found: tuple[Preview, list[Trial]]) -> None:
            (preview, trials), now = found, self.memory.now()
            if evidence == self._evidence and (preview.examined or trials):
                blocks = self._blocks(evidence, preview.summary if preview.examined else "", decision)
                blocks += trial_blocks(trials, now)
                if preview.examined:
                    blocks += [
                        Heading(f"IF YOU {decision.upper()} IT"),
                        *preview_blocks(preview, now, _LISTED),
                    ]
                self.sheet.show(blocks, keep_scroll=True)

        call(self, job, show, group="preview", refused=lambda _: None)

    def _blocks(self, evidence: Evidence, effect: str = "", decision: str = "") -> list[Block]:
        outlook = f"If you {decision} it: {effect[0].lower()}{effect[1:]}" if effect else ""
        return [*opening_blocks(evidence, outlook), *evidence_blocks(evidence, self.memory.now())]

    def action_undo(self) -> None:
        if self._deciding:  # Or it would overtake the decision that it is meant for.
            self.set_timer(0.02, self.action_undo)
        else:
            super().action_undo()

    def action_filter(self) -> None:
        counts = Counter(item.reason for item in self._items or ())
        options = {"": Option("every reason", f"{counts.total():,}")}
        options |= {reason: Option(reason, f"{counts[reason]:,}") for reason in REASONS}

        def chosen(reason: str | None) -> None:
            self._reason = self._reason if reason is None else reason
            self._list()

        self.app.push_screen(Picker("Show", options, self._reason), chosen)

    def action_decide(self, decision: str) -> None:
        chosen = self._chosen()
        items = [item for item in chosen if decision in item.decisions]
        if decision == "merge" and not self.rows.marks and chosen and chosen[0].other_id:
            flow(self, partial(self._merge, chosen[0]))
        elif not items:
            which = "any marked item" if self.rows.marks else "this item"
            self.app.announce(f"{decision.capitalize()} does not apply to {which}.")
        elif self.rows.marks:
            word = decision.capitalize().replace("-", " the ")
            flow(self, partial(self._decide_many, {decision: items}, word, DONE[decision]))
        elif decision == "invalidate":
            flow(self, partial(self._invalidate, items[0]))
        else:
            self._settle(
                items, partial(self.memory.curation.decide, items, decision), decided(items[0], decision)
            )

    async def _decide_many(self, groups: Mapping[str, Sequence[ReviewItem]], word: str, done: str) -> None:
        """Ask, then make each decision on its group of the marked items, as one undo."""
        items = [item for group in groups.values() for item in group]

        def job() -> None:
            with self.memory.batch(done) if len(groups) > 1 else nullcontext():
                for decision, group in groups.items():
                    self.memory.curation.decide(group, decision)

        titles = {item.record_id: item.title for item in items}
        listed = islice(titles.items(), _LISTED)
        body: list[Block] = [Row(key, line(title).truncate(52, ellipsis=True)) for key, title in listed]
        if len(titles) > _LISTED:
            body.append(plain(f"and {counted(len(titles) - _LISTED, 'more record')}", MUTED))
        if unfit := len(self.rows.marks) - len(items):
            body.append(plain(f"It does not apply to {counted(unfit, 'other marked item')}.", MUTED))
        if "dismiss" not in groups and len(items) <= _PREVIEWED_TOGETHER:
            preview = await in_thread(partial(self.memory.curation.preview, job))
            body += [Content(""), plain(preview.summary)]
        many = counted(len(items), "item")
        if await self.app.push_screen_wait(Confirm(f"{word}: {many}?", body, yes=word)):
            self.rows.set_marks(set())
            self._settle(items, job, f"{many} {done}.")

    async def _edit_lead(self, item: ReviewItem, *, outside: bool) -> None:
        from hardwon_tui.forms import edit_flow, tasks

        evidence = await in_thread(lambda: self.memory.curation.evidence(item))
        task = tasks.accepting(self, item.record_id, evidence.record)
        await (edit_flow.in_editor if outside else edit_flow.in_form)(self, task)

    async def _merge(self, item: ReviewItem) -> None:
        pair = await in_thread(lambda: [self.memory.get(i) for i in (item.other_id or "", item.record_id)])
        if choice := await self.app.push_screen_wait(MergeDialog(self.memory, *pair)):
            kept, other, take = choice
            write = partial(self.memory.curation.merge, kept.id, other.id, take)
            if job := await approved(self, f"Merge {other.id} into {kept.id}?", write):
                self._settle([item], job, f"Merged {other.id} into {kept.id}.")

    async def _invalidate(self, item: ReviewItem) -> None:
        """Invalidate the record. It asks only if there are copies, since the effect on recalls is already shown."""
        curation, rival = self.memory.curation, item.other_id if item.reason == "conflict" else ""
        record, reach = await in_thread(
            lambda: (self.memory.get(item.record_id), curation.reach(item.record_id))
        )
        write: Callable[[], object] = partial(curation.decide, [item], "invalidate")
        job: Callable[[], object] | None = write
        if any(copy.record.id != rival for copy in reach.copies):
            title = f"Invalidate {record.id}?"
            job = await approved(
                self, title, write, retiring=record, sparing=[rival or ""], verb="invalidated"
            )
        if job:
            self._settle([item], job, decided(item, "invalidate"))

    def _settle(self, items: Sequence[ReviewItem], job: Callable[[], object], told: str) -> None:
        keys = {item.key for item in items}
        self._deciding |= keys
        self._list()

        async def steps() -> None:
            try:
                await self.write(job, told)
                self._decided |= keys
            except HardwonError:
                self.reload()
                raise
            finally:
                self._deciding -= keys

        flow(self, steps)
