"""Finds the lessons in what was written after the work: a closing message, a summary, a commit's message."""

import re

from hardwon.model.leads import Clue
from hardwon.recall.everyday import subjects
from hardwon.text.lessons import MOST_LESSONS, lesson_strength, lessons, names_cause
from hardwon.text.safe import one_line, shorten, without_injections
from hardwon.text.sentences import sentences
from hardwon.text.terms import normalised, terms

_CHARS, _LEAST_SUBJECTS = 480, 4
_FIX = r"(?i)\W*(?:the )?(?:fix|solution|workaround|i fixed|fixed|now)\b|修[复復]|解[决決]"
_REVERT = r"(?i)(?:\[[^\]]*\] *)?(revert|reapply|reland|back ?out)(?:s|ed)?(?:\([^)]*\))?!?:? +(.+)"
#: It names what it reverts: by a quoted subject, a hash or a pull request, or as a conventional commit's type.
_NAMES_TARGET = (
    r"(?im)\A[^\n]*?(?:\"|#\d)|\A\w+(?:\([^)]*\))?!?:|\brevert\w* (?:commit )?(?:\S*#\d|http|[\da-f]{7,}\b)"
)
#: It is the program that reverts something: "Revert to polling if the socket drops", "Revert the form on cancel".
_BEHAVIOUR = r"(?i)^(?!fix)(?=.*\b(?:(?:when(?:ever)?|if|unless|upon)\b|on (?!main|master)(?-i:[a-z]+)$))"
_PULL_REQUEST = r"(?: \(#\d+\))+$"
#: A line of nothing but these gives no reason.
_REFERENCE = (
    r"(?i)https?://\S+|\S*#\d+|\b(?:[\da-f]{7,40}|this|reverts?|commits?|see|from|and|closes|fixes|summary)\b"
)
#: What git and the forges write by themselves, and trailers.
_BOILERPLATE = (
    r"(?im)this reverts commit \w+(?:, reversing\s+changes made to \w+)?\.?|^reverts \S+#\d+|^#.*|^-{3,}$"
    r"|^\* revert .*|^\(cherry picked .*|^(?:\w+(?:-\w+)+|cc|fixes|closes|refs?|link): .*|^.*generated with \[.*"
)


def in_closing(text: str) -> list[Clue]:
    """The first cause that it names, with the fix if that follows."""
    if not names_cause(text.replace("**", "")):
        return []
    prose = re.sub(r"(?s)```.*?(?:```|\Z)|\*\*|(?m:^\s*(?:[|#].*|[-*] ))", "", without_injections(text))
    said = sentences(prose)
    for place, sentence in enumerate(said):
        whole = not sentence.endswith((":", "?", "：")) and len(sentence) <= _CHARS
        if whole and names_cause(sentence) and lesson_strength(sentence, "fact"):
            fixes = [s for s in said[place + 1 : place + 5] if re.match(_FIX, s) and not s.endswith(":")]
            if subjects(terms(sentence)) >= _LEAST_SUBJECTS:
                told = shorten(" ".join([sentence, *fixes[:1]]), 2 * _CHARS)
                return [Clue("cause", normalised(sentence), told, 2 if fixes else 1)]
    return []


def in_summary(text: str) -> list[Clue]:
    from hardwon.continuity.summaries import statements  # Its parser is slow to import.

    notes = statements(text)
    best = lessons((note.text, note.kind) for note in notes)[:MOST_LESSONS]
    return [Clue("note", normalised(notes[place].text), notes[place].text, 0) for place in best]


def in_commit(message: str) -> list[Clue]:
    """A revert, whose text is its reason. Reverting the revert withdraws it."""
    subject, _, body = message.partition("\n")
    reverted = subject = re.sub(_PULL_REQUEST, "", subject.strip())
    stands, remark, quoted = False, "", None
    if not re.match(_REVERT, subject):
        if not body.lstrip().startswith("This reverts commit"):
            return []  # Further down, it is only one step of a squashed branch.
        stands = True
    elif re.search(_BEHAVIOUR, subject.partition(" ")[2]) and not re.search(
        _NAMES_TARGET, f"{subject}\n{body}"
    ):
        return []
    while found := re.match(_REVERT, reverted):
        stands ^= found[1].lower() not in ("reapply", "reland")
        quoted = re.fullmatch(r"\"(.*)\"(.*)", found[2])
        reverted = re.sub(_PULL_REQUEST, "", quoted[1] if quoted else found[2])
        remark = remark or (quoted[2] if quoted else "")
    lines = re.sub(_BOILERPLATE, "", f"{remark}\n{body}").splitlines()
    told = " ".join(line for line in lines if re.search(r"\w", re.sub(_REFERENCE, "", line)))
    reason = shorten(one_line(told).lstrip(" .,:/-"), _CHARS)
    headline = f"“{reverted}” was tried, and reverted" if quoted else subject.rstrip(".")
    return [Clue("revert", normalised(reverted), reason, (3 if reason else 0) if stands else -1, 0, headline)]


def applies_again(message: str, revert: Clue) -> bool:
    """Whether a later commit has the reverted one's subject, as a cherry-pick does."""
    return normalised(re.sub(_PULL_REQUEST, "", message.partition("\n")[0].strip())) == revert.about
