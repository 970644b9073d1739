"""The hard, interest, line and serve data, which have no fixed split."""

import html
import re

from conf.schema import SenseSettings
from udfs.datasets.download import contents
from udfs.datasets.joining import join
from udfs.datasets.labels import Label, SenseData

WORDS = ("hard", "interest", "line", "serve")

# The files are not quite XML: they have bare ampersands and brackets.
_INSTANCE = re.compile(r'senseid="([^"]*)".*?<context>(.*?)<head>(.*?)</context>', re.DOTALL)
_TOKEN = re.compile(r"<wf [^>]*>([^<]+)</wf>")


def load(settings: SenseSettings) -> SenseData:
    """The data set, in the folds that `settings` ask for."""
    texts: list[str] = []
    labels = []
    for word in WORDS:
        markup = (contents("senseval") / f"{word}.pos").read_text(encoding="latin-1")
        for sense, before, rest in _INSTANCE.findall(markup):
            tokens = _tokens(before)
            text, (position,) = join(tokens + _tokens(rest), [len(tokens)])
            labels.append(Label(word, len(texts), position, sense))
            texts.append(text)
    return SenseData.in_folds(texts, labels, settings)


def _tokens(markup: str) -> list[str]:
    return [html.unescape(token) for token in _TOKEN.findall(markup)]
