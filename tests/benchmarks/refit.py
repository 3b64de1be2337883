"""Fits the constants in hardwon/recall/fitted.py: python -m tests.benchmarks.refit DATA SESSIONS [--write]

DATA holds the public sets and SESSIONS the labelled sessions; docs/recall.md describes both. Every example goes
through the ranker, with the model and without.
"""

import argparse
import os
import pickle
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hardwon.model.recall import Notes
from hardwon.recall import calibration, fitted, short_prompts
from hardwon.recall.query import make_query
from hardwon.recall.ranking import Ranker
from hardwon.recall.scales import SURE, Scale
from hardwon.text.acknowledgements import is_acknowledgement
from tests.benchmarks import recall_quality
from tests.support import recall_sets

#: Each set's weight in the fit, where any other has 0.3, and each kind of prompt's within its set.
SET_WEIGHTS = {"firefox": 1, "hadoop": 1, "locomo": 1, "sessions": 3, "sessions without cues": 1}
KIND_WEIGHTS = {"answerable": 1, "turn": 1, "unrelated": 0.3, "off-topic": 0.5}
WORDS_ALONE_WEIGHT = 0.4
#: `LIKELY` is the lowest probability that keeps wrong records per 100 prompts under these.
MOST_WRONG = {"firefox": 82, "hadoop": 97, "locomo": 97}
#: `SURE` is the lowest at which this share of what the sessions are pushed fits, with no more noise than this.
LEAST_FITTING, MOST_NOISE = 0.53, 15
#: One off-topic prompt answered costs as much as this many right records, and a bar moves only for this gain.
OFF_TOPIC_COST, LEAST_GAIN = 3, 0.01
#: Records with fewer points are never sent, so they are not fitted on.
LEAST_POINTS = 0.7


class Example(NamedTuple):
    """A prompt, and for each candidate its evidence and whether it bears on the prompt."""

    set: str
    kind: str
    with_model: bool
    evidence: list
    right: list
    #: For a turn of a session: its project and session, and each candidate's id, or "" if it cannot be pushed.
    place: tuple = ()
    ids: tuple = ()


def judged(memory, prompt, files=()):
    """With the model and without: the candidates, each with its evidence."""
    workspace = memory.workspace
    query = make_query(prompt, files, (), workspace.worktree)
    for with_model in () if is_acknowledgement(query.prompt) else (True, False):
        ranker = Ranker(workspace, query, workspace.settings, Notes(without_model=not with_model))
        records = [record for record, _ in ranker.rank().scored]
        yield with_model, records, [ranker.evidence[record.id] for record in records]


def from_sets(data):
    off_topic = recall_sets.read(data / "offtopic", "queries")
    off_topic += recall_sets.read(recall_sets.OWN / "small-talk", "queries")
    for number, (name, records, queries) in enumerate(recall_quality.stores(data)):
        if name == "unseen":  # It is kept for judging.
            continue
        strangers = off_topic[number % 4 :: 4] if name.startswith("bugs ") else off_topic
        with recall_sets.scratch_memory() as memory:
            labels = recall_sets.load(memory, records)
            for query in [*queries, *({**prompt, "wording": "off-topic"} for prompt in strangers)]:
                relevant = set(query["relevant"])
                kind = (
                    "answerable"
                    if relevant
                    else "off-topic"
                    if query.get("wording") == "off-topic"
                    else "unrelated"
                )
                for with_model, found, evidence in judged(memory, query["text"]):
                    yield Example(
                        name, kind, with_model, evidence, [bool(labels[r.id] & relevant) for r in found]
                    )


def from_sessions(folder, *, cues):
    scorer = recall_sets.session_scorer(folder)
    for project in recall_sets.projects(folder):
        turns = {turn["id"]: turn for turn in scorer.lines(project / "turns.jsonl")}
        touched = defaultdict(list)
        with recall_sets.scratch_memory() as memory:
            names = {}
            for record in scorer.lines(project / "records.jsonl"):
                fields = {
                    name: value for name, value in record.items() if name != "id" and (cues or name != "when")
                }
                names[(memory.remember if "text" in record else memory.record)(**fields).id] = record["id"]
            for event in scorer.lines(project / "events.jsonl.gz"):
                files = touched[event["session"]]
                if "path" in event:
                    files.insert(0, event["path"])
                if event["t"] != "prompt" or not (turn := turns.get(event["id"])):
                    continue
                routine = short_prompts.is_routine(event["text"])
                runs = list(judged(memory, event["text"], dict.fromkeys(files))) or [(True, [], [])]
                for with_model, found, evidence in runs:
                    right = [names[record.id] in (*turn["useful"], *turn["related"]) for record in found]
                    ids = ["" if routine and r.kind in short_prompts.BUG_KINDS else r.id for r in found]
                    name, place = (
                        "sessions" if cues else "sessions without cues",
                        (project.name, event["session"]),
                    )
                    yield Example(name, "turn", with_model, evidence, right, place, ids)


def collect(data, sessions, cache=None):
    if cache and cache.exists():
        return [Example(*example) for example in pickle.loads(cache.read_bytes())]
    examples = [*from_sets(data), *from_sessions(sessions, cues=True), *from_sessions(sessions, cues=False)]
    if cache:
        cache.write_bytes(pickle.dumps(list(map(tuple, examples))))
    return examples


def example_weights(examples):
    counts = Counter(example[:3] for example in examples)
    return [
        SET_WEIGHTS.get(e.set, 0.3)
        * KIND_WEIGHTS[e.kind]
        * (1 if e.with_model else WORDS_ALONE_WEIGHT)
        / counts[e[:3]]
        for e in examples
    ]


def fit_bars(examples):
    """Move one bar at a time, by a tenth, while that lets more right records or fewer strangers over the floor."""
    judging = [
        (
            [one for one, right in zip(e.evidence, e.right, strict=True) if right or e.kind == "off-topic"][
                :3
            ],
            e,
            weight,
        )
        for e, weight in zip(examples, example_weights(examples), strict=True)
        if e.kind in ("answerable", "off-topic")
    ]
    total = sum(weight for _, example, weight in judging if example.kind == "answerable")

    def worth(bars):
        gained = 0.0
        for evidence, example, weight in judging:
            points = ((sum(Scale(e.given, bars).scores(e.words, e.closeness)) + e.cited, e) for e in evidence)
            if any(earned >= calibration.floor(one) for earned, one in points):
                gained += (
                    weight
                    if example.kind == "answerable"
                    else -weight * OFF_TOPIC_COST / KIND_WEIGHTS["off-topic"]
                )
        return gained / total

    bars, best = dict(fitted.BARS), worth(fitted.BARS)
    for name in bars:
        for factor in (0.9, 1.1):
            while (tried := worth(moved := bars | {name: round(bars[name] * factor, 3)})) > best + LEAST_GAIN:
                bars, best = moved, tried
    return bars


def features(example):
    rivals = calibration.Rivals(example.evidence)
    rows = [rivals.features(evidence) for evidence in example.evidence]
    return np.array(rows, float).reshape(len(rows), len(calibration.Features._fields))


def fit_weights(examples):
    """Logistic regression by Newton's method, with a little ridge."""
    x = np.concatenate([features(example) for example in examples])
    y = np.array([right for example in examples for right in example.right], float)
    weighted = zip(examples, example_weights(examples), strict=True)
    counts = np.array(
        [300 * weight * (e.points >= LEAST_POINTS) for one, weight in weighted for e in one.evidence]
    )
    weights, ridge = np.zeros(x.shape[1]), 0.1
    for _ in range(15):
        p = 1 / (1 + np.exp(-x @ weights))
        curvature = (x * (counts * p * (1 - p))[:, None]).T @ x + ridge * np.eye(len(weights))
        weights -= np.linalg.solve(curvature, x.T @ (counts * (p - y)) + ridge * weights)
    return weights.round(2)


def leaders(example, weights, *, sure=False):
    """The probability and the position of the three best candidates that could be likely, or `sure`."""
    chances = 1 / (1 + np.exp(-features(example) @ weights))
    rivals = calibration.Rivals(example.evidence)
    eligible = [
        n
        for n, one in enumerate(example.evidence)
        if one.points >= calibration.floor(one)
        and (one.points + calibration.MOST_LIFT >= SURE if sure else rivals.keeps_up(one) >= 1)
    ]
    return sorted(((chances[n], n) for n in eligible if not example.ids or example.ids[n]), reverse=True)[:3]


def fit_likely(examples, weights):
    least = []
    for name, most in MOST_WRONG.items():
        asked = [e for e in examples if (e.set, e.kind, e.with_model) == (name, "answerable", True)]
        wrong = sorted((p for e in asked for p, n in leaders(e, weights) if not e.right[n]), reverse=True)
        least.append(wrong[most * len(asked) // 100])
    return round(float(max(least)), 4)


def fit_sure(examples, weights):
    turns = [(e, leaders(e, weights, sure=True)) for e in examples if e.set == "sessions" and e.with_model]
    for sure in np.arange(0.2, 0.9, 0.01):
        pushed = {}
        for example, best in turns:
            for n in (n for p, n in best if p >= sure):
                pushed.setdefault((example.place, example.ids[n]), example.right[n])
        fitting = sum(pushed.values())
        if fitting >= LEAST_FITTING * len(pushed) and 100 * (len(pushed) - fitting) <= MOST_NOISE * len(
            turns
        ):
            break
    return round(float(sure), 2)


def fit(examples):
    """The values of `WEIGHTS`, `LIKELY` and `SURE`."""
    weights = fit_weights(examples)
    named = dict(zip(calibration.Features._fields, weights.tolist(), strict=True))
    return {"WEIGHTS": named, "LIKELY": fit_likely(examples, weights), "SURE": fit_sure(examples, weights)}


def as_source(constants):
    """fitted.py with these values, and its comments as they are."""
    source = Path(fitted.__file__).read_text("utf-8")
    for name, value in constants.items():
        head, _, rest = source.partition(f"\n{name} = ")
        if isinstance(value, dict):
            lines = "".join(f'    "{key}": {number},\n' for key, number in value.items())
            source = f"{head}\n{name} = {{\n{lines}}}{rest.partition('}')[2]}"
        else:
            source = f"{head}\n{name} = {value}\n" + rest.partition("\n")[2]
    return source


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sessions", type=Path)
    parser.add_argument("--cache", type=Path, help="a file to keep the examples in between runs")
    parser.add_argument("--write", action="store_true", help="rewrite fitted.py, instead of printing it")
    options = parser.parse_args()
    os.environ.pop("HARDWON_SEMANTIC", None)
    examples = collect(options.data, options.sessions, options.cache)
    bars = fit_bars(examples)
    source = as_source({"BARS": bars, **fit(examples)})
    if options.write:
        Path(fitted.__file__).write_text(source, "utf-8")
    print(source)
    if bars != fitted.BARS:
        print("The bars moved, which changes the examples. Write them, delete the cache and run this again.")


if __name__ == "__main__":
    main()
