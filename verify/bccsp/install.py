"""Puts this package into Fabric's source, so that its peer validates blocks sooner.

Example: python3 verify/bccsp/install.py ~/fabric
"""

import argparse
import re
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
HOME = "internal/sigmote"
LIBRARIES = ("build/release/verify/libsigmote_verify.a", "build/release/sdk/libsigmote.a")
IMPORT = f'import sigmote "github.com/hyperledger/fabric/{HOME}/verify/bccsp"'

# For each file, a pattern that it must hold, and what takes its place.
EDITS = {
    "msp/identities.go": (
        r"id\.msp\.bccsp\.Verify\(",
        "sigmote.VerifyFor[bccsp.Key, bccsp.SignerOpts](id.cert, id.msp.bccsp, ",
    ),
    "core/committer/txvalidator/v20/validator.go": (
        r"\tresults := make\(chan \*blockValidationResult\)",
        r"\tdefer sigmote.Ahead(block.Data.Data)()\n\g<0>",
    ),
    "msp/mspimpl.go": (r"cert\.Verify\(opts\)", "sigmote.Chains(cert, opts)"),
    "msp/cache/cache.go": (r"(CacheSize +=) 100\b", r"\1 16384"),
    # Any client chooses an identity's size, so a larger cache must bound it.
    "msp/cache/second_chance.go": (
        r"func \(cache \*secondChanceCache\) add\(key .*",
        r"\g<0>\n\tif len(key) > 4096 {\n\t\treturn\n\t}",
    ),
}


class Unfit(Exception):
    pass


def edited(path: Path, pattern: str, replacement: str) -> str:
    if not path.is_file():
        raise Unfit(f"there is no {path}; name the top folder of Fabric's source")
    text, count = re.subn(pattern, replacement, path.read_text(encoding="utf-8"))
    if not count:
        raise Unfit(f"{path} is not as in Fabric 2.1 to 3.1; name an unchanged copy of its source")
    if "sigmote." not in replacement:
        return text
    return re.sub(r"(?m)^package \w+$", rf"\g<0>\n\n{IMPORT}", text, count=1)


def install(source: Path) -> None:
    """Nothing is written unless every edit fits."""
    if (source / HOME).exists():
        raise Unfit(f"{source} has the package already; to update it, name an unchanged copy")
    texts = {source / name: edited(source / name, *edit) for name, edit in EDITS.items()}
    if not all((ROOT / library).is_file() for library in LIBRARIES):
        raise Unfit("the library is not built; build the target sigmote_verify in build/release")
    # In their own layout, where the package's cgo flags look for them.
    patterns = ("verify/bccsp/*.go", "verify/include/**/*.h", "sdk/include/**/*.h", *LIBRARIES)
    for path in (path for pattern in patterns for path in ROOT.glob(pattern)):
        copy = source / HOME / path.relative_to(ROOT)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
    for path, text in texts.items():
        path.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the top folder of Fabric's source")
    try:
        install(parser.parse_args().source)
    except (Unfit, OSError) as error:
        parser.error(str(error))
    print(f"Changed {', '.join(EDITS)}. Now build the peer as usual, with cgo on.")
