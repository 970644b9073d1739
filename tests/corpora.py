"""A tiny made-up corpus: English function words around invented words that belong to topics."""

from functools import cache
from itertools import product

import numpy as np

FUNCTION_WORDS = ["the", "of", "and", "a", "in", "to", "is", "it", "that", "wasn't"]
SYLLABLES = [a + b for a, b in product("bdfgklmnprstvz", "aeiou")]
TOPICS, WORDS_A_TOPIC = 8, 40


@cache
def topics():
    rng = np.random.default_rng(0)
    words = sorted({"".join(rng.choice(SYLLABLES, 2)) + rng.choice(["", "x", "é", "qu"]) for _ in range(900)})
    return rng.permutation(words)[: TOPICS * WORDS_A_TOPIC].reshape(TOPICS, -1).tolist()


@cache
def documents(count=600, seed=1):
    """Each has five sentences of twelve words, on one topic."""
    rng = np.random.default_rng(seed)
    zipf = 1 / np.arange(1, WORDS_A_TOPIC + 1)
    texts = []
    for _ in range(count):
        content = rng.choice(topics()[rng.integers(TOPICS)], (5, 12), p=zipf / zipf.sum())
        words = np.where(rng.random((5, 12)) < 0.4, rng.choice(FUNCTION_WORDS, (5, 12)), content)
        texts.append(" ".join(" ".join(sentence) + "." for sentence in words))
    return tuple(texts)


def pairs():
    """Four pairs whose words come from different topics, the commoner first."""
    return [(topics()[2 * i][1], topics()[2 * i + 1][6]) for i in range(4)]


def write(path, texts=None):
    path.write_text("\n".join(documents() if texts is None else texts) + "\n", encoding="utf-8")
    return path


def sense_rows():
    """word, sense, sentence: two real-looking homonyms, whose senses are topics of the corpus."""
    rng = np.random.default_rng(2)
    return [
        (
            word,
            f"sense{topic}",
            " ".join([*rng.choice(topics()[topic][:15], 4), word, *rng.choice(topics()[topic][:15], 4)]),
        )
        for word, senses in {"bank": {0: 30, 1: 10}, "bass": {2: 20, 3: 10, 4: 10}}.items()
        for topic, rows in senses.items()
        for _ in range(rows)
    ]
