"""The word index: which records hold a term or a literal text, and each record's terms by field group.

FTS5 serves only as posting lists. Scoring happens in Python, where it can name what it matched.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import log2
from typing import NamedTuple

from hardwon.db.sqlite import Database
from hardwon.db.tables import encode, strings
from hardwon.model.record import Record
from hardwon.text.terms import file_mark, literal_form, symbol_mark, tag_mark, terms

TABLES = """
    CREATE VIRTUAL TABLE words USING fts5 (
        problem, details, tried, marks, detail = none, columnsize = 0, tokenize = "ascii tokenchars '_/@#'"
    );
    CREATE TABLE terms (term TEXT PRIMARY KEY, records INTEGER) WITHOUT ROWID;
    CREATE INDEX terms_ending ON terms (substr(term, -3), length(term));
    CREATE VIRTUAL TABLE texts USING fts5 (
        text, detail = none, columnsize = 0, tokenize = 'trigram case_sensitive 1'
    );
    CREATE VIRTUAL TABLE trigrams USING fts5vocab (texts, instance);
"""
#: How many times a term counts in each field group.
GROUP_WEIGHTS = (3, 1, 1)
#: A row id is a document id followed by these bits of the record's length, so postings carry the length.
LENGTH_BITS = 6
#: About the length behind a row id. Three steps double it, and not every SQLite has `pow`.
_LENGTH = "(1 << (row & 63) / 3) * (1 + (row & 63) % 3 * 0.29)"
_NEWEST = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY rowid DESC LIMIT ?"
#: Of a literal text's trigrams, so many are weighed and so many used, in a store of at least so many records.
_TRIGRAMS_WEIGHED, _TRIGRAMS, _WEIGHED_FROM = 40, 4, 5000
#: The further back a trigram's twentieth record is, the rarer it is.
_REACH = "SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rowid DESC LIMIT 1 OFFSET 20"


class Profile(NamedTuple):
    problem: list[str]
    details: list[str]
    tried: list[str]
    marks: list[str]

    @property
    def length(self) -> int:
        return sum(weight * len(group) for weight, group in zip(GROUP_WEIGHTS, self, strict=False))

    def distinct(self) -> set[str]:
        return {*self.problem, *self.details, *self.tried, *self.marks}


class Clue(NamedTuple):
    """Points for the newest `limit` records that hold all of these terms."""

    terms: Sequence[str]
    points: float
    limit: int


def profile(record: Record) -> Profile:
    problem, details, tried = record.field_groups()
    marks = [*map(file_mark, record.files), *map(symbol_mark, record.symbols), *map(tag_mark, record.tags)]
    cited = record.cited()
    return Profile(terms(" ".join(problem)), terms(" ".join(details + cited)), terms(" ".join(tried)), marks)


def all_text(record: Record) -> list[str]:
    """Each string of a record that a search finds literally."""
    return [*record.texts(), *strings(record.extra.values())]


def literal_text(record: Record) -> str:
    """`all_text` in its literal form. No form holds a line break, so nothing matches across two fields."""
    return "".join([f"{literal_form(text)}\n" for text in all_text(record)])


class WordIndex:
    def __init__(self, database: Database) -> None:
        self._database = database
        #: By trigram. It bears only on speed, so it may be out of date.
        self._reach: dict[str, int] = {}

    def update(self, changed: Mapping[int, Record | None], new: set[int]) -> None:
        """Index records by document id; None removes one. Those in `new` are known to be absent."""
        self._update_terms(changed, new)
        self._update_texts(changed, new)

    def _update_texts(self, changed: Mapping[int, Record | None], new: set[int]) -> None:
        rows = []
        for doc, record in sorted(changed.items()):
            fresh = literal_text(record) if record else None
            old = (
                None if doc in new else self._database.value("SELECT text FROM texts WHERE rowid = ?", (doc,))
            )
            if old is not None and old != fresh:
                self._database.rows("DELETE FROM texts WHERE rowid = ?", (doc,))
            if fresh is not None and fresh != old:
                rows.append((doc, fresh))
        self._database.run_many("INSERT INTO texts (rowid, text) VALUES (?, ?)", rows)

    def _update_terms(self, changed: Mapping[int, Record | None], new: set[int]) -> None:
        counts: Counter[str] = Counter()
        rows, records, length = [], 0, 0
        for doc, record in sorted(changed.items()):
            fresh = profile(record) if record else None
            for row, old in () if doc in new else self.profiles_of([doc]).items():
                if old == fresh:
                    fresh = None
                    continue
                self._database.rows("DELETE FROM words WHERE rowid = ?", (row,))
                counts.subtract(old.distinct())
                records, length = records - 1, length - old.length
            if fresh:
                size = fresh.length
                rows.append((doc << LENGTH_BITS | round(3 * log2(size + 1)), *map(" ".join, fresh)))
                counts.update(fresh.distinct())
                records, length = records + 1, length + size
        run_many = self._database.run_many
        run_many("INSERT INTO words (rowid, problem, details, tried, marks) VALUES (?, ?, ?, ?, ?)", rows)
        run_many(
            "INSERT INTO terms VALUES (?, ?) ON CONFLICT DO UPDATE SET records = records + excluded.records",
            sorted(item for item in counts.items() if item[1]),
        )
        run_many(
            "DELETE FROM terms WHERE term = ? AND records <= 0", [(t,) for t, n in counts.items() if n < 0]
        )
        self._database.rows("UPDATE totals SET records = records + ?, length = length + ?", (records, length))

    def compact(self) -> None:
        """Drop deleted terms and trigrams, which FTS5 otherwise keeps until it next merges."""
        for table in ("words", "texts"):
            self._database.rows(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def totals(self) -> tuple[int, int]:
        """How many records there are, and their summed length."""
        records, length = self._database.rows("SELECT records, length FROM totals")[0]
        return records, length

    def frequencies(self, wanted: Iterable[str]) -> dict[str, int]:
        """In how many records each term is. Unknown terms are left out."""
        sql = "SELECT term, records FROM json_each(?) CROSS JOIN terms ON term = value"
        return dict(self._database.rows(sql, (encode(list(wanted)),)))

    def postings(self, all_of: Sequence[str], limit: int) -> list[int]:
        """Row ids of the newest records that hold all of these terms."""
        return self._database.column(_NEWEST, (_match(all_of), limit))

    def literal_texts(self, ids: Iterable[str]) -> dict[str, str]:
        """Each record's `literal_text`, by its id. Reading it is quicker than making it."""
        sql = """SELECT stored.key, text FROM json_each(?) AS wanted
            CROSS JOIN tiny_records AS stored ON stored.key = wanted.value
            CROSS JOIN texts ON texts.rowid = stored.id"""
        return dict(self._database.rows(sql, (encode(list(ids)),)))

    def containing(self, all_of: Sequence[str], page: int) -> Iterator[int]:
        """Document ids of the records whose `literal_text` has all of these parts, read `page` at a time.

        The newest come first, unless every part is shorter than a trigram.
        """
        trigrams = self._telling_trigrams(all_of)
        holds = " AND instr(text, ?)" * len(all_of)
        if trigrams:
            sql = f"SELECT rowid FROM texts WHERE texts MATCH ?{holds} ORDER BY rowid DESC"
            args = (_match(trigrams), *all_of)
        else:  # A text ends in a space and a line break, so each of its characters begins a trigram.
            sql = f"""SELECT DISTINCT doc FROM trigrams CROSS JOIN texts ON texts.rowid = doc
                WHERE term >= ?1 AND term < ?1 || char(0x10ffff){holds}"""
            args = (all_of[0], *all_of)
        read = 0
        while True:
            docs = self._database.column(f"{sql} LIMIT ? OFFSET ?", (*args, page, read))
            yield from docs
            if len(docs) < page:
                return
            read, page = read + page, page * 8

    def _telling_trigrams(self, parts: Sequence[str]) -> list[str]:
        """The few that narrow the records most. FTS5 reads the whole list of each, which for a common one is long."""
        trigrams = list({part[at : at + 3]: None for part in parts for at in range(len(part) - 2)})
        trigrams = trigrams[:: len(trigrams) // _TRIGRAMS_WEIGHED + 1]
        if len(trigrams) <= _TRIGRAMS or self.totals()[0] < _WEIGHED_FROM:
            return trigrams
        for trigram in set(trigrams) - self._reach.keys():
            self._reach[trigram] = self._database.value(_REACH, (_match([trigram]),)) or 0
        chosen: list[str] = []
        for trigram in sorted(trigrams, key=self._reach.__getitem__):
            # One that overlaps another is mostly in the same records.
            if not any(trigram[1:] == other[:2] or trigram[:2] == other[1:] for other in chosen):
                chosen.append(trigram)
        return chosen[:_TRIGRAMS]

    def leading(
        self, points: Mapping[str, float], clues: Sequence[Clue], padding: float, limit: int
    ) -> list[int]:
        """Document ids, by the points of the terms that a record holds over its length plus `padding`."""
        matches = encode({_match([term]): worth for term, worth in points.items()})
        more = [value for clue in clues for value in (clue.points, _match(clue.terms), clue.limit)]
        capped = f" UNION ALL SELECT *, ? FROM ({_NEWEST})" * len(clues)
        return self._database.column(
            f"""SELECT row >> {LENGTH_BITS} FROM (
                SELECT words.rowid AS row, value FROM json_each(?) CROSS JOIN words WHERE words MATCH key
                {capped}
            ) GROUP BY row ORDER BY sum(value) / (? + {_LENGTH}) DESC, row DESC LIMIT ?""",
            (matches, *more, padding, limit),
        )

    def profiles_of(self, docs: Iterable[int]) -> dict[int, Profile]:
        """By row id."""
        rows = self._database.rows(
            f"""SELECT words.rowid, problem, details, tried, marks FROM json_each(?) CROSS JOIN words
            WHERE words.rowid >= value << {LENGTH_BITS} AND words.rowid < (value + 1) << {LENGTH_BITS}""",
            (encode(list(docs)),),
        )
        return {row: Profile(a.split(), b.split(), c.split(), d.split()) for row, a, b, c, d in rows}

    def lookalikes(self, term: str, slack: int) -> list[str]:
        """Terms of about this length that begin or end like it. One typo leaves one end whole."""
        return self._database.column(
            """SELECT term FROM terms WHERE term >= :head AND term < :head || x'ff'
                AND length(term) BETWEEN :low AND :high
            UNION SELECT term FROM terms WHERE substr(term, -3) = :tail AND length(term) BETWEEN :low AND :high""",
            {
                "head": term[: min(3, len(term) // 2)],
                "tail": term[-3:],
                "low": len(term) - slack,
                "high": len(term) + slack,
            },
        )

    def completions(self, start: str, limit: int) -> list[str]:
        """The commonest terms that begin so."""
        return self._database.column(
            "SELECT term FROM terms WHERE term > ?1 AND term < ?1 || x'ff' ORDER BY records DESC LIMIT ?2",
            (start, limit),
        )


def _match(all_of: Iterable[str]) -> str:
    return " ".join(['"' + term.replace('"', '""') + '"' for term in all_of])
