"""The page of a pseudo-homonym simulation, or of a study of several."""

from functools import partial
from pathlib import Path

import pandas as pd

from pipeline.report import examples, grids, methods, ranking
from pipeline.report.figures import scores as figures
from pipeline.report.page import About, Items, Page, Picture, Section, Table
from pipeline.report.results import Results
from pipeline.wording import count
from udfs.experiment.sampling import MIN_TOKENS


def page(folder: Path, about: About) -> Page:
    results = Results(folder)
    return Page(
        f"Pseudo-homonyms in {methods.corpus_name(about)}",
        [scope(results), *ranking.finding(results)],
        [
            Section("Read with care", cautions(results, about)),
            *sections(results, about),
            *methods.sections(about, [methods.corpus(about), method(about)]),
        ],
    )


def scope(results: Results) -> str:
    sims = results.sims
    which = f"Simulation {sims[0]}" if len(sims) == 1 else f"{len(sims)} simulations"
    pairs = count(results.pairs.word.nunique(), "pseudo-homonym")
    return f"{which} tested {pairs} on {count(int(results.ranked.n.iloc[0]), 'item')}."


def sections(results: Results, about: About) -> list[Section]:
    return [
        ranking.ranking(results, about),
        grids.section(results, about),
        ranking.dominance(results),
        ranking.by_simulation(results),
        _matching(results.pairs, about),
        examples.section(results, about),
    ]


def cautions(results: Results, about: About, *more: str) -> list[Items]:
    notes, tokens = [*more, *about["corpus"]["notes"]], about["corpus"]["tokens"]
    if tokens < MIN_TOKENS and not about["settings"]["pairs"]["file"]:
        notes.append(
            f"The corpus has {tokens:,} tokens, and its pairs get the counts that homonyms have in "
            f"{MIN_TOKENS:,}. Per million words they are thus {MIN_TOKENS / tokens:.1f} times as frequent "
            "as the real homonyms that they imitate."
        )
    if about["settings"]["pairs"]["file"] and len(results.sims) > 1:
        notes.append(
            "Every simulation tests the same pairs, so pooled intervals and tests count each pair once."
        )
    if seen := _total(about, "items_seen_in_training"):
        notes.append(
            f"The window of {count(seen, 'item')} ({seen / _total(about, 'items'):.1%}) also occurs in the "
            "training half, so a model may have met that text before."
        )
    notes += ranking.cautions(results, about)
    return [Items(notes)] * bool(notes)


def _total(about: About, fact: str) -> int:
    return sum(simulation.get(fact, 0) for simulation in about["simulations"])


def _matching(pairs: pd.DataFrame, about: About) -> Section:
    if pairs.target_dominance.isna().all():
        return Section("", [])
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
    rare = _total(about, "skipped_rare")
    text = (
        f"Of {count(_total(about, 'draws'), 'target')} drawn, {rare:,} were skipped because the subordinate "
        f"meaning would occur under {about['settings']['pairs']['min_subordinate']} times, and "
        f"{_total(about, 'skipped_unmatched'):,} because no words matched."
    )
    if rare:
        text += " The first filter drops rare and unbalanced homonyms most, which lowers the baseline."
    caption = (
        "Each pair against the homonym that it imitates; on the line they are equal. Counts are over both "
        "halves, and letters are the mean of the two words."
    ) + f" The first {figures.MOST_DOTS:,} pairs are drawn." * (len(pairs) > figures.MOST_DOTS)
    picture = Picture("matching", caption, partial(figures.matching, properties))
    return Section("How the pairs match their targets", [text, picture, Table.of(rows)])


def method(about: About) -> str:
    settings = about["settings"]["pairs"]
    if settings["file"]:
        source = f"The pairs were given in {Path(settings['file']).name}."
    else:
        norms = {
            "": "a profile computed from the eDom norms (Armstrong et al., 2012)",
            "edom": "the eDom norms (Armstrong et al., 2012)",
        }.get(settings["homonyms"], Path(settings["homonyms"]).name)
        even = settings["dominance"] == "even"
        source = (
            f"For each simulation, up to {count(settings['count'], 'pair')} were sampled to match homonyms "
            f"from {norms} in length{' and frequency, with dominance spread evenly' * even}"
            f"{', frequency and dominance' * (not even)}. Each word occurs in at least "
            f"{settings['min_train_documents']} training and {settings['min_test_documents']} test documents."
        )
        if settings["exclude"]:
            source += f" The words in {Path(settings['exclude']).name} were left out."
    items = f", up to {settings['max_items']:,} a pair" * bool(settings["max_items"])
    return (
        f"Following Beekhuizen et al. (2019), two words were merged into one pseudo-homonym. {source} "
        f"Every test token of a pair was an item{items}, for which a model chose the original word from the "
        "rewritten context. The dominant word is the more frequent in the training half. "
        f"{methods.SCORING}"
    )
