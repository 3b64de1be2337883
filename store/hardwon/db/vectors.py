"""The vector index: each record's embedding, and a search for the nearest.

A search compares sign bits first, which lie packed in blocks, so that a new process reads 48 bytes a
record and builds nothing. Only the closest are then compared in full.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from hardwon.db.sqlite import Database
from hardwon.db.tables import encode

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

TABLES = """
    CREATE TABLE vectors (doc INTEGER PRIMARY KEY, digest INTEGER, vector BLOB);
    CREATE TABLE vector_signs (block INTEGER PRIMARY KEY, signs BLOB);
    CREATE TABLE vector_space (
        model TEXT, chance REAL, multilingual INTEGER, small_talk BLOB, filled_through INTEGER
    );
"""
_BLOCK = 256
#: The signs of a record's first cue lie this many blocks after its own, those of the second twice as many.
_CUE_BLOCKS = 1 << 32
_VECTORS_A_RECORD = 4
_MISSING = """FROM catalog LEFT JOIN vectors USING (doc)
    WHERE change > (SELECT filled_through FROM vector_space) AND vectors.digest IS NOT catalog.digest"""


class Space(NamedTuple):
    """The model that an index was made with, and what was measured of it."""

    model: str
    #: The usual cosine of two texts that have nothing to do with each other.
    chance: float
    multilingual: bool
    #: The vector that a prompt lies nearer to the less it says.
    small_talk: bytes


class Embedding(NamedTuple):
    """`digest` is the record's, as embedded. `vector` is its own and then each cue's, at a signed byte a dimension."""

    doc: int
    digest: int
    vector: bytes


class VectorIndex:
    """Writes belong inside a transaction."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def space(self) -> Space | None:
        rows = self._database.rows("SELECT model, chance, multilingual, small_talk FROM vector_space")
        return Space(*rows[0]) if rows else None

    def start(self, space: Space) -> None:
        """Drop every vector, to fill the index with another model's."""
        self._database.rows("DELETE FROM vectors; DELETE FROM vector_signs; DELETE FROM vector_space")
        self._database.rows("INSERT INTO vector_space VALUES (?, ?, ?, ?, 0)", space)

    def missing(self, limit: int) -> list[int]:
        """Document ids of records with no vector, or with one of an earlier text."""
        return self._database.column(f"SELECT doc {_MISSING} ORDER BY change LIMIT ?", (limit,))

    def missing_among(self, docs: Sequence[int]) -> list[int]:
        return self._database.column(
            """SELECT catalog.doc FROM json_each(?) CROSS JOIN catalog ON catalog.doc = value
            LEFT JOIN vectors USING (doc) WHERE vectors.digest IS NOT catalog.digest""",
            (encode(list(docs)),),
        )

    def count_missing(self) -> int:
        return int(self._database.value(f"SELECT count(*) {_MISSING}"))

    def put(self, embeddings: Sequence[Embedding]) -> None:
        """Store vectors, except those whose record was changed or erased while they were computed."""
        digests = dict(
            self._database.rows(
                "SELECT doc, digest FROM json_each(?) CROSS JOIN catalog ON doc = value",
                (encode([embedding.doc for embedding in embeddings]),),
            )
        )
        current = [embedding for embedding in embeddings if digests.get(embedding.doc) == embedding.digest]
        self._database.run_many("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", current)
        self._write_signs(current)
        self._database.rows(
            f"""UPDATE vector_space SET filled_through =
            coalesce((SELECT change - 1 {_MISSING} ORDER BY change LIMIT 1), (SELECT changes FROM totals))"""
        )

    def remove(self, doc: int) -> None:
        if self._database.rows("DELETE FROM vectors WHERE doc = ? RETURNING 1", (doc,)):
            self._write_signs([Embedding(doc, 0, b"")])

    def nearest(self, vector: bytes, limit: int) -> list[int]:
        """Document ids of about the `limit` closest records, in no order."""
        import numpy as np

        blocks = self._database.rows("SELECT block, signs FROM vector_signs")
        if not blocks:
            return []
        wanted = np.frombuffer(_signs(vector), np.uint64)
        signs = np.frombuffer(b"".join(block[1] for block in blocks), np.uint64).reshape(-1, len(wanted))
        distances = np.zeros(len(signs), np.uint16)
        for column, word in zip(signs.T, wanted, strict=True):
            distances += np.bitwise_count(column ^ word)
        rows = np.flatnonzero(signs[:, 0])  # An empty place is all zeros.
        if len(rows) > limit:
            rows = rows[np.argpartition(distances[rows], limit)[:limit]]
        starts = np.array([block[0] % _CUE_BLOCKS * _BLOCK for block in blocks])
        docs: list[int] = (starts[rows // _BLOCK] + rows % _BLOCK).tolist()
        return docs

    def get(self, doc: int) -> bytes:
        """A record's own vector; empty if it has none that is up to date."""
        return self._current([doc]).get(doc, b"")[: self._dimensions()]

    def cosines(self, vector: bytes, docs: Iterable[int], *, cues: bool = False) -> dict[int, float]:
        """By document id; with `cues`, the best of a record's vectors. Records without a current one are left out."""
        found = {
            doc: stored if cues else stored[: len(vector)] for doc, stored in self._current(docs).items()
        }
        each = iter(cosines(vector, list(found.values())))
        return {doc: max(islice(each, len(stored) // len(vector))) for doc, stored in found.items()}

    def _dimensions(self) -> int:
        return int(self._database.value("SELECT length(small_talk) FROM vector_space") or 0)

    def _current(self, docs: Iterable[int]) -> dict[int, bytes]:
        rows = self._database.rows(
            """SELECT vectors.doc, vector FROM json_each(?) CROSS JOIN vectors ON vectors.doc = value
            CROSS JOIN catalog USING (doc, digest) WHERE length(vector)""",
            (encode(list(docs)),),
        )
        return dict(rows)

    def _write_signs(self, embeddings: Iterable[Embedding]) -> None:
        dimensions, blocks = self._dimensions(), defaultdict(list)
        for doc, _, vectors in embeddings:
            for slot in range(_VECTORS_A_RECORD):
                vector = vectors[slot * dimensions : (slot + 1) * dimensions]
                blocks[slot * _CUE_BLOCKS + doc // _BLOCK].append((doc, vector))
        width = -(-dimensions // 64) * 8
        for block, changed in blocks.items():
            old = self._database.value("SELECT signs FROM vector_signs WHERE block = ?", (block,))
            if not old and not any(vector for _, vector in changed):
                continue
            signs = bytearray(old or _BLOCK * width)
            for doc, vector in changed:
                start = doc % _BLOCK * width
                signs[start : start + width] = _signs(vector) if vector else bytes(width)
            self._database.rows("INSERT OR REPLACE INTO vector_signs VALUES (?, ?)", (block, bytes(signs)))


def pack(vector: "NDArray[np.float32]") -> bytes:
    """A vector as it is stored. Only its direction is kept."""
    return bytes((vector * (127 / abs(vector).max())).round().astype("int8").tobytes())


def to_text(vector: bytes) -> str:
    """A vector as documents hold it."""
    from binascii import b2a_base64

    return b2a_base64(vector, newline=False).decode()


def from_text(text: str) -> bytes:
    from binascii import a2b_base64

    return a2b_base64(text)


def cosines(vector: bytes, others: Sequence[bytes]) -> list[float]:
    import numpy as np

    matrix = np.frombuffer(b"".join([vector, *others]), np.int8).reshape(-1, len(vector)).astype(np.float32)
    # einsum stays off BLAS, whose threads cost more than these few rows.
    lengths = np.sqrt(np.einsum("ij,ij->i", matrix, matrix))
    found: list[float] = (np.einsum("ij,j->i", matrix[1:], matrix[0]) / (lengths[1:] * lengths[0])).tolist()
    return found


def _signs(vector: bytes) -> bytes:
    """A bit a dimension, in whole 64-bit words."""
    import numpy as np

    bits = np.packbits(np.frombuffer(vector, np.int8) > 0).tobytes()
    return bits + bytes(-len(bits) % 8)
