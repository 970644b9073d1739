"""The sub-commands that ask about a word in a sentence."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from conf.errors import UserError
from pipeline.cli import arguments
from pipeline.cli.arguments import Run
from pipeline.cli.housekeeping import fetch_with_progress
from pipeline.cli.output import Row, add_output, rows_of, score_rows, write_rows

if TYPE_CHECKING:
    from udfs.queries.readings import Reading

_SENTENCE = 'in quotation marks, with a word or phrase in brackets: "the [bank] of the river"'


def predict(parser: ArgumentParser) -> Run:
    """The words that a context calls for."""
    arguments.add_model(parser, "SENTENCE", _SENTENCE)
    arguments.add_ranking(parser)
    arguments.add_include_word(parser)
    add_output(parser)

    def run(given: Namespace) -> None:
        model, (sentence,) = arguments.model_and_rest(given, 1, f"Give one sentence, {_SENTENCE}.")
        found = model.predict(sentence, given.top, given.min_count, given.include_word)
        if not found:
            raise UserError("The model offers no word here. Lower --min-count, or give another context.")
        write_rows(score_rows(found, "word", len(model.seeds)), given)

    return run


def disambiguate(parser: ArgumentParser) -> Run:
    """How well each meaning fits a context, for one sentence or a table of them."""
    arguments.add_model(parser, "SENTENCE", _SENTENCE)
    meanings = parser.add_mutually_exclusive_group()
    meanings.add_argument("--senses", metavar="CUES", help='cue words, as in "shore river, lender money"')
    meanings.add_argument("--wordnet", action="store_true", help="the word's synsets are its meanings")
    parser.add_argument(
        "--examples", type=Path, metavar="FILE", help="a table of word, sense and sentence, to teach a rule"
    )
    arguments.add_pos(parser)
    arguments.add_include_word(parser)
    arguments.add_table(parser, "--stimuli", "a table with the columns sentence and senses")
    add_output(parser)

    def run(given: Namespace) -> None:
        usage = f"Give either --stimuli FILE or one sentence, {_SENTENCE}."
        model, sentences = arguments.model_and_rest(given, 0 if given.table else 1, usage)
        if given.wordnet:
            fetch_with_progress(["wordnet", "semcor"])
        elif given.pos:
            raise UserError("--pos chooses among WordNet's synsets. Add --wordnet, or leave it out.")
        options = {key: getattr(given, key) for key in ("include_word", "pos", "examples", "encoding")}
        if given.table:
            columns = model.score_sentences(given.table, given.senses, use_wordnet=given.wordnet, **options)
            write_rows(rows_of(columns), given)
        elif given.senses is None and not given.wordnet and not given.examples:
            raise UserError("Name the meanings with --senses shore,lender or with --wordnet.")
        else:
            reading = model.disambiguate(sentences[0], given.senses, use_wordnet=given.wordnet, **options)
            write_rows(_meaning_rows(reading, len(model.seeds)), given, repeated=("context",))
        if given.wordnet:
            arguments.note(
                f"The choice weighs sense frequencies and SemCor's examples with {model.name}'s own score. "
                f"It is not that of {model.name} alone."
            )

    return run


def _meaning_rows(reading: "Reading", seeds: int) -> list[Row]:
    """A row for each meaning, the best first."""
    from udfs.queries.synsets import SynsetReading
    from udfs.queries.wordnet import gloss

    rows: list[Row] = []
    for i in sorted(range(len(reading.scores)), key=lambda i: -(reading.deciding[i] or 0)):
        score = reading.scores[i]
        row: dict[str, Any] = {"sense": score.label, score._fields[1]: score.score}  # "cosine" or "score"
        if seeds > 1:
            row["sd"] = score.sd
        row["context"] = " ".join(reading.context)
        if isinstance(reading, SynsetReading):
            row["gloss"] = gloss(score.label)
            row["probability"] = reading.probabilities[i]
            row["probability_without_model"] = reading.probabilities_without_model[i]
            row["prior"] = reading.priors[i]
        if reading.examples:
            row["examples"] = reading.examples[i]
        rows.append(row | {"model": reading.model})
    return rows
