"""The round trip through $EDITOR, with a scripted editor."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon import HardwonError
from hardwon.model.record import Attempt, Record
from hardwon_tui.forms import as_yaml
from hardwon_tui.forms.drafts import values_of
from tests.support.driving import running

awkward = st.lists(
    st.sampled_from([*"\n\t #:-'\"|\\\x85\u2028\r\x1b\ufeff", "no", "1.10", "é", "😀", "---", "a"])
)
texts = (awkward.map("".join) | st.text()).map(str.strip).filter(bool)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(texts, texts)
def test_any_text_survives_the_file(one, other):
    record = Record(
        problem=one, conclusion="fact", symptoms=(one, other), attempts=(Attempt(other, "", one),)
    )
    assert as_yaml.load(as_yaml.dump("Edit", values_of(record), one)) == (values_of(record), one)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("text: see issue #12", "Line 1 has a #"),
        ("text: x\ntags:\n  - #ci", "Line 3 has a #"),
        ("text: a: b", "not YAML, from line 1"),
        ("text: a\ntext: b", "duplicate"),
        ("", "one `name: value`"),
    ],
)
def test_a_file_that_would_lose_text_is_refused(typed, cause):
    with pytest.raises(HardwonError, match=cause):
        as_yaml.load(typed)


async def test_the_difference_is_shown_before_it_is_saved(memory, stocked, editor):
    editor(
        r"text = '\ufeff' + text.replace('50 times', '99 times').replace('reason:', 'reason: no').replace('\n', '\r\n')"
    )
    before = memory.get(stocked.lock)
    async with running(memory) as person:
        await person.press("E")
        assert "+ killed mid-run 99 times" in person.sees
        assert memory.get(stocked.lock) == before
        await person.press("enter")
    after = memory.get(stocked.lock)
    assert after.same_as(before._replace(verification="killed mid-run 99 times, no hang"))
    assert after.change.reason == "no"


async def test_a_bad_draft_goes_back_to_the_editor_as_typed(memory, stocked, editor):
    editor(
        "text = text.replace('weight: 3', 'weight: 9').replace('temp folder', 'scratch disk')",
        "sys.exit(1)",
        "text = text.replace('weight: 9', 'weight: 5')",
    )
    async with running(memory) as person:
        await person.press("G", "E")
        assert "weight must be" in person.sees
        await person.press("escape")
        assert "status 1" in person.sees
        await person.press("enter", "enter")
    saved = memory.get(stocked.temp)
    assert (saved.text, saved.weight) == ("CI jobs share one scratch disk", 5)


async def test_a_new_record_goes_from_the_form_to_the_editor(memory, editor, monkeypatch):
    monkeypatch.setenv("VISUAL", "no-such-editor-here")
    async with running(memory) as person:
        await person.type("aTabs are four wide")
        await person.press("ctrl+o")
        assert "Cannot run the editor" in person.sees
        editor("text = text.replace('kind: fact', 'kind: preference')")
        await person.press("ctrl+o", "enter")
    (note,) = memory.get_many(memory.browse())
    assert (note.kind, note.text) == ("preference", "Tabs are four wide")


async def test_nothing_is_saved_from_an_untouched_file(memory, stocked, editor):
    editor("pass")
    stamp = memory.stamp()
    async with running(memory) as person:
        await person.press("E")
        assert "Nothing changed" in person.told
    assert memory.stamp() == stamp


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
async def test_a_draft_in_another_encoding_goes_back_to_the_editor(memory, stocked, editor, encoding):
    editor(
        f"text = text.replace('temp folder', 'café').encode({encoding!r})",
        f"text = path.read_bytes().decode({encoding!r})",
    )
    async with running(memory) as person:
        await person.press("G", "E")
        assert "UTF-8" in person.sees
        await person.press("ctrl+q")
        assert "Quit, and discard the draft?" in person.sees
        await person.press("escape", "enter", "enter")
    assert memory.get(stocked.temp).text == "CI jobs share one café"
