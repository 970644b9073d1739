"""What pseudo-homonyms and real senses both get in one condition: the ranking, and what it shows."""

from collections.abc import Sequence
from functools import partial
from math import isnan
from typing import Any

from conf.wording import count
from pipeline.cli.terminal import cell
from pipeline.report.design import is_thinned
from pipeline.report.figures import scores as figures
from pipeline.report.page import About, Figures, Picture, Section, Table
from pipeline.report.random_controls import beside_rules, contenders, controls_of, leads, marked
from pipeline.report.results import Results, significant
from pipeline.report.wording import by_context, listed, measured, named, observations, p_value, signed

MOST_SIMULATIONS = 20  # that get rows of their own
MEASURES_DEFINED = (
    "For each test item, a model chooses a meaning. Rare recall is its accuracy on the items of the rare, or "
    "subordinate, meanings. Balanced accuracy weighs those and the dominant meaning's items equally in each "
    "ambiguous word, and is the mean over words. The baseline is the accuracy of always choosing the "
    "dominant meaning, which has a balanced accuracy of 0.5."
)


def balanced(row: Any) -> Figures:
    """A summary row's balanced accuracy, with its interval."""
    return measured(row, "balanced_accuracy")


def accuracy(row: Any) -> Figures:
    """A summary row's accuracy, with its interval."""
    return measured(row, "accuracy")


def finding(results: Results, about: About) -> list[str]:
    """The opening sentences on accuracy: which model is best, and how sure that is."""
    ranked = results.ranked
    name, *others = contenders(ranked.index, about)
    best = ranked.loc[name]
    against = f"{best.accuracy:.3f} against a baseline of {best.baseline:.3f}"
    if isnan(best.balanced_accuracy):
        return [
            f"The accuracy of `{name}` is {against}.",
            "The test items lack either dominant or subordinate meanings, so there is no balanced accuracy.",
        ]
    if not others:
        lead = "has a balanced accuracy of"
    elif ranked.balanced_accuracy[others[0]] == best.balanced_accuracy:
        lead = "shares the highest balanced accuracy,"
    else:
        lead = "has the highest balanced accuracy,"
    aside = ", random controls aside" if ranked.index[0] != name and others else ""
    baseline_applies = results.unit == "word" or not is_thinned(about)
    recalls = (
        f"Over items it finds {best.dominant_recall:.0%} of the dominant meanings and "
        f"{best.subordinate_recall:.0%} of the rare ones"
    )
    sentences = [
        f"At choosing the meaning of a test item{aside}, `{name}` {lead} {balanced(best)}: that is a mean "
        f"over {results.unit}s, in which dominant and rare meanings weigh the same.",
        f"{recalls}, and its accuracy is {against}." if baseline_applies else f"{recalls}.",
    ]
    if isnan(best.balanced_accuracy_low):
        sentences.append(f"There are too few {results.unit}s for an interval.")
    elif close := [other for other in others if results.overlap(name, other)]:
        sentences.append(f"Its 95% interval overlaps with that of {named(close)}.")
    elif others:
        second = f"`{others[0]}` ({ranked.balanced_accuracy[others[0]]:.3f})"
        sentences.append(f"Its 95% interval lies above that of the next model, {second}.")
    if (control := controls_of(about).get(name)) in results.models:
        sentences.append(
            f"The same rule over random word vectors has a balanced accuracy of "
            f"{ranked.balanced_accuracy[control]:.3f}."
        )
    if baseline_applies:
        sentences += _against_baseline(results, [name, *others])
    return sentences


def _against_baseline(results: Results, models: Sequence[str]) -> list[str]:
    outcomes: dict[str, list[str]] = {}
    for model in models:
        test, sides = results.test("accuracy", model, "baseline"), []
        for side, sign in (("above", 1), ("below", -1)):
            if times := significant(test, sign):
                sides.append(f"is {side} the baseline")
                if len(test) > 1:
                    sides[-1] += " in every simulation" if times == len(test) else " in some simulations"
        if test.p.notna().any():
            outcome = " and ".join(sides) or "does not differ significantly from the baseline"
            outcomes.setdefault(outcome, []).append(model)
    if not outcomes:
        return []
    clauses = [
        f"{outcome} for {named(own) if len(own) <= 3 else count(len(own), 'model')}"
        for outcome, own in outcomes.items()
    ]
    return [f"Over {results.unit}s, accuracy {'; it '.join(clauses)}."]


def cautions(results: Results, about: About) -> list[str]:
    """What sets the models apart, other than how they represent meaning. It holds for all conditions."""
    models, notes = results.overall.groupby("model", sort=False), []
    supervised = models.supervised.first()
    if 0 < supervised.sum() < len(supervised):
        notes.append(
            "Supervised when they choose a meaning, that is, fitted to labelled examples of each meaning: "
            f"{named(contenders(supervised.index[supervised], about))}. The others decide from cue words."
        )
    contexts = models.context.first()
    if contexts.nunique() > 1:
        seen = by_context(contexts.to_dict())
        notes.append(f"The models choose from different amounts of context: {seen}.")
    if pretrained := about.get("pretrained"):
        notes.append(f"A pretrained encoder or space may have seen the test text: {named(pretrained)}.")
    most = "up to " if len(results.conditions) > 1 else ""
    if unsure := [
        f"`{name}` ({most}{share:.1%})" for name, share in models.fallback.max().items() if share >= 0.05
    ]:
        notes.append(
            "Many items got the dominant meaning for a tie, or for want of context, examples or cue words: "
            f"{listed(unsure)}."
        )
    return notes


def ranking(results: Results, about: About) -> Section:
    """The models in order of balanced accuracy, each rule beside its control."""
    ranked, unit = results.ranked.loc[beside_rules(results.ranked.index, about)], results.unit
    rows, rates = [], []
    for name, row in ranked.iterrows():
        rows.append(
            {"model": marked(name, about), "balanced accuracy": balanced(row)}
            | {"rare recall": measured(row, "subordinate_recall"), "accuracy": accuracy(row)}
            | {"seconds": seconds(about, name), "context": row.context}
            | {"supervised": "yes" if row.supervised else "no"}
        )
        cells = {"model": marked(name, about), "on dominant": row.dominant_recall, "RER": row.rer}
        cells[f"mean over {unit}s"] = row[f"{unit}_accuracy"]
        if "sense_recall" in row:
            cells["sense recall"] = row.sense_recall
        rates.append(cells | {"undecided": Figures(f"{row.fallback:.1%}")})
    caption = (
        f"Accuracy and rare recall are over {count(int(ranked.n.iloc[0]), 'item')}, and the baseline is "
        f"{cell(ranked.baseline.iloc[0])}. Balanced accuracy is over the {unit}s that have items of both "
        f"kinds. Intervals are 95% bootstrap intervals over {unit}s. Seconds are task time for training and "
        "scoring in the whole run; training that two models share counts for both."
    )
    picture = Picture(
        "ranking",
        "Left: balanced accuracy with its 95% interval; the dashed line is the baseline. "
        "Right: accuracy on the dominant and on the subordinate meanings.",
        partial(figures.ranking, ranked),
    )
    views = Table.of(
        rates,
        "RER is the share of the baseline's errors that a model avoids. An undecided item gets the dominant "
        "meaning.",
        title="Other views of accuracy",
    )
    more = [*leads(results, about), *_rare_recall(results, about), views]
    return Section("Ranking", [MEASURES_DEFINED, Table.of(rows, caption), picture, *more])


def _rare_recall(results: Results, about: About) -> list[Table]:
    """Each model against the one that finds most rare items, unless the run has no such tests."""
    means = (
        results.ranked[f"{results.unit}_subordinate_recall"]
        .dropna()
        .sort_values(ascending=False, kind="stable")
    )
    if len(means) < 2:
        return []
    best, rows = contenders(means.index, about)[0], []
    for model in beside_rules(means.index, about):
        test = results.overall_test("subordinate_recall", model, best)
        rows.append([marked(model, about), means[model], signed(test.estimate), p_value(test.p_holm)])
    caption = (
        f"Here all {results.unit}s weigh the same. p is from a paired t-test over {observations(results)}, "
        "with Holm's correction. A model can gain rare recall just by choosing the rare meaning more often."
    )
    columns = ["model", f"mean over {results.unit}s", f"minus {best}", "p"]
    return [Table(columns, rows, caption, title="Rare recall, compared")]


def seconds(about: About, model: str) -> Figures:
    """A model's task time, to train and to score."""
    return Figures(f"{sum(about['model_seconds'][model].values()):,.1f}")


def rer_picture(name: str, results: Results, models: Sequence[str]) -> list[Picture]:
    """The paper's Figure 4, unless it would be empty."""
    unit, dots = results.unit, results.scores.rer.count() // len(results.models)
    if not dots or not models:
        return []
    fit = "least-squares fit of one simulation" if len(results.sims) > 1 else "least-squares fit"
    caption = (
        f"RER against dominance, as in Figure 4 of the paper. A dot is a {unit}, and a line is the {fit}. "
        f"A triangle on the lower edge is a {unit} below {figures.LOWEST_RER:g}, which counts in the fit at "
        "its true value."
    )
    if dots > figures.MOST_DOTS:
        caption += f" Dots are drawn for the first {figures.MOST_DOTS:,} {unit}s."
    return [Picture(name, caption, partial(figures.rer, results, models))]


def by_simulation(results: Results, about: About) -> Section:
    """Each simulation's own summary, if there are several."""
    if len(results.sims) < 2:
        return Section("", [])
    shown = results.sims[:MOST_SIMULATIONS]
    rows = [
        {"simulation": int(row.sim), "model": marked(row.model, about), "items": row.n}
        | {"retention": measured(row, "retention"), "merged": row.merged, "balanced accuracy": balanced(row)}
        | {"baseline": row.baseline, "accuracy": accuracy(row), "RER": row.rer}
        for row in results.summary[results.summary.sim.isin(shown)].itertuples()
    ]
    caption = "" if shown == results.sims else f"The first {len(shown)} simulations. summary.parquet has all."
    return Section("Each simulation", [Table.of(rows, caption, searchable=True)])
