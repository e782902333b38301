"""The commands over https, through a proxy that ends TLS in front of a node."""

import json

import pytest

from support.chains import Client
from support.servers import Certificate, Echo, serve


@pytest.mark.system
def test_rows_are_sent_over_https_with_a_client_certificate(cli, embedded, tmp_path):
    class Proxy(Echo):
        def answer(self):
            self.reply(json.dumps(Client(embedded).post(json.loads(self.body))).encode())

    ca, stranger = Certificate(tmp_path, "ca"), Certificate(tmp_path, "stranger")
    node = Certificate(tmp_path, "node", ca, hosts=["127.0.0.1"])
    mine = Certificate(tmp_path, "mine", ca, hosts=[])
    (tmp_path / "rows.csv").write_text("time,t\n2024-01-01T00:00:00Z,1.5\n")
    env = {"SIGMOTE_PASSWORD": "secret", "SIGMOTE_AUTHORIZATION": "Bearer abc"}
    cli("deploy", "--rpc", embedded.url, env=env)
    cli("key", "new", "device.json", env=env)
    cli("device", "add", "device.json", env=env)
    with serve(Proxy, tls=node.server_context(clients=ca)) as server:
        send = ["send", "rows.csv", "--key", "device.json", "--rpc", server.url]
        send += ["--tls-cert", mine.path, "--tls-key", mine.key_path, "--tls-ca"]
        refused = cli(*send, stranger.path, env=env, status=1)
        assert "certificate" in refused.stderr
        assert not server.seen
        assert json.loads(cli(*send, ca.path, "--json", env=env).stdout)["committed"] == 1
    assert {request.headers["Authorization"] for request in server.seen} == {"Bearer abc"}
