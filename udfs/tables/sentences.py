"""Sentences with a target word, and users' tables of them."""

import re
import unicodedata
from pathlib import Path
from typing import Literal, NamedTuple

from conf.errors import UserError
from udfs.corpus.tokenizer import spans_of, words_of
from udfs.tables.cells import one_word
from udfs.tables.reader import key_of, read_table

Split = Literal["train", "test"]

_BRACKETS = re.compile(r"\[([^][]+)\]")
_WHOLE_NUMBER = re.compile(r"(\d{1,9})(?:[.,]0+)?")
_SPLITS: dict[str, Split] = {"train": "train", "training": "train", "test": "test", "testing": "test"}


class LabelledSentence(NamedTuple):
    word: str
    sense: str
    text: str
    position: int  # of the target among the tokens of `text`, from 0
    split: Split | None


def locate(sentence: str, word: str | None = None, position: int | str | None = None) -> tuple[str, int]:
    """The sentence without the brackets around its target, and the target's position.

    The target is the word in brackets, as in "the [bank] of the river", or the token at `position`, or the
    one occurrence of `word`. Those that are given must agree, but brackets may hold an inflected form.
    A position counts the tokenizer's tokens from 0, so punctuation does not count. It may be a table's cell.
    """
    word, position = one_word(word) if word else None, _position_in(position)
    if mark := _mark_in(sentence, word, position):
        text = sentence[: mark.start()] + mark[1] + sentence[mark.end() :]
        marked = int((spans_of(text)[:, 1] <= mark.start()).sum())
        if position not in (None, marked):
            raise UserError(f"position is {position}, but {mark[0]} is word {marked}, counting from 0.")
        return text, marked
    tokens = words_of(sentence)
    places = [place for place, token in enumerate(tokens) if token == word]
    if word and not places:
        raise UserError(f"the sentence lacks '{word}'. Put an inflected form in brackets, as in [{word}s].")
    if position is None:
        if len(places) == 1:
            return sentence, places[0]
        problem = f"'{word}' occurs {len(places)} times" if word else "no word is marked"
        raise UserError(f"{problem}. Put the target in brackets, as in 'the [{word or 'bank'}] of'.")
    if word and position not in places:
        at = " and ".join(map(str, places))
        raise UserError(
            f"position is {position}, but '{word}' is word {at}, counting from 0 without punctuation."
        )
    if position >= len(tokens):
        raise UserError(f"position is {position}, but the sentence has {len(tokens)} words, counted from 0.")
    return sentence, position


def read_senses(path: Path | str, encoding: str = "utf-8") -> list[LabelledSentence]:
    """A table of word, sense and sentence, with optional split and position."""
    table = read_table(path, ["word", "sense", "sentence"], ["split", "position"], encoding)
    splits = table.get("split")
    has_split = any(splits)
    spellings: dict[tuple[str, str], str] = {}  # "Money" and "money" are one sense, spelt as it first was
    sentences = []
    for index, (cell, sense, sentence, position, split) in enumerate(
        zip(table["word"], table["sense"], table["sentence"], table.get("position"), splits, strict=True)
    ):
        try:
            for name, value in ("word", cell), ("sense", sense), ("sentence", sentence):
                if not value:
                    raise UserError(f"the {name} is empty. Fill it in, or remove the row.")
            if has_split and key_of(split) not in _SPLITS:
                raise UserError(
                    f"split is {split!r}. Write train or test in every row, or remove the column."
                )
            word, sense = one_word(cell), unicodedata.normalize("NFC", " ".join(sense.split()))
            text, place = locate(" ".join(sentence.split()), word, position)
        except UserError as error:
            raise table.mistake(index, str(error)) from None
        sense = spellings.setdefault((word, sense.casefold()), sense)
        sentences.append(LabelledSentence(word, sense, text, place, _SPLITS.get(key_of(split))))
    return sentences


def _position_in(cell: int | str | None) -> int | None:
    text = "" if cell is None else str(cell).strip()
    if text in ("", "NA"):  # R writes NA in an empty cell
        return None
    if not (number := _WHOLE_NUMBER.fullmatch(text)):
        raise UserError(f"position is {text!r}. Give a whole number, counting words from 0.")
    return int(number[1])


def _mark_in(sentence: str, word: str | None, position: int | None) -> re.Match[str] | None:
    """The brackets around the target. Others, as in [1] or [sic], are part of the text."""
    inside = {mark: words_of(mark[1]) for mark in _BRACKETS.finditer(sentence)}
    marks = {mark: words[0] for mark, words in inside.items() if len(words) == 1 and not words[0].isdigit()}
    if word and marks:
        # Beside the word itself, an inflected form must keep its stem. Alone, as [mice], its first letter.
        stem = word[: max(len(word) - 1, 3)] if word in words_of(sentence) else word[0]
        forms = {mark: found for mark, found in marks.items() if found.startswith(stem)}
        if not forms and position is None:
            raise UserError(
                f"the brackets hold {next(iter(marks))[0]}, not '{word}'. Put the target in brackets."
            )
        marks = {mark: found for mark, found in forms.items() if found == word} or forms
    if len(marks) > 1:
        raise UserError(f"{len(marks)} words are in brackets. Leave them around the target only.")
    return next(iter(marks), None)
