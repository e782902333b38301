"""examples/first_reading, as it is and with another ledger's name in it."""

import json
import subprocess

import pytest

from support.registry import site_on
from support.relay import running, started

SOURCE = "examples/first_reading/first_reading.c"
PLACE = ("http://127.0.0.1:1", "1337", "0x" + "11" * 20)


@pytest.fixture
def first(program, tmp_path):
    def run(*arguments, status=0, path="examples/first_reading/first_reading"):
        command = [program(path), *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def site(embedded):
    yield from site_on(embedded)


def check_story(first, cli, folder, place, *funding, env=None, **which):
    """The first reading waits until the device is registered, and then goes with the second."""
    refused = first(*place, status=1, **which)
    assert "stored, not delivered" in refused.stderr
    assert "device add" in refused.stderr
    (folder / "record").write_text(refused.stdout)
    cli("device", "add", "record", *funding, env=env)
    assert first(*place, **which).stdout == refused.stdout
    rows = json.loads(cli("read", "--json", env=env).stdout)["readings"]
    assert [float(row["values"]["temperature"]) for row in rows] == [21.5, 21.5]
    assert (folder / "first.key").stat().st_mode & 0o077 == 0


def test_it_has_thirty_lines(root):
    assert len((root / SOURCE).read_text().splitlines()) <= 30


def test_on_a_node(first, cli, site, tmp_path):
    place = (site.chain.url, site.chain.chain_id, site.settings.contract)
    check_story(first, cli, tmp_path, place, "--fund", "0.1", env=site.env)


def test_through_a_relay_without_funds(first, cli, site, tmp_path):
    with started(site, tmp_path) as relay, running(relay):
        place = (relay.url, site.chain.chain_id, site.settings.contract)
        path = "sdk/tests/first_reading/first_relay"
        check_story(first, cli, tmp_path, place, env=site.env, path=path)


def test_on_sawtooth(first, cli, sawtooth_chain, tmp_path):
    deployed = cli("deploy", "--ledger", "sawtooth", "--rpc", sawtooth_chain.url, "--json")
    place = (sawtooth_chain.url, 0, json.loads(deployed.stdout)["contract"])
    check_story(first, cli, tmp_path, place, path="sdk/tests/first_reading/first_sawtooth")


@pytest.mark.parametrize("text", ["not a key", "00" * 32, "11" * 31, "11" * 200])
def test_a_bad_key_file_is_refused_and_left_alone(first, tmp_path, text):
    (tmp_path / "first.key").write_text(text)
    assert "key is not valid" in first(*PLACE, status=1).stderr
    assert (tmp_path / "first.key").read_text() == text


def test_bad_arguments_are_named(first, tmp_path):
    assert "URL CHAIN_ID CONTRACT" in first(status=2).stderr
    assert "URL" in first("node", *PLACE[1:], status=1).stderr
    assert list(tmp_path.iterdir()) == []
    (tmp_path / "first.key").write_text("0x" + "11" * 32 + "\n")
    assert "chain id" in first(PLACE[0], "one", PLACE[2], status=1).stderr
