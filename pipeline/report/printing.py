"""The tables that a command prints at its end. They are read from the run's folder, as a user would."""

from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from pipeline import terminal
from udfs.storage import read_json, read_parquet

Rows = list[dict[str, Any]]

MOST_SIMULATIONS = 5  # with more, only the pooled rows are printed


def show(folder: Path) -> None:
    about = read_json(folder / "run.json")
    for file, shape in _TABLES.items():
        if file in about["files"]:
            terminal.say("")
            terminal.print_table(shape(read_parquet(folder / file).to_pylist(), about))
    if about["task"] == "TrainModels":
        terminal.say("")
        terminal.print_table(
            [
                {"model": name, "training seconds": round(seconds["train"]), "saved as": f"models/{name}"}
                for name, seconds in about["model_seconds"].items()
            ]
        )
    for note in about.get("corpus", {}).get("notes", []):
        terminal.say(f"\n{note}")


def _summary(rows: Rows, about: dict[str, Any]) -> Rows:
    sims = len(about.get("simulations", []))
    crowded = sims > MOST_SIMULATIONS or about["task"] == "Reproduce"
    return [
        ({"sim": str(row["sim"] or "all")} if sims else {})
        | {"model": row["model"], "items": row["n"], "baseline": row["baseline"], "accuracy": row["accuracy"]}
        | {
            "95% interval": "-".join(
                terminal.cell(row[f"accuracy_{end}"]) for end in ("low", "high")
            ).replace("---", "-")
        }
        | {
            "RER": row["rer"],
            "rare recall": row["subordinate_recall"],
            "balanced": row[f"{'pair' if sims else 'word'}_balanced_accuracy"],
        }
        | ({} if sims else {"word accuracy": row["word_accuracy"], "sense recall": row["sense_recall"]})
        for row in rows
        if not crowded or row["sim"] is None
    ]


def _curve(rows: Rows, about: dict[str, Any]) -> Rows:
    """The share of the rare meanings' probes for which the right verb wins, at each ratio."""
    wins: dict[str, dict[float, list[bool]]] = {}
    for row in (row for row in rows if not row["dominant"]):
        wins.setdefault(row["model"], {}).setdefault(row["ratio"], []).append(row["right_verb_wins"])
    return [
        {"rare meaning found by": model}
        | {f"{ratio:g}:1": f"{mean(won):.0%}" for ratio, won in ratios.items()}
        for model, ratios in wins.items()
    ]


def _vectors(rows: Rows, about: dict[str, Any]) -> Rows:
    """A column for each model, whose cells have the value and the coverage."""
    blank = dict.fromkeys((row["model"] for row in rows), "")
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for row in rows:
        cell = f"{terminal.cell(row['value'])} ({row['coverage']:.0%})"
        cells.setdefault((row["benchmark"], row["metric"]), dict(blank))[row["model"]] = cell
    return [{"benchmark": name, "metric (coverage)": metric} | own for (name, metric), own in cells.items()]


_TABLES: dict[str, Callable[[Rows, dict[str, Any]], Rows]] = {
    "curve.parquet": _curve,
    "summary.parquet": _summary,
    "vector_scores.parquet": _vectors,
}
