"""Build checker/ into the page that checks a proof. Usage: python scripts/checker.py

It needs clang and lld. The page is committed, so that installing the package needs neither.
"""

import base64
import hashlib
import subprocess
import tempfile
from pathlib import Path

import jinja2

ROOT = Path(__file__).resolve().parent.parent
PAGE = ROOT / "src/sigmote/proof/checker.html"
SCRIPTS = ("sdk", "ledgers", "times", "check", "plot", "page")
SOURCES = ("checker/*.c", "sdk/src/base/*.c", "sdk/src/crypto/**/*.c", "sdk/src/codec/*.c")
EXPORTS = (
    *("__heap_base", "sigmote_sha256", "sigmote_sha512", "sigmote_keccak256", "checker_recover"),
    *("checker_verify_secp256k1", "checker_verify_p256", "checker_unseal", "checker_rows"),
)


def compiled() -> bytes:
    sources = sorted(str(path.relative_to(ROOT)) for each in SOURCES for path in ROOT.glob(each))
    with tempfile.TemporaryDirectory() as folder:
        (imports := Path(folder, "imports")).write_text("page_row\npage_cell\n")
        command = [
            *("clang", "--target=wasm32", "-std=c11", "-Os", "-flto", "-mbulk-memory", "-nostdlib"),
            *("-DSIGMOTE_PROFILE=balanced", "-Ichecker/include", "-Isdk/include", "-Isdk/src"),
            f"-Wl,--no-entry,--strip-all,--stack-first,--allow-undefined-file={imports}",
            *(f"-Wl,--export={name}" for name in EXPORTS),
            *(*sources, "sdk/src/client/sealed.c", "-o", f"{folder}/sdk.wasm"),
        ]
        subprocess.run(command, cwd=ROOT, check=True)
        return Path(folder, "sdk.wasm").read_bytes()


def page(sdk: bytes) -> str:
    parts = ((ROOT / f"checker/{name}.js").read_text("utf-8") for name in SCRIPTS)
    script = "\n".join(['"use strict";', *parts])
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    text: str = jinja2.Template((ROOT / "checker/page.html").read_text("utf-8")).render(
        style=(ROOT / "src/sigmote/audit/report/style.css").read_text("utf-8"),
        sdk=base64.b64encode(sdk).decode(),
        script=script,
        script_hash=f"sha256-{digest}",
    )
    return text


if __name__ == "__main__":
    PAGE.write_text(page(compiled()) + "\n", "utf-8")
