"""The tables that describe a condition's pseudo-words."""

from typing import Any

import numpy as np
import pyarrow as pa

from udfs.corpus.tokenizer import JOINER
from udfs.experiment.conditions import Condition
from udfs.experiment.sampling.study import Choice, Study
from udfs.experiment.sampling.thinning import kept_counts

PAIRS = pa.schema(
    {"pair": pa.string(), "dominant": pa.string(), "subordinate": pa.string()}
    | dict.fromkeys(("train_dominant", "train_subordinate", "test_dominant", "test_subordinate"), pa.int64())
    | {"target_length": pa.int64(), "target_frequency": pa.float64(), "target_dominance": pa.float64()}
    | {"target_homonym": pa.string(), "train_dominance": pa.float64(), "relatedness": pa.float64()}
    | {"target_relatedness": pa.string()}
)
MEANINGS = pa.schema(
    {"pair": pa.string(), "word": pa.string()} | dict.fromkeys(("rank", "train", "test"), pa.int64())
)


def describe(study: Study, choice: Choice, condition: Condition) -> tuple[pa.Table, pa.Table]:
    """A condition's pairs.parquet and meanings.parquet.

    If any pseudo-word of the study has over two meanings, PAIRS is followed by word1, word2 and so on.
    """
    all_test = study.counts["test"].to_numpy()
    pairs: list[dict[str, Any]] = []
    meanings: list[dict[str, Any]] = []
    for words, target in choice.pseudo_words[condition]:
        name, ids = JOINER.join(words), study.corpus.vocabulary.ids(words)
        train, test = kept_counts(study, condition, ids), all_test[ids].tolist()
        relatedness = float(study.relatedness.between(ids[0], ids[1:]).mean())
        pair = {
            "pair": name,
            "dominant": words[0],
            "subordinate": words[1],
            "train_dominant": train[0],
            "train_subordinate": train[1],
            "test_dominant": test[0],
            "test_subordinate": test[1],
            "target_length": target.length,
            "target_frequency": target.frequency,
            "target_dominance": target.dominance
            if isinstance(condition.dominance, str)
            else condition.dominance,
            "target_homonym": target.homonym,
            "train_dominance": train[0] / sum(train),
            "relatedness": None if np.isnan(relatedness) else relatedness,
            "target_relatedness": condition.relatedness,
        }
        for i, word in enumerate(words):
            pair[f"word{i + 1}"] = word
            meanings.append({"pair": name, "word": word, "rank": i + 1, "train": train[i], "test": test[i]})
        pairs.append(pair)

    most = max((len(words) for chosen in choice.pseudo_words.values() for words, _ in chosen), default=2)
    word_columns = [pa.field(f"word{rank}", pa.string()) for rank in range(1, most + 1)] if most > 2 else []
    return pa.Table.from_pylist(pairs, pa.schema([*PAIRS, *word_columns])), pa.Table.from_pylist(
        meanings, MEANINGS
    )
