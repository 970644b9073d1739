"""Character references, such as &quot; and &#233;, that are left in text."""

import html
import re
from html.entities import html5

# Text that went through two programs is often escaped twice: &amp;quot;
_REFERENCE = re.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|\w{2,32};)")


def unescaped(text: str) -> str:
    """`text` with each complete reference as its character. Any other ampersand stays.

    >>> unescaped("&quot;caf&#233;&quot; R&D &copy=1")
    '"café" R&D &copy=1'
    """
    return _REFERENCE.sub(_character, text) if "&" in text else text


def _character(found: re.Match[str]) -> str:
    if found[1].startswith("#") or found[1] in html5:
        return html.unescape(f"&{found[1]}")
    return found[0].replace("&amp;", "&")
