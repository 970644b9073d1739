"""SubRip (.srt) and WebVTT (.vtt) subtitles. A file is a document."""

import html
import re
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.corpus.layouts.raw import joined
from udfs.reading.text import read_lines

_TIMING = re.compile(r"\d+:\d+[\d:.,]*\s*-+>\s*\d+:\d+")
_WORD_TIMING = re.compile(r"<\d+:[\d:.]+>")
_STYLING = re.compile(r"</?[A-Za-z\d][^<>]*>|\{(?:\\|[A-Za-z]:)[^{}]*\}|\{/?[ibuIBU]\}")
_BREAK = re.compile(r"<br\s*/?>|\\[Nh]", re.IGNORECASE)
_COMMENT = re.compile(r"NOTE(\s|$)|(STYLE|REGION)$")


def read(path: Path, settings: CorpusSettings) -> Iterator[str]:
    """The one document of the file at `path`. A hyphen at a line's end is a speaker breaking off."""
    yield joined(spoken_lines(path, settings), path, " ")


def spoken_lines(path: Path, settings: CorpusSettings) -> Iterator[str]:
    """The lines that are said, without styling."""
    rolling, last = False, ""
    for line in _cue_lines(path, settings):
        rolling = rolling or _WORD_TIMING.search(line) is not None
        text = html.unescape(_STYLING.sub("", _BREAK.sub(" ", line))).strip()
        if text and not (rolling and text == last):  # automatic captions repeat each line as it scrolls up
            last = text
            yield text


def _cue_lines(path: Path, settings: CorpusSettings) -> Iterator[str]:
    """The lines of the cues, without their numbers, names and times."""
    webvtt = started = False
    held = ""  # a line is given out only once the next one shows that it did not name a cue
    for filled, lines in groupby(map(str.strip, read_lines(path, settings.encoding)), key=bool):
        for place, line in enumerate(lines if filled else ()):
            if _TIMING.match(line):
                if started and not (place == 1 if webvtt else held.isdigit()):
                    yield held
                started, held = True, ""
            elif webvtt and place == 0 and _COMMENT.match(line):
                break
            else:
                if started:
                    yield held
                webvtt, held = webvtt or line.upper().startswith("WEBVTT"), line
    if started:
        yield held
    elif held and not webvtt:
        raise UserError(f"{path} has no subtitle times, such as 00:01:02,000 --> ... Give another --layout.")
