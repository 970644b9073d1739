"""The user's own pseudo-words, if the corpus can train and test them in every condition."""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from itertools import islice

from conf.errors import UserError
from udfs.corpus.tokenizer import JOINER
from udfs.experiment.conditions import check_dominance
from udfs.experiment.sampling.study import MIN_TEST, Choice, PseudoWord, Study
from udfs.experiment.sampling.thinning import kept_counts

MAX_NAMED = 10  # faults in one message


def given_words(study: Study) -> Choice:
    """The rows of `study.given` in their order, each with its words ranked by their training counts."""
    vocabulary = study.corpus.vocabulary
    for meanings in sorted({len(row) for row in study.given}):
        check_dominance(list(study.conditions), meanings)
    _refuse(fault for row in study.given for fault in _absences(study, row))
    rows = [
        tuple(sorted(row, key=lambda word: (-vocabulary.counts[vocabulary.index[word]], word)))
        for row in study.given
    ]
    _refuse(iter(vocabulary.name_clashes(rows)))
    _refuse((fault for row in rows for fault in _shortfalls(study, row)), ", or ask for less in the settings")

    notes = []
    if stopped := [word for row in rows for word in row if word in vocabulary.stop_words]:
        words = _listed(iter(stopped), ", ")
        notes.append(
            f"--pairs has stop words ({words}). ITS, for one, has no vectors for them, and falls back."
        )
    test = study.counts["test"].to_numpy()
    scarce = [word for row in rows for word in row[1:] if test[vocabulary.index[word]] < MIN_TEST]
    if study.thins and scarce:
        notes.append(f"The test half has under {MIN_TEST} occurrences of {_listed(iter(scarce), ', ')}.")
    for fraction, part in study.parts.items():
        counts = {row: part.counts[vocabulary.ids(row)] for row in rows}
        overtaken = [JOINER.join(row) for row in rows if counts[row][0] < counts[row].max()]
        if overtaken and study.conditions[0].subordinate_count is None:
            names = _listed(iter(overtaken), ", ")
            notes.append(f"In the fraction {fraction:g}, the dominant word is not the commonest of {names}.")
    return Choice({condition: list(map(PseudoWord, rows)) for condition in study.conditions}, notes=notes)


def _refuse(faults: Iterator[str], other_cure: str = "") -> None:
    if named := _listed(faults, "; "):
        raise UserError(f"In --pairs, {named}.\nMend or drop those pairs{other_cure}.")


def _listed(items: Iterator[str], separator: str) -> str:
    named = list(islice(items, MAX_NAMED))
    if next(items, None):
        named.append("and more")
    return separator.join(named)


def _absences(study: Study, row: Sequence[str]) -> Iterator[str]:
    vocabulary = study.corpus.vocabulary
    ids = vocabulary.ids(row)
    for word, word_id in zip(row, ids, strict=True):
        if word_id < 0 and JOINER in word and word not in vocabulary.phrases.spellings:
            yield f"the corpus lacks '{word}' (several words are one only if corpus.phrases has them)"
        elif word_id < 0:
            near = get_close_matches(word, vocabulary.words[:50_000], n=1)
            yield f"the corpus lacks '{word}'" + (f" (did you mean '{near[0]}'?)" if near else "")
        elif not vocabulary.counts[word_id]:
            yield f"the training half lacks '{word}'"
    if (ids >= 0).all() and not any(study.counts["test"].take(ids).to_pylist()):
        yield f"the test half has {'neither' if len(row) == 2 else 'no'} word of '{JOINER.join(row)}'"


def _shortfalls(study: Study, row: Sequence[str]) -> Iterator[str]:
    """The words that the smallest fraction has too few of for some condition."""
    ids = study.corpus.vocabulary.ids(row)
    fraction, smallest = next(iter(study.parts.items()))
    text = "the training half" if fraction == 1 else f"{fraction:g} of the training half"
    for rank, word in enumerate(row):
        needed = 1
        if study.conditions[0].subordinate_count is not None:
            needed = max(kept_counts(study, condition, ids)[rank] for condition in study.conditions)
        if smallest.counts[ids[rank]] < needed:
            yield f"'{word}' occurs {smallest.counts[ids[rank]]:,} times in {text}, and needs {needed:,}"
