"""What a connection needs beside its URL."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Options:
    """The files are PEM, and count only for https://."""

    authorization: str | None = field(default=None, repr=False)  # "Bearer abc"
    ca_file: Path | None = None  # In place of the system's authorities.
    client_cert: Path | None = None
    client_key: Path | None = None  # Unless it is in `client_cert`.
    server_name: str | None = None  # The name in the certificate, if it is not the URL's host.
    alpn: str | None = None  # "h2"
    allow_http: tuple[str, ...] = ()  # Hosts, beside loopback, that get an authorization in clear.
