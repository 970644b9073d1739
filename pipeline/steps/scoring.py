"""Scoring the trials, and turning the predictions into the tables that users get."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from pipeline.steps.base import Step, count
from pipeline.steps.corpus import ReadSenses, RewriteCorpus
from pipeline.steps.models import trained
from udfs.corpus.store import vocabulary_in
from udfs.storage import Artefact, read_json, read_parquet


class ScoreItems(Step):
    def inputs(self) -> Sequence[Step]:
        return [*trained(self), RewriteCorpus(self.plan) if self.plan.sims else ReadSenses(self.plan)]

    def artefacts(self) -> Sequence[Artefact]:
        return [self.plan.predictions(model, sim) for sim, _, model in self.plan.each()]

    def build(self) -> str:
        from jobs.score_items import Entry, score_items

        plan = self.plan
        entries: dict[int | None, dict[Artefact, Entry]] = {}
        for sim, _, model in plan.each():
            if self.lacks(target := plan.predictions(model, sim)):
                entries.setdefault(sim, {})[target] = Entry(model, plan.folders(model.needs(), sim), target)
        score_items(
            self.spark, {plan.trial_set(sim): list(missing.values()) for sim, missing in entries.items()}
        )
        return f"{count(sum(map(len, entries.values())), 'set')} of predictions"


class Aggregate(Step):
    def inputs(self) -> Sequence[Step]:
        return [*ScoreItems(self.plan).inputs(), ScoreItems(self.plan)]

    def artefacts(self) -> Sequence[Artefact]:
        plan = self.plan
        scored = [(sim, name, plan.predictions(model, sim).key) for sim, name, model in plan.each()]
        return [plan.workspace.artefact("results", 1, scored, plan.pooled, libraries=("pandas",))]

    def build(self) -> str:
        from jobs.aggregate import outcomes, tally
        from udfs.experiment.results import Scored, write_results

        plan = self.plan
        scored = [
            Scored(sim, name, model, plan.predictions(model, sim).path) for sim, name, model in plan.each()
        ]
        tallies = tally(outcomes(self.spark, [entry.folder for entry in scored])).toArrow()
        with self.artefacts()[0].writing() as folder:
            if len(tallies):  # a corpus may be too small for the pairs that real senses are compared with
                write_results(folder, scored, tallies, plan.pooled)
            self.write_facts(folder, **self._pairs(folder) if plan.sims else self._senses(folder))
        return count(sum(tallies["n"].to_pylist()), "prediction")

    def model_seconds(self, name: str) -> dict[str, float]:
        model, sims = self.plan.models[name], self.plan.rounds
        scoring = sum(self.plan.predictions(model, sim).seconds for sim in sims)
        return super().model_seconds(name) | {"score": round(scoring, 2)}

    def _pairs(self, folder: Path) -> dict[str, Any]:
        from udfs.experiment.results import with_sim

        plan = self.plan
        tables = [with_sim(sim, read_parquet(plan.pairs(sim).path / "pairs.parquet")) for sim in plan.sims]
        pq.write_table(pa.concat_tables(tables), folder / "pairs.parquet")
        facts = [
            {"sim": sim, **read_json(plan.pairs(sim).path / "sample.json"), **plan.trial_set(sim).facts}
            for sim in plan.sims
        ]
        stop_words = vocabulary_in(plan.corpus.path).stop_words if plan.given_pairs else frozenset()
        stopped = ", ".join(word for pair in plan.given_pairs for word in pair if word in stop_words)
        note = f"--pairs has stop words ({stopped}). ITS, for one, has no vectors for them, and falls back."
        return {"simulations": facts, "notes": [note] * bool(stopped)}

    def _senses(self, folder: Path) -> dict[str, Any]:
        meanings = read_parquet(self.plan.trials(None).path / "meanings.parquet")
        pq.write_table(meanings.rename_columns({"label": "sense"}), folder / "senses.parquet")
        return {"dataset": self.plan.trial_set(None).facts}


class ReadMergedVectors(Step):
    """The control that looks at the merged word's own vector, for each space among the models."""

    def inputs(self) -> Sequence[Step]:
        return ScoreItems(self.plan).inputs()

    def _wanted(self) -> list[tuple[int | None, str, Any]]:
        from udfs.experiment.control import applies_to

        return [(sim, name, model) for sim, name, model in self.plan.each() if applies_to(model)]

    def artefacts(self) -> Sequence[Artefact]:
        scored = [(sim, name, self.plan.predictions(model, sim).key) for sim, name, model in self._wanted()]
        return [self.plan.workspace.artefact("controls", 1, scored)]

    def build(self) -> str:
        from jobs.control import merged_cosines

        plan = self.plan
        units = [
            (sim, name, model, plan.trial_set(sim), plan.folders(model.needs(), sim))
            for sim, name, model in self._wanted()
        ]
        with self.artefacts()[0].writing() as folder:
            pq.write_table(merged_cosines(self.spark, units), folder / "controls.parquet")
        return count(len(units), "space")
