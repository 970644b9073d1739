"""The page of Reproduce: the paper's claims beside our figures, the controls, and both experiments."""

from collections.abc import Sequence
from pathlib import Path

from pipeline.report import controls, language, methods, simulations, verdicts
from pipeline.report.page import About, Figures, Page, Picture, Section, Table, Verdict
from pipeline.report.ranking import accuracy, rer_picture
from pipeline.report.results import Results
from pipeline.report.wording import listed

_VERDICTS = {True: "✓ holds", False: "✗ does not hold", None: "not tested"}


def page(folder: Path, about: About) -> Page:
    results, curve = Results(folder), language.read_curve(folder)
    on_corpus = verdicts.on_corpus(results)
    in_language = verdicts.in_language(curve, about["settings"]["artificial"]["ratio"])
    blocks: list[Table | Picture] = [
        _beside(results),
        _table(on_corpus, "Claims about pseudo-homonyms. As in the paper, p is not corrected here."),
        *rer_picture("rer-cbow-its", results, [name for name in results.models if name in ("cbow", "its")]),
        _table(
            in_language,
            "Claims about the artificial language, with counts of probes. Methods has the criteria.",
        ),
    ]
    return Page(
        f"Beekhuizen, Cui & Stevenson (2019), rerun on {methods.corpus_name(about)}",
        [
            simulations.scope(results),
            *_accuracies(results),
            *_count(on_corpus, "about pseudo-homonyms"),
            *_count(in_language, "about the artificial language"),
        ],
        [
            Section("Read with care", simulations.cautions(results, about, *_departures(about))),
            Section("The paper's claims", blocks),
            controls.merged_word(results),
            controls.its_variants(results, about),
            *language.sections(folder, curve, about),
            *simulations.sections(results, about),
            *methods.sections(
                about, [methods.corpus(about), simulations.method(about), language.method(about)]
            ),
        ],
    )


def _accuracies(results: Results) -> list[str]:
    paper, ranked = methods.read_conf("paper.toml"), results.ranked
    told = [
        f"{ranked.accuracy[model]:.3f} for `{model}` (published: {published})"
        for model, published in paper["accuracy"].items()
        if model in results.models
    ]
    return [f"Accuracy is {listed(told)}, against a baseline of {ranked.baseline.iloc[0]:.3f}."] * bool(told)


def _count(claims: Sequence[verdicts.Claim], topic: str) -> list[str]:
    tested = [claim for claim in claims if claim.holds is not None]
    failed = [f"“{claim.claim.rstrip('.')}”" for claim in tested if not claim.holds]
    if not tested:
        return [f"No claim {topic} could be tested."]
    untested = f" ({len(claims) - len(tested)} not tested)" * (len(tested) < len(claims))
    held = f"Claims {topic} that hold: {len(tested) - len(failed)} of {len(tested)}{untested}."
    return [held, *[f"Not borne out: {listed(failed, len(claims))}."] * bool(failed)]


def _table(claims: Sequence[verdicts.Claim], caption: str) -> Table:
    rows = [[c.claim, Verdict(_VERDICTS[c.holds]), c.published, c.ours, c.criterion] for c in claims]
    return Table(["claim", "outcome", "published", "this run", "criterion"], rows, caption)


def _beside(results: Results) -> Table:
    paper, ranked = methods.read_conf("paper.toml"), results.ranked
    items = round(int(ranked.n.iloc[0]) / len(results.sims))
    rows = [
        ["items a simulation", round(paper["items"] / paper["simulations"]), items],
        ["baseline", Figures(paper["baseline"]), float(ranked.baseline.iloc[0])],
    ]
    rows += [
        [f"{model} accuracy", Figures(published), accuracy(ranked.loc[model])]
        for model, published in paper["accuracy"].items()
        if model in results.models
    ]
    caption = "The baseline follows from how the pairs are sampled, so it is no replicated finding."
    return Table(["figure", "published, on TASA", "this run"], rows, caption)


def _departures(about: About) -> list[str]:
    """Where the run's settings are not those of `--config paper`."""
    preset, settings = methods.read_conf("presets/paper.toml"), about["settings"]
    tables = [(name, table, settings["models"].get(name)) for name, table in preset.pop("models").items()]
    tables += [(name, table, settings[name]) for name, table in preset.items()]
    changed = [
        f"`{name}.{key}`"
        for name, table, ours in tables
        for key, value in table.items()
        if ours and ours.get(key, value) != value
    ]
    notes = [f"These settings depart from `--config paper`: {listed(changed, len(changed))}."] * bool(changed)
    if about["artificial_models"].get("cbow", {}).get("sample") == 0:
        notes.append(
            "In the artificial language `cbow` does not subsample, since that would drop most of so small a "
            "vocabulary. The paper's stated settings do, and so does the model `cbow-subsampled`."
        )
    return notes
