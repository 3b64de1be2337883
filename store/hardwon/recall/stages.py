"""The stages that adjust a recall's ranking after it is scored. Each adds a signal of its own."""

from collections.abc import Callable

from hardwon.recall import calibration, expectations, short_prompts
from hardwon.recall.ranking import Ranker, Ranking

#: Takes the ranking so far, and whether this is a real recall, which alone may call out to a language model.
Stage = Callable[[Ranker, Ranking, bool], Ranking]


def _router(ranker: Ranker, ranking: Ranking, live: bool) -> Ranking:
    if not (ranker.settings.llm_url or ranking.notes.router):
        return ranking
    from hardwon.recall import router  # Few have a language model, and the hook pays for every import.

    return router.stage(ranker, ranking, live)


STAGES: tuple[Stage, ...] = (
    calibration.stage,
    short_prompts.identifier,
    short_prompts.routine,
    expectations.stage,
    _router,
)


def run(ranker: Ranker, ranking: Ranking, *, live: bool) -> Ranking:
    for stage in STAGES:
        ranking = stage(ranker, ranking, live)
    return ranking
