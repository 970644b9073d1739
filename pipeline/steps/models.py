"""Building the artefacts that models need, and saving models."""

from collections.abc import Sequence
from functools import cached_property

from pipeline.steps.base import Step, count
from pipeline.steps.corpus import SamplePairs, TokenizeCorpus
from udfs.corpus.store import vocabulary_in
from udfs.models.base import BlockRecipe
from udfs.models.building import Order
from udfs.storage import Artefact


class FitModels(Step):
    """Trains the models that one task builds whole, side by side."""

    def inputs(self) -> Sequence[Step]:
        return [TokenizeCorpus(self.plan), SamplePairs(self.plan), BuildTraces(self.plan)]

    def owns(self, order: Order) -> bool:
        return bool(order.inputs) or not isinstance(order.recipe, BlockRecipe)

    @cached_property
    def all_orders(self) -> list[Order]:
        wanted = (order for model in self.plan.models.values() for order in self.plan.orders_of(model))
        return list({order.target: order for order in wanted}.values())

    def artefacts(self) -> Sequence[Artefact]:
        return [order.target for order in self.all_orders if self.owns(order)]

    def build(self) -> str:
        from jobs.fit_models import fit_models

        for order in self.all_orders:
            order.recipe.check_size(vocabulary_in(order.corpus))
        missing = [order for order in self.all_orders if self.owns(order) and self.lacks(order.target)]
        fit_models(self.spark, missing)
        return count(len(missing), "model")


class BuildTraces(FitModels):
    """Builds, block by block, what is summed or collected over the text: traces, counts, BEAGLE's memory."""

    def inputs(self) -> Sequence[Step]:
        return [TokenizeCorpus(self.plan), SamplePairs(self.plan)]

    def owns(self, order: Order) -> bool:
        return not super().owns(order)


class SaveModels(Step):
    def inputs(self) -> Sequence[Step]:
        return trained(self)

    def artefacts(self) -> Sequence[Artefact]:
        plan = self.plan
        return [plan.workspace.artefact("saved", 1, plan.trained_key, plan.settings.report.text)]

    def build(self) -> str:
        from jobs.save_models import save_models

        plan = self.plan
        with self.artefacts()[0].writing() as folder:
            save_models(
                self.spark,
                plan.models,
                plan.trained_folders,
                plan.corpus.path,
                plan.settings.report.text,
                folder / "models",
            )
            self.write_facts(folder)
        return count(len(plan.models), "model")


def trained(step: Step) -> list[Step]:
    """The steps that one must wait for if it opens the corpus and its models."""
    return [kind(step.plan) for kind in (TokenizeCorpus, SamplePairs, BuildTraces, FitModels)]
