"""The whole client, with outbox and HTTP, on a Cortex-M4."""

import pytest

import budget
import stack_bound
from sigmote._core.toolchain import run

PROGRAM = """
typedef struct sink { void (*write)(struct sink *, int); struct sink *next; } sink;
#define FRAME(size) volatile char frame[size]; frame[0] = 0
__attribute__((noipa)) void emit(sink *to, int byte) { FRAME(100); to->write(to, byte); FRAME_END }
void wrapper(sink *self, int byte) { FRAME(200); emit(self->next, byte); FRAME_END }
void last(sink *self, int byte) { FRAME(400); }
void unrelated(int byte) { FRAME(3000); }
void (*volatile other)(int);
void start(void) {
    static sink inner = {last}, outer = {wrapper, &inner};
    other = unrelated;
    emit(&outer, 1);
}
""".replace("FRAME_END", "frame[0] = 1;")


@pytest.fixture(scope="module")
def client():
    return budget.measure("tiny")


@pytest.mark.system
def test_it_fits_54_kb_of_flash_and_8_kb_of_ram(client):
    assert {"sigmote_outbox_open", "sigmote_http_poll", "sigmote_eth_tx_sign"} < {*client.symbols}
    assert client.flash <= 54 * 1024
    assert client.static_ram + client.stack <= 8 * 1024


@pytest.mark.system
def test_a_sender_of_frames_fits_32_kb_of_flash_and_4_kb_of_ram_on_a_cortex_m0():
    size = budget.measure_frames()
    names = {name.partition(".")[0] for name in size.symbols}
    assert {"sigmote_frames_hear", "sigmote_flight_pass", "sigmote_ecdh"} < names
    assert size.flash <= 32 * 1024
    assert size.static_ram + size.stack <= 4 * 1024


@pytest.mark.system
def test_no_heap_is_linked(client):
    assert [name for name in client.symbols if "alloc" in name or "sbrk" in name] == []


@pytest.mark.system
def test_a_firmware_that_sends_only_numbers_links_nothing_for_text(client, root):
    objects = (root / "build/budget-tiny").rglob("*.obj")
    parts = ("codec/text.c", "codec/columns.c", "store/text_rows.c")
    ours = [each for each in objects if str(each.with_suffix("")).endswith(parts)]
    defined = run(["arm-none-eabi-nm", "--just-symbols", "--defined-only", "-g", *ours]).split()
    assert "sigmote_text_write" in defined
    assert set(defined) & set(client.symbols) == set()


def test_the_bound_follows_callbacks_and_agrees_with_the_compilers_frames(tmp_path):
    (tmp_path / "a.c").write_text(PROGRAM)
    flags = ["-mcpu=cortex-m4", "-Os", "-fdump-tree-optimized", "-fstack-usage", "-nostdlib"]
    run(["arm-none-eabi-gcc", *flags, "-Wl,-e,start,-N", "a.c", "-o", "a.elf"], cwd=tmp_path)
    chain = stack_bound.deepest(tmp_path / "a.elf", tmp_path.glob("*.optimized"), "start")
    assert [each.name for each in chain] == ["start", "emit", "wrapper", "emit", "last"]
    usage = [line.split("\t") for line in next(tmp_path.glob("*.su")).read_text().splitlines()]
    frames = {place.rpartition(":")[2]: int(size) for place, size, _ in usage}
    assert stack_bound.depth(chain) == sum(frames[each.name] for each in chain) > 800
