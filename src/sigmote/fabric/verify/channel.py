"""Single blocks and identities, held against one configuration. This needs no ledger or disk."""

from typing import Self

from sigmote import ecdsa
from sigmote._core.messages import parse
from sigmote._core.native import text
from sigmote.errors import InputError
from sigmote.fabric import messages_pb2 as pb
from sigmote.fabric.verify.config import Config
from sigmote.fabric.verify.database import Database
from sigmote.fabric.verify.judge import Judge
from sigmote.fabric.verify.lifecycle import Chaincodes
from sigmote.fabric.verify.msp import Identity
from sigmote.fabric.verify.native import Run, raw, words
from sigmote.fabric.verify.sources import Block
from sigmote.fabric.verify.world import World


def _read(block: bytes) -> Run:
    run = Run()
    run.add(Block(block, False, "the block"))
    run.hash()
    return run


class Channel:
    """Its configuration block is believed as it stands: compare `hash` with one that you trust."""

    def __init__(self, config_block: bytes) -> None:
        run = _read(config_block)
        block = run.c.blocks[0]
        if block.fault or not block.is_config:
            why = text(block.fault) if block.fault else "it holds no configuration"
            raise InputError(
                f"block {block.number} cannot be used: {why}; give a configuration block"
            )
        tx = run.c.transactions[0]
        self.name, self.number, self.hash = words(tx.channel), int(block.number), bytes(block.hash)
        self._config = Config(raw(tx.data))
        self._world, verifier = World(Database()), ecdsa.verifier("p256")
        self._judge = Judge(self.name, self._config, Chaincodes(), self._world, verifier)

    def block_fault(self, data: bytes) -> str | None:
        """None if the orderers signed its header as the policy for blocks demands, and its
        transactions match that header. They may all have been left out."""
        block = parse(pb.Block, data)
        whole = _read(data) if block.data.data else None
        if whole and (fault := whole.c.blocks[0].fault):
            return text(fault)
        bare = pb.Block(header=block.header, data={}, metadata=block.metadata)
        run = _read(bare.SerializeToString())
        self._judge.settle(run.c, 0, 1)
        found = self._judge.ordering_fault(run.c, run.c.blocks[0])
        return found[1] if found else None

    def creator(self, serialized: bytes) -> Identity:
        """It is a member if it has neither a `refusal` nor anything `unchecked`."""
        return self._config.identify(serialized)

    def after(self, config_block: bytes) -> "Channel":
        """Under the next configuration, which the orderers and the admins must have signed."""
        new = Channel(config_block)
        try:
            if why := self.block_fault(config_block) or self._judge.check_change(new._config):
                raise InputError(why)
            if new.name != self.name:
                raise InputError("it is of another channel")
        except InputError as error:
            new.close()
            raise InputError(
                f"block {new.number} is not proven to follow the configuration in block "
                f"{self.number}: {error}; give each configuration block in turn"
            ) from None
        return new

    def close(self) -> None:
        self._judge.close()
        self._world.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
