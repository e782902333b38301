"""The device's TLS tests again, on an Mbed TLS that someone else configured, as a platform's is."""

from pathlib import Path

import pytest

from net.test_tls import (  # noqa: F401
    ca,
    device,
    node,
    test_a_bad_certificate_is_refused_by_its_cause,
    test_a_chain_through_an_intermediate,
    test_a_long_exchange_and_a_resumed_one,
    test_a_pinned_rsa_certificate_under_another_name,
    test_a_port_that_speaks_plain_http,
    test_a_session_does_not_get_round_the_checks,
    test_a_session_survives_the_loss_of_ram,
    test_a_stalling_wire,
    test_alpn_must_be_agreed,
    test_an_authority_is_known_by_its_key_not_its_name,
    test_client_certificates,
    test_dates_go_by_the_port_clock_to_the_second,
)
from sigmote._core import conda, toolchain

pytestmark = pytest.mark.system


@pytest.fixture(scope="module", params=["3.6.3.1", "4.1.0"])
def tls_client(request, root):
    def install(folder):
        conda.install(folder, f"mbedtls =={request.param}")

    prefix = toolchain.cached(f"mbedtls-conda-{request.param}", install)
    source, folder = Path(__file__).with_name("platform_tls"), root / "build/platform_tls"
    toolchain.run(["cmake", "-GNinja", "-S", source, "-B", folder, f"-DPREFIX={prefix}"])
    toolchain.run(["cmake", "--build", folder, "--parallel", "2"])
    return folder / "tls_client"


@pytest.fixture
def client(device):  # noqa: F811
    return device


def test_a_key_handle_is_refused_and_not_ignored(client, request, tmp_path):
    (tmp_path / "secret").write_bytes(bytes(31) + b"\1")
    certificate = request.getfixturevalue("node").path
    report = client("https://127.0.0.1:1", certificate=certificate, secret="secret")
    assert (report["status"], report["sent"]) == ("unsupported", 0)
