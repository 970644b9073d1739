"""Small saved models of the made-up corpus, trained without Spark."""

import numpy as np

from conf.words import STOP_WORDS
from tests import corpora
from udfs.corpus.documents import Documents, Occurrences
from udfs.corpus.tokenizer import words_of
from udfs.models.base import Meaning, Problem
from udfs.models.registry import resolve
from udfs.models.saved import train_and_save

CBOW = {"type": "cbow", "dimensions": 16, "sample": 0, "epochs": 8}
TABLES = {
    "cbow": CBOW,
    "seeded": CBOW | {"seed": [1, 2, 3]},
    "its": {"type": "its"},
    "product": {"type": "its", "probe": "product"},
    "random": {"type": "its", "dimensions": 256},
    "lsa": {"type": "lsa", "dimensions": 16},
    "sparse": {"type": "count", "dimensions": 0},
    "ridge": {"type": "ridge", "encoder": CBOW},
}


def word(topic, rank=0):
    return corpora.topics()[topic][rank]


def sentence(topic, target="bank"):
    a, b, c, d = corpora.topics()[topic][1:5]
    return f"The {a} of {b} [{target}] {c}, in {d}."


def save(folder, name, table=None, texts=None, text=True, plugins=None):
    """Saves under `folder`, unless it is there, and gives the path that opens it."""
    for label, model in resolve([name], {name: table or TABLES[name]}, plugins or folder).items():
        if not (folder / label).exists():
            documents = Documents.from_texts(texts or corpora.documents(), stop_words=STOP_WORDS)
            train_and_save(model, documents, folder / label, text)
    return folder / name


def scored_as_in_an_experiment(rule, space, texts, marked, cues):
    """A rule's own scores for a sentence that has none of the `cues`, which are hidden in the `texts`."""
    vocabulary = Documents.from_texts(texts).vocabulary
    documents = Documents.from_texts([*texts, marked], vocabulary)
    uses = documents.find(vocabulary.ids(cues))
    meanings = [Meaning(cue, examples=np.flatnonzero(uses.ids == vocabulary.index[cue])) for cue in cues]
    rows = np.append(uses.rows, len(texts))
    positions = np.append(uses.positions, len(words_of(marked.split("[")[0])))
    occurrences = Occurrences(documents.hiding(cues), rows, positions)
    problem = Problem(np.array([len(uses)]), meanings)
    return rule.disambiguator({"space": space}).score(occurrences, [problem])[0][0].tolist()
