"""Two kinds of short prompt that the scores misjudge: a routine request, and a bare identifier."""

import re

from hardwon.model.recall import Candidate, Scored
from hardwon.model.record import FINDING, Record
from hardwon.recall.everyday import EVERYDAY, subjects
from hardwon.recall.ranking import Ranker, Ranking, best_first
from hardwon.text.terms import stems, terms

BUG_KINDS = (FINDING, "pitfall")
_MOST_CHARS = 200
_MARGIN = 0.01
#: The steps that every piece of work goes through, whatever it is about.
_WORKFLOW = frozenset(
    stems(
        """amend branch build checkout ci commit conflict develop diff draft fetch format git github lint linter
        main master merge origin pr prs pull push rebase remote repo review ship squash stage staged stash test
        typecheck uncommitted upstream worktree""".split()  # noqa: SIM905
    )
)
#: What else such requests say, besides everyday words.
_BESIDES = frozenset(
    terms("against create latest local pass request rerun resolve status suite switch sync unit")
)
_CJK_WORKFLOW = "提交|推送|合并|合併|分支|审查|審查|测试|測試|构建|冲突|衝突"
_CJK_BESIDES = (
    "[帮幫]我|一下|代[码碼]|程式碼|修改|改动|变更|运行|当前|[这這][个個]|然[后後]|解决"
    "|[请請把的并並跑吧了和再到]"
)
#: A routine request must repeat this many terms of a title or a cue, and this share of it, to be about it.
_REPEATED_TERMS, _REPEATED_SHARE = 3, 0.7
_CODE = r"\w[\w./:-]*\w"
_LOOKS_LIKE_CODE = r"[a-z][A-Z]|_|[A-Za-z]-?\d|\w[./:]+\w|\w-\w+-\w|^(?:E|SIG)[A-Z]{3,}$"
#: An identifier that more records hold is not rare.
_MOST_HOLDERS = 3


def routine(ranker: Ranker, ranking: Ranking, live: bool) -> Ranking:
    """A request to commit or to review a branch shares words with many a bug, and is about none of them."""
    prompt, settings = ranker.query.prompt, ranker.settings
    if ranking.notes.event == "tool" or not is_routine(prompt):
        return ranking
    asked = set(terms(prompt))

    def lowered(record: Record, candidate: Candidate) -> Candidate:
        excess = candidate.relevance - settings.threshold / 2
        if excess <= 0 or record.kind not in BUG_KINDS or _is_repeated(record, asked):
            return candidate
        return candidate.with_signal(
            "routine", -excess * settings.weights.get("routine", 1), "names no subject"
        )

    return ranking._replace(scored=best_first([Scored(one.record, lowered(*one)) for one in ranking.scored]))


def identifier(ranker: Ranker, ranking: Ranking, live: bool) -> Ranking:
    """A prompt that asks about one rare identifier is a sure match for the few records that hold it."""
    prompt, settings = ranker.query.prompt, ranker.settings
    names = [name for name in re.findall(_CODE, prompt[:_MOST_CHARS]) if subjects(terms(name))]
    if len(names) != 1 or len(prompt) > _MOST_CHARS or prompt.startswith("/"):
        return ranking
    holders = {record.id for record, _ in ranking.scored if record.live and _holds(record, names[0])}
    if len(holders) > _MOST_HOLDERS:
        return ranking

    def lifted(candidate: Candidate) -> Candidate:
        lacking = settings.sure_threshold + _MARGIN - candidate.relevance
        if candidate.id not in holders or lacking <= 0:
            return candidate
        return candidate.with_signal("identifier", lacking * settings.weights.get("identifier", 1), names[0])

    return ranking._replace(scored=best_first([Scored(record, lifted(c)) for record, c in ranking.scored]))


def is_routine(prompt: str) -> bool:
    """Whether it asks for a step of the usual workflow and names no subject, or only picks a command's option."""
    if len(prompt) > _MOST_CHARS:
        return False
    if command := re.match(r"/[\w:-]+(\s+|$)", prompt):
        prompt = prompt[command.end() :]
        if re.fullmatch(r"[a-z-]*", prompt):
            return True
    if not prompt.isascii():
        prompt = re.sub(_CJK_BESIDES, " ", re.sub(_CJK_WORKFLOW, " commit ", prompt))
    said = set(terms(prompt))
    rest = (term for term in said - _WORKFLOW - _BESIDES - EVERYDAY if not term.isdigit())
    return not _WORKFLOW.isdisjoint(said) and not any(len(term) > 2 or not term.isascii() for term in rest)


def _is_repeated(record: Record, asked: set[str]) -> bool:
    phrases = (set(terms(phrase)) for phrase in (record.title, *record.when))
    return any(len(asked & own) >= max(_REPEATED_TERMS, _REPEATED_SHARE * len(own)) for own in phrases)


def _holds(record: Record, name: str) -> bool:
    """A name that could be an ordinary word counts only where the record writes it as code."""
    text = "\n".join(record.texts())
    if re.search(_LOOKS_LIKE_CODE, name):
        return bool(re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w)", text, re.ASCII))
    return name in record.symbols or f"`{name}`" in text
