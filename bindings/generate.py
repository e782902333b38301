"""Write the C source of `sigmote._sdk`, with declarations taken from the SDK's own headers.

Usage: generate.py OUTPUT COMPILER INCLUDE_FOLDER...
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cffi

# cffi knows these types already and cannot parse the system's own headers.
STANDARD_HEADERS = ("stdbool.h", "stddef.h", "stdint.h")
INTEGER_MACRO = re.compile(r"^#define (SIGMOTE_\w+) \(?-?\d.*$", re.MULTILINE)


def declarations(includes: str, compiler: str, folders: list[Path]) -> str:
    with tempfile.TemporaryDirectory() as blank:
        for name in STANDARD_HEADERS:
            Path(blank, name).touch()
        command = [compiler, "-E", "-P", "-dD", "-nostdinc", f"-I{blank}", "-xc", "-"]
        command += ["-DSIGMOTE_MUST_USE=", *(f"-I{folder}" for folder in folders)]
        text = subprocess.check_output(command, input=includes, text=True)
    code = [line for line in text.splitlines() if not line.startswith("#")]
    return "\n".join([f"#define {name} ..." for name in INTEGER_MACRO.findall(text)] + code)


def main(output: str, compiler: str, *include_folders: str) -> None:
    folders = [Path(folder) for folder in include_folders]
    includes = "".join(
        f"#include <{header.relative_to(folder).as_posix()}>\n"
        for folder in folders
        for header in sorted(folder.rglob("*.h"))
    )
    builder = cffi.FFI()
    builder.cdef(declarations(includes, compiler, folders))
    builder.set_source("sigmote._sdk", includes, compiler_verbose=False)
    builder.emit_c_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
