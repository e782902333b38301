"""Run clang-tidy on the given C files, skipping those that passed and have not changed since.

Usage: tidy.py FILE...   after `make build/test`, whose compile commands it uses.
"""

import hashlib
import json
import os
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

BUILD = Path("build/test")
PASSED = Path("build/tidy")
# For files outside that build: fuzz targets and benchmarks.
DEFAULT_FLAGS = ["-Isdk/include", "-Isdk/src", "-Isdk/tests", "-Ibench"]
DEFAULT_FLAGS += [f"-I{folder}" for folder in Path("sdk/providers").glob("*/include")]
# And the firmware, against Debian's lwIP.
DEFAULT_FLAGS += ["-Ifirmware", "-Isdk/ports/lwip/include", "-isystem/usr/include/lwip"]
DEFAULT_FLAGS += ["-Isdk/ports/posix/include", "-Iverify/include", "-Iverify/src"]
DEFAULT_FLAGS += ["-Iplatform/guest/include", "-Iplatform/include", "-Iplatform/rv32/include"]
DEFAULT_FLAGS += ["-Iplatform/soc/include"]
DEFAULT_FLAGS += [f"-I{folder}" for folder in Path("bindings").glob("*/include")]
DEFAULT_FLAGS += [f"-isystem{sysconfig.get_path('include')}"]


def flags_by_file() -> dict[Path, list[str]]:
    entries = json.loads((BUILD / "compile_commands.json").read_text())
    found = {}
    for entry in entries:
        words = shlex.split(entry["command"].replace("-isystem ", "-isystem"))
        found[Path(entry["file"])] = [w for w in words if w.startswith(("-I", "-D", "-isystem"))]
    return found


def check(file: str, flags: list[str]) -> bool:
    flags = ["-std=gnu11", *flags]
    expanded = subprocess.run(["cc", "-E", "-C", *flags, file], capture_output=True).stdout
    stamp = PASSED / hashlib.sha256(expanded + Path(".clang-tidy").read_bytes()).hexdigest()
    if stamp.exists():
        return True
    result = subprocess.run(
        ["clang-tidy", "--quiet", file, "--", *flags], capture_output=True, text=True
    )
    if result.returncode != 0:
        print(result.stdout or result.stderr)
        return False
    stamp.touch()
    return True


def main(files: list[str]) -> int:
    PASSED.mkdir(parents=True, exist_ok=True)
    known = flags_by_file()
    flags = [known.get(Path(file).resolve(), DEFAULT_FLAGS) for file in files]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(check, files, flags))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
