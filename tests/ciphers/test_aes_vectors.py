"""Every NIST case for AES-128 and AES-256, on each back end."""

import pytest

from sigmote._core.native import ffi, lib
from sigmote.aes import AES, XTS, TagError
from support.cavp import records

unhex = bytes.fromhex


@pytest.fixture
def cases(shared):
    def read(pattern, count):
        paths = sorted((shared / "vectors/nist").glob(pattern))
        found = [(path.name, case) for path in paths for case in records(path)]
        assert len(found) == count
        return found

    return read


def blocks(aes, case, decrypt, data, iv):
    """ECB or CBC, straight through the C functions, which move `iv` on."""
    name = f"sigmote_aes_{'cbc' if 'IV' in case else 'ecb'}_{'de' if decrypt else 'en'}crypt"
    out = ffi.new("uint8_t[]", len(data))
    getattr(lib, name)(aes.native, *[iv][: "IV" in case], out, data, len(data) // 16)
    return bytes(ffi.buffer(out))


def test_ecb_and_cbc_split_at_every_block(cases, cpu):
    for name, case in cases("aes/*[xyt]???.rsp", 2756) + cases("aes/*MMT*.rsp", 80):
        aes, texts = AES(unhex(case["KEY"]), cpu), (case["PLAINTEXT"], case["CIPHERTEXT"])
        for decrypt in (False, True):
            data = unhex(texts[decrypt])
            for split in range(0, len(data) + 1, 16):
                iv = ffi.new("uint8_t[16]", unhex(case.get("IV", "")))
                parts = [blocks(aes, case, decrypt, p, iv) for p in (data[:split], data[split:])]
                assert b"".join(parts).hex() == texts[not decrypt], (name, case["COUNT"])


def thousand_blocks(aes, case, decrypt, block):
    """The last two outputs of AESAVS's inner loop."""
    iv = ffi.new("uint8_t[16]", unhex(case.get("IV", "")))
    name = f"sigmote_aes_{'cbc' if 'IV' in case else 'ecb'}_{'de' if decrypt else 'en'}crypt"
    run, lag = getattr(lib, name), 2 if "IV" in case else 1
    # Each output is the input of the next block, or in CBC of the one after that.
    chain = ffi.new("uint8_t[]", block + bytes(iv) + bytes(16_000))
    fixed = (aes.native, iv)[:lag]
    for at in range(0, 16_000, 16):
        run(*fixed, chain + (at + 16 * lag), chain + at, 1)
    return bytes(ffi.buffer(chain + 16 * (998 + lag), 32))


def test_monte_carlo(cases, cpu):
    for name, case in cases("aes/*MCT*.rsp", 800):
        decrypt, given = "DECRYPT" in case, unhex(case["KEY"])
        first, last = ("PLAINTEXT", "CIPHERTEXT")[:: -1 if decrypt else 1]
        if case["COUNT"] == "0":
            key = given
        assert key == given
        outputs = thousand_blocks(AES(key, cpu), case, decrypt, unhex(case[first]))
        assert outputs[16:].hex() == case[last], (name, case["COUNT"])
        key = bytes(a ^ b for a, b in zip(key, outputs[-len(key) :], strict=True))


def test_ctr_split_at_every_offset(cases, cpu):
    for _, case in cases("ctr/CTR.rsp", 2):
        aes, ctr = AES(unhex(case["KEY"]), cpu), ffi.new("sigmote_aes_ctr *")
        plain, out = unhex(case["PLAINTEXT"]), ffi.new("uint8_t[64]")
        for one in range(65):
            for two in range(one, 65):
                lib.sigmote_aes_ctr_init(ctr, aes.native, unhex(case["COUNTER"]))
                for start, stop in (0, one), (one, two), (two, 64):
                    lib.sigmote_aes_ctr_update(ctr, out + start, plain[start:stop], stop - start)
                assert bytes(out).hex() == case["CIPHERTEXT"]
        assert aes.ctr(unhex(case["COUNTER"]), bytes(out)) == plain


def test_cmac_split_at_every_offset(cases, cpu):
    cmac = ffi.new("sigmote_aes_cmac *")
    for name, case in cases("cmac/*.rsp", 656):
        aes, tag = AES(unhex(case["Key"]), cpu), unhex(case["Mac"])
        message, good = unhex(case["Msg"])[: int(case["Mlen"])], case.get("Result", "P") == "P"
        assert aes.cmac(message).startswith(tag) == good, (name, case["Count"])
        for split in range(len(message) + 1):
            lib.sigmote_aes_cmac_init(cmac, aes.native)
            for part in message[:split], message[split:]:
                lib.sigmote_aes_cmac_update(cmac, part, len(part))
            status = lib.sigmote_aes_cmac_verify(cmac, tag, len(tag))
            assert status == (lib.SIGMOTE_OK if good else lib.SIGMOTE_ERR_TAG)


def check_aead(seal, open_, nonce, plain, sealed, associated, tag_size):
    if plain is None:
        with pytest.raises(TagError):
            open_(nonce, sealed, associated, tag_size)
    else:
        assert seal(nonce, plain, associated, tag_size) == sealed
        assert open_(nonce, sealed, associated, tag_size) == plain


def test_gcm(cases, cpu):
    for _, case in cases("gcm/*.rsp", 3148):
        aes, tag = AES(unhex(case["Key"]), cpu), unhex(case["Tag"])
        plain = None if "FAIL" in case else unhex(case["PT"])
        rest = unhex(case["CT"]) + tag, unhex(case["AAD"]), len(tag)
        check_aead(aes.gcm_seal, aes.gcm_open, unhex(case["IV"]), plain, *rest)


def test_ccm(cases, cpu):
    """These files give a parameter once, for all the cases that follow."""
    case, checked = {}, 0
    for name, record in cases("ccm/*.rsp", 2104):
        case |= record
        if name.startswith("DVPT"):  # Its four sizes share one pair of brackets.
            case |= dict(size.split(" = ") for size in f"Alen = {record['Alen']}".split(", "))
        if "Count" in record:
            aes = AES(unhex(case["Key"]), cpu)
            plain = unhex(case["Payload"])[: int(case["Plen"])] if "Payload" in record else None
            rest = unhex(case["CT"]), unhex(case["Adata"])[: int(case["Alen"])], int(case["Tlen"])
            check_aead(aes.ccm_seal, aes.ccm_open, unhex(case["Nonce"]), plain, *rest)
            checked += 1
    assert checked == 1920


def test_xts_down_to_the_bit(cases, cpu):
    for name, case in cases("xts/*/*.rsp", 800):
        xts, texts = XTS(unhex(case["Key"]), cpu), (unhex(case["PT"]), unhex(case["CT"]))
        number = int(case.get("DataUnitSeqNumber", 0))
        tweak = unhex(case["i"]) if "i" in case else number.to_bytes(16, "little")
        out, bits = ffi.new("uint8_t[]", len(texts[0])), int(case["DataUnitLen"])
        for decrypt in (False, True):
            assert not lib.sigmote_aes_xts_bits(
                xts.native, out, texts[decrypt], bits, tweak, decrypt
            )
            assert bytes(out) == texts[not decrypt], (name, case["COUNT"])
