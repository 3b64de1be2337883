"""Two scorers to measure recall against. Each takes records, and returns a function from prompt to ids."""

import re
from collections import Counter, defaultdict
from math import log

_CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"


def yuyu(records):
    """The scorer of yuyuyyyyyyyyyyyy/dsh-project-memory, written from its documented behaviour.

    2 points a shared token (1 for one CJK character), 4 a symbol, up to 10% off for age, and a minimum of 3.
    Its n-gram fallback is left out.
    """
    holders = defaultdict(list)
    for number, record in enumerate(records):
        for token in set(_tokens(f"{record['title']} {record['text']}")):
            holders[token].append(number)
    symbols = [(s.lower(), n) for n, record in enumerate(records) for s in record.get("symbols", ()) if s[2:]]

    def inject(prompt):
        scores, lowered = Counter(), prompt.lower()
        for token in set(_tokens(prompt)):
            for number in holders.get(token, ()):
                scores[number] += 2 if len(token) > 1 else 1
        for symbol, number in symbols:
            if symbol in lowered:
                scores[number] += 4
        aged = Counter({n: score * (0.9 + 0.1 * (n + 1) / len(records)) for n, score in scores.items()})
        return [records[number]["id"] for number, score in aged.most_common(3) if score >= 3]

    return inject


def bm25(records):
    """Textbook BM25 (k1 1.2, b 0.75) on the same tokens. Any match is injected."""
    counts = [Counter(_tokens(f"{record['title']} {record['text']}")) for record in records]
    average = sum(count.total() for count in counts) / len(counts)
    postings = defaultdict(list)
    for number, count in enumerate(counts):
        damping = 1.2 * (0.25 + 0.75 * count.total() / average)
        for token, times in count.items():
            postings[token].append((number, 2.2 * times / (times + damping)))

    def inject(prompt):
        scores = defaultdict(float)
        for token in postings.keys() & _tokens(prompt):
            holding = len(postings[token])
            rarity = log(1 + (len(records) - holding + 0.5) / (holding + 0.5))
            for number, weight in postings[token]:
                scores[number] += rarity * weight
        return [records[number]["id"] for number, _ in Counter(scores).most_common(3)]

    return inject


def _tokens(text):
    tokens = re.findall(r"[a-z0-9_]{2,}", text.lower())
    for run in re.findall(f"[{_CJK}]+", text):
        tokens += [*run, *(run[at : at + 2] for at in range(len(run) - 1))]
    return tokens
