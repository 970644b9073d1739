"""Free association: which words a cue brings to mind (Nelson, McEvoy & Schreiber 1998)."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from udfs.arrays import Floats, Ints, Matrix, cosines
from udfs.corpus.tokenizer import as_one_word
from udfs.datasets.download import contents
from udfs.evaluation.measures import Measure, correlations, mean_of
from udfs.models.space import Space

_CUES_AT_ONCE = 1024


class Association(NamedTuple):
    """A cue word, and one response that people gave to it."""

    cue: str
    response: str
    strength: float  # the share of people who gave this response


def read_usf() -> list[Association]:
    """The norms are comma-separated lines inside web pages."""
    spell = cache(as_one_word)
    pages = (page for page in contents("usf").iterdir() if page.name.startswith("Cue_Target_Pairs"))
    lines = (
        line.split(",", 6)
        for page in sorted(pages, key=lambda page: page.name)
        for line in page.read_text(encoding="latin-1").split("\n")
        if "," in line and not line.startswith("CUE, TARGET")
    )
    return [Association(spell(cells[0]), spell(cells[1]), float(cells[5])) for cells in lines]


def score(space: Space, norms: Sequence[Association]) -> list[Measure]:
    """By cos(C of the cue, C of the response), and by cos(C of the cue, T of the response) if there is a T.

    `mrr` is the mean over cues of 1 / the rank of its strongest response, among all other words of the norms.
    """
    cues = space.rows(norm.cue for norm in norms)
    responses = space.rows(norm.response for norm in norms)
    strengths = np.array([norm.strength for norm in norms])
    order = np.argsort(-strengths, kind="stable")
    strongest = order[np.unique([norms[i].cue for i in order], return_index=True)[1]]
    measures = []
    for suffix, matrix in (("cc", space.contexts), ("ct", space.targets)):
        if matrix is not None:
            similarities, ranks = _compare(space.contexts, matrix, cues, responses, strongest)
            spearman, _ = correlations(similarities, strengths)
            measures += [spearman._replace(metric=f"spearman_{suffix}"), mean_of(f"mrr_{suffix}", 1 / ranks)]
    return measures


def _compare(left: Matrix, right: Matrix, cues: Ints, responses: Ints, ranked: Ints) -> tuple[Floats, Floats]:
    """Each pair's cosine, and the response's rank in the pairs at `ranked`. Ties share their mean rank."""
    candidates = np.setdiff1d(np.union1d(cues, responses), [-1])
    vectors = right[candidates]
    known = (cues >= 0) & (responses >= 0)
    columns = np.searchsorted(candidates, responses)
    similarities, ranks = np.full((2, len(cues)), np.nan)
    distinct = np.unique(cues[known])
    for start in range(0, len(distinct), _CUES_AT_ONCE):
        batch = distinct[start : start + _CUES_AT_ONCE]
        table = cosines(left[batch], vectors)
        table[np.arange(len(batch)), np.searchsorted(candidates, batch)] = np.nan
        pairs = np.flatnonzero(known & np.isin(cues, batch))
        similarities[pairs] = table[np.searchsorted(batch, cues[pairs]), columns[pairs]]
        pairs = np.intersect1d(pairs[~np.isnan(similarities[pairs])], ranked)
        rivals, own = (
            table[np.searchsorted(batch, cues[pairs])],
            similarities[pairs, None].astype(table.dtype),
        )
        ranks[pairs] = (rivals > own).sum(axis=1) + ((rivals == own).sum(axis=1) + 1) / 2
    return similarities, ranks[ranked]
