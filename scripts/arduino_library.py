"""Pack the SDK as a library for the Arduino IDE and PlatformIO, which want one src/ folder.

Usage: python3 scripts/arduino_library.py [ZIP]   The default is dist/Sigmote.zip.
"""

import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# Each file or folder of the repository, and its place in the library.
PLACES = {
    "LICENSE": "LICENSE",
    "sdk/ports/arduino/library.properties": "library.properties",
    "sdk/ports/arduino/library.json": "library.json",
    "sdk/include/sigmote": "src/sigmote",
    "sdk/src": "src",
    "examples/lm35/arduino/LM35.ino": "examples/LM35/LM35.ino",
    "examples/lm35/esp_idf/partitions.csv": "examples/LM35/partitions.csv",
}
# Of each of these in sdk/, the library has the headers and the files at the top.
PARTS = ["ports/esp_idf", "ports/flash", "ports/lwip"]
PARTS += ["providers/callback", "providers/mbedtls", "providers/psa"]
for part in PARTS:
    PLACES[f"sdk/{part}/include"] = "src"
    for code in sorted((ROOT / "sdk" / part).glob("*.[ch]")):
        PLACES[f"sdk/{part}/{code.name}"] = f"src/{part}/{code.name}"
FRONT_DOOR = ("sdk/include/sigmote.h", "sdk/ports/arduino/Sigmote.h")


def pack(output: Path) -> None:
    output.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
        header = b"\n".join((ROOT / name).read_bytes() for name in FRONT_DOOR)
        archive.writestr("Sigmote/src/Sigmote.h", header)
        for name, place in PLACES.items():
            source = ROOT / name
            files = sorted(filter(Path.is_file, source.rglob("*"))) if source.is_dir() else [source]
            for file in files:
                archive.write(file, Path("Sigmote", place, file.relative_to(source)))


if __name__ == "__main__":
    if len(sys.argv) > 2 or not all(word.endswith(".zip") for word in sys.argv[1:]):
        sys.exit(__doc__)
    target = Path(sys.argv[1]) if sys.argv[1:] else ROOT / "dist/Sigmote.zip"
    pack(target)
    print(target)
