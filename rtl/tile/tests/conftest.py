from dataclasses import replace

import pytest


@pytest.fixture
def edited(tmp_path_factory):
    """A design in which one of the files has `new` for each `old`."""

    def edit(design, name, old, new):
        [source] = (file for file in design.files if file.name == name)
        assert old in source.read_text()
        copy = tmp_path_factory.mktemp("edited") / name
        copy.write_text(source.read_text().replace(old, new))
        return replace(design, files=tuple(copy if x == source else x for x in design.files))

    return edit
