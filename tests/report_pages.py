"""Reading a report as its user would."""

import html
import re
from contextlib import nullcontext
from unittest.mock import patch

from pipeline.report import page, simulations
from tests.made_up_runs import write_report


def text_of(folder, about, drawn=False):
    """The words of a run's page. Its figures take most of the time, so they are `drawn` only on request."""
    with nullcontext() if drawn else patch.object(page, "save", return_value=b""):
        write_report(folder, about)
    text = _words((folder / "report.html").read_text(encoding="utf-8"))
    assert not re.search(r"\bnan\b|\bNone\b(?! of)|<NA>", text)
    return text


def finding_of(folder):
    """The finding of a page that has been written."""
    source = (folder / "report.html").read_text(encoding="utf-8")
    return _words(re.search(r'<div id="finding">(.*?)</div>', source, re.S)[1])


def picture_of(folder, about, name):
    blocks = (block for section in simulations.page(folder, about).sections for block in section.blocks)
    return next(block for block in blocks if isinstance(block, page.Picture) and block.name == name)


def _words(source):
    source = re.sub(r"<(style|script)>.*?</\1>|</?code>", "", source, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", source)).split())
