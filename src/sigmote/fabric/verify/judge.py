"""The C judge, the answers that it asks for, and its verdicts in words."""

from collections.abc import Callable, Iterator

from sigmote._core.native import CData, Guard, check, ffi, lib, text
from sigmote.errors import InputError
from sigmote.fabric.verify.config import NEVER, Config, Policy, TooComplex
from sigmote.fabric.verify.engine import Engine, Job, Signed
from sigmote.fabric.verify.lifecycle import Chaincodes, Unchecked
from sigmote.fabric.verify.msp import Identity

MAX_NAME = 200
MAX_TABULATED = 8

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
        self._guard.fill(
            rules,
            signer=self._signer,
            consenter=self._consenter,
            is_principal=self._is_principal,
            policy=self._policy,
            key_policy_set=self._key_policy_set,
        )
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


def _signed(signature: CData, tail: bytes = b"") -> Signed:
    message = b"".join(map(raw, signature.message)) + tail
    return Signed(message, bytes(signature.item.public_key), bytes(signature.item.signature))


def _pending(run: CData, first: int, count: int) -> dict[int, CData]:
    found = {place: run.signatures[first + place] for place in range(count)}
    return {p: each for p, each in found.items() if each.state == lib.SIGMOTE_SIGNATURE_PENDING}


def _least_sets(judge: Judge, run: CData, tx: int, places: list[int]) -> tuple[int, ...] | None:
    if len(places) > MAX_TABULATED:
        return None
    masks = [0]
    for place in places:
        masks += [mask | 1 << place for mask in masks]
    verdicts = [judge.call(lib.sigmote_block_would_do, run, tx, mask) for mask in masks]
    least: list[int] = []
    for mask, verdict in enumerate(verdicts):
        covered = any(mask & each == each for each in least)
        # Under Fabric's greedy rules, one more endorsement can spoil a set that would have done.
        if verdict == lib.SIGMOTE_BLOCK_UNSURE or (covered and verdict != lib.SIGMOTE_BLOCK_MET):
            return None
        if verdict == lib.SIGMOTE_BLOCK_MET and not covered:
            least.append(mask)
    return tuple(least)


def _jobs(judge: Judge, run: CData, block: CData) -> Iterator[tuple[Job, list[CData]]]:
    header = bytes(block.header)[: block.header_size]
    orderers = list(_pending(run, block.first_signature, block.signature_count).values())
    yield Job(block.number, None, None, tuple(_signed(s, header) for s in orderers), None), orderers
    for index in range(block.transaction_count):
        number = block.first_transaction + index
        tx = run.transactions[number]
        pending = _pending(run, tx.first_signature, tx.signature_count)
        job = Job(
            block.number,
            index,
            _signed(pending[0]) if 0 in pending else None,
            tuple(_signed(each) for place, each in pending.items() if place),
            _least_sets(judge, run, number, [place - 1 for place in pending if place]),
        )
        yield job, list(pending.values())


def verify_on(engine: Engine, judge: Judge, run: CData, first: int, end: int) -> None:
    """In place of `sigmote_block_verify`."""
    work = [w for b in range(first, end) for w in _jobs(judge, run, run.blocks[b]) if w[1]]
    answers = engine.verify([job for job, _ in work]) if work else []
    for (_, signatures), verdicts in zip(work, answers, strict=True):
        for signature, verdict in zip(signatures, verdicts, strict=True):
            if verdict is not None:
                signature.state = (
                    lib.SIGMOTE_SIGNATURE_GOOD if verdict else lib.SIGMOTE_SIGNATURE_WRONG
                )
