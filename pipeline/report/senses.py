"""The page of real senses, and whether pseudo-homonyms rank the models as they do."""

from functools import partial
from itertools import combinations
from math import factorial
from pathlib import Path

import numpy as np

from conf.datasets import DATASETS
from pipeline.report import examples, grids, methods, ranking, simulations
from pipeline.report.figures import scores as figures
from pipeline.report.page import About, Items, Page, Picture, Section, Table
from pipeline.report.results import APART, Results
from pipeline.report.wording import named
from pipeline.wording import count
from udfs.storage import read_parquet

PSEUDO = "pseudo-homonyms"
FEW_MODELS = 7
QUESTION = "Do pseudo-homonyms rank the models as real homonyms do?"


def page(folder: Path, about: About) -> Page:
    results, pseudo = Results(folder, "word"), Results(folder / PSEUDO)
    name, facts = Path(about["settings"]["senses"]["dataset"]).name, about["dataset"]
    senses = count(len(read_parquet(folder / "senses.parquet", ["sense"])), "sense")
    scope = f"The run tested {count(facts['words'], 'word')} ({senses}) on {count(facts['items'], 'item')}."
    paragraphs = [methods.corpus(about), _method(about)]
    if (pseudo.folder / "scores.parquet").exists():
        answer, comparison = _comparison(results, pseudo)
        halves = {**about, **about[PSEUDO]}
        paragraphs.append(
            "For the comparison, the same models were trained on one half of the corpus, "
            f"{halves['corpus']['train_tokens']:,} tokens. {simulations.method(halves)}"
        )
    else:
        reason = (
            "The corpus could supply no pairs, so this run cannot say."
            if PSEUDO in about
            else "To find out, run three or more models, with senses.simulations at 1 or more."
        )
        answer, comparison = [], Section(QUESTION, [reason])
    notes = [*about["corpus"]["notes"], *ranking.cautions(results, about)]
    return Page(
        f"Real senses in {name}",
        [scope, *ranking.finding(results), *answer],
        [
            Section("Read with care", [Items(notes)] * bool(notes)),
            ranking.ranking(results, about),
            comparison,
            grids.section(results, about),
            ranking.dominance(results),
            examples.section(results, about),
            *methods.sections(about, paragraphs),
        ],
    )


def _comparison(real: Results, pseudo: Results) -> tuple[list[str], Section]:
    """Kendall's comparison of two rankings: each two models are in the same order, or in opposite ones."""
    models = list(real.ranked.index)
    a, b = real.ranked.balanced_accuracy, pseudo.ranked.balanced_accuracy
    if a.isna().any() or b.isna().any():
        return [], Section(
            QUESTION, ["One of the two tests has no balanced accuracy, so this run cannot say."]
        )
    order = {(x, y): np.sign((a[x] - a[y]) * (b[x] - b[y])) for x, y in combinations(models, 2)}
    clear = {two: sign for two, sign in order.items() if real.apart(*two) and pseudo.apart(*two)}
    same = sum(sign > 0 for sign in order.values())
    reversals = [named(two) for two, sign in clear.items() if sign < 0]
    answer = f"Of {len(order)} comparisons of two models, pseudo-homonyms order {same} as real senses do"
    if reversals:
        answer += f". They clearly reverse {'; '.join(reversals)}, so the rankings differ."
    elif not clear:
        answer += (
            ", but no two models are apart on both tests, so the run shows neither agreement nor conflict."
        )
    elif len(clear) < len(order):
        answer += f". They agree on the {len(clear)} that both tests tell apart, and leave the rest open."
    else:
        answer += ", and both tests tell all of them apart."
    chance = (
        f" {len(models)} models can show little: their orders would be equal by chance once in "
        f"{factorial(len(models)):,} times, and models that share an encoder are not independent."
    )
    caution = (
        f"Kendall's τ is {sum(order.values()) / len(order):+.2f}. {APART}"
        f"{chance * (len(models) <= FEW_MODELS)} Balanced accuracy has a baseline "
        "of 0.5 on both tests, whatever their dominance. Even so, compare orders and not levels: a real "
        "word can have more than two senses, and comes from other text."
    )
    rank_a, rank_b = (scores.rank(ascending=False, method="min").astype(int).to_dict() for scores in (a, b))
    on_a, on_b = (test.ranked.apply(ranking.balanced, axis=1) for test in (real, pseudo))
    rows = [[model, rank_a[model], on_a[model], rank_b[model], on_b[model]] for model in models]
    table = Table(["model", "rank", "real senses", "rank", PSEUDO], rows, simulations.scope(pseudo))
    picture = Picture(
        "real-and-pseudo",
        "Balanced accuracy with its 95% interval. Models are in their order on real senses.",
        partial(figures.side_by_side, {"real senses": real.ranked, PSEUDO: pseudo.ranked.loc[models]}),
    )
    return [answer], Section(QUESTION, [answer, caution, picture, table])


def _method(about: About) -> str:
    settings = about["settings"]["senses"]
    name = settings["dataset"]
    title = DATASETS[name].title if name in DATASETS else Path(name).name
    if about["dataset"]["cross_validated"]:
        split = f"by {settings['folds']}-fold cross-validation (seed {settings['seed']})"
    else:
        split = "on the all-words test sets" if name == "semcor" else "on its own test split"
    dominant = (
        "first sense in WordNet" if name == "semcor" else "most frequent sense in the training examples"
    )
    most = f", with up to {settings['max_examples']:,} examples a sense" * bool(settings["max_examples"])
    return (
        f"Senses came from “{title}”. Models were tested {split}{most}. A word's dominant meaning is its "
        f"{dominant}, which makes the most-frequent-sense baseline; all other senses are subordinate. "
        f"{methods.SCORING} Sense recall is the mean over words of the mean over senses."
    )
