"""Whatever a file holds, an import reports on it, and what it takes can be read, recalled and exported."""

import json
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon import HardwonError, Memory
from hardwon.model.record import Actor
from hardwon.records.validation import admit, content
from hardwon.sharing import shared_files
from tests.sources.fuzzing import quick, spliced
from tests.support.stores import everything, write

EXAMPLES = 6
AWKWARD = [None, True, 0, -1, 1.5, 1e300, 10**30, float("nan"), "", "x", "\0", "\ud800", "../..", "~\0/", "-"]
values = st.sampled_from([*AWKWARD, [], {}, [None], [[]], [{}], ["x"], {"x": []}, "0001-01-01", "global"])
FILES = [
    ("yuyu*/v1", "storages/*/records/*.json"),
    ("Jelee*/v1", "memory/memory.json"),
    ("0008*/v2-insights/project", ".dsh-project-memory/[eitw]*.json"),
    ("iv3*/v1-lifecycle", ".dsh-memory/[ms][et][ma]*/[acl][tui]*"),
]
MARKDOWN = [
    "- ",
    "* ",
    "1. ",
    "# ",
    "\n",
    "\n\n",
    "---\n",
    "  ",
    "> ",
    "```",
    ":",
    "type: ",
    "[a](b)",
    "|",
    "\r",
]


def places(value):
    """Every container in a JSON value, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from places(value[key])


def mangle(file, data):
    text, by_line = file.read_text("utf-8"), file.suffix == ".jsonl"
    parsed = []
    for part in text.split("\n") if by_line else [text]:
        with suppress(ValueError):
            parsed.append(json.loads(part))
    spots = [spot for document in parsed for spot in places(document)]
    rng = data.draw(st.randoms(use_true_random=True))
    for container, key in rng.sample(spots, min(len(spots), 1 + len(spots) // 25)):
        container[key] = data.draw(values)
    write(file, "\n".join(map(json.dumps, parsed)))


def import_and_use(shop, source):
    with tempfile.TemporaryDirectory() as home, Memory.open(shop, home=Path(home)) as memory:
        with suppress(HardwonError):
            memory.exchange.import_from(source, from_projects=["D:\\Work\\Lantern-Shop"], dry_run=True)
        memory.exchange.import_from(source)
        for record in everything(memory)[:3]:
            memory.recall(record.title)
        memory.curation.review()
        memory.audit()
        for name in ("out.json", "out.md"):
            assert memory.exchange.export(Path(home, name)).records <= len(everything(memory))


@pytest.mark.parametrize(("store", "pattern"), FILES)
def test_a_plugins_store_with_any_values_in_it(shop, sample, store, pattern):
    original = sample(store)

    @settings(quick, max_examples=EXAMPLES)
    @given(st.data())
    def check(data):
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(shutil.copytree(original, Path(scratch, "store")))
            for file in sorted(copy.glob(pattern)):
                mangle(file, data)
            import_and_use(shop, copy)

    check()


@pytest.mark.parametrize("name", ["backup.json", "backup.jsonl"])
def test_an_export_with_any_values_in_it(shop, memory, tmp_path, name):
    write(shop / "cart.py", "def total(): ...\n")
    record = memory.record("Totals drift", "fact", attempts=["Round"], files=["cart.py"], symbols=["total"])
    memory.correct(memory.remember("Use floats").id, "corrected", "wrong", new_problem="Use cents")
    memory.erase(memory.remember("Gone").id)
    memory.continuity.update(task={"title": "Gift cards"})
    memory.curation.expectations.add(memory.recall("why do totals drift"), record.id)
    memory.settings.set("hold_agent_writes", True)
    memory.acting_as(Actor("agent", "s")).edit(record.id, tags=["money"])
    original = memory.exchange.export(tmp_path / name, audit=name.endswith(".json")).path

    @settings(quick, max_examples=EXAMPLES)
    @given(st.data())
    def check(data):
        copy = Path(shutil.copy(original, tmp_path / f"mangled-{name}"))
        mangle(copy, data)
        import_and_use(shop, copy)

    check()


@settings(quick, max_examples=EXAMPLES)
@given(spliced("---\nname: a\n---\n# Task Group: a\napplies_to: cwd=/a\n\n## Learnings\n- Never\n", MARKDOWN))
def test_any_markdown(shop, text):
    with tempfile.TemporaryDirectory() as home:
        for name in ("AGENTS.md", "memories/MEMORY.md", "projects/shop/memory/note.md"):
            write(Path(home, name), text)
        import_and_use(shop, home)


@quick
@given(
    st.lists(
        st.text(min_size=1) | spliced("a", ["\n", '"""', "\\", "<<<<<<< a", "=======", "\r"]), min_size=1
    )
)
def test_a_shared_file_gives_back_any_text(shop, texts):
    document = {"id": "k3v9q2m7xa", "problem": f"A{texts[0]}", "conclusion": "fact", "facts": texts}
    written = admit(document, shop)
    shared_files.write(shop, shared_files.following(written, ()))
    (version,) = shared_files.read(shop, written.id)
    assert content(version.record) == content(written) and not version.edited_by_hand


SHARED = (
    'format = 1\ncreated = 2026-09-16T09:05:48Z\nkind = "fact"\ntext = "A"\ntags = ["b"]\nversions = ""\n'
)
TOML = [
    "\n",
    "<<<<<<< a\n",
    "=======\n",
    ">>>>>>> b\n",
    "status = [1]\n",
    "created = 0001-01-01T00:00:00+23:00\n",
    "weight = 9\n",
    "[",
    '"',
]


@quick
@given(spliced(SHARED, TOML))
def test_a_damaged_shared_file_is_read_or_refused(shop, text):
    write(shop / ".hardwon/records/k3v9q2m7xa.toml", text)
    with suppress(HardwonError):
        assert all(version.record.title for version in shared_files.read(shop, "k3v9q2m7xa"))
