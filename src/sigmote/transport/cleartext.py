"""Which servers may be sent an authorization without TLS."""

import ipaddress
from collections.abc import Collection

from sigmote.errors import InputError


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def check(host: str, allowed: Collection[str]) -> None:
    """Before an authorization is set up for an http:// server."""
    host = _bare(host)
    if not is_loopback(host) and host not in map(_bare, allowed):
        raise InputError(
            f"http:// would show the authorization for {host} to the network; use https://, or "
            f"give `allow_http={host}` if that network is safe"
        )


def _bare(host: str) -> str:
    return host.strip().strip("[]").lower()
