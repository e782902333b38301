"""`fabric`: a real network of two organisations, for the whole session. Mark its tests `system`.
A test that stops one of its processes starts it again.

With FABRIC_PROGRAMS, every Fabric test runs the programs in that folder, and with
FABRIC_CONSENSUS=bft it has four orderers.
"""

import os
from pathlib import Path

import pytest

from sigmote import chains

PROGRAMS = Path(named).absolute() if (named := os.environ.get("FABRIC_PROGRAMS")) else None
CONSENSUS = os.environ.get("FABRIC_CONSENSUS") or None


def start(**options):
    return chains.start("fabric", **{"programs": PROGRAMS, "consensus": CONSENSUS} | options)


@pytest.fixture(scope="session")
def fabric():
    with start() as chain:
        yield chain
