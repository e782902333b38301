"""Payloads that M of N devices sign and anyone carries to a contract.

See docs/device/ethereum.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sigmote import abi, contracts
from sigmote._core.forms import checksum_address, to_address, to_bytes, to_list, to_number
from sigmote.errors import InputError
from sigmote.ethereum import accounts, native

MAX_SIGNERS = 256

_DOMAIN = {
    "name": "string",
    "version": "string",
    "chainId": "uint256",
    "verifyingContract": "address",
}
_PAYLOAD = {"data": "bytes", "nonce": "uint64", "deadline": "uint64"}


@dataclass(frozen=True)
class Payload:
    chain_id: int
    contract: str | bytes
    data: bytes
    nonce: int
    """The contract takes each once, in any order."""
    deadline: int
    """The last second, since 1970 UTC, in which it may be accepted."""

    def digest(self) -> bytes:
        """The EIP-712 hash that each signer signs."""
        return native.payload_digest(self._checked())

    def sign(self, key: accounts.PrivateKey) -> bytes:
        """r, s and v."""
        return native.sign_payload(accounts.secret_of(key), self._checked())

    def signer(self, signature: bytes | str) -> str:
        """The address for which the contract will count `signature`."""
        return accounts.recover_hash(self.digest(), signature)

    def typed_data(self) -> dict[str, Any]:
        """For a signer that is a wallet or eth_account."""
        domain = ("sigmote Payloads", "1", self.chain_id, checksum_address(self.contract))
        data = "0x" + to_bytes(self.data, "the data").hex()
        return {
            "types": {
                struct: [{"name": name, "type": type_} for name, type_ in members.items()]
                for struct, members in (("EIP712Domain", _DOMAIN), ("Payload", _PAYLOAD))
            },
            "primaryType": "Payload",
            "domain": dict(zip(_DOMAIN, domain, strict=True)),
            "message": {"data": data, "nonce": self.nonce, "deadline": self.deadline},
        }

    def call(self, signatures: Sequence[bytes]) -> bytes:
        """The data of a transaction to the contract, from any account."""
        arguments = (self.data, self.nonce, self.deadline, signatures)
        return abi.encode_call("submit(bytes,uint64,uint64,bytes[])", arguments)

    def _checked(self) -> native.Payload:
        return native.Payload(
            to_number(self.chain_id, "the chain id", 64),
            to_address(self.contract, "the contract"),
            to_bytes(self.data, "the data"),
            to_number(self.nonce, "the nonce", 64),
            to_number(self.deadline, "the deadline", 64),
        )


def deployment(signers: Sequence[str | bytes], threshold: int) -> bytes:
    """The data of a transaction that creates a contract for `threshold` of these addresses."""
    addresses = [to_address(each, "a signer") for each in to_list(signers, "the signers")]
    if len(set(addresses)) < len(addresses):
        raise InputError("a signer is listed twice; list each once")
    if not 1 <= threshold <= len(addresses) <= MAX_SIGNERS:
        raise InputError(
            f"{threshold} of {len(addresses)} signers is not possible; give at most "
            f"{MAX_SIGNERS}, and a threshold from 1 to their number"
        )
    arguments = abi.encode(["address[]", "uint256"], [addresses, threshold])
    return contracts.load("Payloads").bytecode + arguments
