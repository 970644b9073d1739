"""Each claim of Beekhuizen, Cui & Stevenson (2019), the criterion that we hold it to, and the outcome."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from pipeline.report.language import BOTH, RIGHT, meets, tally
from pipeline.report.methods import read_conf
from pipeline.report.results import ALPHA, Results, significant
from pipeline.report.wording import listed, series

CROSSING_TOLERANCE = 0.05
VERY_UNBALANCED = 0.9

Outcome = tuple[str, bool | None]  # our figure, and whether the claim holds; None if it was not tested


class Claim(NamedTuple):
    claim: str
    published: str
    criterion: str
    ours: str
    holds: bool | None


def _absent(models: Sequence[str], present: Sequence[str]) -> Outcome | None:
    missing = [model for model in models if model not in present]
    return (f"the run has no {listed(missing)}", None) if missing else None


def on_corpus(results: Results) -> list[Claim]:
    paper = read_conf("paper.toml")
    every = f"p < {ALPHA} in every simulation"

    def absent(*models: str) -> Outcome | None:
        return _absent([model for model in models if model != "baseline"], results.models)

    def difference(test: str, model: str, against: str, sign: int) -> Outcome:
        rows = results.test(test, model, against)
        told = f"difference {rows.estimate.mean():+.3f}; t = {series(rows.statistic)}"
        return absent(model, against) or _judged(told, rows.p, significant(rows, sign, "p") == len(rows))

    def published(test: str, sign: int = 1) -> str:
        return f"t = {series(sign * t for t in paper['t'][test])}"

    slopes = {model: results.test("rer_slope", model) for model in ("cbow", "its")}
    zero = {model: results.test("rer_zero_crossing", model).estimate for model in slopes}
    both = pd.concat(slopes.values())
    falling = _judged(
        "; ".join(f"{model} slope {series(rows.estimate)}" for model, rows in slopes.items()),
        both.p,
        significant(both, -1, "p") == len(both),
    )
    crossing = paper["its_crossing"] + CROSSING_TOLERANCE
    its_crossing = _judged(
        f"0 at {series(zero['its'])}",
        zero["its"],
        (slopes["its"].estimate < 0).all() and zero["its"].mean() <= crossing,
    )
    height = slopes["cbow"].estimate * (VERY_UNBALANCED - zero["cbow"])
    cbow_crossing = _judged(
        f"RER at {VERY_UNBALANCED}: {series(height)}; 0 at {series(zero['cbow'])}", height, (height > 0).all()
    )
    return [
        Claim(
            "CBOW beats the dominant-meaning baseline.",
            published("cbow_baseline"),
            f"Accuracy over pairs is higher, {every}.",
            *difference("accuracy", "cbow", "baseline", 1),
        ),
        Claim(
            "ITS is worse than the baseline.",
            published("its_baseline", -1),
            f"Accuracy over pairs is lower, {every}.",
            *difference("accuracy", "its", "baseline", -1),
        ),
        Claim(
            "CBOW beats ITS.",
            published("cbow_its"),
            f"Accuracy over pairs is higher, {every}.",
            *difference("accuracy", "cbow", "its", 1),
        ),
        Claim(
            "The RER of both models falls with dominance.",
            "all p < 0.001",
            f"Both slopes are negative, {every}.",
            *(absent("cbow", "its") or falling),
        ),
        Claim(
            "CBOW degrades more gracefully than ITS.",
            published("slopes"),
            f"Its RER slope is higher, {every}.",
            *difference("rer_slope", "cbow", "its", 1),
        ),
        Claim(
            "ITS beats the baseline only on fairly balanced pairs.",
            f"0 at about {paper['its_crossing']}",
            f"Its RER lines fall, and on average reach 0 by a dominance of {crossing:.2f}.",
            *(absent("its") or its_crossing),
        ),
        Claim(
            "CBOW beats the baseline even on very unbalanced pairs.",
            "0 only for the most unbalanced",
            f"Every RER line is above 0 at a dominance of {VERY_UNBALANCED}.",
            *(absent("cbow") or cbow_crossing),
        ),
    ]


def _judged(ours: str, evidence: pd.Series, holds: bool) -> Outcome:
    return ("these pairs allow no test", None) if evidence.isna().any() else (ours, bool(holds))


def in_language(curve: pd.DataFrame, ratio: float) -> list[Claim]:
    present = list(curve.model.unique())

    def probes(model: str, *ratios: float) -> pd.DataFrame:
        return curve[(curve.model == model) & curve.ratio.isin(ratios or (1, ratio))]

    def outcome(model: str, criterion: str, holds: bool, *others: str) -> Outcome:
        told = ", ".join(f"{tally(probes(model, at), criterion)} at {at:g}:1" for at in (1, ratio))
        balanced = ("artificial.ratio is 1", None) if ratio == 1 else None
        return _absent([model, *others], present) or balanced or (told, holds)

    def succeeds(model: str, criterion: str) -> Outcome:
        return outcome(model, criterion, meets(probes(model), criterion))

    def loses(model: str) -> Outcome:
        return outcome(
            model, RIGHT, meets(probes(model, 1), RIGHT) and not meets(probes(model, ratio), RIGHT)
        )

    needs_targets = meets(probes("cbow"), BOTH) and not meets(probes("cbow-context"), BOTH)
    rare = {
        model: curve[(curve.model == model) & ~curve.dominant & (curve.ratio > 1)]
        for model in ("cbow", "skipgram")
    }
    robust = _judged(
        ", ".join(f"{model} {tally(rows, BOTH)}" for model, rows in rare.items()),
        pd.Series([rows.ratio.max() for rows in rare.values()]),
        rare["cbow"][BOTH].sum() > rare["skipgram"][BOTH].sum(),
    )
    earlier = "cited from Jamieson et al. (2018)"
    return [
        Claim(
            "CBOW finds the right verb, balanced or not.",
            "Figure 2",
            "The right verb wins at both ratios.",
            *succeeds("cbow", RIGHT),
        ),
        Claim(
            "CBOW predicts the homonym about as strongly as the right verb.",
            "Figure 2",
            "The right verb wins, and “break” is about as strong, at both ratios.",
            *succeeds("cbow", BOTH),
        ),
        Claim(
            "CBOW succeeds with gensim's default subsampling.",
            "the settings of footnote 1",
            "cbow-subsampled meets both criteria at both ratios.",
            *succeeds("cbow-subsampled", BOTH),
        ),
        Claim(
            "CBOW needs both matrices, and fails with C alone.",
            "stated, without figures",
            "cbow meets both criteria at both ratios, and cbow-context, counted here, does not.",
            *outcome("cbow-context", BOTH, needs_targets, "cbow"),
        ),
        Claim(
            "CBOW is more robust to imbalance than skip-gram.",
            "footnote 2",
            "More of its rare meanings' probes meet both criteria, over all ratios above 1:1.",
            *(_absent(list(rare), present) or robust),
        ),
        Claim(
            "ITS finds the right verb, balanced or not.",
            earlier,
            "The right verb wins at both ratios.",
            *succeeds("its", RIGHT),
        ),
        *(
            Claim(
                f"{model.upper()} succeeds when balanced, and fails when not.",
                earlier,
                "The right verb wins at 1:1, and not when unbalanced.",
                *loses(model),
            )
            for model in ("lsa", "beagle")
        ),
    ]
