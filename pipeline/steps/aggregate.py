"""From predictions to the tables of the pseudo-homonym experiment."""

import luigi
from luigi.task import flatten

from pipeline.step import Step, once
from pipeline.steps.corpus import TokenizeCorpus
from pipeline.steps.pairs import SimulationStep
from pipeline.steps.scoring import ScoreItems
from pipeline.wording import count
from udfs.storage import FACTS, read_json, write_json
from udfs.store.artefacts import Artefact


class Aggregate(SimulationStep):
    """Turns the predictions into scores, intervals and tests."""

    pooled = luigi.BoolParameter(description="add results over all simulations")

    def requires(self) -> dict[str, Step]:
        return {"predictions": self.step(ScoreItems), **self.step(ScoreItems).requires()}

    @once
    def output(self) -> dict[str, Artefact]:
        names, predictions = list(self.chosen_models), flatten(self.input()["predictions"])
        return {
            "tables": self.artefact("results", (names, self.pooled), predictions),
            "predictions": self.artefact("items", (names, self.inputs.settings.report.text), predictions),
        }

    def make(self) -> str:
        from jobs.aggregate import Predictions, tally, write_predictions
        from udfs.experiment.pair_tables import LAYOUT, write_pair_tables

        given, targets, scoring = self.input(), self.output(), self.step(ScoreItems)
        sources = [
            Predictions(artefact, {"sim": sim, "model": name})
            for sim, by_model in given["predictions"].items()
            for name, artefact in by_model.items()
        ]
        if self.missing([targets["predictions"]]):
            write_predictions(
                self.spark, sources, LAYOUT, self.inputs.settings.report.text, targets["predictions"]
            )
        simulations = [
            {"sim": sim, **read_json(given["samples"][sim].local() / "sample.json"), **trials.open().facts}
            for sim, trials in scoring.trials().items()
        ]
        if self.missing([targets["tables"]]):
            tallies = tally(self.spark, sources, LAYOUT.unit).toArrow()
            samples = {sim: sample.local() for sim, sample in given["samples"].items()}
            with targets["tables"].writing() as folder:
                labels = [source.labels for source in sources]
                write_pair_tables(folder, tallies, labels, samples, self.chosen_models, self.pooled)
                corpus = self.step(TokenizeCorpus).facts()
                corpus["notes"] += [note for facts in simulations[:1] for note in facts.get("notes", [])]
                facts = {"corpus": corpus, "model_seconds": scoring.seconds(), "simulations": simulations}
                write_json(folder / FACTS, facts)
        return count(sum(facts["items"] for facts in simulations) * len(self.chosen_models), "prediction")
