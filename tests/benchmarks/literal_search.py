"""Searches that the literal index answers: `python -m tests.benchmarks.literal_search [SIZE...]`."""

from functools import partial

from tests.benchmarks.stores import opened, prompts
from tests.benchmarks.timing import each, row, sizes


def queries(memory):
    title = memory.get(memory.browse()[-1]).title
    word = max(title.split(), key=len)
    return {
        "a word": word,
        "a part of a word": word[1:-1],
        "a title": title,
        "ten scattered words": prompts(memory, 1)[0],
        "a word and a letter": f"{word} s",
        "a letter": "s",
        "a rare pair of letters": "zq",
        "a stop word": "the",
        "a short word that none has": "Go",
        "stop words that none has in a row": "the a is of in when and to",
        "signs": "--no-cache",
    }


if __name__ == "__main__":
    for size in sizes():
        with opened(size) as memory:
            for name, query in queries(memory).items():
                row(f"search: {name}", size, each(partial(memory.search, meaning=False), [query] * 5))
