from itertools import pairwise

import numpy as np
import pytest

from udfs.corpus.documents import Documents
from udfs.models import building
from udfs.models.base import Requirement


@pytest.fixture
def train(tmp_path):
    """Builds a recipe's artefact from documents, or texts, that are split into `blocks`."""

    def build(recipe, texts, blocks=1, stop_words=()):
        documents = texts if isinstance(texts, Documents) else Documents.from_texts(texts, None, stop_words)
        cuts = np.linspace(0, len(documents), blocks + 1).astype(int)
        parts = [documents.take(np.arange(low, high)) for low, high in pairwise(cuts)]
        recipe.check_size(documents.vocabulary)
        return building.fit({"it": Requirement(recipe)}, parts, tmp_path)["it"]

    return build


@pytest.fixture
def random_texts():
    """Makes texts of 1 to `longest` words from w0, w1, ..., whose frequencies follow Zipf's law."""

    def make(count, words, longest, seed=0):
        rng, odds = np.random.default_rng(seed), 1 / np.arange(1, words + 1)
        drawn = (rng.choice(words, n, p=odds / odds.sum()) for n in rng.integers(1, longest + 1, count))
        return [" ".join(f"w{i}" for i in text) for text in drawn]

    return make
