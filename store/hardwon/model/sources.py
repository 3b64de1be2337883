"""What the repository's documents and symbols look like to the rest of Hardwon."""

from typing import Literal, NamedTuple

from hardwon.text.phrases import counted

SOURCE_TYPES = ("doc", "symbol", "all")
DOCUMENT_STATUSES = ("current", "accepted", "proposal", "draft", "history", "deprecated")
DOCUMENT_KINDS = ("spec", "guide", "decision", "proposal", "history", "readme", "reference")
SYMBOL_KINDS = (
    "function",
    "method",
    "class",
    "struct",
    "interface",
    "enum",
    "type",
    "module",
    "property",
    "constant",
    "macro",
)
TRAIL = " › "
NO_RULES = (
    "There are no import rules. Write them in .hardwon/architecture.toml, each as a [[rules]] table "
    'such as: from = ["src/ui"], to = ["src/db"].'
)


class Drift(NamedTuple):
    """One way in which the worktree differs from what a record cites. `symbol` is None for a whole file."""

    path: str
    symbol: str | None
    change: Literal["moved", "gone", "changed"]
    moved_to: str | None = None
    diff: str = ""

    @property
    def stale(self) -> bool:
        """Whether the record may no longer hold. Code that only moved is still the same code."""
        return self.change != "moved"

    def describe(self) -> str:
        subject = f"{self.symbol} in {self.path}" if self.symbol else self.path
        if self.change == "gone":
            return f"{subject} is gone"
        if self.change == "moved":
            return f"{subject} moved to {self.moved_to}"
        return f"{subject} moved to {self.moved_to} and changed" if self.moved_to else f"{subject} changed"


class Entry(NamedTuple):
    """A passage of a document, or a symbol: what the index holds and a search finds."""

    type: Literal["doc", "symbol"]
    path: str
    line: int  # from 1; in a PDF, counted within the page
    end_line: int
    title: str  # the headings that lead to the passage, or the symbol's qualified name
    kind: str
    text: str  # the passage, or the symbol's signature
    status: str = ""  # documents only
    page: int = 0  # PDFs only
    summary: str = ""  # a symbol's docstring, or a language model's summary of a passage

    @property
    def citation(self) -> str:
        return f"{self.path}#page={self.page}" if self.page else f"{self.path}:{self.line}"

    @property
    def name(self) -> str:
        """The innermost heading, or the symbol's own name."""
        return self.title.rpartition(TRAIL if self.type == "doc" else ".")[2]


class SourceHit(NamedTuple):
    entry: Entry
    score: float  # up to 1; above 0.5 if the entry holds every word
    line: int  # the line of the entry that matches best
    snippet: str

    @property
    def citation(self) -> str:
        return self.entry._replace(line=self.line).citation

    def describe(self) -> str:
        return f"{self.entry.title}: {self.snippet}"


class SourceFilter(NamedTuple):
    """An empty field allows everything, except that deprecated documents must be asked for."""

    statuses: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # any part of the path, or a glob
    deprecated: bool = False


class SourceSearch(NamedTuple):
    hits: tuple[SourceHit, ...]
    notes: tuple[str, ...] = ()  # why there may be less than expected: nothing indexed, a model that failed


class Links(NamedTuple):
    """What names an entry or is named by it."""

    entries: tuple[Entry, ...] = ()
    record_ids: tuple[str, ...] = ()


class Preview(NamedTuple):
    """The lines around an entry as they are now."""

    text: str
    first_line: int
    language: str


class Excerpt(NamedTuple):
    """A document, or one section of it. `text` is fenced as data."""

    path: str
    citation: str
    title: str
    status: str
    text: str
    next_offset: int | None  # where to go on reading, if it was cut


class Problem(NamedTuple):
    path: str
    message: str
    line: int = 0

    def describe(self) -> str:
        return f"{self.path}:{self.line}: {self.message}" if self.line else f"{self.path}: {self.message}"


class IndexReport(NamedTuple):
    indexed: int = 0
    unchanged: int = 0
    removed: int = 0
    failures: tuple[Problem, ...] = ()
    notes: tuple[str, ...] = ()

    def describe(self) -> str:
        rest = f"{self.unchanged:,} unchanged, {self.removed:,} removed, {len(self.failures):,} with problems"
        return f"Indexed {counted(self.indexed, 'file')}; {rest}."


class IndexTotals(NamedTuple):
    documents: int = 0
    passages: int = 0
    code_files: int = 0
    symbols: int = 0
    failures: int = 0
    indexed_at: float | None = None  # when the whole worktree was last indexed, in seconds since the epoch
    watched: bool = False

    def describe(self) -> str:
        symbols = f"{counted(self.symbols, 'symbol')} in {counted(self.code_files, 'file')}"
        return f"{counted(self.documents, 'document')} and {symbols}"


class DocsReport(NamedTuple):
    documents: int
    problems: tuple[Problem, ...]
    without_front_matter: tuple[str, ...]


class Proposal(NamedTuple):
    path: str
    text: str
    written: bool


class Violation(NamedTuple):
    rule: str
    path: str
    line: int
    specifier: str  # the import as written
    resolved: str  # the project's file or folder that it means, or "" for a package from elsewhere
    reason: str

    def describe(self) -> str:
        why = f": {self.reason}" if self.reason else ""
        return f"{self.path}:{self.line}: importing {self.specifier} breaks {self.rule}{why}"


class ArchitectureReport(NamedTuple):
    rules: int
    files: int
    violations: tuple[Violation, ...]
    problems: tuple[Problem, ...]  # what could not be checked: an unreadable file, a rule that covers nothing

    @property
    def verdict(self) -> Literal["pass", "violations", "incomplete", "no-rules"]:
        if not self.rules:
            return "no-rules"
        return "violations" if self.violations else "incomplete" if self.problems else "pass"
