import base64
import hashlib
import io
import json
import os
import random
import shutil
import tempfile

import pytest
from Crypto.Cipher import ChaCha20
from hypothesis import given
from hypothesis import strategies as st

from sigmote import ipfs, protobuf
from sigmote._core import toolchain
from sigmote._core.native import collect, lib
from sigmote.chains import kubo as kubo_node
from sigmote.errors import InputError, SigmoteError
from sigmote.ipfs import Cid, Layout
from support.chains import listening_hosts
from support.ipfs import Scripted
from support.servers import serve

CHUNK = 262144
HELLO = {
    0: "Qmf412jQZiuVUtdgnB36FXFX7xg5V6KEbSJ4dpQuhkLyfD",
    1: "bafkreifzjut3te2nhyekklss27nh3k72ysco7y32koao5eei66wof36n5e",
}


def noise(size):
    return random.Random(size).randbytes(size)


@pytest.mark.parametrize("version", [0, 1])
def test_a_known_address_and_its_forms(version):
    address = ipfs.cid(b"hello world", Layout(version))
    assert str(address) == HELLO[version]
    assert Cid.parse(f" ipfs://{address}\n") == Cid(address.binary) == address


def test_published_addresses(shared):
    folder = shared / "vectors/ipfs"
    cases = json.loads((folder / "cids.json").read_text())
    assert len(cases) == 15
    for case in cases:
        if "chacha20_key" in case:
            cipher = ChaCha20.new(key=bytes.fromhex(case["chacha20_key"]), nonce=bytes(12))
            data = cipher.encrypt(bytes(case["size"]))
        else:
            data = case["text"].encode() if "text" in case else (folder / case["file"]).read_bytes()
        layout = Layout(
            *(case[k] for k in ("cid_version", "raw_leaves", "chunk_size", "max_links"))
        )
        assert str(ipfs.cid(data[: case["size"]], layout)) == case["cid"], case["name"]


@given(st.binary(max_size=64))
def test_base32_and_base58_agree_with_plain_python(data):
    number, base58 = int.from_bytes(data), b""
    while number:
        number, digit = divmod(number, 58)
        base58 = b"123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz"[digit:][:1] + base58
    base58 = b"1" * (len(data) - len(data.lstrip(b"\0"))) + base58

    def convert(function, given):
        return collect(lambda sink: getattr(lib, function)(sink, given, len(given)), function)

    for name, text in (("32", base64.b32encode(data).lower().rstrip(b"=")), ("58", base58)):
        assert convert(f"sigmote_base{name}_write", data) == text
        assert convert(f"sigmote_base{name}_read", text) == data


@pytest.mark.parametrize(
    "text",
    ["", "Qm", HELLO[0][:-1], HELLO[0][:-1] + "0", "z" + HELLO[0], HELLO[1][:-1] + "f", "b" * 999],
)
def test_other_text_is_no_address(text):
    with pytest.raises(InputError, match="not a file's CID"):
        Cid.parse(text)


def test_bad_layouts_and_changing_files_are_refused():
    with pytest.raises(InputError, match="give one from 1 to 1048576"):
        ipfs.cid(b"", Layout(chunk_size=0))
    with pytest.raises(InputError, match="raise the chunk size"):
        ipfs.cid(bytes(17), Layout(chunk_size=1, max_links=2))
    for change in (lambda file: file.truncate(CHUNK), lambda file: file.truncate(9 * CHUNK)):
        with tempfile.TemporaryFile() as file:
            file.write(bytes(3 * CHUNK))
            file.seek(0)
            with pytest.raises(InputError, match="changed size"):
                ipfs.cid(file, progress=lambda _, change=change, file=file: change(file))


def test_the_command(cli, tmp_path):
    (tmp_path / "hello").write_text("hello world")
    assert json.loads(cli("cid", "hello", "--json").stdout)["cid"] == HELLO[0]
    assert cli("cid", "-", "--cid-version", 1, stdin="hello world").stdout.strip() == HELLO[1]


@pytest.fixture
def scripted():
    with serve(Scripted) as server, ipfs.Node(server.url) as node:
        yield server, node


@pytest.mark.parametrize(
    ("code", "body", "error", "message"),
    [
        (200, json.dumps({"Hash": HELLO[1]}), ipfs.Mismatch, f"calls the file {HELLO[1]}"),
        (200, '{"Hash": "junk"}', ipfs.Mismatch, "something else"),
        (200, "<html>", SigmoteError, "is it kubo's API"),
        (500, '{"Message": "disk full"}', SigmoteError, "disk full"),
        (403, "Forbidden", SigmoteError, "cannot store"),
    ],
)
def test_a_wrong_answer_to_an_upload_is_refused(scripted, code, body, error, message):
    server, node = scripted
    server.answer = lambda _: (code, body.encode())
    with pytest.raises(error, match=message):
        node.add(b"hello world")


def test_a_fetch_trusts_nothing(scripted, monkeypatch):
    server, node = scripted
    blocks = {}
    server.answer = lambda path: (200, blocks[path.partition("=")[2]])

    def store(data=b"", children=(), kind=2):
        links = [(2, protobuf.encode((1, child.binary))) for child in children]
        block = protobuf.encode(*links, (1, protobuf.encode((1, kind), (2, data))))
        address = Cid(b"\x12\x20" + hashlib.sha256(block).digest())
        blocks[str(address)] = block
        return address

    leaf = store(b"leaf")
    root = store(b"root ", [store(b"inner ", [leaf]), leaf])
    assert b"".join(node.fetch(root)) == b"root inner leafleaf"
    assert node.check(root, max_size=19) == 19
    with pytest.raises(ipfs.Unavailable, match="over 18 bytes"):
        node.check(root, max_size=18)
    with pytest.raises(ipfs.Unavailable, match="not a plain file"):
        node.check(store(kind=1))

    deep = wide = store()
    for _ in range(ipfs.MAX_DEPTH):
        deep = store(children=[deep])
    for _ in range(10):
        wide = store(children=[wide] * 10)
    with pytest.raises(ipfs.Unavailable, match="too many"):
        node.check(deep)
    monkeypatch.setattr(ipfs, "MAX_BLOCKS", 50)
    with pytest.raises(ipfs.Unavailable, match="too many"):
        node.check(wide)

    blocks[str(leaf)] = blocks[str(leaf)].replace(b"leaf", b"loaf")
    with pytest.raises(ipfs.Mismatch, match="other bytes"):
        node.check(root)


def by_kubo(kubo, paths, *flags):
    command = [kubo_node.program(), "add", "--quiet", *flags, *paths]
    return toolchain.run(command, env=kubo_node.environment(kubo.folder)).split()


def compare(kubo, folder, sizes, layout, *flags):
    paths = [folder / f"{index:04}" for index in range(len(sizes))]
    for path, size in zip(paths, sizes, strict=True):
        if not path.exists():
            path.write_bytes(noise(size))
        os.truncate(path, size)  # going down in size spares writing each file
    ours = [str(ipfs.cid(path, layout)) for path in paths]
    assert ours == by_kubo(kubo, paths, "--only-hash", f"--cid-version={layout.version}", *flags)


def around(chunks):
    return [size for size in range(chunks * CHUNK - 1, chunks * CHUNK + 2) if size >= 0]


@pytest.mark.system
@pytest.mark.parametrize("version", [0, 1])
def test_addresses_equal_kubos(kubo, tmp_path, version):
    varint_edges = [0, 1, *range(118, 132), *range(16370, 16388)]
    for sizes in ([100 * 2**20], around(174), [*around(3), *around(2), *around(1)], varint_edges):
        compare(kubo, tmp_path, sizes, Layout(version))


@pytest.mark.system
@pytest.mark.parametrize(("version", "raw"), [(0, False), (0, True), (1, False), (1, True)])
def test_every_shape_of_tree_equals_kubos(kubo, tmp_path, version, raw):
    flags = (f"--raw-leaves={raw}".lower(), "--chunker=size-2", "--max-file-links=3")
    compare(kubo, tmp_path, range(2 * 3**4 + 1), Layout(version, raw, 2, 3), *flags)


@pytest.mark.long
@pytest.mark.parametrize("version", [0, 1])
@pytest.mark.parametrize("first", range(0, 401, 50))
def test_addresses_equal_kubos_at_every_boundary_to_100_mb(kubo, tmp_path, version, first):
    for chunks in reversed(range(first, min(first + 50, 401))):
        compare(kubo, tmp_path, around(chunks), Layout(version))
    shutil.rmtree(tmp_path)


@pytest.mark.system
@pytest.mark.parametrize("size", [0, 1, CHUNK, 5 * CHUNK + 1])
@pytest.mark.parametrize("layout", [Layout(0), Layout(1), Layout(1, False, 20_000, 4)], ids=str)
def test_a_file_goes_to_kubo_and_comes_back_by_api_and_gateway(kubo, size, layout):
    data = noise(size)
    with ipfs.Node(kubo.url) as node, ipfs.Node(kubo.urls[1]) as gateway:
        address = node.add(io.BytesIO(data), layout)
        assert b"".join(node.fetch(address)) == b"".join(gateway.fetch(address)) == data


@pytest.mark.system
def test_other_layouts_are_fetched_and_missing_content_is_named(kubo, tmp_path):
    assert listening_hosts(kubo) == {"127.0.0.1"}
    (tmp_path / "file").write_bytes(noise(500_000))
    (address,) = by_kubo(kubo, [tmp_path / "file"], "--trickle", "--chunker=rabin-512-1024-2048")
    with ipfs.Node(kubo.url) as node:
        assert b"".join(node.fetch(Cid.parse(address))) == noise(500_000)
        with pytest.raises(ipfs.Unavailable, match="does not have"):
            node.check(ipfs.cid(b"never stored"))
