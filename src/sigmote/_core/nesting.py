"""A limit on JSON's depth, which the standard parser lacks."""

import json
import re
from typing import Any

_TOKENS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([][{}])', re.DOTALL)


def json_depth(text: str) -> int:
    """How deep the brackets go. Check it first: `json.loads` recurses until the stack ends."""
    depth = deepest = 0
    for bracket in _TOKENS.findall(text):
        depth += (bracket in ("[", "{")) - (bracket in ("]", "}"))
        deepest = max(deepest, depth)
    return deepest


def loads(text: str, depth: int) -> Any:
    """As `json.loads`. What nests deeper than `depth` is a ValueError too."""
    if json_depth(text) > depth:
        raise ValueError(f"it nests over {depth} deep")
    return json.loads(text)
