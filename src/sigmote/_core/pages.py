"""HTML from the package's templates. Every value is escaped, so a user's text stays text."""

from collections.abc import Iterator
from pathlib import Path


def render(template: str, **values: object) -> Iterator[str]:
    """The page, piece by piece. `template` is its path within the package."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parents[1]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: "" if value is None else value,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["grouped"] = "{:,}".format
    return environment.get_template(template).generate(values)
