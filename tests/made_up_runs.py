"""Small runs whose numbers are known. Their tables come from the product's own writers."""

import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

import pipeline
from conf.schema import Settings
from pipeline.report.page import render
from udfs.experiment import artificial, pair_tables, sense_tables
from udfs.experiment.sampling import PAIRS
from udfs.models.registry import describe, resolve

MARKUP = '</td><img src="x.png" onerror="document.title = 1"><script>document.title = 1</script> `&amp;'
GOOD, POOR = (0.97, 0.9), (0.6, 0.3)  # recall of the dominant and of the subordinate meaning
BUILT_IN = resolve(["cbow", "its", "ridge"], {})


def model_of(name):
    return BUILT_IN.get(name.partition("-")[0], BUILT_IN["cbow"])


def make_run(folder, recalls, sims=(1,), pairs=12, shares=(0.55, 0.9), task="RunSimulation", **settings):
    """Writes a run's tables, and returns its run.json. A simulation of None stands for real senses."""
    (shards := folder / "shards").mkdir(parents=True)
    labels, predictions, tallies, samples = [], [], [], {}
    layout = pair_tables.LAYOUT if sims[0] else sense_tables.LAYOUT
    for sim in sims:
        rng = np.random.default_rng(sim or 0)
        sizes = 40 + 10 * np.arange(pairs)
        number = np.repeat(np.arange(pairs), sizes)
        dominant = np.concatenate(
            [np.arange(n) < share * n for n, share in zip(sizes, np.linspace(*shares, pairs), strict=True)]
        )
        words = np.array([[f"rare{i}", f"common{i}"] for i in range(pairs)])
        gold = words[number, dominant.astype(int)]
        for name, recall in recalls.items():
            correct = rng.random(len(gold)) < np.where(dominant, *recall)
            items = pd.DataFrame(
                {"word": [f"common{i}_rare{i}" for i in number], "doc": np.arange(len(gold)), "position": 0}
                | {"context": [f"item {i} [{word}] {MARKUP}" for i, word in enumerate(gold)], "gold": gold}
                | {"predicted": words[number, (dominant == correct).astype(int)], "correct": correct}
                | {"fallback": False, "dominant": dominant, "scores": [[0.0, 1.0]] * len(gold)}
            )
            labels.append({"sim": sim, "model": name})
            predictions.append((labels[-1], pa.Table.from_pandas(items)))
            items = items.assign(
                source=len(tallies), n=1, dominant_correct=dominant & correct, **{layout.unit: items.word}
            )
            sums = ["n", "correct", "dominant", "dominant_correct", "fallback"]
            tallies.append(items.groupby(["source", layout.unit, "gold"], as_index=False)[sums].sum())
        rows = [
            dict(zip(PAIRS.names, [f"{a}_{b}", a, b, 35, 15, 35, 15, 6, 110.0, 0.7], strict=False))
            for b, a in words
        ]
        samples[sim] = shards / str(sim)
        samples[sim].mkdir()
        pq.write_table(pa.Table.from_pylist(rows, PAIRS), samples[sim] / "pairs.parquet")
    models, counts = {name: model_of(name) for name in recalls}, pa.Table.from_pandas(pd.concat(tallies))
    layout.write_predictions(folder / "predictions.parquet", predictions, text=True)
    if sims[0]:
        pair_tables.write_pair_tables(folder, counts, labels, samples, models, len(sims) > 1)
    else:
        pq.write_table(pa.table({"label": ["x", "y"]}), shards / "meanings.parquet")
        sense_tables.write_sense_tables(folder, counts, shards, models)
    shutil.rmtree(shards)
    draws = {
        "draws": 30,
        "skipped_rare": 16,
        "skipped_unmatched": 2,
        "items": 1000,
        "items_seen_in_training": 25,
    }
    return about_run(task, recalls, **settings) | {"simulations": [{"sim": sim} | draws for sim in sims]}


def about_run(task, names, **settings):
    models = {name: describe(model_of(name)) for name in names}
    return {
        "task": task,
        "settings": Settings.model_validate(settings).model_dump(mode="json") | {"models": models},
        "corpus": {"fingerprint": "0" * 32, "documents": 50, "tokens": 2_000_000, "train_tokens": 1_000_000}
        | {"train_passages": 25, "words": 900, "repeated_passages": 0, "notes": ["A note on the corpus."]},
        "model_seconds": {name: {"train": 1.5, "score": 0.75} for name in names},
        "training_notes": {name: model_of(name).training_note(1_000_000) for name in names},
        "citations": ["beekhuizen2019", "A plug-in's own reference."],
        "versions": {"homonymlab": "1", "numpy": "2"},
    }


def make_language(folder, about, lost_at):
    """Each model finds the right verb below its ratio, and from there on always answers "stop"."""
    right = [[0.5, 0.5, 0, 0], [0.5, 0, 0.5, 0], [0.5, 0, 0, 0.5]]
    runs = [
        {"model": name, "ratio": ratio, "seed": seed}
        | {"cosines": np.ravel(right if ratio < lost else [right[0]] * 3).tolist()}
        for name, lost in lost_at.items()
        for ratio in (1.0, 4.0, 10.0)
        for seed in (1, 2, 3)
    ]
    for name, table in artificial.tables(pa.Table.from_pylist(runs), Settings().artificial).items():
        pq.write_table(table, folder / f"{name}.parquet")
    return about | {"artificial_models": {name: describe(model_of(name)) for name in lost_at}}


def write_report(folder, about):
    render(getattr(pipeline, about["task"]).page(folder, about), about["task"], folder)
