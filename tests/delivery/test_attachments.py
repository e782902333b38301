import json

import pytest

from sigmote import ipfs, keystore
from sigmote.rows import Row
from support.ipfs import Scripted
from support.registry import make_rows, site  # noqa: F401
from support.servers import serve


@pytest.mark.system
def test_an_attachment_goes_to_kubo_and_is_audited(cli, site, kubo, tmp_path):  # noqa: F811
    keystore.save(tmp_path / "device.json", site.device("camera").key, "")
    (tmp_path / "photo.jpg").write_bytes(bytes(range(256)) * 3000)
    (tmp_path / "t.csv").write_text("time,t\n2024-01-01T00:00:00Z,21.5\n")

    def run(*arguments, status=0):
        result = cli(*arguments, "--json", env=site.env, status=status)
        return json.loads(result.stdout) if status == 0 else result.stderr

    send = ("send", "t.csv", "--key", "device.json", "--attach", "photo.jpg")
    assert "needs --ipfs" in run(*send, status=2)
    assert "kubo's API" in run(*send, "--ipfs", kubo.urls[1], status=1)
    report = run(*send, "--ipfs", kubo.url)
    assert (report["rows"], report["verified"], report["sent_before"]) == (2, 2, 0)

    # The file grows, so the attachment's row comes to lie between its rows.
    with (tmp_path / "t.csv").open("a") as file:
        file.write("2024-01-01T00:01:00Z,21.6\n")
    report = run(*send, "--ipfs", kubo.url)
    assert (report["rows"], report["verified"], report["sent_before"]) == (3, 3, 2)

    (device,) = run("audit", "t.csv", "--ipfs", kubo.url)["devices"]
    assert (device["rows"], device["attachments"], device["attachments_verified"]) == (2, 1, 1)
    (device,) = run("audit", "t.csv", "--ipfs", kubo.url, "--until", "2024-01-02")["devices"]
    assert device["attachments"] == device["attachments_verified"] == 0
    assert "not checked: 1" in cli("audit", env=site.env).stderr


def test_the_audit_names_each_bad_attachment(cli, site):  # noqa: F811
    good, swapped, gone = (ipfs.cid(name, ipfs.Layout(1)) for name in (b"good", b"true", b"gone"))
    held = {str(good): (200, b"good"), str(swapped): (200, b"fake"), str(gone): (500, b"not found")}
    named = (good.binary, swapped.binary, b"", gone.binary, b"no CID")
    rows = [Row(r.time_ns, r.values, cid) for r, cid in zip(make_rows(5), named, strict=True)]
    site.device("camera").send(rows)
    with serve(Scripted) as server:
        server.answer = lambda path: held[path.partition("=")[2]]
        result = json.loads(
            cli("audit", "--ipfs", server.url, "--json", env=site.env, status=1).stdout
        )
        said = cli("audit", "--ipfs", server.url, env=site.env, status=1).stdout
    assert "the rows are proven, but 3 of their attachments are not" in said
    found = [(finding["sequence"], finding["kind"]) for finding in result["findings"]]
    assert found == [(1, "tampered"), (3, "unavailable"), (4, "unavailable")]
    assert result["devices"][0]["attachments_verified"] == 1
