"""The C judge, the answers that it asks for, and its verdicts in words."""

from collections.abc import Callable

from sigmote._core.native import CData, check, ffi, lib, text
from sigmote.errors import InputError
from sigmote.fabric.verify.config import NEVER, Config, Policy, TooComplex
from sigmote.fabric.verify.lifecycle import Chaincodes, Unchecked
from sigmote.fabric.verify.msp import Identity
from sigmote.transport.guard import Guard

MAX_NAME = 200

_FAULTS = {
    lib.SIGMOTE_SIGNATURE_WRONG: "its signature is wrong",
    lib.SIGMOTE_SIGNATURE_HIGH_S: "its signature has a high s",
    lib.SIGMOTE_SIGNATURE_MALFORMED: "its signature cannot be read",
    lib.SIGMOTE_SIGNATURE_PENDING: "its signature was not needed",
}


def raw(span: CData) -> bytes:
    return bytes(ffi.buffer(span.data, span.size)) if span.size else b""


def words(span: CData) -> str:
    return raw(span).decode(errors="replace")


class Judge:
    """For one configuration of one channel."""

    def __init__(self, channel: str, config: Config, chaincodes: Chaincodes) -> None:
        self.config, self._chaincodes = config, chaincodes
        self._guard = Guard()
        self._held: dict[object, CData] = {}
        self._rules = rules = ffi.new("sigmote_block_rules *")
        self._point(rules.channel, channel.encode())
        try:
            self._give(rules.ordering, config.ordering_policy())
        except TooComplex:
            rules.ordering.code = lib.SIGMOTE_TX_UNCHECKED
        for name in ("signer", "consenter", "is_principal", "policy", "key_policy_set"):
            kind = ffi.typeof(getattr(rules, name))
            setattr(rules, name, self._guard.callback(kind, getattr(self, f"_{name}")))
        if not (handle := lib.sigmote_block_judge_new(rules)):
            raise MemoryError
        self.handle = handle

    def close(self) -> None:
        lib.sigmote_block_judge_free(self.handle)
        self.handle = ffi.NULL

    def call(self, function: Callable[..., int], *arguments: object) -> int:
        result = function(self.handle, *arguments)
        self._guard.reraise()
        return result

    def step(self, function: Callable[..., int], run: CData, first: int, end: int) -> None:
        check(self.call(function, run, first, end), "cannot check the blocks")

    def forget_policies(self) -> None:
        lib.sigmote_block_judge_forget(self.handle, False)

    def _point(self, span: CData, data: bytes) -> None:
        if data not in self._held:
            self._held[data] = ffi.new("uint8_t[]", data)
        span.data, span.size = self._held[data], len(data)

    def _give(self, out: CData, policy: Policy) -> None:
        if (key := tuple(policy)) not in self._held:
            self._held[key] = ffi.new("sigmote_block_rule[]", policy)
        out.code, out.rules, out.rule_count = lib.SIGMOTE_TX_VALID, self._held[key], len(policy)

    def _signer(self, _: CData, out: CData, serialized: CData) -> None:
        identity = self.config.identify(raw(serialized))
        out.is_member, out.name = not identity.refusal, identity.name
        if identity.unchecked:
            out.kind = lib.SIGMOTE_SIGNER_UNCHECKED
        elif identity.public_key:
            out.kind, out.public_key = lib.SIGMOTE_SIGNER_P256, identity.public_key

    def _consenter(self, _: CData, out: CData, number: int) -> None:
        self._point(out, self.config.consenters.get(number, b""))

    def _is_principal(self, _: CData, serialized: CData, number: int) -> bool:
        identity = self.config.identify(raw(serialized))
        try:
            return bool(
                identity.msp and identity.msp.satisfies(identity, self.config.principals[number])
            )
        except InputError:
            return False

    def _policy_of(self, scope: CData) -> Policy | None:
        try:
            names = words(scope.chaincode), words(scope.collection)
            return self._chaincodes.policy(self.config, *names)
        except TooComplex:
            raise Unchecked("its policy is too deep or too long") from None
        except InputError:
            return NEVER  # As in a peer, nobody meets a policy that cannot be read.

    def _policy(self, _: CData, out: CData, scope: CData) -> None:
        try:
            if (policy := self._policy_of(scope)) is not None:
                self._give(out, policy)
        except Unchecked:
            out.code = lib.SIGMOTE_TX_UNCHECKED

    def _key_policy_set(self, _: CData, scope: CData) -> None:
        self._chaincodes.note_key_policy(words(scope.chaincode))

    def _identity(self, signature: CData) -> Identity:
        return self.config.identify(raw(signature.identity))

    def signers(self, run: CData, first: int, count: int) -> str:
        """Who signed, and what is wrong with each."""
        told = []
        for signature in (run.signatures[first + i] for i in range(count)):
            identity = self._identity(signature)
            fault = identity.refusal or identity.unchecked or _FAULTS.get(signature.state)
            told.append(f"{identity.label}: {fault or 'good'}")
        return "; ".join(told) or "there are no signatures"

    def explain(self, run: CData, tx: CData) -> str:
        why = text(tx.why)
        if tx.culprit:
            place = "/".join(
                filter(None, (words(tx.culprit.chaincode), words(tx.culprit.collection)))
            )
            why += f" for {place[:MAX_NAME]}"
            try:
                if self._policy_of(tx.culprit) is None:
                    return why
            except Unchecked as unchecked:
                return f"{why}: {unchecked}"
            return f"{why} ({self.signers(run, tx.first_signature + 1, tx.signature_count - 1)})"
        if tx.blames_creator:
            return f"{why} ({self.signers(run, tx.first_signature, 1)})"
        return why
