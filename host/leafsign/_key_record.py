"""The bytes of NAME.key: a secret with its position, or the receipt of a move to a token."""

from __future__ import annotations

import copy
from enum import IntEnum

from leafsign import _container, _passphrase
from leafsign._errors import AccessError, FileError
from leafsign._identify import KEY_MAGIC
from leafsign._parameters import Parameters
from leafsign._public import PublicKey
from leafsign._soft_key import SEED_BYTES, SoftKey

SERIAL_BYTES = 11
TICKET_BYTES = 8
_INDEX_BYTES = 8
_LOCKED_SEED_BYTES = _passphrase.SALT_BYTES + _passphrase.ENCRYPTION_OVERHEAD + SEED_BYTES


class Kind(IntEnum):
    SECRET = 1
    ENCRYPTED = 2
    MOVING = 3  # The token has the key, and may still need the ticket that activates it.
    MOVED = 4


_SHORTEST_BODY: dict[int, int] = {
    Kind.SECRET: SEED_BYTES,
    Kind.ENCRYPTED: _LOCKED_SEED_BYTES,
    Kind.MOVING: SERIAL_BYTES + TICKET_BYTES,
    Kind.MOVED: SERIAL_BYTES,
}


class Lock:
    """A stretched passphrase, kept so that each signature need not stretch it again."""

    def __init__(self, passphrase: str, salt: bytes) -> None:
        self.salt = salt
        self.key = _passphrase.stretch(passphrase, salt, 32)


class KeyRecord:
    """What never changes comes first in the file: the parameters, the public key and the shelf."""

    def __init__(self, parameters: Parameters, public_key: PublicKey, shelf: bytes = b"") -> None:
        self.parameters = parameters
        self.public_key = public_key
        self._shelf = shelf
        self._head = _container.head(KEY_MAGIC, parameters, public_key)
        self._start = _container.Start(self._head, len(shelf).to_bytes(4, "big"), shelf)
        self.kind = Kind.SECRET
        self.next_index = 0
        self.body = b""

    @classmethod
    def decode(cls, data: bytes, name: str) -> KeyRecord:
        parameters, public_key, rest = _container.unseal(data, KEY_MAGIC, name)
        shelf_end = 4 + int.from_bytes(rest[:4], "big")
        record = cls(parameters, public_key, bytes(rest[4:shelf_end]))
        rest = rest[shelf_end:]
        record.next_index = int.from_bytes(rest[1 : 1 + _INDEX_BYTES], "big")
        record.body = bytes(rest[1 + _INDEX_BYTES :])
        shortest = _SHORTEST_BODY.get(rest[0]) if record.body else None
        if not shortest or len(record.body) < shortest or record.next_index > parameters.signatures:
            raise FileError(f"{name} is damaged or from a later release")
        record.kind = Kind(rest[0])
        return record

    def with_secret(self, key: SoftKey, lock: Lock | None) -> KeyRecord:
        """A record of this key at its present position."""
        record = copy.copy(self)
        record.kind, record.next_index = Kind.ENCRYPTED if lock else Kind.SECRET, key.next_index
        seed = key.seed
        if lock:
            seed = lock.salt + _passphrase.encrypt(lock.key, seed, self._head + record._position())
        record.body = seed + key.export_nodes()
        return record

    def receipt(self, serial: bytes, ticket: bytes = b"") -> KeyRecord:
        record = KeyRecord(self.parameters, self.public_key)
        record.kind, record.next_index = Kind.MOVING if ticket else Kind.MOVED, self.next_index
        record.body = serial + ticket
        return record

    def _position(self) -> bytes:
        return bytes([self.kind]) + self.next_index.to_bytes(_INDEX_BYTES, "big")

    def encode(self) -> bytes:
        return self._start.sealed(self._position() + self.body)

    @property
    def has_secret(self) -> bool:
        return self.kind in (Kind.SECRET, Kind.ENCRYPTED)

    @property
    def serial(self) -> bytes:
        return self.body[:SERIAL_BYTES]

    @property
    def ticket(self) -> bytes:
        return self.body[SERIAL_BYTES : SERIAL_BYTES + TICKET_BYTES]

    def open_secret(self, passphrase: str | None, name: str) -> tuple[SoftKey, Lock | None]:
        lock, seed, nodes = None, self.body[:SEED_BYTES], self.body[SEED_BYTES:]
        if self.kind == Kind.ENCRYPTED:
            if passphrase is None:
                raise AccessError(f"{name} is encrypted; give its passphrase")
            lock = Lock(passphrase, self.body[: _passphrase.SALT_BYTES])
            locked = self.body[_passphrase.SALT_BYTES : _LOCKED_SEED_BYTES]
            opened = _passphrase.decrypt(lock.key, locked, self._head + self._position())
            if opened is None:
                raise AccessError(f"the passphrase for {name} is wrong")
            seed, nodes = opened, self.body[_LOCKED_SEED_BYTES:]
        key = SoftKey(self.parameters, self.public_key._identifier, seed, self.next_index)
        if not key.import_nodes(self._shelf, nodes):
            key.close()
            raise FileError(f"{name} is damaged: its nodes do not fit its key")
        return key, lock
