from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from hardwon import HardwonError
from hardwon_tui.replay import export
from tests.support.commands import hardwon, hardwon_json

HOSTILE = "checkout [/x] [b]hangs | <script>x</script> ![i](http://a.invalid/i) ``` \x1b[2J \u202e 结账"


def test_recall_logs_unless_it_is_a_dry_run(shop, memory, story):
    dry = hardwon_json(shop, "recall", "-", "--dry-run", stdin="\ufeff" + story.prompt)
    assert (dry["id"], dry["injected"], dry["prompt"]) == ("", [story.wrong], story.prompt)
    logged = hardwon_json(shop, "recall", story.prompt, "--file", "cart/lock.py", "--session", "s")
    assert memory.replay(logged["id"]).then.text == logged["text"] == dry["text"]
    assert len(memory.audit("recall")) == 2


def test_replay_shows_then_beside_now(shop, memory, story):
    memory.correct(story.wrong, "invalidated", "wrong")
    replayed = hardwon_json(shop, "replay", story.recall.id)
    assert (replayed["then"]["injected"], replayed["now"]["injected"]) == ([story.wrong], [])
    assert replayed["differs"]
    shown = hardwon(shop, "replay").stdout
    assert f"Today it would lose {story.wrong}." in shown
    assert story.recall.text in shown


def test_why_not_expect_and_check(shop, memory, story):
    assert "✓ enough" in hardwon(shop, "why-not", "last", story.right).stdout
    kept = hardwon_json(shop, "expect", story.recall.id, story.right)
    assert [outcome["holds"] for outcome in hardwon_json(shop, "check")] == [True]
    memory.forget(story.right)
    failed = hardwon(shop, "check")
    assert failed.returncode == 1
    assert "forgotten" in failed.stdout
    assert hardwon(shop, "unexpect", kept["id"]).returncode == 0
    assert hardwon(shop, "check").returncode == 0


@pytest.mark.parametrize(("recall", "cause"), [("999", "no entry"), ("1", "not a recall")])
def test_a_bad_id_is_refused(shop, story, recall, cause):
    done = hardwon(shop, "replay", recall)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr


@pytest.fixture
def hostile(memory):
    memory.remember(HOSTILE)
    replay = memory.replay(memory.recall(HOSTILE, ["<i>|.py"], session=HOSTILE).id)
    assert replay.then.injected
    return replay


def test_stored_text_stays_text_in_markdown(hostile):
    page = MarkdownIt("commonmark").enable("table").render(export.markdown(*hostile))
    assert not [tag for tag in ("<script", "<img", "<a ", "<i>", "\x1b", "\u202e") if tag in page]
    assert page.count("<td>") == page.count("<th>")
    assert "hangs | &lt;script&gt;x&lt;/script&gt;" in page.partition("<td>")[2]


def test_stored_text_stays_text_in_a_self_contained_svg(hostile):
    picture = export.svg(*hostile)
    root = ElementTree.fromstring(picture)
    assert "[b]hangs" in "".join(root.itertext())
    assert 'url("http' not in picture
    assert not [node for node in root.iter() if node.tag.endswith("script")]


def test_an_export_overwrites_only_when_told_to(shop, memory, story):
    replay, target = memory.replay(story.recall.id), shop / "notes.md"
    target.write_text("mine")
    for path, cause in (
        (target, "exists"),
        (shop / "a.pdf", "format"),
        (shop / "no" / "a.md", "Cannot write"),
    ):
        with pytest.raises(HardwonError, match=cause):
            export.save(path, *replay)
    assert target.read_text() == "mine"
    assert hardwon(shop, "replay", "-o", target, "--force").returncode == 0
    assert story.prompt in target.read_text("utf-8")
