"""Writes the areas that `sigmote hw synth` gives into the virtual platform's presets.

Usage: scripts/platform_areas.py [CORE...]    The tile takes minutes.
"""

import re
import sys

from sigmote.hw import cores, synthesis
from sigmote.platform import sources

presets = sources() / "models/presets.toml"
for name in sys.argv[1:] or ("signer", "tile"):
    core = cores.find(name)
    found = synthesis.report(name, core.load(), core.units, "asic")
    lines = (
        f'area_kge = {found["kge"]}\narea_source = "synthesized: {name} in {found["library"]}"\n'
    )
    pattern = rf"(^\[{name}\]\n[^[]*?)area_kge.*\narea_source.*\n"
    text, count = re.subn(pattern, rf"\g<1>{lines}", presets.read_text(), flags=re.MULTILINE)
    if not count:
        sys.exit(f"{presets} has no area for {name}; name signer or tile")
    presets.write_text(text)
