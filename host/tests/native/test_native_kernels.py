"""Every back end's kernels against `cryptography` and hashlib."""

import ctypes
import hashlib
import random

import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from native_library import backend, backends

CHAIN_KEY = b"leafsign/chain/1"
SHA256_INITIAL = bytes.fromhex("6a09e667bb67ae853c6ef372a54ff53a510e527f9b05688c1f83d9ab5be0cd19")
GUARD = b"\xa5" * 64
COUNTS = [1, 2, 3, 4, 5, 8, 9, 15, 16, 17, 33, 72, 73, 255]


@pytest.fixture(params=backends())
def kernels(request):
    with backend(request.param) as library:
        yield library


@pytest.fixture
def rng():
    return random.Random(0)


class Buffer:
    """Bytes for a kernel to change: unaligned, and between guards."""

    def __init__(self, data):
        self._memory = ctypes.create_string_buffer(b"\0" + GUARD + data + GUARD)
        self._as_parameter_ = ctypes.byref(self._memory, 1 + len(GUARD))

    def read(self):
        guarded = self._memory.raw[1:-1]
        assert guarded.startswith(GUARD) and guarded.endswith(GUARD)
        return guarded[len(GUARD) : -len(GUARD)]


def number(data):
    return int.from_bytes(data, "big")


def block(value):
    return value.to_bytes(16, "big")


def xor(a, b):
    return block(number(a) ^ number(b))


def encrypt(key, data):
    return Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(data)


def mmo(key, data):
    return xor(encrypt(key, data), data)


def mjh(state, data):
    left, right = state[:16], state[16:]
    x = xor(left, data)
    doubled = number(mmo(right, xor(x, block(1)))) << 1
    if doubled >> 128:
        doubled ^= 1 << 128 | 0x87
    return mmo(right, x) + xor(block(doubled), left)


def mdc2(state, data):
    a, b = mmo(state[:16], data), mmo(state[16:], data)
    return a[:8] + b[8:] + b[:8] + a[8:]


def keyed_generator(seed):
    return encrypt(seed, block(0)), encrypt(seed, block(1))


def additive_generator(seed):
    output = mmo(CHAIN_KEY, seed)
    return block((1 + number(seed) + number(output)) % 2**128), output


def random_chains(rng, count, value_bytes):
    """Values, first steps and step counts; three chains include one of the greatest length."""
    steps = [255, 0, 1] if count == 3 else [rng.randrange(6) for _ in range(count)]
    starts = [rng.randrange(256 - length + 1) % 256 for length in steps]
    return [rng.randbytes(value_bytes) for _ in steps], bytes(starts), bytes(steps)


def walk(step, values, starts, steps, first_chain):
    ends = b""
    for i, value in enumerate(values):
        for position in range(starts[i], starts[i] + steps[i]):
            value = step((first_chain + i).to_bytes(2, "big") + bytes([position]), value)
        ends += value
    return ends


def test_encrypt_may_overwrite_either_input(kernels, rng):
    key, data = rng.randbytes(16), rng.randbytes(16)
    apart, over_key, over_data = Buffer(bytes(16)), Buffer(key), Buffer(data)
    kernels.ls_aes_encrypt(apart, key, data)
    kernels.ls_aes_encrypt(over_key, over_key, data)
    kernels.ls_aes_encrypt(over_data, key, over_data)
    assert apart.read() == over_key.read() == over_data.read() == encrypt(key, data)


@pytest.mark.parametrize("count", [0, 1, 300])
def test_skip(kernels, rng, count):
    expected = rng.randbytes(16)
    seed = Buffer(expected)
    kernels.ls_aes_skip(seed, count)
    for _ in range(count):
        expected = encrypt(expected, block(0))
    assert seed.read() == expected


@pytest.mark.parametrize(
    ("name", "generator"),
    [("ls_aes_generate", keyed_generator), ("ls_aes_generate_additive", additive_generator)],
)
def test_generators(kernels, name, generator):
    for first_seed, count in [(0, 1), (2**64 - 1, 2), (2**128 - 1, 255)]:
        state, outputs = block(first_seed), b""
        seed, out = Buffer(state), Buffer(bytes(16 * count))
        getattr(kernels, name)(out, seed, count)
        for _ in range(count):
            state, output = generator(state)
            outputs += output
        assert (seed.read(), out.read()) == (state, outputs)


@pytest.mark.parametrize(("first", "count"), [(0, 1), (255, 1), (32, 2), (1, 255)])
def test_generator_with_a_string(kernels, rng, first, count):
    state, head, outputs = rng.randbytes(16), rng.randbytes(13), b""
    seed, out = Buffer(state), Buffer(bytes(16 * count))
    kernels.ls_aes_generate_with_string(out, seed, count, head + bytes([0, first, 1]))
    for j in range(first, first + count):
        outputs += encrypt(state, head + bytes([0, j, 1]))
        state = encrypt(state, head + bytes([0, j, 0]))
    assert (seed.read(), out.read()) == (state, outputs)


@pytest.mark.parametrize(
    ("name", "compress", "state_bytes"),
    [("ls_aes_mjh", mjh, 32), ("ls_aes_mdc2", mdc2, 32), ("ls_aes_mmo", mmo, 16)],
)
def test_aes_compression_functions(kernels, rng, name, compress, state_bytes):
    for count in (1, 2, 40):
        expected, blocks = rng.randbytes(state_bytes), [rng.randbytes(16) for _ in range(count)]
        state = Buffer(expected)
        getattr(kernels, name)(state, Buffer(b"".join(blocks)), ctypes.c_size_t(count))
        for data in blocks:
            expected = compress(expected, data)
        assert state.read() == expected


def test_aes_chains(kernels, rng):
    for count in COUNTS:
        values, starts, steps = random_chains(rng, count, 16)
        out = Buffer(b"".join(values))
        kernels.ls_aes_chains(out, steps, count)
        assert out.read() == walk(lambda _, x: mmo(CHAIN_KEY, x), values, starts, steps, 0)


def test_aes_keyed_chains(kernels, rng):
    head = rng.randbytes(13)
    for count in COUNTS:
        values, starts, steps = random_chains(rng, count, 16)
        out, first = Buffer(b"".join(values)), 256 - count
        kernels.ls_aes_keyed_chains(out, steps, count, starts, head, first)
        assert out.read() == walk(lambda at, x: mmo(head + at, x), values, starts, steps, first)


@pytest.mark.parametrize("count", [1, 2, 9])
def test_sha256_compress(kernels, rng, count):
    message = rng.randbytes(64 * count - 9)
    padded = message + b"\x80" + (8 * len(message)).to_bytes(8, "big")
    state = Buffer(SHA256_INITIAL)
    kernels.ls_sha256_compress(state, Buffer(padded), ctypes.c_size_t(count))
    assert state.read() == hashlib.sha256(message).digest()


@pytest.mark.parametrize("head_bytes", [13, 20])
def test_sha256_chains(kernels, rng, head_bytes):
    head = rng.randbytes(20)

    def step(position, value):
        return hashlib.sha256(head[:head_bytes] + position + value).digest()[: len(value)]

    for n in range(10, 33):
        for count in COUNTS:
            values, starts, steps = random_chains(rng, count, n)
            out, first = Buffer(b"".join(values)), rng.choice([0, 250, 2**16 - count])
            shape = bytes([n, head_bytes]) + head
            kernels.ls_sha256_chains(out, steps, count, starts, shape, first)
            assert out.read() == walk(step, values, starts, steps, first)


@pytest.mark.parametrize("lengths", [range(255), range(1, 256), [255] * 40, [1] * 255])
def test_sha256_chains_in_any_order_of_length(kernels, rng, lengths):
    head, steps = rng.randbytes(20), bytes(rng.sample(lengths, len(lengths)))
    values, starts = [rng.randbytes(32) for _ in steps], bytes(len(steps))

    def step(position, value):
        return hashlib.sha256(head + position + value).digest()

    out = Buffer(b"".join(values))
    kernels.ls_sha256_chains(out, steps, len(steps), starts, bytes([32, 20]) + head, 0)
    assert out.read() == walk(step, values, starts, steps, 0)


def test_chains_without_steps_stay_as_they_are(kernels, rng):
    values, zeros = rng.randbytes(16 * 5), bytes(20)
    out = Buffer(values)
    kernels.ls_aes_chains(out, zeros, 5)
    kernels.ls_aes_keyed_chains(out, zeros, 5, zeros, zeros, 0)
    kernels.ls_sha256_chains(out, zeros, 5, zeros, bytes([16, 20]) + zeros, 0)
    assert out.read() == values
