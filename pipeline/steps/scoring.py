"""From trials and trained models to predictions."""

from collections.abc import Mapping
from typing import Any

from jobs.work import Trials, Use
from pipeline.step import Step, once
from pipeline.steps.corpus import TokenizeCorpus
from pipeline.steps.models import FitModels
from pipeline.steps.pairs import SamplePairs, SimulationStep
from pipeline.steps.trials import FindTrials
from pipeline.wording import count
from udfs.store.artefacts import Artefact


class Scoring(Step):
    """Has every model choose a meaning for every item. Its `trials` and "models" have the same cases."""

    def trials(self) -> Mapping[Any, Trials]:
        raise NotImplementedError

    @once
    def output(self) -> dict[Any, dict[str, Artefact]]:
        """By case, and then by model."""
        return {case: {use.name: use.target for use in uses} for case, uses in self._uses().items()}

    def check(self) -> None:
        self.require_disambiguators()

    def make(self) -> str:
        from jobs.score_items import score_items

        wanted = {}
        for case, uses in self._uses().items():
            by_target = {use.target: use for use in uses}
            if missing := self.missing(by_target):
                wanted[self.trials()[case]] = [by_target[target] for target in missing]
        score_items(self.spark, wanted)
        return f"{count(sum(map(len, wanted.values())), 'set')} of predictions"

    def seconds(self) -> dict[str, dict[str, float]]:
        """Each model's task time, in this run or an earlier one. What two models share counts for both."""
        return {
            name: {
                "train": self.requires()["models"].seconds(name),
                "score": round(sum(case[name].seconds for case in self.output().values()), 2),
            }
            for name in self.chosen_models
        }

    @once
    def _uses(self) -> dict[Any, list[Use]]:
        built, roles = (
            self.input()["models"],
            {name: model.needs() for name, model in self.chosen_models.items()},
        )
        return {
            case: [
                self.use(
                    "predictions",
                    name,
                    {role: built[case][name][role] for role in roles[name]},
                    None,
                    [trials.artefact],
                )
                for name in roles
            ]
            for case, trials in self.trials().items()
        }


class ScoreItems(Scoring, SimulationStep):
    """Has every model tell the merged words apart, in every simulation."""

    def requires(self) -> dict[str, Step]:
        kinds = {"corpus": TokenizeCorpus, "samples": SamplePairs, "trials": FindTrials, "models": FitModels}
        return {name: self.step(kind) for name, kind in kinds.items()}

    def trials(self) -> Mapping[Any, Trials]:
        return self.step(FindTrials).trials()
