"""Images and chips, with the boot ROM's own C compiled for this computer."""

import ctypes
import json
import stat
import subprocess

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, utils

from sigmote import keystore
from sigmote.errors import InputError
from sigmote.keystore import Key
from sigmote.soc import image
from sigmote.soc.chip import Chip, powered
from sigmote.soc.simulation import REFUSALS

BODY = bytes(range(1, 23))
KEY = Key("secp256k1", bytes(range(32)))
ORDER = 0xFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFEBAAEDCE6AF48A03BBFD25E8CD0364141
NO_PASSWORD = {"SIGMOTE_PASSWORD": ""}


@pytest.fixture(scope="module")
def boot(root, tmp_path_factory):
    """Gives the verdict and the RAM, and burns the chip's counter."""
    library, sdk = tmp_path_factory.mktemp("rom") / "rom.so", root / "sdk"
    sources = [root / "platform/soc/admit.c", *sdk.glob("src/base/*.c")]
    sources += [*sdk.glob("src/crypto/ec/*.c"), *sdk.glob("src/crypto/hash/*sha256.c")]
    options = ["-O1", "-shared", "-fPIC", "-DSIGMOTE_PORTABLE", "-DSIGMOTE_PROFILE=tiny"]
    options += [f"-I{sdk}/include", f"-I{sdk}/src", "-ffunction-sections", "-fdata-sections"]
    (script := library.with_suffix(".map")).write_text("{ global: admit; local: *; };")
    options += [f"-Wl,--gc-sections,--version-script={script}"]
    subprocess.run(["cc", *options, *sources, "-o", library], check=True)
    admit = ctypes.CDLL(library).admit

    def run(signed, chip):
        ram = ctypes.create_string_buffer(image.MAX_BODY)
        fuses = ctypes.create_string_buffer(chip.key_hash + chip.counter, 64)
        verdict = admit(ram, fuses, bytes(signed).ljust(image.FLASH_BYTES, b"\xff"))
        chip.counter = fuses.raw[32:]
        return ["booted", *REFUSALS][verdict], ram.raw

    return run


@pytest.mark.parametrize(
    ("name", "curve"), [("secp256k1", ec.SECP256K1()), ("p256", ec.SECP256R1())]
)
def test_an_image_boots_and_no_changed_byte_does(boot, name, curve):
    key = Key(name, KEY.secret)
    signed, chip = image.sign(BODY, key, 5), Chip.trusting(key.public_key)
    r, s = int.from_bytes(signed[-64:-32]), int.from_bytes(signed[-32:])
    public = ec.EllipticCurvePublicKey.from_encoded_point(curve, signed[16:81])
    public.verify(utils.encode_dss_signature(r, s), signed[:-64], ec.ECDSA(hashes.SHA256()))
    for at in range(len(signed)):
        changed = bytearray(signed)
        changed[at] ^= 1 << at % 8
        assert boot(changed, chip)[0] != "booted" and chip.oldest == 0, at
    verdict, ram = boot(signed, chip)
    assert (verdict, ram.rstrip(b"\0"), chip.oldest) == ("booted", BODY, 5)


def test_the_other_signature_of_the_same_image_is_refused(boot):
    signed = image.sign(BODY, KEY, 0)
    twin = signed[:-32] + (ORDER - int.from_bytes(signed[-32:])).to_bytes(32)
    assert boot(twin, Chip.trusting(KEY.public_key))[0] == "changed"


def test_the_counter_only_rises(boot):
    chip, highest = Chip.trusting(KEY.public_key), 0
    for version in 0, 0, 1, 0, 32, 31, 33, 32, 33, 255, 256, 255, 256:
        verdict, _ = boot(image.sign(BODY, KEY, version), chip)
        assert verdict == ("too_old" if version < highest else "booted")
        highest = max(highest, version)
        assert chip.oldest == highest


def test_a_gap_in_the_counter_does_not_lower_it(boot):
    chip = Chip.trusting(KEY.public_key)
    chip.counter = (1 << 40).to_bytes(32, "little")
    verdicts = [boot(image.sign(BODY, KEY, version), chip)[0] for version in (40, 41)]
    assert verdicts == ["too_old", "booted"]


def test_the_largest_image_boots_and_a_larger_is_not_signed(boot):
    body = b"\x13" * image.MAX_BODY
    assert boot(image.sign(body, KEY, 0), Chip.trusting(KEY.public_key)) == ("booted", body)
    for body, version in (bytes(image.MAX_BODY + 1), 0), (b"", 0), (BODY, 257), (BODY, -1):
        with pytest.raises(InputError):
            image.sign(body, KEY, version)


def test_a_blank_chip_boots_nothing(boot):
    assert boot(image.sign(BODY, KEY, 0), Chip(bytes(32)))[0] == "other_key"


def test_a_chip_is_saved_after_a_failure_and_runs_once_at_a_time(tmp_path):
    Chip.trusting(KEY.public_key).save(file := tmp_path / "chip.json")
    with pytest.raises(InputError, match="running already"), powered(file) as chip:
        chip.counter = b"\x07" + bytes(31)
        with powered(file):
            pass
    assert Chip.load(file) == chip and chip.oldest == 3


@pytest.mark.parametrize(
    "change", [{"format": "sigmote chip 2"}, {"counter": "00"}, {"page": 1}, {"key_hash": "zz"}]
)
def test_a_damaged_chip_is_refused(tmp_path, change):
    Chip.trusting(KEY.public_key).save(file := tmp_path / "chip.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | change))
    with pytest.raises(InputError, match="no chip of this version"):
        Chip.load(file)


def test_the_commands_sign_machine_code_and_overwrite_nothing_else(cli, boot, tmp_path):
    keystore.save(tmp_path / "vendor.json", KEY, "", light=True)
    (tmp_path / "app.bin").write_bytes(BODY)
    new = "soc", "new", "chip.json", "--trust", "vendor.json"
    sign = (
        "soc",
        "sign",
        "app.bin",
        "--signing-key",
        "vendor.json",
        "--image-version",
        7,
        "--output",
    )
    cli(*new, env=NO_PASSWORD)
    cli(*sign, "app.img", env=NO_PASSWORD)
    assert "made only once" in cli(*new, env=NO_PASSWORD, status=2).stderr
    assert "no earlier output" in cli(*sign, "vendor.json", env=NO_PASSWORD, status=2).stderr
    assert "no chip" in cli("soc", "run", "chip.json", "app.img", status=2).stderr
    assert stat.S_IMODE((tmp_path / "chip.json").stat().st_mode) == 0o600
    chip = Chip.load(tmp_path / "chip.json")
    assert boot((tmp_path / "app.img").read_bytes(), chip)[0] == "booted" and chip.oldest == 7
