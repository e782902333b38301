"""A proof within the page that checks it. `scripts/checker.py` builds that from checker/."""

import base64
import re
from importlib.resources import files

START = re.compile(rb'(?s:.{0,200})<meta name="generator" content="sigmote proof page')
"""How such a page begins."""

_PLACE = b"<!-- The proof goes here. -->"
EMPTY = re.compile(START.pattern + b"(?s:.*?)" + _PLACE)
_ELEMENT = re.compile(rb'<script id="proof" type="application/gzip">([A-Za-z0-9+/=\s]+)</script>')


def empty() -> bytes:
    """The checker alone, onto which a reader drops a proof."""
    return files("sigmote.proof").joinpath("checker.html").read_bytes()


def around(proof: bytes) -> bytes:
    element = b'<script id="proof" type="application/gzip">%s</script>' % base64.b64encode(proof)
    return empty().replace(_PLACE, element)


def within(page: bytes) -> bytes | None:
    """The proof, if the page has just one."""
    found = _ELEMENT.findall(page)
    return base64.b64decode(found[0]) if len(found) == 1 else None


def is_ours(page: bytes) -> bool:
    """Whether all around the proof is this version's checker."""
    return _ELEMENT.sub(_PLACE, page).replace(b"\r\n", b"\n") == empty()
