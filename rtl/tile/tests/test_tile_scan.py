import pytest

from sigmote.hw import design, netlist

PROVE = """{read}
expose -evert t:ecc
async2sync; dffunmap; opt_clean
sat -seq 1 -set test_mode_i {mode} -prove u_ecc.rst_ni rst_ni
"""


@pytest.mark.parametrize("mode", [0, 1])
def test_only_in_test_mode_the_engines_reset_is_the_pin(mode, tmp_path):
    staged = netlist.stage(design.load("tile").wrapped("tile_ecc"), tmp_path)
    read = netlist.read_command(staged, ["ecc"])
    log = netlist.run_yosys(tmp_path, PROVE.format(read=read, mode=mode))
    assert ("no model found: SUCCESS" if mode else "model found: FAIL") in log
