"""Picks the few statements of a summary that may matter beyond their session, by their wording alone."""

import re
from collections.abc import Iterable

#: How many statements of one summary are put before a person.
MOST_LESSONS = 5

_REASON = (
    r"\b(?:because|since(?! \d| the last| then)|so that|to (?:avoid|prevent)|otherwise|(?:reason|rationale):)"
    r"|因为|因為|以免|为了|為了|避免"
)
_CHOICE = (
    r"\b(?:decided|decision|chose|chosen|agreed|opted|settled on|went with|rejected|deliberately|intentionally"
    r"|instead of|rather than)\b|决定|決定|选用|選用|改用"
)
_CAUSE = (
    r"\b(?:cause(?: identified| found)?(?::| was| is)|caused by|due to|turned out"
    r"|(?:issue|problem|bug) (?:was|is)(?: that|:))(?: \S+){3}"
    r"|根因|原因|由于|由於|导致|導致"
)
_TROUBLE = (
    r"\b(?:fail|break|broke|crash|hang|hung|deadlock|flak|panic|leak|wrong|bug|time[sd]? ?out)|error|exception"
    r"|(?:n't|\bnot|\bnever) \w|失败|失敗|报错|報錯|崩溃"
)
_USER_SAYS = (
    r"\buser(?:'s)? (?:\w+ly )?(?:said|says|asked|told|wants|insist\w*|requir\w*|request\w*|instruct\w*"
    r"|clarified|corrected|feedback|stated)\b|用[户戶](?:要求|说|說|强调|希望)"
)
_USER_PREFERS = r"\buser(?:'s)? (?:\w+ly )?prefer(?:s\b|ence:)|用[户戶](?:偏好|更喜欢)"
_LASTING = (
    r"\b(?:must|from now on|going forward|not to)\b"
    r"|(?<!\bi )(?<!\bwe )\b(?:always|never|do not|don't) (?!\w+(?:[^s]s|ed)\b)"
    r"|不要|必须|必須|一律|禁止"
)
#: A slip that the compiler or linter pointed out, and will point out again.
_SLIP = r"\b(?:unused|undefined|typo|(?:missing|forgot\w*)(?: \S+){0,3} imports?|imported and not used)\b"
#: How the work stands, or what is still a guess.
_PASSING = (
    r"\b(?:in progress|ongoing|current(?:ly| \w+ ?\w*:)|still investigating|(?:is|are|still) failing|remains?"
    r"|might|likely|probably|so far|yet)(?!\w)"
)


def names_cause(text: str) -> bool:
    return re.search(_CAUSE, text.lower()) is not None


def names_trouble(text: str) -> bool:
    return re.search(_TROUBLE, text.lower()) is not None


def lesson_strength(text: str, kind: str) -> int:
    """Above 0 for the user's instruction, a cause, or a decision with its reason. `kind` is the note's."""
    # Words inside code are the program's, and those inside a title in brackets are its author's.
    prose = re.sub(r"`[^`]*`|\([\"“][^)]*\)", "code", text.lower().replace("’", "'"))

    def says(pattern: str) -> bool:
        return re.search(pattern, prose) is not None

    if says(_USER_PREFERS) or (says(_USER_SAYS) and says(_LASTING) and kind != "task"):
        return 3
    if kind in ("task", "question") or says(_SLIP) or says(_PASSING):
        return 0
    if says(_CAUSE):
        return 2
    if says(_REASON):
        return 2 if kind == "decision" or says(_CHOICE) else int(kind == "pitfall" or says(_TROUBLE))
    return 0


def lessons(notes: Iterable[tuple[str, str]]) -> list[int]:
    """The places of the notes that read as lessons, strongest first. Each note is its text and its kind."""
    strengths = [lesson_strength(text, kind) for text, kind in notes]
    return sorted(
        (place for place, strength in enumerate(strengths) if strength), key=lambda p: -strengths[p]
    )
