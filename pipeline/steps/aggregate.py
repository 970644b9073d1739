"""From predictions and AUCs to the tables of the pseudo-homonym experiment."""

from typing import Any

import luigi
from luigi.task import flatten

from conf.wording import count
from pipeline.build import once
from pipeline.step import Step
from pipeline.steps.corpus import TokenizeCorpus
from pipeline.steps.pairs import SamplePairs, SimulationStep
from pipeline.steps.scoring import MeasureRetention, ScoreItems
from udfs.storage import FACTS, read_json, write_json
from udfs.store.artefacts import Artefact


class Aggregate(SimulationStep):
    """Turns the predictions and the AUCs into scores, intervals and tests."""

    pooled = luigi.BoolParameter(description="add results over all simulations")

    def requires(self) -> dict[str, Step]:
        scoring = self.step(ScoreItems)
        return {"predictions": scoring, "aucs": self.step(MeasureRetention), **scoring.requires()}

    @once
    def output(self) -> dict[str, Artefact]:
        given, names = (
            self.input(),
            (list(self.chosen_models), list(self.step(SamplePairs).given().columns.items())),
        )
        predictions = flatten(given["predictions"])
        return {
            "tables": self.artefact("results", (names, self.pooled), predictions + flatten(given["aucs"])),
            "predictions": self.artefact("items", (names, self.inputs.settings.report.text), predictions),
        }

    def make(self) -> str:
        from jobs.aggregate import Predictions, tally, write_predictions
        from udfs.experiment.pair_tables import PairTables, Sampled

        given, targets = self.input(), self.output()
        cases = [
            Sampled(
                case.sim,
                case.condition,
                sample.local(),
                {name: aucs.local() for name, aucs in given["aucs"][case].items()},
            )
            for case, sample in given["samples"].items()
        ]
        tables = PairTables(cases, self.chosen_models, self.step(SamplePairs).given().columns)
        sources = [
            Predictions(artefact, name, labels)
            for by_model, labels in zip(given["predictions"].values(), tables.labels, strict=True)
            for name, artefact in by_model.items()
        ]
        if self.missing([targets["predictions"]]):
            write_predictions(
                self.spark, sources, tables.layout, self.inputs.settings.report.text, targets["predictions"]
            )
        facts = self._facts()
        if self.missing([targets["tables"]]):
            with targets["tables"].writing() as folder:
                found = tables.write(folder, tally(self.spark, sources, "pair").toArrow(), self.pooled)
                write_json(folder / FACTS, facts | found)
        return count(
            sum(case["items"] for case in facts["simulations"]) * len(self.chosen_models), "prediction"
        )

    def _facts(self) -> dict[str, Any]:
        """What run.json is to say of the corpus, of each case, and of the models' time."""
        samples, scoring = self.input()["samples"], self.step(ScoreItems)
        cases = [
            {"sim": case.sim, "condition": case.condition.name}
            | read_json(samples[case].local() / "sample.json")
            | trials.open().facts
            for case, trials in scoring.trials().items()
        ]
        return {
            "corpus": self.step(TokenizeCorpus).facts(),
            "model_seconds": scoring.seconds(),
            "simulations": cases,
        }
