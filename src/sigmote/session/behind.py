"""The outbox beside the settings' key remembers the ledger, and can show that a node is behind."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from sigmote import keystore
from sigmote.errors import SigmoteError
from sigmote.ethereum.ledger import lag
from sigmote.ledgers import Settings
from sigmote.ledgers.base import Basis, Readable
from sigmote.settings.ledger import outbox_path


class Seen(NamedTuple):
    path: Path
    stream: bytes
    confirmed: int


def recall(settings: Settings) -> Seen | None:
    """Ask before pinning the ledger, since a sender may be at work. An audit needs no outbox."""
    if not (settings.key and settings.contract and settings.chain_id):
        return None
    from sigmote.outbox import Outbox

    with suppress(SigmoteError, OSError, ValueError):
        public_key = keystore.stated_public_key(keystore.read(settings.key))
        with Outbox(outbox_path(None, settings.key), read_only=True) as outbox:
            here = public_key and lag.identity(settings.chain_id, settings.contract, public_key)
            if outbox.facts.identity == here and outbox.current_stream == outbox.stream:
                return Seen(outbox.path, outbox.stream, outbox.confirmed.next)
    return None


def check(seen: Seen, ledger: Readable, basis: Basis) -> None:
    shown = next((each.head.next for each in ledger.streams() if each.id == seen.stream), 0)
    if shown < seen.confirmed and len(basis.nodes) == 1:
        raise SigmoteError(
            f"the node {basis.nodes[0]} is behind, or its chain has lost rows: at block "
            f"{basis.block.number:,} it has {shown:,} of the {seen.confirmed:,} that {seen.path} "
            "saw committed",
            "use a node that is in step or add a second `rpc=URL`, and remove an outbox whose "
            "chain was started anew",
        )
