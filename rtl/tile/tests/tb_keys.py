"""Signing, sealed keys, and every way in which the tile refuses to give one away."""

import hashlib
import random

import cocotb
import coincurve
import pytest
import tile_jobs as jobs
import tile_names as names
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from tile_host import RAM, Host, Job, Refused
from tile_names import Code, Curve, Flag, Hash, Mode, Op

from sigmote.hw import bench

noise = random.randbytes
K1 = Curve.SECP256K1
K1_PARAMETERS = b"".join(x.to_bytes(32) for x in (2**256 - 2**32 - 977, 0, 7))


async def started(dut, **options):
    host = await Host(dut).start()
    return host, await host.queue(**options)


async def refused(queue, job, code):
    """The job fails for that reason, and gives nothing."""
    outcome = await queue.run(job)
    assert outcome.code == code, f"{outcome.code.name} for {job}"
    assert not any(outcome.data + outcome.result)


def unwrapped(host, wrapped):
    return AESGCM(host.root).decrypt(wrapped[16:32], wrapped[32:], wrapped[:16])


@cocotb.test()
@cocotb.parametrize(pio=[False, True])
async def one_shot_signing(dut, pio):
    _, queue = await started(dut, pio=pio)
    secret, message = noise(32), noise(200)
    await queue.succeed(jobs.loading(3, Op.SIGN, K1, secret))
    outcome = await queue.succeed(jobs.signing(K1, 3, message, Hash.KECCAK256))
    hashed = jobs.digest(Hash.KECCAK256, message)
    assert outcome.result == coincurve.PrivateKey(secret).sign_recoverable(hashed, hasher=None)


@cocotb.test()
async def time_does_not_depend_on_a_key(dut):
    host = await Host(dut).start(stalls=False)
    host.tidy = True
    queue = await host.queue()
    for purpose, algorithm, job in (
        (Op.SIGN, K1, jobs.signing(K1, 0, noise(32))),
        (Op.AES, Mode.CMAC, jobs.cipher(Mode.CMAC, 0, noise(16), answers=16)),
        (Op.HMAC, Hash.SHA256, jobs.hashing(Hash.SHA256, noise(16), 0)),
    ):
        times = set()
        for key in (1).to_bytes(32), (jobs.CURVES[K1].group_order - 1).to_bytes(32), noise(32):
            await queue.succeed(jobs.loading(0, purpose, algorithm, key))
            await host.cycles(200)
            times.add((await queue.succeed(job)).cycles)
            await queue.succeed(jobs.erasing(0))
        assert len(times) == 1, purpose


@cocotb.test()
async def rare_digests_and_nonces(dut):
    _, queue = await started(dut)
    for curve in K1, Curve.P256:
        secret, order = noise(31) + b"\1", jobs.CURVES[curve].group_order
        for hashed in (order - 1).to_bytes(32), order.to_bytes(32), b"\xff" * 32:
            outcome = await queue.succeed(jobs.signing(curve, secret, hashed))
            assert outcome.result[:64] == jobs.signature(curve, secret, hashed)
    # RFC 6979's first nonce for this message, under the RFC's own key, exceeds the order.
    secret = bytes.fromhex("c9afa9d845ba75166b5c215767b1d6934e50c3db36e89b127b8a622b120f6721")
    usual = await queue.succeed(jobs.signing(Curve.P256, secret, b"sample", Hash.SHA256))
    rare = await queue.succeed(jobs.signing(Curve.P256, secret, b"wv[vnX", Hash.SHA256))
    assert rare.result[:64] == jobs.signature(
        Curve.P256, secret, hashlib.sha256(b"wv[vnX").digest()
    )
    assert rare.cycles > usual.cycles + 800


@cocotb.test()
async def a_key_made_inside_survives_a_reboot(dut):
    host, queue = await started(dut)
    await queue.succeed(jobs.generating(7, Op.SIGN, Curve.P256, flags=Flag.PRIVILEGED))
    seal = await host.read(names.SLOT[7])
    assert seal == Op.SIGN | Curve.P256 << 8 | 32 << 16 | names.SLOT_PRIVILEGED
    public = (await queue.succeed(jobs.deriving(Curve.P256, 7))).result
    wrapped = (await queue.succeed(jobs.wrapping(7))).result
    assert jobs.public_key(Curve.P256, unwrapped(host, wrapped)[:32]) == public
    assert wrapped[16:] != (await queue.succeed(jobs.wrapping(7))).result[16:]

    await bench.reset(dut)
    assert await host.read(names.SLOT[7]) == 0
    queue = await host.queue(pio=True)
    await queue.succeed(jobs.unwrapping(0, wrapped))
    assert await host.read(names.SLOT[0]) == seal
    signed = (await queue.succeed(jobs.signing(Curve.P256, 0, b"me", Hash.SHA256))).result
    await queue.succeed(jobs.verifying(Curve.P256, public, signed, b"me", Hash.SHA256))
    job = jobs.verifying(Curve.P256, public, signed, b"you", Hash.SHA256)
    await refused(queue, job, Code.BAD_SIGNATURE)


@cocotb.test()
async def a_sealed_key_meets_no_callers_nonce_curve_or_stray_point(dut):
    _, queue = await started(dut)
    secret, other = noise(32), noise(32)
    point = jobs.public_key(K1, other)
    await queue.succeed(jobs.loading(0, Op.SIGN, K1, secret))
    await queue.succeed(jobs.loading(1, Op.MULTIPLY, K1, secret))
    await refused(queue, jobs.signing(K1, 0, noise(32), nonce=noise(32)), Code.PURPOSE)
    await refused(queue, jobs.signing(Curve.P256, 0, noise(32)), Code.PURPOSE)
    await refused(queue, jobs.multiplying(K1, 0, point), Code.PURPOSE)
    await refused(queue, jobs.signing(K1, 1, noise(32)), Code.PURPOSE)
    await refused(queue, jobs.multiplying(Curve.CUSTOM, 1, K1_PARAMETERS + point), Code.PURPOSE)
    await refused(queue, jobs.loading(2, Op.MULTIPLY, Curve.CUSTOM, secret), Code.BAD_DESCRIPTOR)
    await refused(queue, jobs.multiplying(K1, 1, point[:32] + noise(32)), Code.BAD_POINT)

    shared = (await queue.succeed(jobs.multiplying(K1, 1, point))).result
    mine, theirs = (
        ec.derive_private_key(int.from_bytes(x), ec.SECP256K1()) for x in (secret, other)
    )
    assert shared[:32] == mine.exchange(ec.ECDH(), theirs.public_key())
    job = jobs.multiplying(Curve.CUSTOM, secret, K1_PARAMETERS + point)
    assert (await queue.succeed(job)).result == shared


@cocotb.test()
async def scalars_out_of_range(dut):
    host, queue = await started(dut)
    await refused(queue, jobs.loading(0, Op.SIGN, K1, b"\xff" * 32), Code.BAD_KEY)
    assert await host.read(names.SLOT[0]) == 0
    await refused(queue, jobs.signing(K1, bytes(32), noise(32)), Code.BAD_KEY)
    await refused(queue, jobs.signing(K1, noise(32), noise(32), nonce=bytes(32)), Code.BAD_KEY)


@cocotb.test()
async def a_key_serves_its_purpose_alone_until_it_is_erased(dut):
    host, queue = await started(dut)
    key, iv = noise(32), noise(12)
    use = jobs.cipher(Mode.GCM, 2, b"reading", iv=iv, answers=16)
    await refused(queue, use, Code.SLOT_EMPTY)
    await refused(queue, jobs.wrapping(2), Code.SLOT_EMPTY)
    await queue.succeed(jobs.loading(2, Op.AES, Mode.GCM, key))
    await refused(queue, jobs.loading(2, Op.AES, Mode.ECB, key[:16]), Code.SLOT_FULL)
    await refused(queue, jobs.cipher(Mode.ECB, 2, bytes(16)), Code.PURPOSE)
    assert Hash.SHA3_256 == Mode.GCM  # So only the purpose tells them apart
    await refused(queue, jobs.hashing(Hash.SHA3_256, b"", 2), Code.PURPOSE)
    use.fields["key_size"] = 16  # Must not halve the key
    outcome = await queue.succeed(use)
    assert outcome.data + outcome.result == AESGCM(key).encrypt(iv, b"reading", None)
    for job in jobs.hashing(Hash.SHA256, b""), Job(Op.RANDOM, gives=32), jobs.wrapping(2):
        job.flags |= Flag.SLOT
        await refused(queue, job, Code.BAD_DESCRIPTOR)

    dump = b"".join([(await host.read(x)).to_bytes(4, "little") for x in range(0, 0x300, 4)])
    assert not any(key[at : at + 4] in dump for at in range(0, 32, 4))

    await queue.succeed(jobs.erasing(2))
    await refused(queue, use, Code.SLOT_EMPTY)
    await queue.succeed(jobs.loading(2, Op.HMAC, Hash.SHA256, b"short"))
    wrapped = (await queue.succeed(jobs.wrapping(2))).result
    assert unwrapped(host, wrapped) == b"short".ljust(64, b"\0")


@cocotb.test()
async def a_wrapped_key_cannot_be_altered_or_moved(dut):
    host, queue = await started(dut)
    await queue.succeed(jobs.generating(0, Op.AES, Mode.XTS, 64, Flag.PRIVILEGED))
    wrapped = (await queue.succeed(jobs.wrapping(0))).result
    for at in 0, 1, 2, 3, 4, 15, 16, 32, 95, 111:
        altered = bytearray(wrapped)
        altered[at] ^= 1
        await refused(queue, jobs.unwrapping(1, bytes(altered)), Code.TAG)
    dut.root_secret_i.value = random.getrandbits(256)
    await refused(queue, jobs.unwrapping(1, wrapped), Code.TAG)
    dut.root_valid_i.value = 0
    await refused(queue, jobs.unwrapping(1, wrapped), Code.UNSUPPORTED)
    await refused(queue, jobs.wrapping(0), Code.UNSUPPORTED)
    assert await host.read(names.SLOT[1]) == 0
    for slot in 8, 255:  # The root secret is no slot.
        await refused(queue, jobs.cipher(Mode.ECB, slot, bytes(16)), Code.BAD_DESCRIPTOR)


@cocotb.test()
async def keyed_state_leaves_only_wrapped(dut):
    _, queue = await started(dut)
    for slot, algorithm in (0, Hash.SHA256), (2, Hash.SHA3_256):
        key, block = noise(37), noise(jobs.block_size(algorithm))
        await queue.succeed(jobs.loading(slot, Op.HMAC, algorithm, key))
        await queue.succeed(jobs.loading(slot + 1, Op.HMAC, algorithm, noise(37)))
        bare = (await queue.succeed(jobs.hashing(algorithm, block, key, save=True))).result
        state = (await queue.succeed(jobs.hashing(algorithm, block, slot, save=True))).result
        assert not any(bare[at : at + 8] in state for at in range(0, len(bare), 8))
        await refused(queue, jobs.hashing(algorithm, b"", slot + 1, state), Code.TAG)
        await refused(queue, jobs.hashing(algorithm, b"", slot, bare + bytes(32)), Code.TAG)
        state = (await queue.succeed(jobs.hashing(algorithm, block, slot, state, True))).result
        outcome = await queue.succeed(jobs.hashing(algorithm, b"end", slot, state))
        assert outcome.result == jobs.mac(algorithm, key, 2 * block + b"end")
    await queue.succeed(jobs.loading(4, Op.AES, Mode.CMAC, noise(16)))
    job = jobs.cipher(Mode.CMAC, 4, bytes(16), answers=16, flags=Flag.SAVE)
    await refused(queue, job, Code.BAD_DESCRIPTOR)


@cocotb.test()
async def privilege_comes_from_the_bus(dut):
    host, kernel = await started(dut)
    user = await host.queue(1, privileged=False)
    key = noise(20)
    await kernel.succeed(jobs.loading(0, Op.HMAC, Hash.SHA256, key, Flag.PRIVILEGED))
    wrapped = (await kernel.succeed(jobs.wrapping(0))).result
    use = jobs.hashing(Hash.SHA256, b"", 0)
    for job in (
        use,
        jobs.wrapping(0),
        jobs.erasing(0),
        jobs.unwrapping(1, wrapped),
        jobs.loading(1, Op.HMAC, Hash.SHA256, key, Flag.PRIVILEGED),
    ):
        await refused(user, job, Code.PRIVILEGE)
    claiming = jobs.hashing(Hash.SHA256, b"", 0)
    claiming.flags |= Flag.PRIVILEGED
    await refused(user, claiming, Code.BAD_DESCRIPTOR)
    user.privileged = True  # Privileged code rings for a ring that others can write.
    await refused(user, use, Code.PRIVILEGE)
    await user.succeed(jobs.loading(1, Op.HMAC, Hash.SHA256, key))
    assert (await user.succeed(jobs.hashing(Hash.SHA256, b"", 1))).result == (
        await kernel.succeed(use)
    ).result

    assert await host.read(names.ID, privileged=False) == names.ID_VALUE
    opened = range(names.QUEUE_TAIL[1], names.QUEUE_BASE[2])
    for offset in sorted(set(range(names.STATUS, 0x300, 4)) - set(opened)):
        with pytest.raises(Refused):
            await host.write(offset, 0xFFFFFFFF, privileged=False)
        with pytest.raises(Refused):
            await host.read(offset, privileged=False)
    assert await host.read(names.WINDOW_ACCESS[1]) == 0
    await kernel.succeed(use)


@cocotb.test()
async def dma_stays_inside_its_windows(dut):
    host, kernel = await started(dut)
    user = await host.queue(1, privileged=False)
    half = RAM.start + len(RAM) // 2
    await host.window(0, range(RAM.start, half))
    readable, private = range(half + 48, half + 304), range(half + 4096, half + 8192)
    await host.window(1, readable, names.WINDOW_ACCESS_READ | names.WINDOW_ACCESS_OPEN)
    await host.window(3, private, names.WINDOW_ACCESS_READ | names.WINDOW_ACCESS_WRITE)

    def reading(start, size):
        return Job(Op.HASH, Hash.SHA256, answers=32, fields={"source": start, "size": size})

    await user.succeed(reading(readable.start, len(readable)))
    for start in readable.start - 1, readable.start + 1, private.start, 0xFFFFFFF0:
        await refused(user, reading(start, len(readable)), Code.WINDOW)
    assert all(address < half or address in readable for address in host.memory.reads)
    await kernel.succeed(reading(private.start, 16))
    assert dut.m_axi_awprot.value == 1
    for queue, start in (kernel, readable.start), (user, private.start), (kernel, private.stop - 8):
        host.memory.writable.update(range(private.stop - 8, private.stop))
        job = Job(Op.HASH, Hash.SHA256, fields={"result": start})
        await refused(queue, job, Code.WINDOW)
    table = host.memory.reserve(8, 8).start
    host.memory.put(table, private.start.to_bytes(4, "little") + (16).to_bytes(4, "little"))
    for source in table, private.start:
        job = reading(source, 16)
        job.flags = Flag.SOURCE_LIST
        await refused(user, job, Code.WINDOW)
    assert dut.m_axi_awprot.value == 0


@cocotb.test()
async def a_digest_that_changes_under_the_tile_is_signed_as_it_was_read(dut):
    """Two digests under one nonce would give the key away."""
    host, queue = await started(dut)
    secret, hashed = noise(32), noise(32)
    host.tidy = True
    placed = queue.place(jobs.signing(K1, secret, hashed))
    [span] = placed.parts["source"]
    await queue.ring_bell()
    while not host.memory.reads[span.start + 16]:
        await host.cycles(1)
    host.memory.put(span.start, noise(32))
    host.memory.put(placed.descriptor, noise(48))
    assert (await queue.outcome(placed)).result[:64] == jobs.signature(K1, secret, hashed)
