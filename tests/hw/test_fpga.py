"""The names of parts, and the timing of a routed netlist, without any tool."""

import pytest

from sigmote.errors import InputError
from sigmote.hw.fpga import parts, timing


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ("XC7Z020", "--device xc7z020clg400-1"),
        (" xc7z020clg484-2", "--device xc7z020clg400-1"),
        ("XC7A200T-1SBG484C", "--device xc7a200tfbg484-1"),
        ("lfe5u-25f", "--25k --package CABGA256 --speed 6"),
        ("LFE5U-85F-8BG756C", "--85k --package CABGA756 --speed 8"),
        ("LFE5UM5G-85F", "--um5g-85k --package CABGA381 --speed 8"),
    ],
)
def test_a_part_is_found_as_users_type_it(typed, options):
    assert " ".join(parts.find(typed).options) == options


@pytest.mark.parametrize("typed", ["", "XC7Z0200", "XC7A200", "XCU250", "LFE5U-99F", "iCE40"])
def test_another_part_is_refused(typed):
    with pytest.raises(InputError, match="choose one of XC7A50T"):
        parts.find(typed)


def period(registers=(), lut_reads="A1"):
    """A flip-flop, a multiplier, a LUT and a flip-flop, with 100 ps in each wire."""
    wires = [("g/O", "a/CK"), ("g/O", "b/CK"), ("g/O", "m/CLK")]
    wires += [("a/Q", "m/A0"), ("m/P0", "l/A1"), ("l/O6", "b/D")]
    flip_flop = "(IOPATH CK Q (1:2:300)) (SETUPHOLD (posedge D) (posedge CK) (1:2:50) (0:0:0))"
    cells = {
        "g": ("BUFGCTRL", ""),
        "a": ("SLICE_FFX", flip_flop),
        "b": ("SLICE_FFX", flip_flop),
        "m": ("DSP48E1_DSP48E1", ""),
        "l": ("SLICE_LUTX", "(IOPATH A1 O6 (1:2:125))"),
    }
    sdf = '(CELLTYPE "top")' + "".join(f"(INTERCONNECT {a} {b} (1:2:100))\n" for a, b in wires)
    sdf += "".join(f'(CELLTYPE "{x}")\n(INSTANCE {name})\n{y}\n' for name, (x, y) in cells.items())
    routed = {
        "m": {"parameters": {f"{x}REG": f"0{x in registers:d}" for x in "ABCMP"}},
        "l": {"attributes": {f"X_ORIG_PORT_{lut_reads}": "I0"}},
    }
    return timing.Graph(sdf, routed).paths()[0][0]


@pytest.mark.parametrize(
    ("registers", "expected"),
    [("", 400 + 2823 + 375), ("A", 2952 + 375), ("M", 1671 + 375), ("P", 400 + 2739)],
)
def test_a_dsp_has_the_delays_of_yosyss_model(registers, expected):
    assert period(registers) == pytest.approx(expected, abs=10)


def test_an_input_that_only_the_luts_neighbour_reads_is_no_path():
    assert period("M", lut_reads="A2") == 400 + 1416
