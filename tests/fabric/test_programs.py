"""Which Fabric a folder of programs holds, and what a kept network asks of it."""

import json
from dataclasses import replace

import pytest

from sigmote.chains import Options
from sigmote.errors import InputError
from sigmote.fabric.nodes import tools
from sigmote.fabric.nodes.plan import FILE, Plan

NAMES = ("peer", "orderer", "configtxgen", "osnadmin")


def programs(folder, version, names=NAMES, holding=""):
    folder.mkdir(parents=True)
    for name in names:
        (folder / name).write_text(f"#!/bin/sh\necho ' Version: {version}' # {holding}\n")
        (folder / name).chmod(0o755)
    return folder


@pytest.mark.parametrize(
    ("version", "holding", "series"),
    [
        ("v3.1.5", "", "3"),
        ("2.5.16-snapshot-f871cf9", "", "2.5"),
        ("latest", "orderer/consensus/smartbft internal/pkg/gateway", "3"),
        ("latest", "internal/pkg/gateway", "2.5"),
        ("latest", "", "2.1"),
    ],
)
def test_a_release_or_a_plain_build_is_known(tmp_path, version, holding, series):
    folder = programs(tmp_path / "bin", version, holding=holding)
    assert tools.programs(folder) == tools.programs(tmp_path)
    assert tools.programs(folder).series == series


@pytest.mark.parametrize(
    ("version", "names", "flags", "words"),
    [
        ("3.1.5", (), (), "no program peer"),
        ("3.1.5", NAMES[:3], (), "no program osnadmin"),
        ("1.4.12", NAMES, (), "holds Fabric 1.4.12"),
        ("'; exit 1; '", NAMES, (), "does not run as Fabric's orderer"),
        ("2.5.16", NAMES, ("--consensus", "bft"), "BFT needs Fabric 3"),
        ("3.1.5", NAMES, ("--consensus", "qbft"), "choose raft or bft"),
    ],
)
def test_a_folder_that_will_not_do_is_explained(cli, tmp_path, version, names, flags, words):
    folder = programs(tmp_path / "bin", version, names)
    refused = cli("chain", "--ledger", "fabric", "--programs", folder, *flags, status=2)
    assert words in refused.stderr


def test_a_kept_network_remembers_its_programs_and_keeps_to_their_series(tmp_path):
    old, own, patched = (programs(tmp_path / v, v) for v in ("2.5.16", "3.0.0", "3.1.5"))
    asked = Options(tmp_path)
    plan = Plan.new(replace(asked, consensus="bft", programs=own))
    plan.save()
    assert Plan.kept(asked) == plan
    assert (len(plan.peers), len(plan.orderers)) == (2, 4)
    assert Plan.kept(replace(asked, programs=patched)).programs.folder == patched
    with pytest.raises(InputError, match="was made by Fabric 3"):
        Plan.kept(replace(asked, programs=old))
    with pytest.raises(InputError, match="keeps its"):
        Plan.kept(replace(asked, consensus="raft"))
    saved = json.loads((tmp_path / FILE).read_text())
    for change, words in [
        ({"ports": saved["ports"][:16]}, "damaged"),
        ({"consensus": []}, "damaged"),
        ({"programs": 7}, "damaged"),
        ({"version": 3}, "newer sigmote"),
    ]:
        (tmp_path / FILE).write_text(json.dumps(saved | change))
        with pytest.raises(InputError, match=words):
            Plan.kept(asked)
