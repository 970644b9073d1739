"""The control that looks at the merged word's own vector."""

import pyarrow.parquet as pq
from luigi.task import flatten

from pipeline.step import Step, once
from pipeline.steps.pairs import SimulationStep
from pipeline.steps.scoring import ScoreItems
from pipeline.wording import count
from udfs.store.artefacts import Artefact


class ReadMergedVectors(SimulationStep):
    """Compares contexts with the merged word's vector, for each space among the models."""

    def requires(self) -> dict[str, Step]:
        return {"predictions": self.step(ScoreItems), **self.step(ScoreItems).requires()}

    @once
    def output(self) -> Artefact:
        return self.artefact("controls", list(self.chosen_models), flatten(self.input()["predictions"]))

    def make(self) -> str:
        from jobs.control import merged_cosines

        built = self.input()["models"]
        units = [
            (sim, self.use("controls", name, built[sim][name]), trials)
            for sim, trials in self.step(ScoreItems).trials().items()
            for name in self.chosen_models
        ]
        with self.output().writing() as folder:
            pq.write_table(merged_cosines(self.spark, units), folder / "controls.parquet")
        return count(len(units), "model")
