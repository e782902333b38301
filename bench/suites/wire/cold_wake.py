"""examples/logger over TLS 1.3: its first wake, and one with a session and a nonce in flash."""

import datetime
import ipaddress
import json
import ssl
import subprocess
import tempfile
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import builds
from deployment import deploy
from harness import Row
from sigmote.chains import Chain
from sigmote.errors import SigmoteError
from suites.wire.tap import tap


def _server_context(certificate: Path) -> ssl.SSLContext:
    """With one self-signed P-256 certificate. A public chain adds some 3 KB to a full handshake."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "node")])
    day, pem = datetime.timedelta(days=1), serialization.Encoding.PEM
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate.write_bytes(
        builder.add_extension(hosts, False).sign(key, hashes.SHA256()).public_bytes(pem)
    )
    key_file = certificate.with_suffix(".key")
    key_file.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key_file)
    return context


def rows(chain: Chain) -> list[Row]:
    logger = builds.release("example_logger", "examples/logger/logger")
    site, found = deploy(chain), []
    with tempfile.TemporaryDirectory() as folder:
        certificate, flash = Path(folder, "node.pem"), Path(folder, "flash")
        with (
            tap(chain.url, _server_context(certificate)) as plain,
            tap(plain.url, delay=0.2) as wire,
        ):
            url = wire.url.replace("http:", "https:")
            command = [logger, flash, url, certificate, chain.chain_id, site.settings.contract, 215]
            for name in ("first_wake", "cold_wake"):
                ended = subprocess.run(
                    list(map(str, command)),
                    input=site.key.secret.hex(),
                    capture_output=True,
                    text=True,
                )
                if ended.returncode != 0:
                    raise SigmoteError(f"the logger failed: {ended.stderr}")
                facts, requests, trips = json.loads(ended.stdout), plain.take(), wire.take()
                send = next(n for n, r in enumerate(requests) if b"sendRawTransaction" in r.sent)
                # Each later request is one trip, and the closing alert may be another.
                answered = [trip for trip in trips if len(trip.received) > 100]
                until_sent = answered[: len(answered) - (len(requests) - send - 1)]
                details = {"resumed": facts["resumed"] > 0, "requests": send + 1}
                found += [
                    Row(f"{name}_sent", "bytes", sum(len(t.sent) for t in until_sent)),
                    Row(f"{name}_received", "bytes", sum(len(t.received) for t in until_sent)),
                    Row(f"{name}_round_trips", "after TCP's own", len(until_sent), details=details),
                    Row(f"{name}_ram_tls", "bytes", facts["tls_ram"]),
                ]
    return [*found, Row("ram_client", "bytes, 64-bit, without stack", facts["ram"])]
