"""The sender of frames with a key that signs in slices."""

from relay.test_frames import device_for, on_ledger, relay, settle  # noqa: F401
from sigmote import ecdsa
from sigmote._core.native import ffi, lib
from support.registry import make_rows


def test_rows_arrive_with_a_slice_to_each_poll(site, relay):  # noqa: F811
    device, rows = device_for(site, relay), make_rows(3)
    software = ecdsa.software_key("secp256k1", device.key.secret)
    sliced = ffi.new("sigmote_sliced_key *")
    least = lib.sigmote_sliced_least_cycles(lib.SIGMOTE_SECP256K1)
    assert lib.sigmote_sliced_key_init(sliced, software, least) == lib.SIGMOTE_OK
    device.frames.key = ffi.addressof(sliced, "key")
    device.store(rows)
    for waits in range(100):  # noqa: B007
        if frames := device.poll():
            break
        device.now = device.wake
    assert waits > 10
    settle(relay, device, frames)
    assert on_ledger(site) == [rows]
