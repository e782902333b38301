"""Python functions that C calls back."""

from collections.abc import Callable

from sigmote._core.native import CData, ffi, lib


class Guard:
    """An exception, such as that of Ctrl-C, cannot pass through C. C sees SIGMOTE_PENDING instead,
    and the exception waits for `reraise`. The callbacks live as long as their guard."""

    def __init__(self) -> None:
        self._raised: BaseException | None = None
        self._callbacks: list[CData] = []

    def callback(self, kind: CData, function: Callable[..., int | None]) -> CData:
        error = None if kind.result.kind == "void" else lib.SIGMOTE_PENDING
        self._callbacks.append(ffi.callback(kind, function, error=error, onerror=self._remember))
        return self._callbacks[-1]

    def _remember(self, _type: object, error: BaseException, _traceback: object) -> None:
        self._raised = error

    def reraise(self) -> None:
        raised, self._raised = self._raised, None
        if raised is not None:
            raise raised
