"""Writes src/sigmote/cli/flags.json, by which a command knows the settings of all the others."""

import json

from sigmote import cli
from sigmote.cli import known

if __name__ == "__main__":
    index = {name: known.describe(cli.load(name)) for name in cli.COMMANDS}
    known.INDEX.write_text(json.dumps(index, indent=1, sort_keys=True) + "\n")
