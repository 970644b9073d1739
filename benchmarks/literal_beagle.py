"""BEAGLE as its definition reads, one n-gram at a time: the reference for tests and timings."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce

import numpy as np

from udfs.arrays import Floats, Ints


def literal_beagle(
    sentences: Iterable[Sequence[str]],
    environment: Mapping[str, Floats],
    placeholder: Floats,
    permutations: tuple[Ints, Ints],
    stop_words: Collection[str] = (),
    ngram: int = 7,
) -> dict[str, Floats]:
    """Each word's memory. With `ngram` = 1 it holds context alone.

    `Beagle.environment` and `Beagle.permutations` give the model's own random vectors and permutations.
    """
    left, right = permutations
    zero = np.zeros(len(placeholder))

    def bind(a: Floats, b: Floats) -> Floats:
        return np.fft.irfft(np.fft.rfft(a[left]) * np.fft.rfft(b[right]), len(a))

    memory: dict[str, Floats] = defaultdict(zero.copy)
    for sentence in sentences:
        for i, word in enumerate(sentence):
            others = [other for j, other in enumerate(sentence) if j != i and other not in stop_words]
            context = sum((environment[other] for other in others), zero)
            vectors = [placeholder if j == i else environment[other] for j, other in enumerate(sentence)]
            ngrams = [
                vectors[start : start + n]
                for n in range(2, ngram + 1)
                for start in range(max(i - n + 1, 0), min(i, len(sentence) - n) + 1)
            ]
            order = sum((reduce(bind, words) for words in ngrams), zero)
            for vector in (context, order):
                memory[word] += vector / (np.linalg.norm(vector) or 1)
    return dict(memory)
