import json
from pathlib import Path

import pytest
from eth_account import Account

import sigmote.ethereum
from sigmote._core import toolchain
from sigmote.hw import design, simulate
from support.chains import Client

HERE = Path(__file__).parent


def run(bench, tile=None, **options):
    return simulate.cocotb(tile or design.load("tile"), HERE / f"tb_{bench}.py", **options)


@pytest.mark.parametrize("bench", ["jobs", "keys", "faults"])
def test_through_the_bus(bench):
    run(bench)


@pytest.mark.long
@pytest.mark.parametrize("seed", range(2, 6))
@pytest.mark.parametrize("bench", ["jobs", "keys", "faults"])
def test_with_other_seeds(bench, seed):
    run(bench, seed=seed)


@pytest.mark.long
def test_a_job_can_be_stopped_in_any_cycle():
    run("faults", env={"STRIDE": "1"}, tests="a_stopped_job")


GATE = """
);
  logic running, gated;
  always_latch if (!clk_i) running = !idle_o;
  assign gated = clk_i && running;
"""


def test_the_clock_can_stop_while_the_tile_is_idle(edited):
    gated = edited(design.load("tile"), "tile.sv", ".clk_i,", ".clk_i(gated),")
    gated = edited(gated, "tile.sv", "\n);\n", GATE)
    run("jobs", gated)
    run("faults", gated)


EVERY_VECTOR = pytest.param(0, marks=[pytest.mark.long, pytest.mark.timeout(7200)])


@pytest.mark.parametrize("sample", [3, EVERY_VECTOR])
def test_vectors(shared, sample):
    found = run("vectors", env={"VECTORS": str(shared / "vectors"), "SAMPLE": str(sample)})
    assert found["vectors"]["cases"] > (150 if sample else 13_000)


def test_cycles(cli):
    cycles = json.loads(cli("hw", "run", "tile", "--json").stdout)["cycles"]
    limits = {"sha256": 1.1, "sha512": 0.7, "keccak256": 0.25, "aes128_gcm": 0.8}
    for name, limit in (limits | {"sign_transaction": 7500}).items():
        assert 0 < cycles[name] <= limit, name


NO_UNITS = {"HasHash": 0, "HasAes": 0, "HasRng": 0, "HasEcc": 0}


@pytest.mark.parametrize(
    ("parameters", "features"),
    [
        (NO_UNITS | {"Queues": 1, "Slots": 1}, 0x10100),
        pytest.param(NO_UNITS | {"HasHash": 1, "Slots": 3}, 0x30201, marks=pytest.mark.long),
        pytest.param(NO_UNITS | {"HasAes": 1, "Queues": 4}, 0x80402, marks=pytest.mark.long),
        pytest.param(NO_UNITS | {"HasRng": 1, "Queues": 3}, 0x80304, marks=pytest.mark.long),
        pytest.param(NO_UNITS | {"HasEcc": 1, "SmallEcc": 1}, 0x80208, marks=pytest.mark.long),
    ],
)
def test_units_can_be_left_out(parameters, features):
    tile = design.load("tile", **parameters)
    simulate.lint(tile)
    run("parts", tile, env={"FEATURES": str(features)})


@pytest.fixture(scope="module")
def firmware(root, tmp_path_factory):
    """The SDK's part comes from the build of the Python package."""
    library = tmp_path_factory.mktemp("firmware") / "firmware.so"
    sdk, driver = root / "sdk", root / "sdk/providers/tile"
    includes = [f"-I{folder}" for folder in (sdk / "include", sdk / "src", driver / "include")]
    sources = [HERE / "firmware.c", *driver.glob("*.c"), root / "build/python/sdk/libsigmote.a"]
    flags = ["-std=c11", "-O1", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    toolchain.run(["cc", *flags, *includes, *sources, "-o", library])
    return {"FIRMWARE": str(library)}


def test_driver(firmware):
    run("driver", env=firmware, tests="hash_and_encrypt|keep_an_identity|lose_a_job|lack_privilege")


def test_geth_accepts_what_the_tile_signs(firmware, geth):
    client, device = Client(geth), Account.create()
    client.fund(device)
    fields = {
        "chainId": geth.chain_id,
        "nonce": 0,
        "gas": 100_000,
        "maxFeePerGas": 10**11,
        "maxPriorityFeePerGas": 10**9,
        "to": geth.admin.address,
        "value": 1,
        "data": bytes(range(150)),
    }
    template = Account.create().sign_transaction(fields).raw_transaction
    inputs = {"TEST_KEY": bytes(device.key).hex(), "TRANSACTION": bytes(template).hex()}
    found = run("driver", env=firmware | inputs, tests="sign_transaction")
    raw = bytes.fromhex(found["signed"]["raw"])
    assert raw == sigmote.ethereum.sign_transaction(fields, bytes(device.key))
    assert raw == device.sign_transaction(fields).raw_transaction
    receipt = client.receipt(client.eth_sendRawTransaction(f"0x{raw.hex()}"))
    assert (receipt["status"], receipt["from"]) == ("0x1", device.address.lower())


@pytest.mark.long
@pytest.mark.timeout(3600)
def test_the_tile_has_no_deeper_logic_than_a_row_of_multipliers(cli):
    result = json.loads(cli("hw", "synth", "tile", "--only", "fpga", "--json").stdout)
    assert 2.0 < result["path_ns"] <= 6.5
    assert set(result["units"]) == {"hash", "aes", "rng", "ecc", "rest"}
    assert sum(unit["lut"] for unit in result["units"].values()) == result["lut"]
