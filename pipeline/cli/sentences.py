"""The sub-commands that ask about a word in a sentence."""

from argparse import ArgumentParser, Namespace

from conf.errors import UserError
from pipeline.cli import arguments
from pipeline.cli.arguments import Run
from pipeline.cli.housekeeping import fetch_with_progress
from pipeline.cli.output import add_output, rows_of, score_rows, write_rows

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
    """The cosine of a context with each meaning, for one sentence or a table of them."""
    arguments.add_model(parser, "SENTENCE", _SENTENCE)
    meanings = parser.add_mutually_exclusive_group()
    meanings.add_argument("--senses", metavar="CUES", help='cue words, as in "shore river, lender money"')
    meanings.add_argument("--wordnet", action="store_true", help="the word's synsets are its meanings")
    arguments.add_pos(parser)
    arguments.add_include_word(parser)
    arguments.add_table(parser, "--stimuli", "a table with the columns sentence and senses")
    add_output(parser)

    def run(given: Namespace) -> None:
        usage = f"Give either --stimuli FILE or one sentence, {_SENTENCE}."
        model, sentences = arguments.model_and_rest(given, 0 if given.table else 1, usage)
        if given.wordnet:
            fetch_with_progress(["wordnet"])
        elif given.pos:
            raise UserError("--pos chooses among WordNet's synsets. Add --wordnet, or leave it out.")
        if given.table:
            columns = model.score_sentences(
                given.table, given.senses, given.include_word, given.wordnet, given.pos, given.encoding
            )
            write_rows(rows_of(columns), given)
            return
        if given.senses is None and not given.wordnet:
            raise UserError("Name the meanings with --senses shore,lender or with --wordnet.")
        reading = model.disambiguate(sentences[0], given.senses, given.include_word, given.pos)
        ranked = sorted(reading.scores, key=lambda score: 2 if score.cosine is None else -score.cosine)
        rows = [
            {**row, "context": " ".join(reading.context)}
            for row in score_rows(ranked, "sense", len(model.seeds))
        ]
        if given.wordnet:
            from udfs.queries.wordnet import gloss

            rows = [row | {"gloss": gloss(row["sense"])} for row in rows]
        write_rows(rows, given, repeated=("context",))

    return run
