"""Text with tags, markup, numbers, broken words or a licence gives the words of the plain text."""

import json

import pytest

from conf.errors import UserError
from conf.schema import CorpusSettings
from udfs.corpus.layouts import layout_of, read_documents
from udfs.corpus.tokenizer import words_of

PLAIN = ["otters don't swim past the café", "the miller's wheel turns"]
PENN = (
    "Otters/NNS do/VBP n't/RB swim/VB *T*-1/-NONE- past/IN the/DT café/NN ./.\n"
    "-LRB-/-LRB- The/DT miller/NN 's/POS wheel/NN turns/VBZ -RRB-/-RRB-\n"
)
HEADER = """The Project Gutenberg eBook of Otters

Title: Otters

*** START OF THE PROJECT GUTENBERG EBOOK OTTERS, AND
OTHER TALES ***

"""
LICENCE = (
    "\n\nEnd of Project Gutenberg's Otters\n\n*** END OF THE PROJECT GUTENBERG EBOOK OTTERS ***\n"
    + ("Some terms of use.\n" * 30 + "More on Project Gutenberg-tm.\n") * 10
    + "Write to us to hear about new eBooks.\n\n"
)


def read(path, content, **options):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    settings = CorpusSettings(**options)
    found = (
        words_of(document.text) for document in read_documents(path, layout_of(path, settings), settings)
    )
    return [" ".join(words) for words in found if words]


def wiki_json(title, text):
    return (
        json.dumps({"id": "1", "url": "https://example.org/wiki?curid=1", "title": title, "text": text})
        + "\n"
    )


FORMS = {
    "penn": ("a", "auto", PENN),
    "penn with underscores": ("a", "lines", PENN.replace("/", "_")),
    "brown": (
        "a",
        "paragraphs",
        "\tOtters/nns don't/do* swim/vb\n\tpast/in the/at café/fw-nn ./.\n\n"
        "\tThe/at-hl miller's/nn$-hl wheel/nn-hl turns/vbz-hl ./.-hl",
    ),
    "tags in a column": ("a.csv", "auto", "text\n" + PENN),
    "entities": (
        "a",
        "auto",
        "&quot;Otters don&#x27;t&nbsp;swim past the caf&eacute;\nThe miller&amp;#39;s wheel turns",
    ),
    "leipzig": ("a", "lines", "17\tOtters don't swim past the café\n40\tThe miller's wheel turns"),
    "a numbered list": ("a", "lines", "1. Otters don't swim past the café\n2. The miller's wheel turns"),
    "hyphens": (
        "a",
        "paragraphs",
        "Ot-\nters don't swim past the ca\xad\nfé\n\nTHE MIL- \n LER'S wheel turns",
    ),
    "gutenberg": ("a", "paragraphs", HEADER + "\n\n".join(PLAIN) + LICENCE),
    "two gutenberg books": ("a", "paragraphs", "".join(HEADER + text + LICENCE for text in PLAIN)),
    "text after a licence": ("a", "lines", HEADER + PLAIN[0] + LICENCE + PLAIN[1]),
    "text before a header": ("a", "lines", PLAIN[0] + "\n" + HEADER + PLAIN[1] + LICENCE),
    "gutenberg in fields": (
        "a.jsonl",
        "auto",
        "\n".join(json.dumps({"text": HEADER + t + LICENCE}) for t in PLAIN),
    ),
    "gutenberg in html": (
        "a.htm",
        "paragraphs",
        f"<pre>{HEADER}</pre><p>{PLAIN[0]}<p>{PLAIN[1]}<pre>{LICENCE}</pre>",
    ),
    "wikiextractor": (
        "wiki_00",
        "auto",
        '<doc id="1" url="u" title="A &amp; B">\nA & B\n\nOtters don\'t swim <\npast the café<br>\n</doc>\n'
        '<doc id="2" url="u" title="C">\nThe miller\'s &lt;templatestyles src="a" /&gt;wheel turns\n</doc>',
    ),
    "wikiextractor's json": (
        "wiki_00",
        "auto",
        wiki_json("A", "A\n\nOtters don't swim\npast the café")
        + wiki_json("B", "")
        + wiki_json("C", PLAIN[1]),
    ),
    "bnc": (
        "a",
        "paragraphs",
        "<bncDoc><teiHeader>Rights</teiHeader><stext><u><s><w c5='NN2'>Otters </w>"
        "<w>do</w><w>n't </w><w>sw</w><w>im </w><mw><w>past </w><w>the </w></mw><w>café</w><c>.</c></s></u>"
        "<u><w>The </w><w>miller</w><w>'s </w><w>wheel </w><w>turns</w></u></stext></bncDoc>",
    ),
    "words with no spaces": (
        "a.xml",
        "auto",
        "<corpus><text><w>Otters</w><w>do</w><w>n't</w><w>swim</w><w>past</w><w>the</w><w>café</w></text>"
        "<text><w>The</w>\n<w>miller</w>\n<w>'s</w>\n<w>wheel</w>\n<w>turns</w></text></corpus>",
    ),
    "tei in its declared encoding": (
        "a.xml",
        "auto",
        """<?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE teiCorpus SYSTEM "tei.dtd">
        <teiCorpus xmlns="http://www.tei-c.org/ns/1.0"><teiHeader><title>All</title></teiHeader>
        <TEI><teiHeader>One</teiHeader><text><head><hi>O</hi>tters</head><p>don&rsquo;t<note>A note</note>
        <choice><sic>swum</sic><corr>swim</corr></choice> <![CDATA[past]]> the<!-- x --> café</p></text></TEI>
        <TEI><text><l>The mil<lb break="no"/>
        ler's</l><l>wheel<pb n="2"/> <fw>Page 2</fw>turns</l></text></TEI></teiCorpus>""".encode("latin-1"),
    ),
    "html": (
        "page",
        "paragraphs",
        "<!DOCTYPE html><html><head><title>Mill</title><style>p {}</style></head><body><nav>Home</nav>"
        "<h1><b>O</b>tters don't<br>swim past the caf&eacute;</h1><script>a < b</script>"
        "<P class=x>The miller's <a href='x'>wheel</a> turns<footer>Rights</footer>",
    ),
    "sentence marks": ("a", "lines", "".join(f"<s> {text} </s>\n" for text in PLAIN)),
    "loose sgml": ("a", "html", "".join(f"<DOC id=1><TEXT>{text} & </TEXT></DOC>\n" for text in PLAIN)),
}


@pytest.mark.parametrize("form", FORMS)
def test_only_the_words_are_read(tmp_path, form):
    name, layout, content = FORMS[form]
    assert read(tmp_path / name, content, layout=layout) == PLAIN


@pytest.mark.parametrize(
    "text",
    [
        "and/or\nTCP/IP",
        "iron_maiden new_york\nice_cream",
        "R&D at AT&T; x&copy=1 &notation;",
        "1990 was dry\n1991 was wet",
        "<unk> rose\n<Ann> said so",
        "<i>Otters</i> swim\nThey dive",
        "Project Gutenberg is a library.\nIt has books.",
        "{a set} of words\n[and] more",
    ],
)
def test_plain_text_that_resembles_annotation_is_left_alone(tmp_path, text):
    assert read(tmp_path / "a.txt", text) == [" ".join(words_of(line)) for line in text.split("\n")]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("a well-\nmade, well-made riv-\ner boat on a river", "a well made well made river boat on a river"),
        ("a mill-\npond by a mill and a pond", "a mill pond by a mill and a pond"),
        ("on-\nto it, on to it, onto it", "onto it on to it onto it"),
        ("pre-\nand post-war", "pre and post war"),
        ("Anglo-\nSaxon 1914-\n18 so--\nthen", "anglo saxon 1914 18 so then"),
        (
            "tea-time, tea-\ntime and spring-\ncleaning in spring",
            "tea time tea time and spring cleaning in spring",
        ),
    ],
)
def test_a_compound_keeps_its_hyphen_at_a_line_s_end(tmp_path, text, words):
    assert read(tmp_path / "a.txt", text, layout="files") == [words]


def test_an_entity_never_brings_in_another_file(tmp_path):
    (tmp_path / "other").write_text("elsewhere")
    content = f'<!DOCTYPE a [<!ENTITY own "swim"><!ENTITY far SYSTEM "{tmp_path}/other">]><a>Otters &own;</a>'
    assert read(tmp_path / "a.xml", content) == ["otters swim"]
    with pytest.raises(UserError, match="far"):
        read(tmp_path / "a.xml", content.replace("&own;", "&far;"))
