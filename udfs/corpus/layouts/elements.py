"""What the elements of XML and HTML mean for the text inside them."""

from collections import Counter
from collections.abc import Mapping

from udfs.corpus.layouts.raw import Tags
from udfs.corpus.layouts.tagged import rejoined


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


# Names are in lower case. An element that is not listed here stands for a space.
INLINE = _names(  # may lie inside a word
    "a abbr add b big c choice cite code corr em emph ex expan font foreign hi i ins mark name orig pb pc "
    "persname placename ref reg rs seg sic small span strong sub sup supplied tt unclear"
)
_WORDS = _names("w wf tok")
_PARAGRAPHS = _names(
    "ab article blockquote body dd div dt h1 h2 h3 h4 h5 h6 head item lg li p para pre section sp td text th"
)
_DOCUMENTS = _names("bncdoc doc document html tei tei.2")
_NOT_TEXT = _names("header meta metadata teiheader")
_NOT_TEXT_IN_HTML = _NOT_TEXT | _names("footer head nav noscript script style svg template title")
_NOT_TEXT_IN_TEI = _NOT_TEXT | _names("del desc facsimile figdesc fw note rdg speaker standoff")
_PASSED_OVER_IN_A_CHOICE = _names("abbr orig sic")  # TEI gives the editor's reading beside these
_TAG_ATTRIBUTES = ("c5", "c7", "upos", "pos", "xpos", "tag", "type")


class Paragraphs:
    """Collects a file's text as lxml's parser reports its elements. lxml calls this a parser target.

    Args:
        html: whether the file is HTML, where <head> is the header. In XML it is a heading.
        by_sentence: whether a sentence, <s>, counts as a paragraph.

    Attributes:
        finished: the paragraphs so far, each after the number of its document. The caller may empty it.
        tags: the words' parts of speech so far. The caller may empty it too.
    """

    def __init__(self, html: bool, by_sentence: bool) -> None:
        self.finished: list[tuple[int, str]] = []
        self.tags: Tags = Counter()
        self._not_text = _NOT_TEXT_IN_HTML if html else _NOT_TEXT
        self._inline = INLINE | {"u", "s"} if html else INLINE
        self._paragraphs = _PARAGRAPHS | {"s"} if by_sentence else _PARAGRAPHS
        if not html:
            self._paragraphs |= {"u"}  # an utterance
        self._open: list[str] = []  # the elements that have started and not ended
        self._hidden = 0  # how many of them are, or lie in, one that is not text
        self._document = 0
        self._pieces: list[str] = []  # of the current paragraph
        self._word: tuple[int, str] | None = None  # the open word's first piece, and its tag
        self._has_words = False
        self._words_hold_spaces = False  # as in the BNC, where "gon" and "na " are one written word

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        """An element starts."""
        name = tag.rpartition("}")[2].lower()
        passed_over = name in _PASSED_OVER_IN_A_CHOICE and self._open[-1:] == ["choice"]
        self._open.append(name)
        if name in ("tei", "tei.2", "teiheader"):
            self._not_text = _NOT_TEXT_IN_TEI
        if self._hidden or passed_over or name in self._not_text:
            self._hidden += 1
        elif name in _WORDS:
            given = [attributes[key] for key in _TAG_ATTRIBUTES if key in attributes]
            self._word = len(self._pieces), given[0] if given else ""
        elif attributes.get("break") == "no":
            self._pieces.append("\xad\n")  # a soft hyphen, for a line that ends inside a word
        else:
            self._edge(name)

    def end(self, tag: str) -> None:
        """The latest open element ends."""
        name = self._open.pop()
        if self._hidden:
            self._hidden -= 1
        elif name in _WORDS:
            self._end_word()
        else:
            self._edge(name)

    def data(self, text: str) -> None:
        """Text comes."""
        if not self._hidden:
            self._pieces.append(text)

    def close(self) -> None:
        """The paragraph, or the whole file, ends."""
        text = "".join(self._pieces).strip()
        if text:
            self.finished.append((self._document, rejoined(text) if self._has_words else text))
        self._pieces, self._word, self._has_words = [], None, False

    def _edge(self, name: str) -> None:
        if name in _DOCUMENTS or (name == "text" and self._lists_texts()):
            self.close()
            self._document += 1
        elif name in self._paragraphs:
            self.close()
        elif name in ("br", "lb", "l"):
            self._pieces.append("\n")
        elif name not in self._inline:
            self._pieces.append(" ")

    def _lists_texts(self) -> bool:
        """Whether <text> is the file's own name for a document, and not a part of one."""
        return _DOCUMENTS.isdisjoint(self._open)

    def _end_word(self) -> None:
        if self._word is None:
            return
        first, tag = self._word
        form = "".join(self._pieces[first:])
        if tag:
            self.tags[form.strip(), tag] += 1
        if form.endswith(" "):
            self._words_hold_spaces = True
        if not self._words_hold_spaces:
            self._pieces.append(" ")
        self._word, self._has_words = None, True
