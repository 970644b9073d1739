"""From pseudo-words to trials: items to test models on, and examples for rules to learn from."""

from jobs.work import Text, Trials
from pipeline.step import Step, once
from pipeline.steps.corpus import TokenizeCorpus
from pipeline.steps.pairs import SamplePairs, SimulationStep
from pipeline.wording import count
from udfs.store.artefacts import Artefact


class FindTrials(SimulationStep):
    """Finds each simulation's merged words in the corpus, and draws its items and examples from them."""

    priority = 1  # before any training, since it can show that the corpus cannot serve

    def requires(self) -> dict[str, Step]:
        return {"corpus": self.step(TokenizeCorpus), "samples": self.step(SamplePairs)}

    @once
    def output(self) -> dict[int, Artefact]:
        caps = self.inputs.settings.pairs.model_dump(include={"max_items", "max_examples"})
        return {
            sim: self.artefact("trials", caps, [sample]) for sim, sample in self.input()["samples"].items()
        }

    @once
    def trials(self) -> dict[int, Trials]:
        """Each simulation's trials, with the rewritten text that they stand in."""
        corpus, samples = self.input()["corpus"], self.input()["samples"]
        return {
            sim: Trials(made, Text(corpus, samples[sim], rewritten=True))
            for sim, made in self.output().items()
        }

    def make(self) -> str:
        from jobs.find_trials import Search, find_trials

        wanted = {sim: trials for sim, trials in self.trials().items() if self.missing([trials.artefact])}
        searches = [Search(trials.text, sim, trials.artefact) for sim, trials in wanted.items()]
        find_trials(self.spark, searches, self.inputs.settings.pairs)
        return count(sum(trials.open().facts["items"] for trials in wanted.values()), "test item")
