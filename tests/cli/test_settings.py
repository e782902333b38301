"""A setting that would be ignored is refused."""

import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from sigmote import cli
from sigmote.errors import InputError
from sigmote.settings import known
from support.manual import section


@pytest.fixture
def attempt(tmp_path, monkeypatch):
    """Returns the refusal, if any."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_text("t\n1\n")

    def run(toml="", line="readings a.csv", **env):
        (tmp_path / "sigmote.toml").write_text(toml)
        result = CliRunner().invoke(cli.app, line.split(), env=env)
        assert result.exit_code == 0 or isinstance(result.exception, InputError), result.output
        return str(result.exception or "")

    return run


def test_the_list_of_flags_is_current():
    assert json.loads(known.INDEX.read_text()) == cli.describe(), "run scripts/flags.py"


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ('encrypt_too = "a"', "nearest is `encrypt_to`"),
        ('Encrypt_To = "a"', "nearest is `encrypt_to`"),
        ('[sned]\nencrypt_to = "a"', "nearest is [send]"),
        ("[sned]", "nearest is [send]"),
        ('[send]\nencrypt-too = "a"', "under [send]; the nearest is `encrypt_to`"),
        ('[audit]\nencrypt_to = "a"', "no setting `encrypt_to` under [audit]"),
        ("[device.ad]\nfund = 1", "nearest is [device.add]"),
        ("[device.list]\nfund = 1", "under [device.list]"),
        ('[send.privacy]\nencrypt_to = "a"', "[send.privacy] is no command"),
        ('[[send]]\nencrypt_to = "a"', "`send`"),
        ('encrypt_to = "a"\nencrypt-to = "b"', "set twice"),
        *[
            (line, "wrong type")
            for line in (
                *('encrypt_to = ["a", "b"]', 'encrypt_to = {key = "a"}', "encrypt_to = false"),
                *("digits = true", "window = 2.5", 'window = "many"', 'merkle = "maybe"'),
                *("key = 7", f"contract = 0x{'5f' * 20}", "rpc = [true]", "timezone = 2024-01-01"),
            )
        ],
    ],
)
def test_in_the_file(attempt, toml, words):
    assert words in attempt(toml)


def test_what_the_manual_shows_and_people_write_is_taken(attempt):
    manual = section("operate/setup.md", "Settings")
    assert not attempt("\n".join(x[4:] for x in manual.splitlines() if x.startswith("    ")))
    assert not attempt(
        'chain-id = "5"\nrpc = "localhost:1"\nmissing = -999\nadmin_key = "a.json"\nwait = 1\n'
        'relay = ["localhost:2"]\n[device]\nfund = 0.5\n[key.new]\nlight = true'
    )


@pytest.mark.parametrize(
    ("name", "real"),
    [
        ("SIGMOTE_ENCRYPT_TOO", "SIGMOTE_ENCRYPT_TO"),
        ("SIGMOTE_ENCRYPT", "SIGMOTE_ENCRYPT_TO"),
        ("sigmote_encrypt_to", "SIGMOTE_ENCRYPT_TO"),
        ("SIGMOTE_KYE", "SIGMOTE_KEY"),
        ("SIGMOTE_PASWORD", "SIGMOTE_PASSWORD"),
        ("SIGMOTE_CONFG", "SIGMOTE_CONFIG"),
    ],
)
def test_in_the_environment(attempt, name, real):
    refusal = attempt(**{name: "hunter2"})
    assert refusal.endswith(real)
    assert "hunter2" not in refusal


def test_other_programs_variables_are_left_alone(attempt):
    assert not attempt(SIGMOTE_ROOT="a", SIGMOTE_SERVICE_HOST="b", SIGMOTE_HW_CORE="c")


def test_options_of_ledgers(attempt):
    assert "nearest is channel" in attempt(line="read --ledger fabric --option chanel=a")
    assert "no `option=` 'colour'" in attempt('option = "colour=red"', "device list")
    assert "is for fabric" in attempt(line="read --option channel=a")
    assert "no node is set" in attempt('option = ["batcher_key=a"]', "read")


def test_a_run_imports_no_other_command(tmp_path):
    (tmp_path / "sigmote.toml").write_text('rpc = "localhost:1"\n[send]\nwindow = 2')
    script = (
        "import sys; from sigmote import cli;"
        "cli.app(['hash', 'digest', 'sha256', 'sigmote.toml'], standalone_mode=False);"
        "print([name for name in cli.COMMANDS if 'sigmote.cli.' + name in sys.modules])"
    )
    shown = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert shown.splitlines()[-1] == "['hash']"
