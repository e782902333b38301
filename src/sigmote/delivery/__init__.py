"""Moves rows through an outbox to a ledger, with the C client that a device runs.

with ledgers.connect(settings) as ledger, Outbox(path) as outbox:
    report = delivery.send(ledger, key, outbox, rows)
"""

from sigmote.delivery.client import Client, DeliveryError, Policy
from sigmote.delivery.gate import require_public
from sigmote.delivery.sender import Report, send
from sigmote.ledgers.link import NativeLink

__all__ = ["Client", "DeliveryError", "NativeLink", "Policy", "Report", "require_public", "send"]
