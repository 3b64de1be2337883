"""Finds the records that quote an error line of a command's output, or name its code.

Nothing weaker counts: matched by their words, one linter's notes answer another's errors.
"""

import re
from collections.abc import Iterator

from hardwon.db.workspace import Workspace
from hardwon.model.record import Record
from hardwon.model.triggers import searchable
from hardwon.recall.everyday import subjects
from hardwon.text.error_lines import codes
from hardwon.text.terms import terms

_RECORDS_READ, _MOST_POSTINGS = 20, 200
_QUOTED = r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”|(?<!\w)'([^\n]+?)'(?!\w)"
#: The words in a row that a record must share with a line: in running text, and as a whole quotation.
_RUN, _QUOTATION = 5, 3


def quoting(workspace: Workspace, lines: list[str]) -> Iterator[tuple[Record, str, str]]:
    """Each live record that holds one of the lines or its code, with the text that they share and the line."""
    for record in sharing_rare_words(workspace, " ".join(lines)):
        if found := next(((shared, line) for line in lines if (shared := _shared(record, line))), None):
            yield record, *found


def sharing_rare_words(workspace: Workspace, text: str) -> Iterator[Record]:
    """The few live records that have most of the text's rare words."""
    wanted = set(terms(text))
    for store in workspace.stores if wanted else ():
        counts = store.words.frequencies(wanted)
        rare = {
            term: 1 / count for term, count in counts.items() if count <= _MOST_POSTINGS and subjects([term])
        }
        records = store.numbered(store.words.leading(rare, [], 1e6, _RECORDS_READ) if rare else [])
        yield from (record for record in records.values() if record.live)


def _shared(record: Record, line: str) -> str:
    told = "\n".join((record.title, *record.symptoms, record.root_cause, *record.when))
    return next((code for code in codes(line) if _names(told, record.tags, code)), "") or _quote(
        record, told, line
    )


def _names(text: str, tags: tuple[str, ...], code: str) -> bool:
    """A rule whose name is an ordinary word, such as `unused`, must be written as code or be a tag."""
    if code.isalpha() and code.islower():
        return code in tags or bool(re.search(rf"[`(\[]{code}[`)\]]", text))
    return bool(re.search(rf"(?<![\w-]){re.escape(code)}(?![\w-])", text))


def _quote(record: Record, told: str, line: str) -> str:
    words = re.findall(r"\w+", searchable(line))
    said = f" {' '.join(words)} "
    if subjects(terms(line)) > 1 and searchable(line) in map(searchable, record.symptoms):
        return line
    for span in (*record.symptoms, *("".join(groups) for groups in re.findall(_QUOTED, told))):
        quoted = re.findall(r"\w+", searchable(span))
        if len(quoted) >= _QUOTATION and f" {' '.join(quoted)} " in said and _telling(span):
            return span
    text = " ".join(["", *re.findall(r"\w+", searchable(told)), ""])
    runs = (" ".join(words[start : start + _RUN]) for start in range(len(words) - _RUN + 1))
    return next(
        (run for run in runs if f" {run} " in text and subjects(terms(run)) > 1 and run in searchable(line)),
        "",
    )


def _telling(span: str) -> bool:
    """Whether a quotation could be a message, and is not a path, a name or a command that an error merely repeats."""
    return len(span.split()) >= _QUOTATION and subjects(terms(span)) > 0
