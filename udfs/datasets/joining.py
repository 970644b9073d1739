"""From the tokens of a pre-tokenized data set back to text, as a tokenizer or a transformer expects it."""

from collections.abc import Sequence

import numpy as np

from udfs.corpus.tokenizer import spans_of

_SPELLING = {"-LRB-": "(", "-RRB-": ")", "``": '"', "''": '"'}
_OPENING = frozenset("([{$£“‘")
_CLOSING = frozenset([*".,;:!?)]}%”", "...", "n't", "N'T"])
_CLITICS = frozenset(["'s", "'re", "'ve", "'ll", "'d", "'m", "'t"])


def join(tokens: Sequence[str], targets: Sequence[int]) -> tuple[str, list[int]]:
    """The text, and the position in it, by our tokenizer, of the token at each index in `targets`.

    Punctuation and clitics rejoin their words, except that a target keeps apart from its "'s". A target of
    several words points at its first, and one with no letter or digit, such as "%", at the word before it.
    """
    marked = set(targets)
    parts, starts, length = [], [], 0
    opened, quoting = True, False
    for index, token in enumerate(tokens):
        written = _SPELLING.get(token, token)
        closes = written in _CLOSING or (token in _CLITICS and index - 1 not in marked)
        opens = written in _OPENING
        if written == '"':
            opens = quoting = token == "``" or not quoting
            closes = not opens
        parts.append(written if opened or closes else f" {written}")
        length += len(parts[-1])
        starts.append((length - len(written), length))
        opened = opens
    text = "".join(parts)
    spans = spans_of(text)
    first, last = np.array([starts[index] for index in targets], np.int64).reshape(-1, 2).T
    overlapping = np.searchsorted(spans[:, 1], first, side="right")
    begun = np.searchsorted(spans[:, 0], last) - 1
    return text, np.minimum(overlapping, begun).clip(0).tolist()
