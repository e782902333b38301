"""Writes src/sigmote/settings/flags.json, the settings of all commands and what each takes, and
src/sigmote/cli/summaries.json, what --help says of each command."""

import json

from sigmote import cli
from sigmote.cli import manual
from sigmote.settings import known

if __name__ == "__main__":
    commands = (
        f"{json.dumps(command)}: {{"
        + ",".join(f"\n {json.dumps(name)}: {json.dumps(flags[name])}" for name in sorted(flags))
        + "}"
        for command, flags in sorted(cli.describe().items())
    )
    known.INDEX.write_text("{" + ",\n".join(commands) + "}\n")
    summaries = {name: manual.summary(cli.load(name)) for name in cli.COMMANDS}
    manual.SUMMARIES.write_text(json.dumps(summaries, indent=0) + "\n")
