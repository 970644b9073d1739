"""The time of each `homonymlab` command, as docs/queries.md gives it.

    python -m benchmarks.query_speed FOLDER

FOLDER keeps the models, as for query_quality.py. Each cell is wall time and then CPU time.
"""

import csv
import os
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.query_models import openstax, trained
from pipeline.cli.terminal import print_table
from udfs.corpus.tokenizer import words_of

ROWS, HOMONYMS, WORDS = 100_000, 500, 10_000
SENTENCE = "he sat on the [bank] of the river and watched the boats"


def timed(action: Callable[[], object], repeats: int, unit: float = 1) -> str:
    """Medians. If there are repeats, a first call goes before them."""
    times = []
    for _ in range(repeats + (repeats > 1)):
        start = time.perf_counter(), time.process_time() + sum(os.times()[2:4])
        action()
        times.append(np.subtract((time.perf_counter(), time.process_time() + sum(os.times()[2:4])), start))
    return " / ".join(f"{median(column) / unit:.2f}" for column in zip(*times[-repeats:], strict=True))


def shell(*arguments: object, repeats: int = 3) -> str:
    command = [Path(sys.executable).with_name("homonymlab"), *map(str, arguments)]
    return timed(partial(subprocess.run, command, stdout=subprocess.DEVNULL, check=True), repeats)


def write_tables(folder: Path) -> None:
    """Sentences of 15 words that share HOMONYMS pairs of cues; and random pairs of common words."""
    rng, words = np.random.default_rng(0), trained(folder, "openstax", "its").words[:WORDS]
    pairs, texts = rng.choice(words, (ROWS, 2)).tolist(), [words_of(text) for text in openstax()[:5000]]
    sentences = []
    for row in range(ROWS):
        tokens = texts[row % len(texts)][row // len(texts) :][:15] or ["empty"]
        tokens[len(tokens) // 2] = f"[{tokens[len(tokens) // 2]}]"
        sentences.append([" ".join(tokens), ",".join(pairs[rng.integers(HOMONYMS)])])
    for name, rows in (
        ("sentences", [["sentence", "senses"], *sentences]),
        ("pairs", [["prime", "target"], *pairs]),
    ):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as stream:
            csv.writer(stream).writerows(rows)


def measure(folder: Path, kind: str) -> None:
    model, path = trained(folder, "openstax", kind), folder / f"openstax-{kind}"
    queries = {
        "neighbours": (["bank"], ["bank"]),
        "similarity": (["bank", "river"], ["bank", "river"]),
        "predict": ([SENTENCE], [SENTENCE]),
        "disambiguate": ([SENTENCE, "--senses", "shore,lender"], [SENTENCE, "shore,lender"]),
        "senses": (["bank"], ["bank"]),
    }
    rows = [
        (name, shell(name, path, *typed), timed(partial(getattr(model, name), *given), 20, 1e-3))
        for name, (typed, given) in queries.items()
    ]
    rows.append(
        (
            "wordnet",
            shell("wordnet", "bank", "--model", path, repeats=1),
            timed(partial(model.relations, "bank"), 3, 1e-3),
        )
    )
    for name, table in ("disambiguate", "sentences"), ("similarity", "pairs"):
        typed = ["--stimuli", folder / f"{table}.csv", "--format", "csv"]
        rows.append((f"{ROWS:,} {table}", shell(name, path, *typed, repeats=1), None))
    print_table([dict(zip((kind, "shell, s", "Python, ms"), row, strict=True)) for row in rows])


if __name__ == "__main__":
    models = Path(sys.argv[1])
    write_tables(models)
    measure(models, "cbow")
    measure(models, "its")
    halves = [trained(models, name).seeds[0].saved.folder for name in ("first", "disguised", "openstax")]
    shared, learned = (
        shell("align", halves[0], halves[2]),
        shell("align", *halves[:2], "--method", "self-learning", repeats=1),
    )
    print_table([{"align": "shell, s", "spellings": shared, "self-learning": learned}])
