"""The artificial language, which needs no corpus."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from pipeline.steps.base import FACTS, Step, count
from udfs.experiment.artificial import adapted, tables
from udfs.models.registry import describe
from udfs.storage import Artefact, read_parquet, write_json


class ProbeLanguage(Step):
    """Trains and probes each model at each ratio and seed."""

    def read_by_executors(self) -> list[Path]:
        return []

    def artefact_of(self, name: str) -> Artefact:
        plan = self.plan
        key = plan.model_key(adapted(plan.models[name]))
        return plan.workspace.artefact("probes", 1, key, plan.settings.artificial.model_dump())

    def artefacts(self) -> Sequence[Artefact]:
        return [self.artefact_of(name) for name in self.plan.models]

    def build(self) -> str:
        from jobs.artificial_language import artificial_language

        missing = {
            name: model for name, model in self.plan.models.items() if self.lacks(self.artefact_of(name))
        }
        runs = artificial_language(self.spark, missing, self.plan.settings.artificial).toArrow()
        for name in missing:
            with self.artefact_of(name).writing() as folder:
                pq.write_table(
                    runs.filter(pc.field("model") == name).drop_columns("model"), folder / "runs.parquet"
                )
        return count(len(runs), "small model")


class TabulateProbes(Step):
    def inputs(self) -> Sequence[Step]:
        return [ProbeLanguage(self.plan)]

    def artefacts(self) -> Sequence[Artefact]:
        keys = [(name, ProbeLanguage(self.plan).artefact_of(name).key) for name in self.plan.models]
        return [self.plan.workspace.artefact("similarities", 1, keys)]

    def prepare(self) -> None:
        """The tables are small, and the driver makes them."""

    def build(self) -> str:
        runs = []
        for name in self.plan.models:
            table = read_parquet(ProbeLanguage(self.plan).artefact_of(name).path / "runs.parquet")
            runs.append(table.append_column("model", pa.repeat(name, len(table))))
        with self.artefacts()[0].writing() as folder:
            for name, table in tables(pa.concat_tables(runs), self.plan.settings.artificial).items():
                pq.write_table(table, folder / f"{name}.parquet")
            models = {name: describe(adapted(model)) for name, model in self.plan.models.items()}
            write_json(folder / FACTS, {"artificial_models": models})
        return count(len(runs), "model")
