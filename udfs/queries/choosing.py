"""`disambiguate` for any saved model: where the meanings come from, and which code scores them."""

from collections.abc import Callable, Sequence
from pathlib import Path

from conf.errors import UserError
from udfs.models.saved import open_learner
from udfs.queries import wordnet
from udfs.queries.examples import CueExamples, GivenExamples
from udfs.queries.learning import Examples, read_by_rule
from udfs.queries.lookup import Lookup
from udfs.queries.opening import name_of
from udfs.queries.readings import Meanings, Reading, Stimulus, labels_in, meanings_in, read
from udfs.queries.semcor_uses import semcor_uses
from udfs.queries.synsets import SynsetEvidence
from udfs.tables.cells import one_word
from udfs.tables.sentences import locate

Senses = str | Sequence[str]


class Chooser:
    """One model, set up to choose meanings. A UserError says why it cannot do so as itself.

    Args:
        seeds: One saved model, under one or more seeds.
        include_word: Whether the ambiguous word is part of its context. None follows the model.
        use_wordnet: Whether each target's synsets are its meanings.
        pos: Keeps the synsets of one part of speech.
        examples: A table that a rule learns from.
        encoding: That of the file.

    Attributes:
        name: What the choices are to be reported as.
        learns: Whether the model is a rule, which learns from examples.
        measure: What it gives a meaning: a "cosine", or a rule's "score".
        needs_senses: Whether the user must name the meanings.
    """

    def __init__(
        self,
        seeds: Sequence[Lookup],
        include_word: bool | None = None,
        use_wordnet: bool = False,
        pos: wordnet.Pos | None = None,
        examples: Path | str | None = None,
        encoding: str = "utf-8",
    ) -> None:
        saved = seeds[0].saved
        saved.check_own_code()
        self.seeds, self.use_wordnet, self.learns = seeds, use_wordnet, saved.is_rule
        self.name = name_of(seeds)
        self.measure = "score" if self.learns else "cosine"
        self.needs_senses = not use_wordnet and examples is None
        self._check_options(include_word, examples)
        self._include_word, self._pos = seeds[0].includes(include_word), pos
        self._cued: dict[str | tuple[str, ...], Meanings] = {}
        self._synsets: dict[str, Meanings] = {}

        self._learners = []
        if self.learns:
            self._learners = [open_learner(seed.saved.about["model"], seed.space) for seed in seeds]
        self._given: GivenExamples | None = None
        self._examples_of: Callable[[Stimulus], Examples]
        if use_wordnet:
            wordnet.prepare(wordnet.ENGLISH)  # now, so that a failed download is not reported row by row
            self._evidence = SynsetEvidence(semcor_uses())
            self._examples_of = self._evidence.examples_of
            self.name += "+wordnet"
        elif examples is not None:
            self._given = GivenExamples(examples, encoding, saved)
            self._examples_of = self._given.examples_of
        elif self.learns:
            self._examples_of = CueExamples(seeds[0], self._learners[0]).examples_of

    def stimulus(self, sentence: str, senses: Senses | None, word: str = "", position: str = "") -> Stimulus:
        """A sentence with its meanings. A UserError says what is wrong with it.

        Args:
            sentence: Text whose target is in brackets, unless `word` or `position` shows it.
            senses: Its meanings, as the user wrote them. WordNet needs none, and nor do examples.
            word: The ambiguous word.
            position: The target's, as a table's cell.
        """
        target = locate(self.seeds[0].saved.as_read(sentence), word, position)
        if self.use_wordnet:
            own = target.word
            if own not in self._synsets:
                self._synsets[own] = wordnet.synset_meanings(own, self.seeds[0], self._pos)
            return Stimulus(target, self._synsets[own], own)
        if self._given is not None:
            own = one_word(word) if word else target.word
            return self._given.stimulus(target, own, labels_in(senses or ""))
        return Stimulus(target, self.cued(senses or ""))

    def cued(self, senses: Senses) -> Meanings:
        """The meanings that `senses` gives by cue words."""
        key = senses if isinstance(senses, str) else tuple(senses)
        if key not in self._cued:
            self._cued[key] = meanings_in(senses, self.seeds[0])
        return self._cued[key]

    def read(self, stimuli: Sequence[Stimulus]) -> list[Reading]:
        """A reading for each of `stimuli`, in their order."""
        if self.learns:
            own = read_by_rule(self._learners, self.seeds[0].saved.vocabulary, stimuli, self._examples_of)
        else:
            own = read(self.seeds, stimuli, self._include_word)
        if self.use_wordnet:
            return self._evidence.weighed(stimuli, own, self.measure)
        return own

    def _check_options(self, include_word: bool | None, examples: Path | str | None) -> None:
        if self.learns and include_word:
            raise UserError(f"{self.name} never counts a word as its own context. Leave out --include-word.")
        if examples is not None and self.use_wordnet:
            raise UserError("--wordnet learns from SemCor's examples. Leave out --examples or --wordnet.")
        if examples is not None and not self.learns:
            raise UserError(
                f"{self.name} decides from cue words, and cannot learn from examples. Leave out --examples, "
                "or ask a rule such as ridge."
            )
