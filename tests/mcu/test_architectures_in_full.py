"""The curves' slower vector tests, on each architecture of conftest.py."""

import pytest

from curves.test_backends import curve, test_extreme_scalars  # noqa: F401
from curves.test_vectors import (  # noqa: F401
    points,
    signatures,
    test_nist_ecdh,
    test_nist_verification,
    test_secp256k1_arithmetic,
    test_secp256k1_encodings,
    test_secp256k1_extra_entropy,
    test_secp256k1_signatures,
)

pytestmark = pytest.mark.long
