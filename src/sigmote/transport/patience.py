"""Waiting for a server that limits its callers' rate."""

import logging
import time

BUDGET_S = 90
_FIRST_S = 0.5
_LONGEST_S = 16

_log = logging.getLogger(__name__)


class Patience:
    """For one request, which waits `BUDGET_S` at most."""

    def __init__(self) -> None:
        self._left: float = BUDGET_S
        self._pause = _FIRST_S

    def wait(self, server: str, asked_s: float = 0) -> bool:
        """For as long as the server asked, and longer each time. False if that is too long."""
        pause = max(asked_s, self._pause)
        if pause > self._left:
            return False
        _log.warning("%s limits the rate of requests. Waiting %.3g s.", server, pause)
        time.sleep(pause)
        self._left -= pause
        self._pause = min(2 * self._pause, _LONGEST_S)
        return True
