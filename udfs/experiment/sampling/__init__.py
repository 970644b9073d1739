"""Choosing the words of pseudo-words, and what each condition keeps of them.

`source.py` is the place to start reading. docs/method.md and docs/factors.md describe the method.
"""

from udfs.experiment.sampling.homonyms import MIN_TOKENS
from udfs.experiment.sampling.source import PairSource
from udfs.experiment.sampling.tables import MEANINGS, PAIRS

__all__ = ["MEANINGS", "MIN_TOKENS", "PAIRS", "PairSource"]
