"""Opens what an audit compares with the ledger. An export is told by its first line."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from io import FileIO
from pathlib import Path
from typing import IO

from sigmote.audit import exported
from sigmote.session.call import Call, Source, open_file, reading_options


@contextmanager
def opened(call: Call, source: Source) -> Iterator[Source]:
    """The `Path` of an export, and anything else as `Call.rows` gives it."""
    with ExitStack() as stack:
        is_path = isinstance(source, str | os.PathLike)
        file, head = _begin(stack, os.fspath(source)) if is_path else (None, b"")
        if file is None:
            yield stack.enter_context(call.rows(source))
        elif exported.START.match(head):
            is_named = str(source) != "-" and file.seekable()
            yield Path(source) if is_named else _copy(stack, file, head)
        elif file.seekable():
            file.seek(max(file.tell() - len(head), 0))
            yield stack.enter_context(call.rows(source))
        else:
            options, begun = reading_options(call.flags), (file.fileno(), head)
            yield stack.enter_context(open_file(source, options, call.listener, begun=begun))


def _begin(stack: ExitStack, name: str) -> tuple[IO[bytes] | None, bytes]:
    try:
        file = stack.enter_context(FileIO(os.dup(0) if name == "-" else name))
        head = b""
        while (
            b"\n" not in head and len(head) < exported.MAX_HEADING and (more := file.read(1 << 16))
        ):
            head += more
    except OSError:
        return None, b""  # The reader of files says why.
    return file, head


def _copy(stack: ExitStack, file: IO[bytes], head: bytes) -> Path:
    path = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "piped.csv"
    with path.open("wb") as out:
        out.write(head)
        shutil.copyfileobj(file, out)
    return path
