"""Tables of words, in one place: pairs, homonyms and word lists."""

from pathlib import Path

from conf.errors import UserError
from udfs.tables.cells import one_word
from udfs.tables.homonyms import Homonyms, read_homonyms
from udfs.tables.pairs import PairTable, read_pair_table
from udfs.tables.word_lists import read_word_list

__all__ = ["Homonyms", "PairTable", "one_word", "read_homonyms", "read_pair_table", "read_word_list"]
__all__ += ["read_pairs"]


def read_pairs(path: Path | str, encoding: str = "utf-8") -> list[tuple[str, str]]:
    """The words of `read_pair_table`, for a caller that takes only two a row."""
    rows = read_pair_table(path, encoding).words
    if any(len(words) != 2 for words in rows):
        raise UserError(f"{path} has a row of more than two words. Give two words a row.")
    return [(first, second) for first, second in rows]
