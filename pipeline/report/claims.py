"""The page of Reproduce: the paper's claims in two columns, their departures, and both experiments."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from conf.loading import COLUMNS
from conf.wording import count
from pipeline.report import columns, controls, language, methods, simulations
from pipeline.report.columns import PAPER
from pipeline.report.page import About, Figures, Page, Picture, Section, Table, Verdict
from pipeline.report.ranking import accuracy, rer_picture
from pipeline.report.results import Results
from pipeline.report.wording import listed
from udfs.storage import read_parquet

Row = Mapping[str, Any]  # of claims.parquet

_VERDICTS = {True: "✓ holds", False: "✗ does not hold", None: "no verdict"}
_TOPICS = {"pseudo-homonyms": "pseudo-homonyms", "language": "the artificial language"}


def page(folder: Path, about: About) -> Page:
    """The report of the Reproduce run in `folder`."""
    results, curve = Results(folder), language.read_curve(folder)
    claims = read_parquet(folder / "claims.parquet").to_pylist()
    by_column = {
        column: Results(columns.folder_of(folder, about, column))
        for column in COLUMNS
        if "corpus" in columns.about_column(about, column)
    }
    return Page(
        f"Beekhuizen, Cui & Stevenson (2019), rerun on {methods.corpus_name(about)}",
        _finding(claims, by_column.get("paper"), about),
        [
            Section("Read with care", simulations.cautions(results, about)),
            _claims(claims, by_column),
            _departures(about),
            controls.unmerged(results, about),
            controls.its_variants(results, about),
            *language.sections(folder, curve, about),
            *simulations.sections(results, about),
            *methods.sections(
                about, [methods.corpus(about), simulations.method(about), language.method(about)]
            ),
        ],
    )


def _finding(claims: Sequence[Row], results: Results | None, about: About) -> list[str]:
    """What the paper column shows. `results` are its own, if it has simulations."""
    sentences = ["This finding is that of the paper's settings."]
    if columns.users_departures(about):
        sentences = ["This finding is that of the paper's settings, but with your own changes to them."]
    if results:
        sentences.append(simulations.scope(results))
        accuracies = [
            f"{results.ranked.accuracy[model]:.3f} for `{model}` (published: {published})"
            for model, published in PAPER["accuracy"].items()
            if model in results.models
        ]
        if accuracies:
            baseline = results.ranked.baseline.iloc[0]
            sentences.append(f"Accuracy is {listed(accuracies)}, against a baseline of {baseline:.3f}.")
    if reason := columns.too_small(about):
        return [*sentences, f"No claim gets a verdict: {reason}."]
    for experiment, topic in _TOPICS.items():
        sentences += _tally(_rows(claims, experiment, "paper"), topic)
    verdicts = [[row["holds"] for row in claims if row["settings"] == column] for column in COLUMNS]
    if differing := sum({paper, default} == {True, False} for paper, default in zip(*verdicts, strict=True)):
        sentences.append(f"Under our defaults the verdict differs for {count(differing, 'claim')}.")
    return sentences


def _rows(claims: Sequence[Row], experiment: str, column: str) -> list[Row]:
    return [row for row in claims if row["experiment"] == experiment and row["settings"] == column]


def _tally(claims: Sequence[Row], topic: str) -> list[str]:
    judged = [row for row in claims if row["holds"] is not None]
    if not judged:
        return [f"No claim about {topic} gets a verdict."]
    failed = [f"“{row['claim'].rstrip('.')}”" for row in judged if not row["holds"]]
    held = f"Claims about {topic} that hold: {len(judged) - len(failed)} of {len(judged)}"
    if len(judged) < len(claims):
        held += f" ({len(claims) - len(judged)} more without a verdict)"
    if failed:
        return [f"{held}.", f"Not borne out: {listed(failed, len(failed))}."]
    return [f"{held}."]


def _claims(claims: Sequence[Row], by_column: Mapping[str, Results]) -> Section:
    blocks: list[str | Table | Picture] = [
        "Each claim is judged twice. The paper settings are the preset `paper`, with whatever you set on "
        "top. The default settings are yours without that preset. The criteria are ours.",
        _beside(by_column),
        _table(claims, "pseudo-homonyms", "As in the paper, p is not corrected here."),
    ]
    if results := by_column.get("paper"):
        drawn = rer_picture("rer-cbow-its", results, columns.claimed("pseudo-homonyms", results.models))
        blocks += [Picture(one.name, f"Under the paper settings. {one.caption}", one.draw) for one in drawn]
    blocks.append(_table(claims, "language", "The figures count probes. Methods has the two criteria."))
    return Section("The paper's claims", blocks)


def _table(claims: Sequence[Row], experiment: str, caption: str) -> Table:
    rows = []
    for both in zip(*(_rows(claims, experiment, column) for column in COLUMNS), strict=True):
        cells = [both[0]["claim"], both[0]["criterion"], both[0]["published"]]
        for row in both:
            cells += [Verdict(_VERDICTS[row["holds"]]), row["figures"] or row["reason"]]
        rows.append(cells)
    names = ["claim", "criterion", "published"]
    for column in COLUMNS:
        names += [f"{column} settings", "their figures"]
    return Table(names, rows, f"Claims about {_TOPICS[experiment]}. {caption}")


def _beside(by_column: Mapping[str, Results]) -> Table:
    items: list[Any] = ["items a simulation", round(PAPER["items"] / PAPER["simulations"])]
    baseline: list[Any] = ["baseline", Figures(PAPER["baseline"])]
    for results in by_column.values():
        items.append(round(int(results.ranked.n.iloc[0]) / len(results.sims)))
        baseline.append(float(results.ranked.baseline.iloc[0]))
    rows = [items, baseline]
    for model, published in PAPER["accuracy"].items():
        if all(model in results.models for results in by_column.values()):
            ours = [accuracy(results.ranked.loc[model]) for results in by_column.values()]
            rows.append([f"{model} accuracy", Figures(published), *ours])
    caption = "The baseline follows from how the pairs are sampled, so it is no replicated finding."
    return Table(["figure", "published, on TASA", *(f"{name} settings" for name in by_column)], rows, caption)


def _departures(about: About) -> Section:
    rows: dict[str, dict[str, str]] = {}
    for column in COLUMNS:
        for departure in about["departures"][column]:
            name = departure["setting"]
            row = {"setting": name, "paper preset": columns.in_words(name, departure["paper"])}
            row |= {f"{either} settings": "as the preset" for either in COLUMNS}
            rows.setdefault(name, row)[f"{column} settings"] = columns.in_words(name, departure["value"])
    caption = (
        "Each setting that bears on a claim and is not that of the pure paper preset. The corpus is always "
        "listed, since nothing can show that a file is TASA. A name that starts with artificial_models is a "
        "model's setting in the artificial language."
    )
    blocks: list[str | Table] = [
        Table.of(list(rows.values()), caption),
        "The preset itself is our reading of the paper, whose code we could not consult. In the artificial "
        "language word2vec does not subsample unless you set `sample`, since that would drop most of so "
        "small a vocabulary. The paper's stated settings do subsample, so one claim tests that.",
        f"The sections below are those of the {about['column']} settings, under which all models ran.",
    ]
    return Section("Departures from the paper", blocks)
