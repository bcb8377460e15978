"""The functions built on AES-128."""

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

CHAIN_KEY = b"leafsign/chain/1"
_ECB = modes.ECB()


def _cipher(key):
    return Cipher(algorithms.AES(key), _ECB).encryptor().update


_chain_cipher = _cipher(CHAIN_KEY)


def number(data):
    return int.from_bytes(data, "big")


def be(value, length):
    return value.to_bytes(length, "big")


def xor(a, b):
    return be(number(a) ^ number(b), len(a))


def cut(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


def mmo(key, x):
    return xor(_cipher(key)(x), x)


def f(x):
    return xor(_chain_cipher(x), x)


def dbl(x):
    shifted = number(x) << 1
    return be(shifted ^ (1 << 128 | 0x87) if shifted >> 128 else shifted, 16)


def pad(data):
    return data + b"\x80" + bytes(-(len(data) + 9) % 16) + be(8 * len(data), 8)


def mjh(data):
    left, right = b"leafsign/mjh-L/1", b"leafsign/mjh-R/1"
    for block in cut(pad(data), 16):
        x = xor(left, block)
        pair = x + xor(x, be(1, 16))
        both = xor(_cipher(right)(pair), pair)  # two mmo under one key: setting a key is slow
        left, right = both[:16], xor(dbl(both[16:]), left)
    return left + right


def mdc2(data):
    g, h = b"\x52" * 16, b"\x25" * 16
    for block in cut(pad(data), 16):
        a, b = mmo(g, block), mmo(h, block)
        g, h = a[:8] + b[8:], b[:8] + a[8:]
    return g + h


def mmo_hash(data, state=CHAIN_KEY):
    for block in cut(data, 16):
        state = mmo(state, block)
    return state


def keyed(seed, head=bytes(15)):
    """The next seed and the output. `head` is all of the two inputs but their last byte."""
    both = _cipher(seed)(head + b"\0" + head + b"\1")
    return both[:16], both[16:]


def additive(seed):
    """The next seed and the output."""
    out = f(seed)
    return be((1 + number(seed) + number(out)) % 2**128, 16), out


def outputs(generator, seed, count):
    values = []
    for _ in range(count):
        seed, out = generator(seed)
        values.append(out)
    return values
