"""Both TLS streams, Mbed TLS in C and the command line's, against OpenSSL as the server."""

import json
import random
import ssl
import subprocess

import pytest
from cryptography.hazmat.primitives.asymmetric import ec, rsa

from sigmote._core.native import lib, status_name, status_text
from sigmote.errors import InputError, SigmoteError
from sigmote.transport import Connection, Http, Options
from support.servers import Certificate, Echo, serve

HERE = ["127.0.0.1", "localhost"]
VERSIONS = pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])


@pytest.fixture
def ca(tmp_path):
    return Certificate(tmp_path, "ca", days=(-100, 100))


@pytest.fixture
def node(tmp_path, ca):
    return Certificate(tmp_path, "node", ca, hosts=HERE)


@pytest.fixture
def tls_client(program):
    return program("sdk/tests/tls/tls_client")


@pytest.fixture
def device(tls_client, tmp_path, ca):
    def wake(url, body=b"hello", **options):
        (tmp_path / "body").write_bytes(body)
        options = {"ca": ca.path, "body": "body", "reply": "reply"} | options
        words = [f"{name}={value}" for name, value in options.items()]
        report = json.loads(subprocess.check_output([tls_client, url, *words], cwd=tmp_path))
        if report["status"] == "ok":
            assert (tmp_path / "reply").read_bytes() == body
        return report

    return wake


@pytest.fixture
def command_line(ca):
    def run(url, body=b"hello", ca=ca.path, connections=1, **given):
        options = Options(None, ca, *map(given.get, ("certificate", "key", "name", "alpn")))
        with Connection(url, options) as connection:
            http = Http(connection)
            try:
                for _ in range(connections):
                    assert http.post(body).body == body
                    lib.sigmote_http_close(http.native)
            except SigmoteError as error:
                status = next(s for s in range(70, 81) if status_text(s) in str(error))
                return {"status": status_name(status)}
        return {"status": "ok", "resumptions": connection.tls.resumptions}

    return run


@pytest.fixture(params=["device", "command_line"])
def client(request):
    return request.getfixturevalue(request.param)


@VERSIONS
def test_a_long_exchange_and_a_resumed_one(client, node, version):
    with serve(tls=node.server_context(version)) as server:
        report = client(server.url, random.Random(1).randbytes(300_000), connections=3)
    assert (report["status"], report["resumptions"]) == ("ok", 2)


@VERSIONS
@pytest.mark.parametrize(
    ("fault", "status"),
    [
        ({"days": (-9, -1)}, "cert_expired"),
        ({"days": (1, 9)}, "cert_not_yet_valid"),
        ({"issuer": None}, "cert_untrusted"),
        ({"hosts": ["other.example", "127.0.0.2"]}, "cert_host"),
    ],
)
def test_a_bad_certificate_is_refused_by_its_cause(client, tmp_path, ca, version, fault, status):
    bad = Certificate(tmp_path, "bad", **{"issuer": ca, "hosts": HERE} | fault)
    with serve(tls=bad.server_context(version)) as server:
        assert client(server.url)["status"] == status
        assert client(server.url.replace("127.0.0.1", "localhost"))["status"] == status
    assert not server.seen


def test_an_authority_is_known_by_its_key_not_its_name(client, tmp_path):
    (other := tmp_path / "other").mkdir()
    forged = Certificate(other, "node", Certificate(other, "ca"), hosts=HERE)
    with serve(tls=forged.server_context()) as server:
        assert client(server.url)["status"] == "cert_untrusted"


@pytest.mark.parametrize(("days", "status"), [((-9, 9), "ok"), ((-9, -1), "cert_expired")])
def test_a_chain_through_an_intermediate(client, tmp_path, ca, days, status):
    middle = Certificate(tmp_path, "middle", ca, days, key=ec.generate_private_key(ec.SECP384R1()))
    leaf = Certificate(tmp_path, "leaf", middle, hosts=HERE)
    leaf.path.write_text(leaf.path.read_text() + middle.path.read_text())
    with serve(tls=leaf.server_context()) as server:
        assert client(server.url)["status"] == status


@VERSIONS
def test_a_pinned_rsa_certificate_under_another_name(client, tmp_path, version):
    key = rsa.generate_private_key(65537, 2048)
    own = Certificate(tmp_path, "own", hosts=["*.plant.example"], key=key)
    with serve(tls=own.server_context(version)) as server:
        assert client(server.url, ca=own.path, name="a.plant.example")["status"] == "ok"
        assert client(server.url, ca=own.path, name="a.b.plant.example")["status"] == "cert_host"


@VERSIONS
def test_client_certificates(client, tmp_path, ca, node, version):
    mine = Certificate(tmp_path, "device", ca, hosts=[])
    with serve(tls=node.server_context(version, clients=ca)) as server:
        assert client(server.url, certificate=mine.path, key=mine.key_path)["status"] == "ok"
        assert client(server.url)["status"] == "tls"
    assert len(server.seen) == 1


def test_alpn_must_be_agreed(client, node):
    context = node.server_context()
    with serve(tls=context) as server:
        assert client(server.url, alpn="h2")["status"] == "tls"
        context.set_alpn_protocols(["h2"])
        assert client(server.url, alpn="h2")["status"] == "ok"


def test_a_port_that_speaks_plain_http(client):
    class Plain(Echo):
        def handle(self):
            self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")
            self.rfile.read()

    with serve(Plain) as server:
        assert client(server.url.replace("http", "https"))["status"] == "tls"


@VERSIONS
def test_the_client_key_may_be_a_handle(device, tmp_path, ca, node, version):
    mine = Certificate(tmp_path, "device", ca, hosts=[])
    (tmp_path / "secret").write_bytes(mine.key.private_numbers().private_value.to_bytes(32))
    with serve(tls=node.server_context(version, clients=ca)) as server:
        assert device(server.url, certificate=mine.path, secret="secret")["status"] == "ok"
        assert device(server.url, certificate=node.path, secret="secret")["status"] == "key"
        assert device(server.url, certificate=node.path, key=mine.key_path)["status"] == "key"


@VERSIONS
@pytest.mark.parametrize("step", [1, 97])
def test_a_stalling_wire(device, node, version, step):
    with serve(tls=node.server_context(version)) as server:
        report = device(server.url, random.Random(2).randbytes(5000), step=step, connections=2)
    assert (report["status"], report["resumptions"]) == ("ok", 1)


@VERSIONS
def test_a_session_survives_the_loss_of_ram(device, tmp_path, node, version):
    with serve(tls=node.server_context(version)) as server:
        first, second, third = (device(server.url, session="saved") for _ in range(3))
        print(f"\n{version.name}, full: {first}\n{version.name}, resumed: {second}")
        assert [wake["resumptions"] for wake in (first, second, third)] == [0, 1, 1]
        assert second["received"] < first["received"]
        assert second["round_trips"] == 2

        saved = bytearray((tmp_path / "saved").read_bytes())
        saved[-1] ^= 1
        (tmp_path / "saved").write_bytes(saved)
        report = device(server.url, session="saved")
        assert (report["status"], report["restored"]) == ("ok", "checksum")

    with serve(tls=node.server_context(version)) as restarted:
        reports = [device(restarted.url, session="saved") for _ in range(2)]
        assert [(r["status"], r["resumptions"]) for r in reports] == [("ok", 0), ("ok", 1)]


@VERSIONS
def test_a_session_does_not_get_round_the_checks(device, tmp_path, node, version):
    stranger = Certificate(tmp_path, "stranger")
    with serve(tls=node.server_context(version)) as server:
        assert device(server.url, session="saved")["session"] > 0
        assert device(server.url, session="saved", ca=stranger.path)["status"] == "cert_untrusted"
        assert device(server.url, session="saved", name="other")["status"] == "cert_host"
        late = int(node.end.timestamp()) + 1
        assert device(server.url, session="saved", now=late)["status"] == "cert_expired"


def test_dates_go_by_the_port_clock_to_the_second(device, node):
    start, end = int(node.start.timestamp()), int(node.end.timestamp())
    with serve(tls=node.server_context()) as server:
        found = [device(server.url, now=t)["status"] for t in (0, start - 1, start, end, end + 1)]
    assert found == ["clock", "cert_not_yet_valid", "ok", "ok", "cert_expired"]


def test_the_high_water_mark_is_what_the_arena_needs(device, node):
    with serve(tls=node.server_context()) as server:
        needed = device(server.url)["arena"]
        assert device(server.url, arena=needed + 512)["status"] == "ok"
        for arena in range(100, needed - 512, 1499):
            assert device(server.url, arena=arena)["status"] == "space"


def test_the_system_authorities_are_the_default(command_line, monkeypatch, ca, node):
    with serve(tls=node.server_context()) as server:
        assert command_line(server.url, ca=None)["status"] == "cert_untrusted"
        monkeypatch.setenv("SSL_CERT_FILE", str(ca.path))
        assert command_line(server.url, ca=None)["status"] == "ok"


def test_a_ca_file_as_people_save_it(command_line, tmp_path, ca, node):
    pem = ca.path.read_text()
    with serve(tls=node.server_context()) as server:
        for content in (
            ("# Müller CA\n" + pem).replace("\n", " \r\n").encode("utf-8-sig"),
            pem.replace("\n", "\r").encode("utf-16"),
            ssl.PEM_cert_to_DER_cert(pem),
        ):
            (tmp_path / "saved").write_bytes(content)
            assert command_line(server.url, ca=tmp_path / "saved")["status"] == "ok"


def test_bad_settings_are_named(tmp_path, ca, node):
    (tmp_path / "empty").touch()
    for options, cause in [
        (Options(ca_file=tmp_path / "absent"), "cannot read the CA file"),
        (Options(ca_file=tmp_path / "empty"), "no readable certificate"),
        (Options(ca_file=ca.key_path), "no readable certificate"),
        (Options(client_cert=node.path, client_key=ca.key_path), "belong together"),
        (Options(client_key=ca.key_path), "needs its certificate"),
        (Options(server_name="a..b"), "not a host name"),
    ]:
        with pytest.raises(InputError, match=cause):
            Connection("https://localhost", options)
