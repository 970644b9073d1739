"""What Reproduce adds to the paper: two controls for CBOW, and variants of ITS."""

from typing import Any

import numpy as np

from pipeline.report.page import About, Figures, Section, Table
from pipeline.report.ranking import accuracy, balanced
from pipeline.report.results import ALPHA, Results, read_frame, significant
from pipeline.report.wording import listed, named, setting, signed
from pipeline.wording import count

UNMERGED = "cbow-unmerged"


def merged_word(results: Results) -> Section:
    blocks: list[str | Table] = []
    if {"cbow", UNMERGED} <= set(results.models):
        ranked, test = results.ranked, results.test("accuracy", UNMERGED, "cbow")
        blocks.append(
            "The paper's read-out never uses the merged word's own vector. The first control makes the same "
            f"choice from C and T alone, with no merged model: `{UNMERGED}` has an accuracy of "
            f"{accuracy(ranked.loc[UNMERGED])}, and `cbow` of {accuracy(ranked.loc['cbow'])}. Over pairs the "
            f"control is lower in {significant(test, -1, 'p')} and higher in {significant(test, 1, 'p')} of "
            f"{count(len(test), 'simulation')} (p < {ALPHA}). Accuracy that the control reaches too is no "
            "evidence about a vector with two meanings."
        )
    cosines = read_frame(results.folder / "controls.parquet")
    columns = {"merged word": "merged", "right word": "right", "wrong word": "wrong"}
    rows: list[dict[str, Any]] = [
        {"model": model, "meaning": meaning, "items": int(sims.n.sum())}
        | {label: signed(np.average(sims[name], weights=sims.n)) for label, name in columns.items()}
        | {"merged beats wrong": Figures(f"{np.average(sims.merged_beats_wrong, weights=sims.n):.0%}")}
        for (model, meaning), sims in cosines[cosines.n > 0].groupby(["model", "meaning"], sort=False)
    ]
    if rows:
        shares = [
            f"{row['merged beats wrong']} of {row['meaning']} items"
            for row in rows
            if row["model"] == rows[0]["model"]
        ]
        blocks.append(
            "The second control looks at the merged word's vector itself. If it has kept a meaning, that "
            f"meaning's contexts fit it better than they fit the wrong word. For `{rows[0]['model']}` "
            f"they do in {listed(shares)}. The merged word is the more frequent and needs no rotation, "
            "which can raise its cosine with any context."
        )
        blocks.append(Table.of(rows, "The mean cosine of the context with each word's target vector."))
    return Section("Controls for CBOW", blocks)


def its_variants(results: Results, about: About) -> Section:
    models, ranked, sims = about["settings"]["models"], results.ranked, len(results.sims)
    variants = [name for name in results.models if models[name]["type"] == "its"]
    if "its" not in variants:
        return Section("", [])
    rows, below, varied = [], [], set()
    for name in variants:
        changes = {key: value for key, value in models[name].items() if value != models["its"][key]}
        varied |= set(changes)
        test = results.test("accuracy", name, "baseline")
        lower = significant(test, -1, "p")
        below += [name] * (lower == sims)
        rows.append(
            {"model": name}
            | {"differs from its in": listed(f"{k} = {setting(v)}" for k, v in changes.items()) or "nothing"}
            | {"accuracy": accuracy(ranked.loc[name]), "balanced accuracy": balanced(ranked.loc[name])}
            | {"minus its": signed(ranked.accuracy[name] - ranked.accuracy["its"])}
            | {"undecided": Figures(f"{ranked.fallback[name]:.1%}")}
            | {"above baseline": Figures(f"{significant(test, 1, 'p')} of {sims}")}
            | {"below baseline": Figures(f"{lower} of {sims}")}
        )
    text = "The paper's ITS was significantly below the baseline in every simulation. "
    if "its" in below:
        text += "So is ours."
    elif below:
        text += f"Ours is not, but it is as {named(below)}, so one setting is enough to give that result."
    else:
        text += "No set-up of ITS in this run is."
    if (lowest := ranked.accuracy[variants].idxmin()) != "its" and (
        cost := ranked.accuracy["its"] - ranked.accuracy[lowest]
    ):
        text += (
            f" The change that costs most is `{lowest}`, which lowers accuracy by {cost:.3f}, to "
            f"{ranked.accuracy[lowest]:.3f} against a baseline of {ranked.baseline[lowest]:.3f}."
        )
    corpus = about["corpus"]
    text += (
        f" Not varied: {'the dimensions, and ' * ('dimensions' not in varied)}the length of a passage, which "
        f"is {corpus['train_tokens'] / corpus['train_passages']:,.0f} tokens on average."
    )
    caption = (
        "An undecided item gets the dominant meaning. The last two columns count simulations with "
        f"p < {ALPHA} over pairs, not corrected."
    )
    return Section("Why ITS may differ from the paper's", [text, Table.of(rows, caption)])
