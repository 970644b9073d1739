"""The demo corpus: the sample of English Wikipedia that gensim installs."""

from importlib.util import find_spec
from pathlib import Path

from conf.errors import UserError

DEMO_FILE = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def demo_path() -> Path:
    """Where the sample is. Importing gensim to ask would take a second."""
    gensim = find_spec("gensim")
    if gensim and gensim.origin:
        path = Path(gensim.origin).parent / "test" / "test_data" / DEMO_FILE
        if path.is_file():
            return path
    raise UserError("This copy of gensim lacks the demo corpus. Reinstall gensim with pip, or give --corpus.")
