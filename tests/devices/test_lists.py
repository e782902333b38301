import json
from contextlib import suppress

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st

from sigmote import ecdsa, keystore
from sigmote.devices import enrolment, ids, lists
from sigmote.errors import InputError
from sigmote.keystore import Key

ONE, TWO = (Key("secp256k1", bytes([n]) * 32) for n in (1, 2))
A, B = ONE.public_key.hex(), TWO.public_key.hex()
SHORT = ecdsa.convert_public_key("secp256k1", TWO.public_key, compressed=True).hex()
RECORDS = [enrolment.make(key, ids.parse(name)) for key, name in ((ONE, "hall"), (TWO, "roof"))]
NAMED = [("hall", ONE.public_key), ("roof", TWO.public_key)]
UNNAMED = [(None, ONE.public_key), (None, TWO.public_key)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lists")
    keystore.save(folder / "one.json", ONE, "a password that is never asked for", light=True)
    public = ec.derive_private_key(int.from_bytes(TWO.secret), ec.SECP256K1()).public_key()
    form = serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo
    (folder / "two.pem").write_bytes(public.public_bytes(*form))

    def run(text, encoding="utf-8", need_keys=True):
        (folder / "list").write_bytes(text.encode(encoding))
        entries = lists.read(str(folder / "list"), "secp256k1", need_keys)
        return [(each.device and ids.show(each.device), each.public_key) for each in entries]

    return run


@pytest.mark.parametrize(
    "text",
    [
        f"id,public_key\nhall,{A}\nroof,{B}\n",
        f"hall,0x{A.upper()}\r\n\r\nroof, {SHORT}",
        f"# our fleet\nhall   {A[2:]}\nroof   {B}\n",
        f"Geräte 2026;;\n;;\nPlace;Public key;Device ID\nx, y;{A};hall\nz;{B};roof\n;;\n",
        f'"name"\t"address"\t"key"\n"hall"\t{ONE.address}\t"{A}"\nroof\t{TWO.address}\t{B}\n',
        f'id,key,note\nhall,{A},"two\nlines"\nroof,{B},\n',
        "hall,one.json\nroof,two.pem\n",
        f'device booted\n[0.21] I {RECORDS[0]}\nradio "up, 3 bars\n[0.20] I {RECORDS[1]} ok\n',
        json.dumps([{"id": "hall", "key": A}, {"id": "roof", "key": B}], indent=1),
        json.dumps({"devices": [{"device": n, "public_key": k.hex()} for n, k in NAMED]}),
        "\n".join(json.dumps({"record": record}) for record in RECORDS),
    ],
    ids=range(11),
)
def test_a_list_as_people_save_it(read, text):
    for encoding in "utf-8", "utf-8-sig", "utf-16", "cp1252":
        assert read(text, encoding) == NAMED


@pytest.mark.parametrize("text", [f"{A}\n{B}", f"public key\n{A}\n{B}\n", json.dumps([A, B])])
def test_keys_alone(read, text):
    assert read(text) == UNNAMED


@pytest.mark.parametrize("text", ["hall\nroof\n", "id\nhall\nroof", "id,note\nhall,stolen\nroof,"])
def test_ids_alone(read, text):
    assert read(text, need_keys=False) == [("hall", None), ("roof", None)]


def test_an_id_with_a_space(read):
    assert read("north hall\n", need_keys=False) == [("north hall", None)]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"hall,{A}\nroof,{B[:-1]}", "line 2: a public key has"),
        (f"hall,{A[:-2]}00\nroof,{B}", "line 1: "),
        (f"hall,{A[:60]}O{A[61:]}\nroof,{B}", "line 1: the key is not plain hex"),
        (f"hall,{A}\nroof,\n", "line 2: there is no key"),
        (f"hall,04abcd\nroof,{B}\n", "line 1: there is no key"),
        (f"hall,north,{A}", "which column"),
        (f"key,site\n{A},north", "which column"),
        (f'id,key,note\nhall,{A},"open\nroof,{B},\n', "line 2 cannot be read"),
        (f"hall,{ONE.address}", "is an address"),
        (f"hall,{ONE.secret.hex()}", "may be a secret"),
        (f"id,record\nroof,{RECORDS[0]}", "is for device hall"),
        (RECORDS[0][:200], "cut short"),
        (enrolment.make(Key.generate("p256")), "needs secp256k1"),
        ("id,key\n", "holds no key"),
        ('[{"a":' * 50, "nested"),
    ],
    ids=range(15),
)
def test_a_fault_is_named(read, text, words):
    with pytest.raises(InputError, match=words) as caught:
        read(text)
    assert ONE.secret.hex() not in str(caught.value)


PIECES = [A, B[:50], RECORDS[0], "id", "key", "x.json", "one.json", *'\0\n ,;"[]{}:#1']


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.booleans())
def test_any_text_gives_real_keys_or_an_input_error(read, text, need_keys):
    with suppress(InputError):
        assert {key for _, key in read(text, need_keys=need_keys)} <= {ONE.public_key, None}
