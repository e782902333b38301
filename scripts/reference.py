"""Write the C and Python references in docs/reference/ from the source.

Usage: reference.py [FOLDER]
"""

import ast
import re
import sys
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
HEADERS = ("sdk/include", "sdk/ports/*/include", "sdk/providers/*/include", "verify/include")
# What a program may import. The rest of the package serves the command line.
MODULES = (
    *("abi", "aes", "audit", "batch", "cbor", "chains", "delivery", "ecdsa", "errors", "ethereum"),
    *("hashes", "hpke", "ipfs", "keystore", "ledgers", "merkle", "outbox", "readings", "rlp"),
    *("rows", "session", "sp800_22"),
)
_NOTE = "Made by `scripts/reference.py`; change the source instead."
_COMMENT = r"/\*((?:(?!\*/).)*)\*/"
# The structs that a user fills in, by what follows "sigmote_".
_FILLED_IN = (
    r"\w+_(?:config|options|identity|invocation|port)|value|row|endpoint|grpc_connection|aead"
    "|stream|flash|clock|entropy|lock|wrapper|http_request|eth_tx|eth_query|eth_message"
    "|eth_authorization|payload|sawtooth_(?:tx|batch)|verify_item|device|eth_device"
)
_PROTOTYPE = r"(?:SIGMOTE_MUST_USE\n)?(?!typedef|static|extern)\w[\w *]*\bsigmote_\w+\([^;{}]*\);"


def _sentence(comment: str) -> str:
    """A comment's first paragraph, on one line."""
    first = re.split(r"\n\s*\*?\s*\n", comment.strip())[0]
    return " ".join(re.sub(r"\n\s*\* ", " ", first).split())


def _headers() -> list[Path]:
    """sigmote.h and what it includes, in its order, and then the rest."""
    door = ROOT / "sdk/include/sigmote.h"
    everyday = [door.parent / name for name in re.findall(r"#include <(.+)>", door.read_text())]
    others = [each for folder in HEADERS for each in sorted(ROOT.glob(f"{folder}/**/*.h"))]
    return list(dict.fromkeys([door, *everyday, *others]))


def _declarations(text: str) -> Iterator[str]:
    """The structs that a user fills in, and the functions, each with its comment."""
    struct = rf"typedef struct sigmote_(?:{_FILLED_IN}) \{{\n(?:(?: [^\n]*)?\n)+\}} \w+;\n"
    pattern = rf"^(?:{_COMMENT}\n)?(?:{struct}|(?:{_PROTOTYPE}[^\n]*\n)+)"
    return (each[0] for each in re.finditer(pattern, text, re.S | re.M))


def c_reference() -> Iterator[str]:
    yield f"# C reference\n\n{_NOTE} It shows the functions, and the structs that you fill in.\n"
    yield "The compiler warns if the status of a call marked `SIGMOTE_MUST_USE` is dropped. The\n"
    yield "[conventions](../development.md#conventions-of-the-sdk) hold throughout.\n"
    for path in _headers():
        text, place = path.read_text(), path.relative_to(ROOT)
        about = re.match(_COMMENT, text, re.S)
        yield f"\n## [{place.as_posix().partition('include/')[2]}](../../{place})\n"
        yield f"\n{_sentence(about[1] if about else '')}\n"
        if groups := list(_declarations(text)):
            yield "\n```c\n" + "\n".join(groups) + "```\n"


def _file(module: str) -> Path:
    path = ROOT / "src" / module.replace(".", "/")
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


def _definitions(tree: ast.Module) -> Iterator[ast.stmt]:
    """A module's own, and those that its `__all__` takes from elsewhere in the package."""
    exported: list[str] = []
    for node in tree.body:
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__":
            exported = ast.literal_eval(node.value)
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("sigmote."):
            names = {alias.name for alias in node.names}.intersection(exported)
            source = ast.parse(_file(str(node.module)).read_text()).body if names else []
            yield from (each for each in source if getattr(each, "name", "") in names)
        else:
            yield node


def _describe(node: ast.stmt, indent: str = "") -> Iterator[str]:
    if isinstance(node, ast.AnnAssign) and indent and not ast.unparse(node).startswith("_"):
        yield f"{indent}{ast.unparse(node.target)}: {ast.unparse(node.annotation)}\n"
    if not isinstance(node, ast.FunctionDef | ast.ClassDef):
        return
    if node.name.startswith("_") and node.name != "__init__":
        return
    about = ast.get_docstring(node)
    if isinstance(node, ast.ClassDef):
        yield f"{indent}class {node.name}\n"
    else:
        result = f" -> {ast.unparse(node.returns)}" if node.returns else ""
        marks = "".join(f"{indent}@{ast.unparse(each)}\n" for each in node.decorator_list)
        yield f"{marks}{indent}def {node.name}({ast.unparse(node.args)}){result}\n"
    yield from (f"{indent}    # {line}".rstrip() + "\n" for line in (about or "").splitlines())
    if isinstance(node, ast.ClassDef):
        for member in node.body:
            yield from _describe(member, indent + "    ")


def python_reference() -> Iterator[str]:
    yield f"# Python reference\n\n{_NOTE} Bad input raises `sigmote.errors.InputError`.\n"
    for name in MODULES:
        tree = ast.parse(_file(f"sigmote.{name}").read_text())
        parts = filter(None, ("".join(_describe(node)) for node in _definitions(tree)))
        yield f"\n## sigmote.{name}\n\n{ast.get_docstring(tree)}\n"
        yield "\n```text\n" + "\n".join(parts) + "```\n"


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "c.md").write_text("".join(c_reference()))
    (folder / "python.md").write_text("".join(python_reference()))


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else ROOT / "docs/reference")
