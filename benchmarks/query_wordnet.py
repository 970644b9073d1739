"""Chooses the weights of `disambiguate --wordnet` (udfs/queries/synsets.py) on held-out documents of SemCor.

    python -m benchmarks.query_wordnet FOLDER

FOLDER keeps the models, as for query_quality.py. The weights are those of the highest likelihood.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.query_models import synset_stimuli, trained
from pipeline.cli.terminal import print_table
from udfs.arrays import Floats
from udfs.datasets.wordnet import senses_by_word, word_of
from udfs.models.saved import open_learner
from udfs.queries import synsets, wordnet
from udfs.queries.learning import read_by_rule
from udfs.queries.readings import read
from udfs.queries.semcor_uses import SemcorUses, semcor_uses
from udfs.tables.sentences import Target

HELD_OUT = range(0, 186, 6)  # the first 186 documents have all their content words tagged
ITEMS = 4000


class Item(NamedTuple):
    word: str  # lemma.pos
    target: Target
    synset: str


def split() -> tuple[SemcorUses, list[Item]]:
    """SemCor without the held-out documents' tags, and a sample of their ambiguous one-word items."""
    whole, reader = semcor_uses(), wordnet.prepare("eng")
    known = {sense.key for senses in senses_by_word().values() for sense in senses}
    rows, items = whole.senses.to_pylist(), []
    for row in rows:
        held = [use for use in row["uses"] if use[0] in HELD_OUT]
        row["uses"] = [use for use in row["uses"] if use[0] not in HELD_OUT]
        if held and row["key"] in known:
            word = word_of(row["key"])
            if word[:-2].isalpha() and len(reader.synsets(*word.split("."))) > 1:
                synset = reader.lemma_from_key(row["key"]).synset().name()
                items += [Item(word, Target(whole.texts[text], *place), synset) for text, *place in held]
    drawn = np.random.default_rng(1).permutation(len(items))[:ITEMS]
    return replace(whole, senses=pa.Table.from_pylist(rows)), [items[i] for i in drawn]


def evidence(folder: Path) -> tuple[dict[str, list[Floats]], list[int]]:
    """Each kind of evidence for each item's synsets, and the place of each item's right synset."""
    training, items = split()
    source, rng = synsets.SynsetEvidence(training), np.random.default_rng(1)
    words, targets = [item.word for item in items], [item.target for item in items]
    found = {}
    for kind in ("cbow", "its", "ridge"):
        (seed,) = trained(folder, "openstax", kind).seeds
        stimuli = synset_stimuli(words, targets, seed)
        if seed.saved.is_rule:
            rule = open_learner(seed.saved.about["model"], seed.space)
            readings = read_by_rule([rule], seed.saved.vocabulary, stimuli, source.examples_of)
        else:
            readings = read([seed], stimuli, False)
        found[kind] = [synsets.z_scores(reading) for reading in readings]
    found["words"] = source.word_scores(stimuli)
    # WordNet ranks senses by their counts in all of SemCor, which would give the held-out tags away.
    # So they are ranked by the remaining counts, and at random where those tie.
    priors = {}
    for word, stimulus in dict(zip(words, stimuli, strict=True)).items():
        counts = source.counts(stimulus)
        ranks = np.argsort(np.argsort(-counts + rng.random(len(counts)) / 2)) + 1
        priors[word] = np.log(synsets.prior_of(counts, ranks))
    found["prior"] = [priors[word] for word in words]
    labels = ([meaning.label for meaning in stimulus.meanings] for stimulus in stimuli)
    return found, [own.index(item.synset) for own, item in zip(labels, items, strict=True)]


def fitted(kinds: Sequence[Sequence[Floats]], right: Sequence[int]) -> dict[str, object]:
    """The likeliest weights of some `kinds` of evidence, and the accuracy that they give."""
    sizes = np.array([len(values) for values in kinds[0]])
    offered = np.arange(sizes.max()) < sizes[:, None]
    table = np.zeros((*offered.shape, len(kinds)))
    table[offered] = np.column_stack([np.concatenate(kind) for kind in kinds])

    def logs(weights: Floats) -> Floats:
        return log_softmax(np.where(offered, table @ weights, -np.inf), axis=1)

    weights = minimize(lambda w: -logs(w)[np.arange(len(right)), right].mean(), np.ones(len(kinds))).x
    accuracy = np.mean(logs(weights).argmax(axis=1) == right)
    return {"weights": ", ".join(f"{weight:.2f}" for weight in weights), "accuracy": float(accuracy)}


def report(found: dict[str, list[Floats]], right: list[int]) -> None:
    """All models that give cosines share one set of weights, so CBOW's and ITS's items are also pooled."""
    mixes = [["prior"], ["ridge"], ["prior", "words"]]
    mixes += [["prior", "words", kind] for kind in ("cbow", "its", "ridge")]
    rows = [{"evidence": " + ".join(mix)} | fitted([found[kind] for kind in mix], right) for mix in mixes]
    pooled = [found["prior"] * 2, found["words"] * 2, found["cbow"] + found["its"]]
    print_table([*rows, {"evidence": "prior + words + either cosine"} | fitted(pooled, right * 2)])


if __name__ == "__main__":
    report(*evidence(Path(sys.argv[1])))
