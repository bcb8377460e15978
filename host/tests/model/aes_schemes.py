"""mjh256, mjh160 and mmo128."""

from math import ceil

from model import blocks
from model.tree import InvalidError, Tree

IDS = {"mjh256": 1, "mjh160": 2, "mmo128": 3}


class AesTree(Tree):
    index_bytes = 4
    value_bytes = 16
    randomiser_bytes = 0
    checksum_bias = 1

    def __init__(self, scheme_id, height, w):
        if not (2 <= height <= 20 and 2 <= w <= 8):
            raise InvalidError
        super().__init__(height, w, {1: 32, 2: 20, 3: 16}[scheme_id], b"")
        self.is_mmo = scheme_id == 3
        self.type_code = bytes([height, w])
        self.t1 = ceil((160 if scheme_id == 2 else 256) / w)
        self.t2 = ceil((self.t1.bit_length() + w) / w)
        self.checksum_base = 2**w

    def hash_message(self, q, randomiser, message):
        return blocks.mdc2(message) if self.is_mmo else blocks.mjh(message)[: self.n]

    def step(self, q, j, position, value):
        return blocks.f(value)

    def hash_node(self, r, data):
        return blocks.mmo_hash(data) if self.is_mmo else blocks.mjh(data)[: self.n]

    hash_leaf = hash_node

    def step_generator(self, position, seed):
        return blocks.keyed(seed)

    def secrets(self, q, seed):
        generator = blocks.additive if self.is_mmo else blocks.keyed
        return b"", blocks.outputs(generator, seed, self.t1 + self.t2)
