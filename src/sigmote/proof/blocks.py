"""What ties an archive's transactions to their blocks. It is fetched once, and kept there."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace

from sigmote.archive import Archive
from sigmote.archive.update import Progress
from sigmote.ledgers import ties
from sigmote.ledgers.base import Block
from sigmote.ledgers.ties import TIE, Tie, Untrue
from sigmote.proof.document import Act, Batch, Header

_RULES = "rules"
_NOT_KEPT = "the archive has not kept their blocks; export once without `offline=`"


def tie_of(archive: Archive, block: Block) -> Tie:
    """Raises `Untrue`, which says why there is none."""
    if kept := archive.evidence(block.number, TIE):
        return Header.model_validate_json(kept).tie()
    if not archive.ledger:
        raise Untrue(_NOT_KEPT)
    ledger = ties.of(archive.deployment.ledger)
    tie = ledger.fetch(archive.ledger, block)
    if tie.rules is not None and not archive.evidence(tie.rules, _RULES):
        archive.keep_evidence(tie.rules, _RULES, ledger.fetch_rules(archive.ledger, tie.rules))
    archive.keep_evidence(block.number, TIE, Header.of(tie).model_dump_json().encode())
    return tie


def keep_all(archive: Archive, blocks: list[Block], progress: Progress) -> None:
    """So that an archive which outlives its chain can still give whole proofs."""
    with progress("Fetching blocks", len(blocks)) as advance:
        for done, block in enumerate(blocks, 1):
            try:
                tie_of(archive, block)
            except Untrue as failure:
                archive.keep_evidence(block.number, f"{TIE} failed", str(failure).encode())
            advance(done)


@dataclass
class Tied:
    headers: list[Header] = field(default_factory=list)
    rules: dict[int, bytes] = field(default_factory=dict)
    shared: int = 0
    """Transactions that go without a path, as it would disclose what else came with them."""
    failures: dict[str, int] = field(default_factory=lambda: defaultdict(int))
    """Those that go without for another reason."""

    def add(self, archive: Archive, block: Block, acts: list[Act], with_shared: bool) -> None:
        ledger, signed = ties.of(archive.deployment.ledger), {a.index: a.signed for a in acts}
        try:
            tie = ledger.cut(tie_of(archive, block), signed)
            rules = None if tie.rules is None else archive.evidence(tie.rules, _RULES)
            shown = ledger.check(archive.deployment, tie, signed, rules)
            ties.require(shown.block == block, f"the node's header is not that of {block}")
        except Untrue as failure:
            self.failures[str(failure)] += len(signed)
            return
        own = {each.data for each in acts if isinstance(each, Batch)}
        telling = {
            index
            for index, deeds in shown.deeds.items()
            if any(
                d.kind == "foreign" or (d.kind == "committed" and d.data not in own) for d in deeds
            )
        }
        if telling and not with_shared:
            # Where the path has the whole block, one such transaction costs all their paths.
            private = signed.keys() - telling if telling <= signed.keys() else set()
            self.shared += len(signed) - len(private)
            tie = replace(tie, paths={index: tie.paths[index] for index in private})
        if tie.paths:
            self.headers.append(Header.of(tie))
            self.rules |= {tie.rules: rules} if tie.rules is not None and rules else {}


def tied(
    archive: Archive,
    acts: Iterable[Act],
    hashes: Mapping[int, str],
    with_shared: bool,
    advance: Callable[[int], None],
) -> Tied:
    by_block: dict[int, list[Act]] = defaultdict(list)
    for act in acts:
        by_block[act.block].append(act)
    found = Tied()
    for done, number in enumerate(sorted(by_block), 1):
        found.add(archive, Block(number, hashes[number]), by_block[number], with_shared)
        advance(done)
    return found
