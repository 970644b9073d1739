"""BEAGLE's order vectors, for 16 sentences side by side.

`words` is positions x 16 rows of the environment. A row of zeros fills up the shorter sentences, and so
cancels the n-grams that would run past their ends. Each sheet that is yielded holds until the next.
"""

from collections.abc import Iterator

import numpy as np

from udfs.arrays import Floats, Ints
from udfs.models.spaces.beagle_kernel import Binder
from udfs.models.spaces.simd import LANES, aligned_zeros


class Convolution:
    """Binding is linear, so n-grams that go on with the same word are summed first and bound once.

    prefixes[m] sums the n-grams of 1 to m + 1 words that end just before a position. chains[m] sums those
    of up to m words before the placeholder, and is bound with the next words until its longest is full.
    """

    def __init__(self, environment: Floats, placeholder: Floats, left: Ints, right: Ints, ngram: int) -> None:
        self.environment, self.ngram, self.binder = environment, ngram, Binder(left, right)
        sheet = len(placeholder), LANES
        self.prefixes, self.chains = aligned_zeros(ngram - 1, *sheet), aligned_zeros(ngram, *sheet)
        self.sheets, self.spectra = aligned_zeros(ngram, *sheet), aligned_zeros(ngram, 2, *sheet)
        self.placeholder, self.order = aligned_zeros(2, *sheet)
        self.placeholder[:] = placeholder[:, None]
        self.placeholder_spectrum = aligned_zeros(2, *sheet)
        self.binder.prepare(self.placeholder, self.placeholder_spectrum)

    def orders(self, words: Ints) -> Iterator[Floats]:
        n, bind, prefixes, chains, order = (
            self.ngram,
            self.binder.bind,
            self.prefixes,
            self.chains,
            self.order,
        )
        for position in range(min(n - 1, len(words))):
            self._read(words, position)
        prefixes[:] = 0
        for position in range(len(words)):
            if position + n - 1 < len(words):
                self._read(words, position + n - 1)
            following = min(n - 1, len(words) - 1 - position)
            shortest = n - 1 - following
            chains[0] = 0
            bind(prefixes[max(shortest - 1, 0) :], self.placeholder_spectrum, chains[max(shortest, 1) :])
            order[:] = chains[-1]
            chains[shortest:-1] += self.placeholder
            for ahead in range(1, following + 1):
                growing = chains[shortest : n - ahead]
                bind(growing, self.spectra[(position + ahead) % n], growing)
                order += growing[-1]
            yield order
            if following:
                bind(prefixes[:-1], self.spectra[position % n], prefixes[1:])
                prefixes[0] = 0
                prefixes += self.sheets[position % n]

    def _read(self, words: Ints, position: int) -> None:
        slot = position % self.ngram
        self.sheets[slot] = self.environment.take(words[position], axis=0).T
        self.binder.prepare(self.sheets[slot], self.spectra[slot])


class Permutation:
    """The vector of the word d places on is permuted d times; that of a word before, by the inverse."""

    def __init__(self, environment: Floats, permutation: Ints, window: int) -> None:
        self.environment, self.window = environment, window
        self.powers = {1: permutation}
        for distance in range(2, window + 1):
            self.powers[distance] = self.powers[distance - 1][permutation]
        self.powers |= {-distance: np.argsort(power) for distance, power in self.powers.items()}

    def orders(self, words: Ints) -> Iterator[Floats]:
        sheets: dict[int, Floats] = {}
        for position in range(len(words)):
            order = np.zeros((self.environment.shape[1], LANES), np.float32)
            for distance, power in self.powers.items():
                if 0 <= (at := position + distance) < len(words):
                    if at not in sheets:
                        sheets[at] = self.environment.take(words[at], axis=0).T.copy()
                    order += sheets[at].take(power, axis=0)
            sheets.pop(position - self.window, None)
            yield order
