import shutil
import subprocess
import sys
from pathlib import Path

from conf.words import FUNCTION_WORDS, HOMONYMS, IRREGULAR, NAMES, STOP_WORDS
from udfs.corpus.tokenizer import words_of


def test_the_lists_are_spelt_as_the_tokenizer_spells():
    assert {"the", "don't"} <= STOP_WORDS
    assert {"bank", "banks", "barked"} <= HOMONYMS
    listed = STOP_WORDS.union(HOMONYMS, NAMES, IRREGULAR, *FUNCTION_WORDS.values())
    assert [word for word in listed if words_of(word) != [word]] == []


def test_the_lists_load_from_a_zip(tmp_path):
    archive = shutil.make_archive(tmp_path / "code", "zip", Path(__file__).parents[2], "conf")
    code = f"import sys; sys.path.insert(0, {archive!r}); import conf.words as w; print(len(w.HOMONYMS))"
    assert int(subprocess.check_output([sys.executable, "-I", "-S", "-c", code])) == len(HOMONYMS)
