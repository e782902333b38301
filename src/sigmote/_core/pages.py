"""HTML from the package's templates. Every value is escaped, so a user's text stays text."""

import re
from collections.abc import Iterator
from pathlib import Path

_REORDERS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def _shown(value: object) -> object:
    """A mark that reverses the direction of writing would show "KO" as "OK"."""
    if type(value) is str:
        return _REORDERS.sub(lambda mark: ascii(mark[0])[1:-1], value)
    return "" if value is None else value


def render(template: str, **values: object) -> Iterator[str]:
    """The page, piece by piece. `template` is its path within the package."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["grouped"] = "{:,}".format
    return environment.get_template(template).generate(values)
