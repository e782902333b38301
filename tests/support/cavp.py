"""NIST's response files, and the Keccak team's known-answer files, which share their form."""


def records(path):
    """Each run of "Name = value" lines as a dict, with the [bracketed] parameters above it."""
    section, record = {}, {}
    for line in [*path.read_text().splitlines(), ""]:
        name, _, value = (part.strip() for part in line.strip("[] ").partition("="))
        if line.startswith("["):
            section[name] = value
        elif name and not line.startswith("#"):
            record[name] = value
        elif record:
            yield section | record
            record = {}
