"""What a network is made of. It is settled at the first start, and kept in the network's folder."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from sigmote._core.outputs import drafted
from sigmote.chains import Options
from sigmote.chains.process import free_ports, listening
from sigmote.errors import InputError
from sigmote.fabric.nodes import tools
from sigmote.fabric.nodes.members import Organisation

FILE, VERSION = "network.json", 2
ORGANISATIONS = 2
ORDERERS = {"raft": 1, "bft": 4}

_PORTS_EACH = 4


@dataclass(frozen=True)
class Plan:
    folder: Path
    programs: tools.Programs
    consensus: str
    ports: list[int]

    @classmethod
    def new(cls, options: Options) -> Self:
        if (options.folder / "orderer").exists():
            raise InputError(
                f"the network in {options.folder} was never finished; remove that folder"
            )
        consensus = options.consensus or "raft"
        if consensus not in ORDERERS:
            raise InputError(f"Fabric has no consensus {consensus!r}; choose raft or bft")
        programs = tools.programs(options.programs)
        if consensus == "bft" and not programs.has_bft:
            raise InputError(
                f"BFT needs Fabric 3, and this is {programs.series}; "
                "give `programs=` the folder of Fabric 3's programs"
            )
        nodes = (options.nodes or ORGANISATIONS) + ORDERERS[consensus]
        return cls(
            options.folder, programs, consensus, free_ports(_PORTS_EACH * nodes, options.port)
        )

    @classmethod
    def kept(cls, options: Options) -> Self:
        """The orderers' addresses are part of the channel, so a network keeps its ports."""
        record = options.folder / FILE
        try:
            saved = json.loads(record.read_bytes())
            if saved["version"] == 1:
                saved |= {"consensus": "raft", "fabric": "2.1", "programs": None}
            elif saved["version"] != VERSION:
                raise InputError(f"{record} is from a newer sigmote; use that one")
            ports, consensus = [int(port) for port in saved["ports"]], saved["consensus"]
            nodes, rest = divmod(len(ports) - _PORTS_EACH * ORDERERS[consensus], _PORTS_EACH)
            series, folder = saved["fabric"], saved["programs"] and Path(saved["programs"])
            if nodes < 1 or rest:
                raise ValueError
        except InputError:
            raise
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{record} is damaged; start a network in another folder") from None
        asked = (options.port or ports[0], options.nodes or nodes, options.consensus or consensus)
        if asked != (ports[0], nodes, consensus) or options.block_period is not None:
            raise InputError(
                f"the network in {options.folder} keeps its port, nodes, consensus and block "
                "period; leave those flags out"
            )
        programs = tools.programs(options.programs or folder)
        if programs.series != series:
            raise InputError(
                f"the network in {options.folder} was made by Fabric {series}, and "
                f"{programs.folder} holds {programs.series}; give `programs=` a folder of {series}"
                + ("" if folder else ", or leave it out")
            )
        if taken := [port for port in ports if listening(port)]:
            raise InputError(f"this network needs port {taken[0]}; stop what is using it")
        return cls(options.folder, programs, consensus, ports)

    def save(self) -> None:
        record = {
            "version": VERSION,
            "ports": self.ports,
            "consensus": self.consensus,
            "fabric": self.programs.series,
            "programs": None if self.programs.is_ours else str(self.programs.folder),
        }
        with drafted(self.folder / FILE, 0o600) as file:
            json.dump(record, file)

    @property
    def peers(self) -> list[Organisation]:
        groups = enumerate(self._groups()[: -ORDERERS[self.consensus]], 1)
        return [Organisation(self.folder / f"org{n}", "peer", *group) for n, group in groups]

    @property
    def orderers(self) -> list[Organisation]:
        return [
            Organisation(self.folder / f"orderer{n if n > 1 else ''}", "orderer", *group)
            for n, group in enumerate(self._groups()[-ORDERERS[self.consensus] :], 1)
        ]

    def _groups(self) -> list[list[int]]:
        return [self.ports[at : at + _PORTS_EACH] for at in range(0, len(self.ports), _PORTS_EACH)]
