"""A limit on JSON's depth, which the standard parser lacks."""

import re

_TOKENS = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([][{}])', re.DOTALL)


def json_depth(text: str) -> int:
    """How deep the brackets go. Check it first: `json.loads` recurses until the stack ends."""
    depth = deepest = 0
    for bracket in _TOKENS.findall(text):
        depth += (bracket in ("[", "{")) - (bracket in ("]", "}"))
        deepest = max(deepest, depth)
    return deepest
