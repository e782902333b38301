"""Transactions and their execution under Prague rules, by py-evm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

import coincurve
from eth.exceptions import OutOfGas, Revert
from eth.vm.forks.prague.transactions import PragueTransactionBuilder
from eth_hash.auto import keccak

from sigmote.chains import CHAIN_ID
from sigmote.ethereum.nodes.embedded.wire import Refusal

State: TypeAlias = Any
Log: TypeAlias = tuple[bytes, tuple[int, ...], bytes]

MAX_GAS = 2**24  # for one transaction: EIP-7825, as geth applies it
MAX_BYTES = 128 * 1024
MAX_INIT_CODE = 49152
_HALF_ORDER = 0x7FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF5D576E7357A4501DDFE92F46681B20A0
_ERROR_STRING = bytes.fromhex("08c379a0")


@dataclass(frozen=True, slots=True)
class Message:
    """What py-evm reads of a transaction. A call has no signature, and a real one's is checked
    once, on arrival, so this stands in for both."""

    sender: bytes
    to: bytes
    nonce: int
    gas: int
    value: int
    data: bytes
    max_fee_per_gas: int = 0
    max_priority_fee_per_gas: int = 0
    access_list: Sequence[tuple[bytes, Sequence[int]]] = ()
    authorization_list: Sequence[Any] = ()
    type_id: int = 2
    s = 1

    def validate(self) -> None:
        pass

    def __repr__(self) -> str:
        return "a transaction"  # py-evm formats it for its debug log, even when that is off

    @property
    def intrinsic_gas(self) -> int:
        listed = sum(2400 + 1900 * len(slots) for _, slots in self.access_list)
        extras = listed + 25000 * len(self.authorization_list) + (0 if self.to else 32000)
        return 21000 + 4 * self._tokens + extras

    @property
    def cost(self) -> int:
        return self.gas * self.max_fee_per_gas + self.value

    @property
    def _tokens(self) -> int:
        return 4 * len(self.data) - 3 * self.data.count(0)

    def check_gas(self) -> None:
        # py-evm charges for init code while it runs, and geth before.
        needed = self.intrinsic_gas + (0 if self.to else 2 * -(-len(self.data) // 32))
        if self.gas < needed:
            raise Refusal(f"intrinsic gas too low: gas {self.gas}, minimum needed {needed}")
        if self.gas < (floor := 21000 + 10 * self._tokens):
            raise Refusal(
                f"insufficient gas for floor data gas cost: gas {self.gas}, minimum needed {floor}"
            )
        if not self.to and len(self.data) > MAX_INIT_CODE:
            raise Refusal(
                f"max initcode size exceeded: code size {len(self.data)}, limit {MAX_INIT_CODE}"
            )

    def check_funds(self, balance: int) -> None:
        if balance < self.cost:
            raise Refusal(
                f"insufficient funds for gas * price + value: balance {balance}, "
                f"tx cost {self.cost}, overshot {self.cost - balance}"
            )


@dataclass(frozen=True, slots=True)
class Transaction:
    raw: bytes
    hash: bytes
    signed: Any
    message: Message


@dataclass(frozen=True, slots=True)
class Outcome:
    gas_used: int
    gas_peak: int
    """Before refunds."""
    output: bytes
    logs: tuple[Log, ...]
    error: Refusal | None


def decode(raw: bytes) -> Transaction:
    """Check all that can be checked without the chain's state."""
    if len(raw) > MAX_BYTES:
        raise Refusal(f"oversized data: transaction size {len(raw)}, limit {MAX_BYTES}")
    if raw and raw[0] < 0x80 and raw[0] not in (1, 2, 4):
        raise Refusal("transaction type not supported")
    try:
        signed: Any = PragueTransactionBuilder.decode(raw)
    except Exception as error:  # py-evm and rlp share no base class for bad input
        raise Refusal(f"rlp: {str(error)[:200]}") from None
    kind = signed.type_id or 0
    message = Message(
        _sender(signed),
        signed.to,
        signed.nonce,
        signed.gas,
        signed.value,
        signed.data,
        signed.max_fee_per_gas,
        signed.max_priority_fee_per_gas,
        signed.access_list,
        signed.authorization_list if kind == 4 else (),
        kind,
    )
    if message.gas > MAX_GAS:
        raise Refusal(f"transaction gas limit too high (cap: {MAX_GAS}, tx: {message.gas})")
    if message.max_priority_fee_per_gas > message.max_fee_per_gas:
        raise Refusal("max priority fee per gas higher than max fee per gas")
    if message.nonce >= 2**64 - 1:
        raise Refusal("nonce has max value")
    if kind == 4 and not (message.authorization_list and message.to):
        raise Refusal("set code tx must have at least one authorization tuple")
    message.check_gas()
    return Transaction(raw, keccak(raw), signed, message)


def _sender(signed: Any) -> bytes:
    if signed.chain_id is None:
        raise Refusal("only replay-protected (EIP-155) transactions allowed over RPC")
    if signed.chain_id != CHAIN_ID:
        raise Refusal(
            f"invalid sender: invalid chain id for signer: have {signed.chain_id} want {CHAIN_ID}"
        )
    try:
        if signed.s > _HALF_ORDER or signed.y_parity > 1:
            raise ValueError
        signature = signed.r.to_bytes(32) + signed.s.to_bytes(32) + bytes([signed.y_parity])
        key = coincurve.PublicKey.from_signature_and_message(
            signature, signed.get_message_for_signing(), keccak
        )
    except (ValueError, OverflowError):
        raise Refusal("invalid sender: invalid transaction v, r, s values") from None
    return keccak(key.format(compressed=False)[1:])[12:]


def apply(state: State, message: Message) -> Outcome:
    """Run a message whose gas, nonce and funds have been checked."""
    state.lock_changes()
    run = state.apply_transaction(message)
    peak = message.gas - run.get_gas_remaining()
    refund = min(run.get_gas_refund(), peak // 5)
    used = peak - refund + run.data_floor_gas
    return Outcome(used, max(peak, used), run.output, run.get_log_entries(), _error(run))


def _error(run: Any) -> Refusal | None:
    if run.is_success:
        return None
    if isinstance(run.error, Revert):
        reason = ""
        if run.output.startswith(_ERROR_STRING):
            size = int.from_bytes(run.output[36:68])
            reason = ": " + run.output[68:][:size].decode(errors="replace")
        return Refusal(f"execution reverted{reason}", 3, run.output)
    return Refusal("out of gas" if isinstance(run.error, OutOfGas) else str(run.error))


def simulate(state: State, message: Message) -> Outcome:
    """Run a message on a state that is then thrown away."""
    message.check_gas()
    message.check_funds(state.get_balance(message.sender))
    return apply(state, replace(message, nonce=state.get_nonce(message.sender)))
