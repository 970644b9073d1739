"""From a corpus to the pseudo-words of each simulation."""

from typing import Any

import luigi

from pipeline.download import Download
from pipeline.parameters import CountParameter
from pipeline.step import Step, once
from pipeline.steps.corpus import TokenizeCorpus
from pipeline.wording import count
from udfs.datasets.download import location
from udfs.experiment.sampling import PairSource
from udfs.store.artefacts import Artefact
from udfs.tables.words import read_homonyms, read_pairs, read_word_list

MAX_SIMS = 10_000


class SimulationStep(Step):
    """A step of the pseudo-homonym experiment. It serves all simulations at once, in one Spark job."""

    sim = CountParameter(1, "the number of the first simulation, which seeds it", "sim")
    sims = CountParameter(1, "the number of simulations", "sims", MAX_SIMS)
    fewer_will_do = luigi.BoolParameter(description="go on if the corpus has fewer pairs than pairs.count")

    @property
    def simulations(self) -> range:
        return range(self.sim, self.sim + self.sims)


class SamplePairs(SimulationStep):
    """Chooses the words that each simulation merges, or takes them from --pairs."""

    def requires(self) -> dict[str, Any]:
        settings = self.inputs.settings.pairs
        downloads = [Download("edom")] if settings.homonyms == "edom" and not settings.file else []
        return {"corpus": self.step(TokenizeCorpus), "downloads": downloads}

    @once
    def output(self) -> dict[int, Artefact]:
        corpus, source = self.input()["corpus"], self.source()
        if source.given:
            choice: Any = source.given
        else:
            norms = source.norms and [
                source.norms.words,
                *map(list, source.norms[1:3]),
                sorted(source.norms.known),
            ]
            unused = {"file", "homonyms", "exclude", "max_items", "max_examples"}
            choice = (
                source.settings.model_dump(exclude=unused),
                norms,
                sorted(source.excluded),
                self.fewer_will_do,
            )
        return {sim: self.artefact("pairs", (choice, sim), [corpus]) for sim in self.simulations}

    def make(self) -> str:
        from jobs.sample_pairs import sample_pairs

        targets = {sim: target for sim, target in self.output().items() if self.missing([target])}
        sample_pairs(self.spark, self.input()["corpus"], self.source(), targets)
        return count(len(targets), "simulation")

    @once
    def source(self) -> PairSource:
        """The user's tables are read here, once, so the key holds exactly what the job gets."""
        settings, encoding = self.inputs.settings.pairs, self.inputs.settings.corpus.encoding
        if settings.file:
            return PairSource(settings, read_pairs(settings.file, encoding))
        norms = None
        if settings.homonyms == "edom":
            norms = read_homonyms(location("edom"), "utf-8")
        elif settings.homonyms:
            norms = read_homonyms(settings.homonyms, encoding)
        excluded = read_word_list(settings.exclude, encoding) if settings.exclude else frozenset()
        return PairSource(settings, (), norms, excluded, self.fewer_will_do)
