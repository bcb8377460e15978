"""leafsign's instance of AMSA, on SHA-256 and on AES."""

from hashlib import sha256
from itertools import count
from math import ceil

from model import blocks
from model.blocks import be, xor
from model.derive import Sha256Tree
from model.tree import InvalidError, Tree

MESSAGE, LEAF, NODE, CHAIN, CHILD, POSITION, SECRET = range(7)


def checksum_shape(t1, w):
    """MinWOTS: how many checksum chains there are, and their base."""
    largest = t1 * (2**w - 1)
    usual = next(digits for digits in count(1) if 2 ** (w * digits) > largest)
    bases = [base for base in range(2, 257) if base ** (usual - 1) > largest]
    return (usual - 1, bases[0]) if bases else (usual, 2**w)


class AmsaTree(Tree):
    def __init__(self, height, w, n, identifier, randomised):
        if not (4 <= height <= 20 and 2 <= w <= 8 and n in self.sizes):
            raise InvalidError
        super().__init__(height, w, n, identifier)
        self.type_code = bytes(
            [8 * (height - 4) + (w - 2), 8 * (n - 10) + 2 * self.hash_code + randomised]
        )
        self.index_bytes = 2 if height <= 16 else 3
        self.value_bytes = n
        self.randomiser_bytes = n if randomised else 0
        self.t1 = ceil(8 * n / w)
        self.t2, self.checksum_base = checksum_shape(self.t1, w)

    @classmethod
    def read(cls, reader):
        """`cls` is AmsaTree for a top tree, and the top tree's class for those below."""
        first, second = reader.take(2)
        kind = {0: AmsaSha256Tree, 1: AmsaAesTree}.get(second % 8 // 2)
        if not kind or not issubclass(kind, cls):
            raise InvalidError
        return kind(first // 8 + 4, first % 8 + 2, second // 8 + 10, reader.take(16), second % 2)

    def string(self, tag, index):
        return xor(self.identifier, bytes(8) + be(tag, 1) + be(index, 4) + bytes(3))

    def chain_head(self, q):
        return self.string(CHAIN, q)[:13]


class AmsaSha256Tree(AmsaTree, Sha256Tree):
    hash_code = 0
    sizes = range(10, 33)

    def _hash(self, tag, index, data):
        return sha256(self.string(tag, index) + data).digest()[: self.n]

    def hash_message(self, q, randomiser, message):
        return self._hash(MESSAGE, q, randomiser + message)

    def hash_leaf(self, q, data):
        return self._hash(LEAF, q, data)

    def hash_node(self, r, data):
        return self._hash(NODE, r, data)


class AmsaAesTree(AmsaTree):
    hash_code = 1
    sizes = (16,)

    def hash_message(self, q, randomiser, message):
        return blocks.mjh(self.string(MESSAGE, q) + randomiser + message)[:16]

    def step(self, q, j, position, value):
        return blocks.mmo(self.chain_head(q) + be(j, 2) + be(position, 1), value)

    def hash_leaf(self, q, data):
        return blocks.mjh(self.string(LEAF, q) + data)[:16]

    def hash_node(self, r, data):
        return blocks.mmo_hash(data, self.string(NODE, r))

    def _generate(self, seed, tag, index, j):
        return blocks.keyed(seed, self.string(tag, index)[:13] + be(j, 2))

    def step_generator(self, position, seed):
        return self._generate(seed, POSITION, position, 0)

    def secrets(self, q, seed):
        randomiser, values = b"", []
        if self.randomiser_bytes:
            seed, randomiser = self._generate(seed, SECRET, q, 255)
        for j in range(self.t1 + self.t2):
            seed, value = self._generate(seed, SECRET, q, j)
            values.append(value)
        return randomiser, values

    def child_identifier(self, q, seed):
        return blocks.mmo(self.string(CHILD, q), self.identifier)
