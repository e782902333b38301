"""No register read returns a sealed slot: two proofs, which docs/results/tests.md explains."""

from pathlib import Path

import pytest

from sigmote.hw import design, formal, netlist

UNITS = ("tile_hash", "tile_aes", "tile_rng", "tile_ecc")
# All the state that may depend on a key. The proof fails if this misses any.
SECRET_MEMORIES = ("*u_vault.u_keys.words", "*u_paths.u_scratch.words")
SECRET_REGISTERS = (
    "*u_vault.secret_o",
    "*u_paths.data_q",
    "*u_paths.carry_q",
    "*u_share.data_q",
    "*u_reducer.number_q",
    "*u_reducer.borrow_q",
    "*u_reducer.large_q",
)

# Two tiles, in any one state but for their secrets, get the same inputs and the same answers from
# their units. Then all their outputs are equal, and so is their next state but for their secrets.
STEP = """{read}
hierarchy -top tile
proc; opt_expr; opt_clean; memory_collect
select -set registers {registers} %% %ci1:+[Q] t:*dff* %i
select -set secrets @registers {memories} %%
select -assert-min {count} @secrets
cutpoint @secrets
delete -input tile/w:root_secret_i
setundef -undriven -anyseq tile/w:root_secret_i
opt_clean
expose -evert {units}
delete -output w:*.order_i
memory_map; async2sync; dffunmap; opt_clean
rename -enumerate -pattern state_% w:*
select -set ports o:*
expose -evert-dff
delete -output o:* @ports %d w:*.d %d
opt_clean -purge
select -assert-none t:*dff* t:$mem*
setundef -zero
copy tile twin
miter -equiv -flatten tile twin both
hierarchy -top both
opt_merge; opt_expr; opt_clean
sat -prove trigger 0 both
"""


def secrets_stay_inside(tile, folder):
    script = STEP.format(
        read=netlist.read_command(netlist.stage(tile, folder), UNITS),
        registers=" ".join(f"w:{name}" for name in SECRET_REGISTERS),
        memories=" ".join(f"c:{name}" for name in SECRET_MEMORIES),
        count=len(SECRET_REGISTERS) + len(SECRET_MEMORIES),
        units=" ".join(f"t:{unit}" for unit in UNITS),
    )
    log = netlist.run_yosys(folder, script)
    assert ("no model found: SUCCESS" in log) != ("model found: FAIL" in log)
    return "no model found: SUCCESS" in log


def prove_queue(tile, **options):
    proof = tile.wrapped("queue_proof", Path(__file__).with_name("queue_proof.sv"))
    formal.prove(proof, blackboxes=("tile_mover", "tile_ring", "tile_check"), **options)


def test_no_output_depends_on_a_slot_or_the_root_secret(tmp_path):
    assert secrets_stay_inside(design.load("tile"), tmp_path)


def test_one_bit_of_a_key_in_a_register_is_found(tmp_path, edited):
    old = "assign slots_o[i] = seals_q[i];"
    new = "assign slots_o[i] = seals_q[i] ^ 17'(i == 0 && stored[77]);"
    tile = edited(design.load("tile"), "tile_vault.sv", old, new)
    assert not secrets_stay_inside(tile, tmp_path)


def test_no_secret_answer_of_a_unit_leaves_a_queue():
    prove_queue(design.load("tile"))


def test_a_program_that_writes_a_new_key_out_is_found_unless_it_is_stopped(edited):
    old, new = "1: return keep(Key);", "1: return drain_and_keep(AtResult, Key, Always);"
    tile = edited(design.load("tile"), "tile_program_pkg.sv", old, new)
    prove_queue(tile)
    with pytest.raises(formal.Refuted):
        prove_queue(edited(tile, "tile_paths.sv", " && may_leave_i", ""), mode="bmc", depth=60)
