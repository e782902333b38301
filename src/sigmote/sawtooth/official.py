"""The official Python SDK. Its generated code needs protobuf's pure-Python mode, so it is kept in
the cache, and only processes of their own load it."""

import asyncio
import functools
import inspect
import os
import sys
import sysconfig
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sigmote._core import toolchain

VERSION = "1.2.5"
# All that we load of it; cffi is sigmote's own. The SDK leaves CBOR to its users.
_PACKAGES = {
    "sawtooth-sdk": VERSION,
    "protobuf": "7.37.1",
    "pyzmq": "27.3.0",
    "secp256k1": "0.14.0",
    "cbor2": "6.3.0",
}


def install() -> Path:
    def build(folder: Path) -> None:
        toolchain.install_packages(folder, _PACKAGES)

    versions = "-".join(_PACKAGES.values())
    return toolchain.cached(f"sawtooth-sdk-{versions}-{sysconfig.get_config_var('SOABI')}", build)


def activate(protobuf: str = "python") -> None:
    """Make `sawtooth_sdk` importable. Call it before anything has imported protobuf."""
    os.environ["PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION"] = protobuf
    sys.path.insert(0, str(install()))


def transaction_processor(endpoint: str) -> Any:
    """The SDK's `TransactionProcessor`, with the three parts of asyncio that Python dropped."""
    activate()
    vars(asyncio).setdefault("coroutine", _coroutine)
    from sawtooth_sdk.messaging import stream
    from sawtooth_sdk.processor.core import TransactionProcessor

    dropped = {
        "Queue": lambda loop: asyncio.Queue(),
        "Task": types.SimpleNamespace(all_tasks=asyncio.all_tasks),
    }
    stream.asyncio = types.SimpleNamespace(**vars(asyncio) | dropped)
    return TransactionProcessor(endpoint)


def _coroutine(function: Callable[..., Any]) -> Callable[..., Any]:
    start: Callable[..., Any] = types.coroutine(function)

    @functools.wraps(function)
    async def run(*arguments: Any) -> Any:
        result = start(*arguments)
        return await result if inspect.isawaitable(result) else result

    return run
