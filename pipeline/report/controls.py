"""What Reproduce adds to the paper: a control for CBOW, and variants of ITS. conf/paper.toml names them."""

from typing import Any

from conf.wording import count
from pipeline.report.columns import PAPER, too_small
from pipeline.report.page import About, Figures, Section, Table
from pipeline.report.ranking import accuracy, balanced
from pipeline.report.results import ALPHA, Results, significant
from pipeline.report.wording import listed, named, setting, signed


def unmerged(results: Results, about: About) -> Section:
    """The control that makes the paper's choice with no merged model."""
    model, control = (PAPER["controls"]["unmerged"][role] for role in ("model", "control"))
    if model not in results.models or control not in results.models:
        return Section("", [])
    ranked, test = results.ranked, results.test("accuracy", control, model)
    text = (
        "The paper's read-out never uses the merged word's own vector. The control makes the same choice "
        f"from C and T alone, with no merged model. Under the {about['column']} settings, `{control}` has an "
        f"accuracy of {accuracy(ranked.loc[control])}, and `{model}` of {accuracy(ranked.loc[model])}. Over "
        f"pairs the control is lower in {significant(test, -1, 'p')} and higher in "
        f"{significant(test, 1, 'p')} of {count(len(test), 'simulation')} (p < {ALPHA}). Accuracy that the "
        "control reaches too is no evidence about a vector with two meanings. Retention is."
    )
    return Section("A control for CBOW", [text])


def its_variants(results: Results, about: About) -> Section:
    """Each variant of the paper's exemplar model, beside that model."""
    model, sims = PAPER["controls"]["its"]["model"], len(results.sims)
    variants = [name for name in results.models if name in PAPER["controls"]["its"]["variants"]]
    if model not in results.models or not variants:
        return Section("", [])
    settings, ranked = about["settings"]["models"], results.ranked
    rows: list[dict[str, Any]] = []
    always_below = []
    for name in (model, *variants):
        changes = [
            f"{key} = {setting(value)}"
            for key, value in settings[name].items()
            if value != settings[model].get(key)
        ]
        test = results.test("accuracy", name, "baseline")
        lower = significant(test, -1, "p")
        if lower == sims:
            always_below.append(name)
        rows.append(
            {"model": name, f"differs from {model} in": listed(changes) or "nothing"}
            | {"accuracy": accuracy(ranked.loc[name]), "balanced accuracy": balanced(ranked.loc[name])}
            | {f"minus {model}": signed(ranked.accuracy[name] - ranked.accuracy[model])}
            | {"undecided": Figures(f"{ranked.fallback[name]:.1%}")}
            | {"above baseline": Figures(f"{significant(test, 1, 'p')} of {sims}")}
            | {"below baseline": Figures(f"{lower} of {sims}")}
        )
    sentences = [f"These variants ran under the {about['column']} settings."]
    if not too_small(about):
        sentences.append(
            "The paper's ITS was significantly below the baseline in every simulation. Here that is true of "
            f"{named(always_below) or 'none of them'}."
        )
    lowest = ranked.accuracy[variants].idxmin()
    if (cost := ranked.accuracy[model] - ranked.accuracy[lowest]) > 0:
        sentences.append(
            f"The change that costs most is `{lowest}`, which lowers accuracy by {cost:.3f}, to "
            f"{ranked.accuracy[lowest]:.3f} against a baseline of {ranked.baseline[lowest]:.3f}."
        )
    corpus = about["corpus"]
    sentences.append(
        "No variant changes the length of a passage, which is "
        f"{corpus['train_tokens'] / corpus['train_passages']:,.0f} tokens on average."
    )
    caption = (
        "An undecided item gets the dominant meaning. The last two columns count simulations with "
        f"p < {ALPHA} over pairs, not corrected."
    )
    return Section("Variants of ITS", [" ".join(sentences), Table.of(rows, caption)])
