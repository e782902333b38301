"""The C judge, the answers that it asks for, and its verdicts in words."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sigmote._core.native import CData, Guard, check, ffi, lib, text
from sigmote.errors import InputError
from sigmote.fabric.verify import changes, signatures
from sigmote.fabric.verify.config import NEVER, Config, Policy, TooComplex
from sigmote.fabric.verify.lifecycle import Chaincodes, Unchecked
from sigmote.fabric.verify.msp import Identity
from sigmote.fabric.verify.native import Signature, Verdict, raw, words
from sigmote.fabric.verify.world import World

MAX_NAME = 200
MAX_HELD = 20_000
"""Roughly, in rules and principals. A judge that holds more is replaced."""

Fault = tuple[str, str]
"""A block's code and reason."""

_KINDS = {65: lib.SIGMOTE_SIGNER_P256, 32: lib.SIGMOTE_SIGNER_ED25519}
_FAULTS = {
    lib.SIGMOTE_SIGNATURE_WRONG: "its signature is wrong",
    lib.SIGMOTE_SIGNATURE_HIGH_S: "its signature has a high s",
    lib.SIGMOTE_SIGNATURE_MALFORMED: "its signature cannot be read",
    lib.SIGMOTE_SIGNATURE_UNCHECKED: "its signature is not strict DER",
    lib.SIGMOTE_SIGNATURE_PENDING: "its signature was not needed",
}


def _usable(compile_policy: Callable[[], Policy | None]) -> Policy | None:
    try:
        return compile_policy()
    except TooComplex:
        raise Unchecked("its policy is too deep or too long") from None
    except InputError:
        return NEVER  # As in a peer, nobody meets a policy that cannot be read.


def _set_key(out: CData, key: bytes) -> None:
    out.kind, out.public_key = _KINDS[len(key)], key


class Judge:
    """For one configuration of one channel."""

    def __init__(
        self, channel: str, config: Config, chaincodes: Chaincodes, world: World, verifier: CData
    ) -> None:
        self.channel, self.config, self._chaincodes = channel, config, chaincodes
        self._world, self._verifier, self._guard = world, verifier, Guard()
        self._held: dict[object, CData] = {}
        self._families: list[Identity] = []
        self._weight = 0
        self._rules = rules = ffi.new("sigmote_block_rules *")
        self._point(rules.channel, channel.encode())
        try:
            self._give(rules.ordering, config.ordering_policy())
        except TooComplex:
            rules.ordering.code = lib.SIGMOTE_TX_UNCHECKED
        self._guard.fill(
            rules,
            signer=self._signer,
            consenter=self._consenter,
            verify=self._verify,
            is_principal=self._is_principal,
            policy=self._policy,
            key_policy=self._key_policy,
        )
        if not (handle := lib.sigmote_block_judge_new(rules, verifier)):
            raise MemoryError
        self._handle = handle

    def close(self) -> None:
        lib.sigmote_block_judge_free(self._handle)
        self._handle = ffi.NULL

    @property
    def is_full(self) -> bool:
        return self._weight + len(self.config.principals) > MAX_HELD

    def _call(self, function: Callable[..., int], *arguments: object) -> int:
        result = function(self._handle, *arguments)
        self._world.reraise()
        self._guard.reraise()
        return result

    def settle(
        self, run: CData, first: int, end: int, verify: Callable[..., None] | None = None
    ) -> None:
        """Gives these blocks their verdicts. `verify` stands in for the batch verifier."""
        doing = "cannot check the blocks"
        check(self._call(lib.sigmote_block_identify, run, first, end), doing)
        if verify:
            verify(self, run, first, end)
        else:
            check(lib.sigmote_block_verify(self._verifier, run, first, end), doing)
        check(self._call(lib.sigmote_block_decide, self._world.handle, run, first, end), doing)

    def would_do(self, run: CData, tx: int, good: int) -> Verdict:
        return Verdict(self._call(lib.sigmote_block_would_do, self._world.handle, run, tx, good))

    def check_change(self, config: Config) -> str | None:
        """As `changes.check`."""
        return changes.check(self.channel, self.config, config, self._approves)

    def _approves(self, rules: Policy, update: bytes, approvals: list[changes.Approval]) -> Verdict:
        def span(data: bytes) -> tuple[CData, int]:
            return ffi.from_buffer("uint8_t[]", data), len(data)

        spans = [(span(who), [span(head), span(update)], span(own)) for who, head, own in approvals]
        policy, verdict = ffi.new("sigmote_block_policy *"), ffi.new("sigmote_block_verdict *")
        self._give(policy, rules)
        signed = ffi.new("sigmote_block_signed[]", spans)
        status = self._call(lib.sigmote_block_approves, verdict, policy, signed, len(spans))
        check(status, "cannot check the admins' signatures")
        return Verdict(verdict[0])

    def forget_policies(self) -> None:
        lib.sigmote_block_judge_forget(self._handle)

    def _point(self, span: CData, data: bytes) -> None:
        if data not in self._held:
            self._held[data] = ffi.new("uint8_t[]", data)
        span.data, span.size = self._held[data], len(data)

    def _give(self, out: CData, policy: Policy) -> None:
        if (key := tuple(policy)) not in self._held:
            self._held[key] = ffi.new("sigmote_block_rule[]", policy)
            self._weight += len(policy)
        out.code, out.rules, out.rule_count = lib.SIGMOTE_TX_VALID, self._held[key], len(policy)

    def _signer(self, _: CData, out: CData, family: CData, serialized: CData) -> None:
        identity = self.config.identify(raw(serialized))
        out.is_member, out.name = not identity.refusal, identity.name
        if identity.unchecked:
            out.kind = lib.SIGMOTE_SIGNER_UNCHECKED
        elif identity.public_key:
            _set_key(out, identity.public_key)
        if identity.msp and not (identity.refusal or identity.unchecked):
            if out.kind != lib.SIGMOTE_SIGNER_ED25519 and not (out.kind and identity.msp.is_sha2):
                out.kind = lib.SIGMOTE_SIGNER_OTHER
            elif family and (found := identity.msp.family(identity)):
                self._families.append(replace(identity, chain=()))
                self._weight += 1
                _set_key(family.issuer, found.issuer_key)
                self._point(family.revoked, found.revoked)
                family.first_start, family.last_start = found.starts
                family.number = len(self._families)

    def _consenter(self, _: CData, out: CData, number: int) -> None:
        self._point(out, self.config.consenters.get(number, b""))

    def _verify(self, _: CData, signer: CData, what: CData) -> Signature:
        signed = b"".join(map(raw, what.message)), raw(what.value)
        if signer.kind == lib.SIGMOTE_SIGNER_ED25519:
            return signatures.ed25519_holds(ffi.buffer(signer.public_key, 32)[:], *signed)
        identity = self.config.identify(raw(what.identity))
        assert identity.msp
        return signatures.ecdsa_holds(identity.chain[0].key, identity.msp.is_sha2, *signed)

    def _is_principal(self, _: CData, signer: CData, serialized: CData, number: int) -> bool:
        if signer.family:
            identity = replace(self._families[signer.family - 1], name=bytes(signer.name))
        else:
            identity = self.config.identify(raw(serialized))
        try:
            return bool(
                identity.msp and identity.msp.satisfies(identity, self.config.principals[number])
            )
        except InputError:
            return False

    def _policy_of(self, scope: CData) -> Policy | None:
        names = words(scope.chaincode), words(scope.collection)
        return _usable(partial(self._chaincodes.policy, self.config, *names))

    def _policy(self, _: CData, out: CData, scope: CData) -> None:
        out.lifetime = self._chaincodes.lifetime(words(scope.chaincode), words(scope.collection))
        try:
            if (policy := self._policy_of(scope)) is not None:
                self._give(out, policy)
        except Unchecked:
            out.code = lib.SIGMOTE_TX_UNCHECKED

    def _key_policy(self, _: CData, out: CData, number: int) -> None:
        with suppress(Unchecked):
            self._give(
                out, _usable(partial(self.config.key_policy, self._world.policy(number))) or NEVER
            )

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

    def ordering_fault(self, run: CData, block: CData) -> Fault | None:
        if block.ordered == Verdict.MET and block.signatures_hold:
            return None
        signers = self.signers(run, block.first_signature, block.signature_count)
        if not block.signatures_hold:
            return "BAD_ORDERER_SIGNATURE", f"an orderer's signature is bad ({signers})"
        if block.ordered == Verdict.UNMET:
            return "BAD_ORDERER_SIGNATURE", f"the policy for blocks is not met ({signers})"
        return "UNCHECKED", f"the orderers' signatures are not checked ({signers})"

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
