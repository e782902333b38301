"""An export replaces only an earlier export, and one of sealed rows is its owner's alone."""

import stat

import pytest

from sigmote import keystore
from sigmote.keystore import Key
from support.registry import make_rows, site_on, write_csv


@pytest.fixture(scope="module")
def filled(embedded):
    for site in site_on(embedded):
        site.device("a").send(make_rows(3))
        yield site


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["read", "--csv"], "device.json"),
        (["read", "--csv"], "link"),
        (["read", "--csv"], "rows.csv"),
        (["audit", "--html"], "sigmote.toml"),
        (["audit", "--csv"], "a.outbox"),
        (["audit", "--html"], "index.html"),
    ],
)
def test_no_other_file_is_overwritten(filled, cli, tmp_path, command, name):
    keystore.save(tmp_path / "device.json", Key.generate(), "", light=True)
    (tmp_path / "link").symlink_to("device.json")
    write_csv(tmp_path / "rows.csv", make_rows(3))
    (tmp_path / "sigmote.toml").write_text("version = 1\n")
    (tmp_path / "a.outbox").write_bytes(b"\xff" * 4096)
    (tmp_path / "index.html").write_text("<!doctype html>\n<title>Home</title>\n")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "no earlier output" in cli(*command, name, env=filled.env, status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_earlier_exports_are_replaced_and_opened_rows_are_private(filled, cli, tmp_path):
    keystore.save(tmp_path / "reader.json", Key.generate("p256"), "", light=True)
    files = [tmp_path / "back.csv", tmp_path / "page.html"]
    flags = ["--csv", files[0], "--html", files[1]]
    cli("audit", *flags, env=filled.env)
    for file in files:
        file.chmod(0o644)
    cli("audit", *flags, "--decrypt-with", "reader.json", env=filled.env)
    assert [stat.S_IMODE(file.stat().st_mode) for file in files] == [0o600] * 2
