"""From a part-of-speech tag to a word class. The Penn, Brown, CLAWS (C5, C7) and Universal sets are known.

No tag stands for one class in one of those sets and for another class in another, so one table serves all.
"""

import re
from functools import lru_cache

_CLASSES = {
    "name": re.compile(r"NNPS?|NP(S|[0-2]|[DM][12])?|PROPN"),
    "noun": re.compile(r"NN(S|[0-2]|[ABLOTU][12]?)?|NRS?|ND1|NOUN|SUBST"),
    "verb": re.compile(r"V[BDHV]([0BDGIMNPRZ]|D[RZ]|[GN]K)?|BE(DZ?|[GMNRZ])?|DO[DZ]?|HV[DGNZ]?|VERB"),
    "adjective": re.compile(r"JJ[RST]?|JK|AJ[0CS]|ADJ"),
    "adverb": re.compile(r"RB[RST]?|RN|QLP?|AV0|R[ALT]|R[GR][RT]?|REX|ADV"),
}
# The main tag comes first. Brown adds "$" and "-TL" to it, and CLAWS a second guess, as in "NN1-VVB".
_MAIN_TAG = re.compile(r"[A-Z0-9]*")


@lru_cache(maxsize=4096)
def class_of(tag: str) -> str:
    """The class of `tag`: "noun", "verb", "adjective", "adverb", "name" (a proper noun) or "other".

    >>> [class_of(tag) for tag in ("NNS", "np$-tl", "VVZ", "ADJ", "DT")]
    ['noun', 'name', 'verb', 'adjective', 'other']
    """
    main = _MAIN_TAG.findall(tag.upper())[0]
    for name, pattern in _CLASSES.items():
        if pattern.fullmatch(main):
            return name
    return "other"
