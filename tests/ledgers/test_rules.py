"""contracts/rules.txt, on each implementation of the registry that is not in Go."""

import hashlib
import struct
from collections import defaultdict
from pathlib import Path

import eth_abi
import pytest
from eth_utils import get_abi_input_types, keccak

from sigmote import cbor, contracts
from sigmote.keystore import Key
from sigmote.sawtooth import rules
from support import relay
from support.chains import RpcError
from support.registry import Sender

_, *PARAGRAPHS = (Path(__file__).parents[2] / "contracts/rules.txt").read_text().split("\n\n")
CASES = {title[2:]: steps for title, *steps in map(str.splitlines, PARAGRAPHS)}
DEVICES = {name: name.encode().ljust(16, b"\0") for name in ("one", "two", "three")}
DEVICES["zero"] = bytes(16)
ENTRIES = {each["name"]: each for each in contracts.load("Registry").abi if "name" in each}


def batch(ends, span, flaw=""):
    first, count = map(int, span.split("+"))
    previous = b"" if flaw == "unlinked" else ends.get(first, b"")
    version = 2 if flaw == "version2" else 1
    data = struct.pack(">BB16sQI24s", version, 0, b"s" * 16, first, count, previous)
    return {"empty": b"", "short": data[:-1]}.get(flaw, data), first + count


def play(steps, keys, call):
    """`call` gives "ok", the refusal's name, or None for a refusal that has none."""
    ends = {}
    for step in ["admin add one a: ok", *steps]:
        words, _, wanted = step.partition(": ")
        who, verb, *names = words.split()
        if verb == "submit":
            data, end = batch(ends, *names)
            args = [data]
        elif verb == "offerAdmin":
            args = [bytes(20) if names == ["nobody"] else bytes.fromhex(keys[names[0]].address[2:])]
        else:
            args = [DEVICES.get(name) or keys[name].public_key for name in names]
        outcome = call(keys[who], verb, args)
        assert outcome == wanted or (outcome is None and wanted != "ok"), step
        if verb == "submit" and outcome == "ok":
            ends[end] = hashlib.sha256(data).digest()


@pytest.mark.parametrize("case", CASES)
def test_the_sawtooth_family(case):
    state, keys = {}, defaultdict(Key.generate)

    def call(key, verb, args):
        try:
            state.update(
                rules.apply(cbor.encode([verb, bytes(8), *args]), key.public_key, state.get)
            )
        except rules.Refused as refusal:
            return str(refusal).partition("(")[0]
        return "ok"

    call(keys["admin"], "deploy", [])
    play(CASES[case], keys, call)


def selector(name):
    return keccak(text=f"{name}({','.join(get_abi_input_types(ENTRIES[name]))})")[:4]


def transact(site, key, verb, args):
    if verb in ("add", "rotate"):
        pairs = zip(args[::2], args[1::2], strict=True)
        args = [[(device, point[1:33], point[33:]) for device, point in pairs]]
    values = [args] if verb in ("revoke", "submitSigned") else args
    data = selector(verb) + eth_abi.encode(get_abi_input_types(ENTRIES[verb]), values)
    request = {"from": key.address, "to": site.settings.contract, "data": "0x" + data.hex()}
    try:
        site.client.eth_call(request, "latest")
    except RpcError as refusal:
        return next(name for name in ENTRIES if refusal.data[2:10] == selector(name).hex())
    assert site.client.transact(key, to=site.settings.contract, data=data)["status"] == "0x1"
    return "ok"


def keys_of(site):
    return defaultdict(lambda: site.client.fund(Key.generate()), admin=site.chain.admin)


@pytest.mark.parametrize("case", CASES)
def test_the_contract(site, case):
    play(CASES[case], keys_of(site), lambda *call: transact(site, *call))


@pytest.mark.parametrize("case", [name for name in CASES if "submit" in "".join(CASES[name])])
@pytest.mark.parametrize("way", ["anyone", "the relay"])
def test_signed_batches(site, tmp_path, case, way):
    def call(key, verb, args):
        if verb != "submit":
            return transact(site, key, verb, args)
        sender, before = Sender(site, b"", key), site.ledger.streams()
        if way == "anyone":
            transact(
                site, site.chain.admin, "submitSigned", [args[0] + relay.signature(sender, args[0])]
            )
        else:
            with relay.started(site, tmp_path) as service:
                relay.post(service, relay.request(sender, args[0]))
                relay.drain(service)
        return None if site.ledger.streams() == before else "ok"

    play(CASES[case], keys_of(site), call)
