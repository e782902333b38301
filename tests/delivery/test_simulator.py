"""The simulator catches bugs that are planted in the client and the outbox."""

import json
import re
import subprocess

import pytest

pytestmark = pytest.mark.system

# Each is a file of sdk/src, a text that occurs once in it, and what takes its place.
BUGS = {
    "sends before storing": (
        "client/client.c",
        "TRY(sigmote_journal_commit(client->config.outbox));",
        "",
    ),
    "frees rows that are not final": (
        "client/client.c",
        "if (!view->undoable) {",
        "if (true) {",
    ),
    "holds the lock while it signs": (
        "client/client.c",
        "sigmote_client_unlock(client);\n"
        "    sigmote_status status = ask_link(client, &out, &terms);",
        "bool held = phase == SIGMOTE_PHASE_SIGN && config->outbox->flash->lock != NULL;"
        "if (!held) sigmote_client_unlock(client);"
        "sigmote_status status = ask_link(client, &out, &terms);"
        "if (held) sigmote_client_unlock(client);",
    ),
    "takes a stranger's head for its own": (
        "store/flight.c",
        "return status == SIGMOTE_END && plain ?",
        "return status == SIGMOTE_END ?",
    ),
    "forgets its patience in its sleep": (
        "client/client_terms.c",
        "client->stuck_at = state->waiting_s == 0 ? now : "
        "now + patience - min_u64(waited, patience);",
        "client->stuck_at = now + patience;",
    ),
    "mends no flipped bit": (
        "store/record.c",
        "tries = mend ? 8 * PREFIX_SIZE + 1 : 1;",
        "tries = (mend = false) + 1;",
    ),
    "asks no second node": (
        "client/client.c",
        "if (client->config.second_opinion &&",
        "if (false &&",
    ),
    "keeps a spent nonce": (
        "client/client_terms.c",
        "terms.nonce = view->nonce + (index - client->landed);",
        "",
    ),
    "frees a sector early": (
        "store/log_write.c",
        "if (header.first > below) {",
        "if (log->first > below) {",
    ),
    "reports a failed write as stored": (
        "store/log_write.c",
        "TRY(sigmote_record_write(flash, &place, &stored, &content, size));",
        "(void)sigmote_record_write(flash, &place, &stored, &content, size);",
    ),
    "writes on after a torn record": (
        "store/log_read.c",
        "log->closed = written > log->head.offset;",
        "",
    ),
    "skips the checksum": ("store/crc.c", "return crc == residue ?", "return crc == crc ?"),
    "forgets the names after a gap": (
        "client/form.c",
        "|| sigmote_flight_last(outbox)->gap != 0",
        "",
    ),
    "queues a row twice": (
        "store/aside.c",
        "return forget(outbox, copy.mark);",
        "return 0;",
    ),
}


def simulate(program, *arguments):
    return subprocess.run(
        [program, "--ledger", "ethereum", *map(str, arguments)], capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def plant(root, tmp_path_factory):
    """Links the simulator with one file replaced: an object file outranks a library's member."""
    folder, build = tmp_path_factory.mktemp("planted"), root / "build/test/sdk"
    libraries = [build / "tests/sim/libsim_world.a", *sorted(build.glob("libsigmote.a"))]
    flags = [
        "-fsanitize=address,undefined",
        *(f"-I{root}/sdk/{d}" for d in ("include", "src", "tests")),
    ]

    def link(file, old, new):
        source = (root / "sdk/src" / file).read_text()
        assert source.count(old) == 1
        (folder / "bug.c").write_text(source.replace(old, new))
        main = root / "sdk/tests/sim/main.c"
        subprocess.run(
            ["cc", "-w", *flags, "-o", "sim", "bug.c", main, *libraries], cwd=folder, check=True
        )
        return folder / "sim"

    return link


@pytest.mark.parametrize("bug", BUGS)
def test_a_planted_bug_is_caught_and_its_seed_replays_it(root, plant, bug):
    program = plant(*BUGS[bug])
    found = simulate(program, "--runs", 3000, "--failures", 1)
    cause, seed = re.search(r"(.*); replay: .* --seed (\d+)", found.stderr).groups()
    again = simulate(program, "--seed", seed)
    assert (again.returncode, again.stderr.partition(";")[0]) == (1, cause)
    assert simulate(root / "build/test/sdk/tests/sim/sim", "--seed", seed).returncode == 0


def test_every_kind_of_fault_occurs(root):
    totals = json.loads(simulate(root / "build/test/sdk/tests/sim/sim", "--runs", 400).stdout)
    assert [kind for kind, count in totals["faults"].items() if count == 0] == []
    assert all(totals[each] for each in ("sequels", "repeats", "interleaved", "sleeps"))
    assert totals["rows"] >= 20 * totals["runs"]
    assert sum(totals["faults"].values()) >= 3 * totals["runs"]
