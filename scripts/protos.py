"""Write the Python classes for each .proto file of the package.

Usage: protos.py [FOLDER]
"""

import subprocess
import sys
from pathlib import Path

SOURCES = Path(__file__).resolve().parent.parent / "src"

if __name__ == "__main__":
    folder = sys.argv[1] if sys.argv[1:] else SOURCES
    protoc = [sys.executable, "-m", "grpc_tools.protoc", f"-I{SOURCES}", f"--python_out={folder}"]
    subprocess.run([*protoc, *map(str, sorted(SOURCES.rglob("*.proto")))], check=True)
