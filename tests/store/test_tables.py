"""TinyDB behaves on our storage as it does on its own."""

from contextlib import closing

import pytest
from tinydb import Query, TinyDB, where
from tinydb.operations import add, delete, increment
from tinydb.storages import MemoryStorage
from tinydb.table import Document

from hardwon import HardwonError
from hardwon.db.sqlite import Database, Schema
from hardwon.db.tables import Documents, create_table

PLAIN = Schema((create_table("things"),))
STEPS = {
    "insert": lambda t: t.insert({"n": 9, "nested": {"list": [1, "二"]}}),
    "insert with an id": lambda t: (t.insert(Document({"n": 9}, 12)), t.insert({"n": 10})),
    "search": lambda t: t.search((where("n") > 1) & (Query().char != "c")),
    "get": lambda t: (t.get(where("n") == 2), t.get(doc_id=3), t.get(doc_id=99), t.get(doc_ids=[1, 3])),
    "count and contains": lambda t: (
        t.count(where("n") >= 2),
        t.contains(doc_id=4),
        t.contains(where("n") == 1),
    ),
    "update": lambda t: (
        t.update({"x": 1}, where("n") < 3),
        t.update(increment("n")),
        t.update(add("n", 5), doc_ids=[2]),
    ),
    "update multiple": lambda t: t.update_multiple(
        [({"n": 7}, where("n") == 1), (delete("char"), where("n") == 7)]
    ),
    "upsert": lambda t: (t.upsert({"x": 1}, where("n") == 2), t.upsert({"n": 50}, where("n") == 50)),
    "remove": lambda t: (t.remove(where("n") == 1), t.remove(doc_ids=[3, 77])),
    "truncate": lambda t: t.truncate(),
}


@pytest.fixture
def documents(tmp_path):
    with Documents(Database(tmp_path / "t.db", PLAIN)) as opened:
        yield opened


@pytest.mark.parametrize("step", STEPS)
def test_a_table_agrees_with_stock_tinydb(documents, step):
    outcomes = []
    for database in (TinyDB(storage=MemoryStorage), documents):
        table = database.table("made_on_first_write")
        table.insert_multiple({"n": n, "char": char} for n, char in enumerate("abc", 1))
        outcomes.append((STEPS[step](table), [(d.doc_id, d) for d in table], len(table)))
    assert outcomes[0] == outcomes[1]


def test_dropping_a_table(documents):
    documents.table("things").insert({"n": 1})
    documents.table("others").insert({"n": 2})
    documents.drop_table("things")
    assert documents.tables() == {"others"}


def test_a_second_handle_sees_writes_at_once_and_never_reuses_an_id(documents, tmp_path):
    with Documents(Database(tmp_path / "t.db", PLAIN)) as other:
        mine, theirs = documents.table("things"), other.table("things")
        assert theirs.search(where("n") == 1) == []
        first = mine.insert({"n": 1})
        assert theirs.search(where("n") == 1) == [{"n": 1}]
        mine.remove(doc_ids=[first])
        assert theirs.insert({"n": 2}) == first + 1


def test_a_failed_update_changes_nothing(documents):
    table = documents.table("things")
    table.insert_multiple([{"n": 1}, {"n": 2}, {}])
    with pytest.raises(KeyError):
        table.update(increment("n"))
    assert table.all() == [{"n": 1}, {"n": 2}, {}]


def test_migrations_run_once_in_order_and_a_failed_one_leaves_the_old_format(tmp_path, documents):
    documents.table("things").insert({"n": 1})

    def double(database):
        Documents(database).table("things").update(lambda document: document.update(n=document["n"] * 2))

    with (
        closing(Database(tmp_path / "t.db", Schema((*PLAIN.migrations, double, "not sql")))) as broken,
        pytest.raises(HardwonError),
    ):
        broken.rows("SELECT 1")
    for _ in range(2):
        with Documents(Database(tmp_path / "t.db", Schema((*PLAIN.migrations, double)))) as newer:
            assert newer.table("things").all() == [{"n": 2}]
