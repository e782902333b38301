"""<sigmote.h>: its version, its warnings, and what a program that uses it links."""

import re
import subprocess
from importlib import metadata

import pytest

from sigmote._core.toolchain import run

COMPILERS = [
    "gcc -xc -std=c11",
    "gcc -xc -std=gnu17",
    "clang -xc -std=c11",
    "arm-none-eabi-gcc -xc -std=c11",
    "g++ -xc++ -std=c++11",
    "clang -xc++ -std=c++20",
]
CALLS = [
    "sigmote_device_start(device, config)",
    "sigmote_outbox_append(&device->outbox, row)",
    "sigmote_outbox_append_now(&device->outbox, config->clock, row->values)",
    "sigmote_outbox_sync(&device->outbox)",
    "sigmote_inbox_append(config->client.inbox, 0, row->values)",
    "sigmote_sign_digest(config->key, out, row->attachment)",
]
# A function that only that ledger's link calls.
MARKS = {
    "ethereum": "sigmote_eth_rpc_poll",
    "fabric": "sigmote_fabric_invoke",
    "relay": "sigmote_eip712_domain",
    "sawtooth": "sigmote_sawtooth_poll",
}


def warnings(root, compiler, cast, folder):
    body = "".join(f"{cast}{call};\n" for call in CALLS)
    parameters = "sigmote_device *device, sigmote_device_config *config, sigmote_row *row"
    source = f"#include <sigmote.h>\nvoid f({parameters}, sigmote_signature *out) {{\n{body}}}\n"
    flags = ["-Wall", "-Wextra", "-pedantic", f"-I{root}/sdk/include", "-c", "-o", folder / "o"]
    done = subprocess.run(
        [*compiler.split(), *flags, "-"], input=source, text=True, capture_output=True
    )
    assert done.returncode == 0, done.stderr
    return re.findall(r"warning: .*\[(.*)\]$", done.stderr, re.M)


@pytest.mark.parametrize("compiler", COMPILERS)
def test_a_dropped_status_warns_unless_it_is_cast_to_void(root, compiler, tmp_path):
    assert warnings(root, compiler, "", tmp_path) == ["-Wunused-result"] * len(CALLS)
    assert warnings(root, compiler, "(void)", tmp_path) == []


def test_every_call_that_signs_or_appends_is_marked(root):
    text = "".join(each.read_text() for each in root.glob("sdk/**/include/**/*.h"))
    verbs = r"(?:sign|append|stage|store)"
    found = re.findall(rf"^(.*)\nsigmote_status (\w+_{verbs}(?:_\w+)?)\(", text, re.M)
    assert len(found) > 15
    unmarked = {name for before, name in found if before != "SIGMOTE_MUST_USE"}
    assert unmarked == {"sigmote_software_key_init_sign_only"}


def test_the_header_has_the_packages_version(root, tmp_path):
    (tmp_path / "a.c").write_text(
        "#include <sigmote.h>\n#include <stdio.h>\nint main(void) { puts(SIGMOTE_VERSION); }\n"
    )
    run(["cc", f"-I{root}/sdk/include", "a.c", "-o", "a"], cwd=tmp_path)
    assert run([tmp_path / "a"]).strip() == metadata.version("sigmote")


@pytest.mark.parametrize("ledger", MARKS)
def test_a_program_links_only_the_ledger_that_it_names(program, tmp_path, ledger):
    keep = [
        f"-Wl,--require-defined=sigmote_{each}" for each in ("device_start", f"ledger_{ledger}")
    ]
    run(["cc", "-r", "-nostdlib", *keep, program("sdk/libsigmote.a"), "-o", tmp_path / "o"])
    symbols = run(["nm", "--just-symbols", "--defined-only", tmp_path / "o"]).split()
    assert [name for name, mark in MARKS.items() if mark in symbols] == [ledger]


def test_the_reference_starts_at_the_front_door_and_shows_what_a_user_fills_in(root):
    text = (root / "docs/reference/c.md").read_text()
    assert re.findall(r"^## \[(.*?)\]", text, re.M)[:2] == ["sigmote.h", "sigmote/device.h"]
    for name in ("device_config", "client_config", "fabric_config", "flash", "clock", "value"):
        assert f"}} sigmote_{name};" in text
    assert "} sigmote_state;" not in text
