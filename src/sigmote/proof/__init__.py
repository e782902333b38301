"""Proofs that need no node. `Session.export_proof` writes one. See docs/operate/proofs.md."""

from sigmote.proof.checking import check
from sigmote.proof.document import Document, load
from sigmote.proof.verdict import Verdict

__all__ = ["Document", "Verdict", "check", "load"]
