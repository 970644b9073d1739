"""The page of a pseudo-homonym simulation, or of a study of several."""

from functools import partial
from pathlib import Path

import pandas as pd

from conf.wording import count
from pipeline.report import conditions, design, dominance, examples, grids, methods, ranking, retention
from pipeline.report.figures import scores as figures
from pipeline.report.notes import run_notes
from pipeline.report.page import NEW_PARAGRAPH, About, Items, Page, Picture, Section, Table, bullets
from pipeline.report.pair_method import method
from pipeline.report.results import Results
from pipeline.report.wording import listed
from udfs.experiment.runs import Run
from udfs.experiment.sampling import MIN_TOKENS

__all__ = ["cautions", "method", "page", "scope", "sections"]


def page(folder: Path, about: About) -> Page:
    """The report of the RunSimulation or RunStudy run in `folder`."""
    results = Results.of(Run(folder, about))
    first, *rest = sections(results, about)
    return Page(
        f"Pseudo-homonyms in {methods.corpus_name(about)}",
        [scope(results), *_finding(results, about)],
        [
            first,
            Section("Read with care", cautions(results, about)),
            *rest,
            *methods.sections(about, [methods.corpus(about), method(about)]),
        ],
    )


def _finding(results: Results, about: About) -> list[str]:
    if len(results.conditions) > 1:
        return [
            f"They vary {listed(map(design.factor_name, about['factors']))}.",
            *conditions.finding(results, about),
        ]
    sentences = retention.finding(results, about)
    if results.overall.merged.count():
        sentences = [retention.IN_SHORT, NEW_PARAGRAPH, *sentences]
    return [*sentences, NEW_PARAGRAPH, *ranking.finding(results, about)]


def scope(results: Results) -> str:
    """A sentence on how much the run tested."""
    sims = results.sims
    which = f"Simulation {sims[0]}" if len(sims) == 1 else f"{len(sims):,} simulations"
    pairs = count(results.pairs.pair.nunique(), "pseudo-homonym")
    if len(results.conditions) > 1:
        return f"{which} tested {pairs} in {len(results.conditions):,} conditions."
    return f"{which} tested {pairs} on {count(int(results.ranked.n.iloc[0]), 'item')}."


def sections(results: Results, about: About) -> list[Section]:
    """The results, with retention first."""
    if len(results.conditions) > 1:
        scores = [conditions.retention_section(results, about), *conditions.sections(results, about)]
    else:
        scores = [
            retention.section(results, about),
            ranking.ranking(results, about),
            grids.section(results, about),
            *dominance.sections(results, about),
            ranking.by_simulation(results, about),
        ]
    return [*scores, _matching(results.pairs, about), examples.section(results, about)]


def cautions(results: Results, about: About, *more: str) -> list[Items]:
    """What to read the figures with care for: `more`, and then the run's own notes."""
    notes, tokens = [*more, *run_notes(about)], about["corpus"]["tokens"]
    given = about["settings"]["pairs"]["file"]
    if tokens < MIN_TOKENS and not given and design.keeps_counts(about):
        notes.append(
            f"The corpus has {tokens:,} tokens, and its pairs get the counts that homonyms have in "
            f"{MIN_TOKENS:,}. Per million words they are thus {MIN_TOKENS / tokens:.1f} times as frequent "
            "as the real homonyms that they imitate."
        )
    if given and len(results.sims) > 1:
        notes.append(
            "Every simulation tests the same pairs, so pooled intervals and tests count each pair once."
        )
    elif len(results.sims) > 1:
        notes.append(
            "Pairs of all simulations are resampled together. They share words and test text, so the "
            "intervals hold for this corpus and split only, and may be too narrow."
        )
    return bullets([*notes, *ranking.cautions(results, about)])


def _draws(about: About, fact: str) -> int:
    """A count of the sampler's, over all simulations. One draw serves all conditions."""
    return sum({case["sim"]: case.get(fact, 0) for case in about["simulations"]}.values())


def _matching(pairs: pd.DataFrame, about: About) -> Section:
    if pairs.target_dominance.isna().all() or not design.keeps_counts(about):
        return Section("", [])
    pairs = pairs.drop_duplicates(["sim", "dominant", "subordinate"])
    dominant = pairs.train_dominant + pairs.test_dominant
    subordinate = pairs.train_subordinate + pairs.test_subordinate
    frequency = dominant + subordinate
    properties = {
        "dominance": (pairs.target_dominance, dominant.clip(lower=subordinate) / frequency),
        "occurrences": (pairs.target_frequency, frequency),
        "letters": (pairs.target_length, (pairs.dominant.str.len() + pairs.subordinate.str.len()) / 2),
    }
    rows = [
        {"property": name, "mean target": float(target.mean()), "mean found": float(found.mean())}
        | {"mean absolute difference": float((found - target).abs().mean())}
        for name, (target, found) in properties.items()
    ]
    rare = _draws(about, "skipped_rare")
    text = (
        f"Of {count(_draws(about, 'draws'), 'target')} drawn, {rare:,} were skipped because the subordinate "
        f"meaning would occur under {about['settings']['pairs']['min_subordinate']} times, and "
        f"{_draws(about, 'skipped_unmatched'):,} because no words matched."
    )
    if rare:
        text += " The first filter drops rare and unbalanced homonyms most, which lowers the baseline."
    caption = (
        "Each pair against the homonym that it imitates; on the line they are equal. Counts are of its two "
        "commonest words over both halves, and letters are the mean of those two."
    )
    if len(pairs) > figures.MOST_DOTS:
        caption += f" The first {figures.MOST_DOTS:,} pairs are drawn."
    picture = Picture("matching", caption, partial(figures.matching, properties))
    return Section("How the pairs match their targets", [text, picture, Table.of(rows)])
