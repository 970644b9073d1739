"""The steps of the artificial language, which needs no corpus."""

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from conf.wording import count
from pipeline.build import once
from pipeline.step import Step
from udfs.experiment.artificial import adapted, tables
from udfs.models.base import Model, Recipe
from udfs.models.registry import describe, nested
from udfs.storage import FACTS, read_parquet, write_json
from udfs.store.artefacts import Artefact

LANGUAGE_MODELS = (
    "cbow",
    "cbow-context",
    "cbow-subsampled",
    "skipgram",
    "its",
    "lsa",
    "beagle",
    "beagle-context",
)


class ProbeLanguage(Step):
    """Trains and probes each model at each ratio and seed."""

    default_models = LANGUAGE_MODELS

    @once
    def output(self) -> dict[str, Artefact]:
        settings, targets = self.inputs.settings.artificial.model_dump(), {}
        for name, model in self.chosen_models.items():
            recipes = _with_inputs([needed.recipe for needed in model.needs().values()])
            parts: list[Model | Recipe] = [*nested(model), *recipes]
            files = [file for part in parts for file in part.files()]
            targets[name] = self.artefact("probes", (describe(adapted(model)), settings), (), files, parts)
        return targets

    def citations(self) -> list[str]:
        return ["jamieson2018"]

    def check(self) -> None:
        self.require_disambiguators()

    def make(self) -> str:
        from jobs.artificial_language import artificial_language

        wanted = {
            name: model for name, model in self.chosen_models.items() if self.missing([self.output()[name]])
        }
        runs = artificial_language(self.spark, wanted, self.inputs.settings.artificial).toArrow()
        for name in wanted:
            with self.output()[name].writing() as folder:
                pq.write_table(
                    runs.filter(pc.field("model") == name).drop_columns("model"), folder / "runs.parquet"
                )
        return count(len(runs), "small model")


class TabulateProbes(Step):
    """Makes the tables of the artificial language. They are small, so the driver does."""

    default_models = LANGUAGE_MODELS

    def requires(self) -> ProbeLanguage:
        return self.step(ProbeLanguage)

    @once
    def output(self) -> Artefact:
        return self.artefact("similarities", list(self.input()), self.input().values())

    def make(self) -> str:
        runs = []
        for name, probes in self.input().items():
            table = read_parquet(probes.local() / "runs.parquet")
            runs.append(table.append_column("model", pa.repeat(name, len(table))))
        with self.output().writing() as folder:
            for name, table in tables(pa.concat_tables(runs), self.inputs.settings.artificial).items():
                pq.write_table(table, folder / f"{name}.parquet")
            models = {name: describe(adapted(model)) for name, model in self.chosen_models.items()}
            write_json(folder / FACTS, {"artificial_models": models})
        return count(len(runs), "model")


def _with_inputs(recipes: list[Recipe]) -> list[Recipe]:
    return [found for recipe in recipes for found in (recipe, *_with_inputs(list(recipe.inputs().values())))]
