"""The break/brake language of Jamieson, Avery, Johns & Jones (2018)."""

from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from conf.schema import ArtificialSettings
from udfs.arrays import Floats
from udfs.corpus.documents import Documents, Occurrences
from udfs.models.base import Meaning, Model, Problem, Recipe
from udfs.models.building import fit
from udfs.models.capabilities import GivesCosines

SUBJECTS = ("man", "woman")
HOMONYM = "break"
FRAMES = {"stop": ("car", "truck"), "smash": ("plate", "glass"), "report": ("news", "story")}
VERBS = (HOMONYM, *FRAMES)
NOUNS = tuple(nouns[0] for nouns in FRAMES.values())  # the probes' nouns, the dominant meaning's first
EXAMPLES = 200  # of each verb, for a model that decides from examples


def sentences(settings: ArtificialSettings, ratio: float, seed: int) -> list[str]:
    """A corpus in which "break" means "stop" `ratio` times as often as it has each other meaning."""
    kinds, weights = [], []
    for synonym, nouns in FRAMES.items():
        for subject, verb, noun in product(SUBJECTS, (synonym, HOMONYM), nouns):
            thinned = synonym != "stop" and (settings.thinning == "frames" or verb == HOMONYM)
            kinds.append(f"{subject} {verb} {noun}")
            weights.append(1 / ratio if thinned else 1)
    drawn = np.random.default_rng(seed).choice(
        len(kinds), settings.sentences, p=np.divide(weights, sum(weights))
    )
    return [kinds[kind] for kind in drawn]


def adapted(model: Model, seed: int = 1) -> Model:
    """A model with its defaults for this language, wherever the user has set nothing.

    `seed` numbers the corpus, from 1, and shifts the seed of whatever is trained.
    """
    defaults = model.artificial_settings()
    changes: dict[str, Any] = {
        key: value for key, value in defaults.items() if key not in model.model_fields_set
    }
    changes |= {key: adapted(value, seed) for key, value in model.inner_models().items()}
    if isinstance(model, Recipe):
        changes["seed"] = (model.seed + seed - 1) % 2**32
    return model.model_copy(update=changes)


def similarities(
    model: Model, settings: ArtificialSettings, ratio: float, seed: int, scratch: Path
) -> Floats:
    """NOUNS x VERBS: how strongly each probe calls for each verb. It is a cosine, or a rule's score.

    Args:
        model: The model to train and probe.
        settings: The `[artificial]` table.
        ratio: How many times as common the dominant meaning is as each other one.
        seed: Numbers the corpus, from 1.
        scratch: An existing folder for the model's files.
    """
    model, texts = adapted(model, seed), sentences(settings, ratio, seed)
    training = Documents.from_texts(texts)
    disambiguator = model.disambiguator(fit(model.needs(), [training], scratch))
    before = "" if model.probe_with_word else "woman "
    probes = [f"{before}{HOMONYM} {noun}" for noun in NOUNS]
    verbs = np.array(training.vocabulary.spell(training.ids[1::3]))
    examples = [np.flatnonzero(verbs == verb)[:EXAMPLES] + len(probes) for verb in VERBS]
    documents = Documents.from_texts(probes + texts, training.vocabulary)
    positions = np.array([len(before.split())] * len(probes) + [1] * len(texts))
    occurrences = Occurrences(documents, np.arange(len(documents)), positions)
    problem = Problem(
        np.arange(len(probes)),
        [Meaning(verb, (verb,), rows) for verb, rows in zip(VERBS, examples, strict=True)],
    )
    if isinstance(disambiguator, GivesCosines):
        (scores,) = disambiguator.cosines(occurrences, [problem])
    else:
        (scores,) = disambiguator.score(occurrences, [problem])
    return np.asarray(scores, np.float64)


def criteria(cosines: Floats) -> dict[str, Any]:
    """The paper's two criteria for each noun, and the right verb's lead over the better wrong one.

    "About as strong" is ours to define: "break" is nearer to the right verb than to the better wrong one.
    """
    homonym, right = cosines[:, 0], np.diagonal(cosines[:, 1:])
    wrong = np.where(np.eye(len(NOUNS), dtype=bool), -np.inf, cosines[:, 1:]).max(axis=1)
    return {
        "margin": right - wrong,
        "right_verb_wins": right > wrong + 1e-6,  # a tie that rounding has broken is no win
        "break_as_strong": np.abs(homonym - right) < np.abs(homonym - wrong),
    }


def tables(runs: pa.Table, settings: ArtificialSettings) -> dict[str, pa.Table]:
    """The tables `similarities` and `curve`, from a row of `cosines` for each model, ratio and seed."""
    similar, curve = [], []
    for run in runs.to_pylist():
        cosines = np.array(run["cosines"], float).reshape(len(NOUNS), len(VERBS))
        met = criteria(cosines)
        for row, noun in enumerate(NOUNS):
            where = {"model": run["model"], "ratio": run["ratio"], "seed": run["seed"], "context": noun}
            curve.append(
                where | {"dominant": row == 0} | {name: values[row].item() for name, values in met.items()}
            )
            similar += [
                {"model": run["model"], "condition": condition, "seed": run["seed"], "context": noun}
                | {"target": verb, "cosine": None if np.isnan(cosine) else cosine}
                for condition, ratio in (("balanced", 1), ("unbalanced", settings.ratio))
                for verb, cosine in zip(VERBS, cosines[row].tolist(), strict=True)
                if ratio == run["ratio"]
            ]
    return {"similarities": pa.Table.from_pylist(similar), "curve": pa.Table.from_pylist(curve)}
