"""What pseudo-homonyms and real senses both get: the finding, the ranking, and RER against dominance."""

from collections.abc import Sequence
from functools import partial
from math import isnan
from typing import Any

from pipeline.report.figures import scores as figures
from pipeline.report.page import About, Figures, Picture, Section, Table
from pipeline.report.results import ALPHA, Results, significant
from pipeline.report.wording import listed, named, p_value, signed, with_interval
from pipeline.terminal import cell
from pipeline.wording import count

MOST_SIMULATIONS = 20  # that get rows of their own


def balanced(row: Any) -> Figures:
    return with_interval(row.balanced_accuracy, row.balanced_accuracy_low, row.balanced_accuracy_high)


def accuracy(row: Any) -> Figures:
    return with_interval(row.accuracy, row.accuracy_low, row.accuracy_high)


def finding(results: Results) -> list[str]:
    ranked = results.ranked
    best, (name, *others) = ranked.iloc[0], ranked.index
    against = f"{best.accuracy:.3f} against a baseline of {best.baseline:.3f}"
    if isnan(best.balanced_accuracy):
        return [
            f"The accuracy of `{name}` is {against}.",
            "The test items lack either dominant or subordinate meanings, so there is no balanced accuracy.",
        ]
    level = [other for other in others if ranked.balanced_accuracy[other] == best.balanced_accuracy]
    close = [other for other in others if results.overlap(name, other)]
    lead = "shares the highest" if level else "has the highest" if others else "has a"
    sentences = [
        f"`{name}` {lead} balanced accuracy{',' if others else ' of'} {balanced(best)}, as a mean over "
        f"{results.unit}s. Over items it finds {best.dominant_recall:.0%} of the dominant meanings and "
        f"{best.subordinate_recall:.0%} of the subordinate ones, and its accuracy is {against}."
    ]
    if isnan(best.balanced_accuracy_low):
        sentences.append(f"There are too few {results.unit}s for an interval.")
    elif close:
        sentences.append(f"Its 95% interval overlaps with that of {named(close)}.")
    elif others:
        second = f"`{others[0]}` ({ranked.balanced_accuracy.iloc[1]:.3f})"
        sentences.append(f"Its 95% interval lies above that of the next model, {second}.")
    return sentences + _against_baseline(results)


def _against_baseline(results: Results) -> list[str]:
    outcomes: dict[str, list[str]] = {}
    sims = len(results.sims)
    for model in results.ranked.index:
        test = results.test("accuracy", model, "baseline")
        sides = [
            f"is {side} the baseline"
            + f" in {'every simulation' if times == sims else 'some simulations'}" * (sims > 1)
            for side, sign in (("above", 1), ("below", -1))
            if (times := significant(test, sign))
        ]
        if test.p.notna().any():
            outcome = " and ".join(sides) or "does not differ significantly from the baseline"
            outcomes.setdefault(outcome, []).append(model)
    told = [
        f"{outcome} for {named(models) if len(models) <= 3 else count(len(models), 'model')}"
        for outcome, models in outcomes.items()
    ]
    return [f"Over {results.unit}s, accuracy {'; it '.join(told)}."] * bool(told)


def cautions(results: Results, about: About) -> list[str]:
    """What sets the models apart, other than how they represent meaning."""
    ranked, notes = results.ranked, []
    if 0 < ranked.supervised.sum() < len(ranked):
        notes.append(
            f"Supervised, that is, fitted to labelled examples of each meaning: "
            f"{named(ranked.index[ranked.supervised])}. The other models decide from cue words."
        )
    if ranked.context.nunique() > 1:
        notes.append("The models see different amounts of context, which the ranking gives for each.")
    if pretrained := about.get("pretrained"):
        notes.append(f"A pretrained encoder or space may have seen the test text: {named(pretrained)}.")
    if unsure := [f"`{name}` ({share:.1%})" for name, share in ranked.fallback.items() if share >= 0.05]:
        notes.append(
            "Many items got the dominant meaning for a tie, or for want of context, examples or cue words: "
            f"{listed(unsure)}."
        )
    return notes


def ranking(results: Results, about: About) -> Section:
    ranked, unit = results.ranked, results.unit
    rows = [
        {"model": row.Index, "balanced accuracy": balanced(row), "accuracy": accuracy(row)}
        | {"seconds": seconds(about, row.Index), "context": row.context}
        | {"supervised": "yes" if row.supervised else "no"}
        for row in ranked.itertuples()
    ]
    rates = [
        {"model": row.Index, "on dominant": row.dominant_recall, "on subordinate": row.subordinate_recall}
        | {"RER": row.rer, f"mean over {unit}s": row.word_accuracy}
        | ({"sense recall": row.sense_recall} if unit == "word" else {})
        | {"undecided": Figures(f"{row.fallback:.1%}")}
        for row in ranked.itertuples()
    ]
    pooled = (
        " Pairs of all simulations are resampled together. They share words and test text, so the "
        "intervals hold for this corpus and split only, and may be too narrow."
    ) * (len(results.sims) > 1)
    caption = (
        f"Rates over {count(int(ranked.n.iloc[0]), 'item')}, with 95% bootstrap intervals over {unit}s. "
        f"Balanced accuracy is the mean over the {unit}s that have test items of both kinds."
        f"{pooled} Always choosing the dominant meaning gives an accuracy of {cell(ranked.baseline.iloc[0])} "
        "and a balanced accuracy of 0.5. Seconds are task time for training and scoring in the whole run; "
        "training that two models share counts for both."
    )
    picture = Picture(
        "ranking",
        "Left: balanced accuracy with its 95% interval; the dashed line is the baseline. "
        "Right: accuracy on the dominant and on the subordinate meanings.",
        partial(figures.ranking, ranked),
    )
    more = Table.of(rates, "Other views of accuracy. An undecided item gets the dominant meaning.")
    return Section("Ranking", [Table.of(rows, caption), picture, more])


def seconds(about: About, model: str) -> Figures:
    return Figures(f"{sum(about['model_seconds'][model].values()):,.1f}")


def dominance(results: Results) -> Section:
    unit, words = results.unit, results.scores[results.scores.model == results.models[0]]
    text = (
        "The reduction in error rate (RER) is (accuracy − baseline) / (1 − baseline), where the baseline is "
        "the dominant meaning's share of the test items. It falls with dominance even at constant accuracy, "
        "so the slope of balanced accuracy is the better sign of a model that loses rare meanings."
    )
    if minority := int((words.baseline < 0.5).sum()):
        text += (
            f" The dominant meaning is set before the test, and for {count(minority, unit)} it has under "
            "half of the test items."
        )
    if undefined := int(words.rer.isna().sum()):
        text += f" RER is undefined for {count(undefined, unit)} with no subordinate test item."
    return Section("Dominance", [text, *rer_picture("rer", results, results.models), _tests(results)])


def rer_picture(name: str, results: Results, models: Sequence[str]) -> list[Picture]:
    """The figure, unless it would be empty."""
    unit, dots = results.unit, results.scores.rer.count() // len(results.models)
    caption = (
        f"RER against dominance, as in Figure 4 of the paper. A dot is a {unit}, and a line is the "
        f"least-squares fit{' of one simulation' * (len(results.sims) > 1)}. A triangle on the lower edge is "
        f"a {unit} below {figures.LOWEST_RER:g}, which counts in the fit at its true value."
    ) + f" Dots are drawn for the first {figures.MOST_DOTS:,} {unit}s." * bool(dots > figures.MOST_DOTS)
    return [Picture(name, caption, partial(figures.rer, results, models))] if dots and models else []


def _tests(results: Results) -> Table:
    sims = len(results.sims)

    def tested(name: str, model: str, against: str | None = None) -> list[Figures]:
        estimate = results.overall_test(name, model, against).estimate
        test = results.test(name, model, against)
        times = significant(test, 1 if estimate > 0 else -1)
        told = Figures(f"{times} of {sims}") if sims > 1 and test.p.count() else p_value(test.p_holm.min())
        return [signed(estimate, 3 if against else 2), told]

    rows = []
    for model in results.ranked.index:
        r, zero = (
            results.overall_test(f"rer_{name}", model).estimate for name in ("correlation", "zero_crossing")
        )
        line = [*tested("rer_slope", model), signed(r, 2), zero if 0 <= zero <= 1 else None]
        rows.append(
            [model, *tested("accuracy", model, "baseline"), *line, *tested("balanced_accuracy_slope", model)]
        )
    p = "significant in" if sims > 1 else "p"
    counted = f" Estimates are means of the simulations, beside the number with that sign and p < {ALPHA}."
    return Table(
        ["model", "accuracy − baseline", p, "RER slope", p, "r", "RER is 0 at", "balanced accuracy slope", p],
        rows,
        f"Two-tailed t-tests over {results.unit}s, which all weigh the same here, with Holm's correction."
        f"{counted * (sims > 1)} tests.parquet has every test, also of each model against each other.",
    )


def by_simulation(results: Results) -> Section:
    if len(results.sims) < 2:
        return Section("", [])
    shown = results.sims[:MOST_SIMULATIONS]
    rows = [
        [row.sim, row.model, row.n, row.baseline, accuracy(row), balanced(row), row.rer]
        for row in results.summary[results.summary.sim.isin(shown)].itertuples()
    ]
    columns = ["simulation", "model", "items", "baseline", "accuracy", "balanced accuracy", "RER"]
    caption = f"The first {len(shown)} simulations. summary.parquet has all." * (shown != results.sims)
    return Section("Each simulation", [Table(columns, rows, caption, searchable=True)])
