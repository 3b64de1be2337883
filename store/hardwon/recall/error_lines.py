"""Finds the records that quote an error line of a command's output, or name its code.

Nothing weaker counts: matched by their words, one linter's notes answer another's errors.
"""

import re
from collections.abc import Iterator

from hardwon.db.workspace import Workspace
from hardwon.model.record import Record
from hardwon.model.triggers import searchable
from hardwon.recall.everyday import subjects
from hardwon.text.terms import terms

_MOST_LINES, _LINE_CHARS, _RECORDS_READ, _MOST_POSTINGS = 30, 300, 20, 200
#: The lines up to which all that a failed command printed is its complaint.
_SHORT_OUTPUT = 6
POSITION = r"\S:\d+:\d+|\(\d+,\d+\):|^\s*\d+:\d+\s"
ALARM = (
    rf"(?i){POSITION}|(?:error|exception)\b(?<!\b0 error)|\b(?:fatal|panic|fail(?:ed|s|ure)?|err!|denied|refused)"
    r"|\b(?:cannot|could not|unable to|not found|no such|unknown (?:flag|option))\b|^\(?\w+\)?:(?:\d+:)? no\b"
    r"|\b(?:unrecogni[sz]ed|(?:invalid|illegal) option|not (?:installed|recognized)|missing script|bad substitution)"
    r"|(?-i:^[A-Z]{1,4}\d{3,4} |\bclippy::|\bSC\d{4}\b)"
)
_CODES = (
    r"\b([A-Z]{1,6}-?\d{3,6}|E[A-Z]{5,12}|ERR_[A-Z_]+)\b",
    # A linter names its rule last, in brackets or as a path of words.
    r"[(\[]([a-zA-Z][\w/-]{2,})[)\]]\s*$",
    r"\s(@?[a-z][a-zA-Z]*(?:[/-][a-zA-Z]+)+)\s*(?:$|FIXABLE|━)",
)
_QUOTED = r"`([^`\n]+)`|\"([^\"\n]+)\"|“([^”\n]+)”|(?<!\w)'([^\n]+?)'(?!\w)"
#: The words in a row that a record must share with a line: in running text, and as a whole quotation.
_RUN, _QUOTATION = 5, 3


def error_lines(output: str, *, failed: bool) -> list[str]:
    """The distinct lines that read as errors. A failed command's last lines count however they read."""
    if "\x1b" in output:
        output = re.sub(r"\x1b\[[0-9;?]*[A-Za-z]", "", output)
    lines = [line.strip()[:_LINE_CHARS] for line in output.splitlines() if line.strip()]
    alarm = re.compile(ALARM).search
    last = lines if len(lines) <= _SHORT_OUTPUT else lines[-3:]
    found = list(dict.fromkeys([*filter(alarm, lines), *(last if failed else ())]))
    return found if len(found) <= _MOST_LINES else found[: _MOST_LINES // 2] + found[-_MOST_LINES // 2 :]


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


def codes(line: str) -> Iterator[str]:
    """The error codes and the linter's rule that a line names."""
    for pattern in _CODES if re.search(POSITION, line) else _CODES[:1]:
        for code in re.findall(pattern, line):
            # A plugin's rule is often written without the plugin.
            yield from (code, code.partition("/")[2]) if code.startswith("@") else (code,)


def _names(text: str, tags: tuple[str, ...], code: str) -> bool:
    """A rule whose name is an ordinary word, such as `unused`, must be written as code or be a tag."""
    if code.isalpha() and code.islower():
        return code in tags or bool(re.search(rf"[`(\[]{code}[`)\]]", text))
    return bool(re.search(rf"(?<![\w-]){re.escape(code)}(?![\w-])", text))


def _quote(record: Record, told: str, line: str) -> str:
    words = re.findall(r"\w+", searchable(line))
    said = f" {' '.join(words)} "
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
