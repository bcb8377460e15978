"""The bytes of NAME.key: a secret with its position, or the receipt of a move to a token."""

from __future__ import annotations

import struct
from enum import IntEnum

from leafsign import _container, _passphrase
from leafsign._errors import AccessError, FileError
from leafsign._identify import KEY_MAGIC
from leafsign._parameters import Parameters
from leafsign._public import PublicKey
from leafsign._soft_key import SEED_BYTES, SoftKey

SERIAL_BYTES = 11
TICKET_BYTES = 8
_POSITION = struct.Struct(">BQ")  # the kind, and the next index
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


class KeyStart(_container.Start):
    """What never changes comes first in the file: the parameters, the public key and the shelf."""

    def __init__(self, parameters: Parameters, public_key: PublicKey, shelf: bytes = b"") -> None:
        self.parameters = parameters
        self.public_key = public_key
        self.shelf = shelf
        self.head = _container.head(KEY_MAGIC, parameters, public_key)
        super().__init__(self.head, len(shelf).to_bytes(4, "big"), shelf)


class KeyRecord:
    def __init__(self, start: KeyStart, kind: Kind, next_index: int, body: bytes) -> None:
        self.start = start
        self.parameters = start.parameters
        self.public_key = start.public_key
        self.kind = kind
        self.next_index = next_index
        self.body = body

    @classmethod
    def decode(cls, data: bytes, name: str) -> KeyRecord:
        parameters, public_key, rest = _container.unseal(data, KEY_MAGIC, name)
        shelf_end = 4 + int.from_bytes(rest[:4], "big")
        start = KeyStart(parameters, public_key, bytes(rest[4:shelf_end]))
        body = bytes(rest[shelf_end + _POSITION.size :])
        kind, next_index = _POSITION.unpack_from(rest, shelf_end) if body else (0, 0)
        shortest = _SHORTEST_BODY.get(kind)
        if not shortest or len(body) < shortest or next_index > parameters.signatures:
            raise FileError(f"{name} is damaged or from a later release")
        return cls(start, Kind(kind), next_index, body)

    @classmethod
    def of_secret(cls, start: KeyStart, key: SoftKey, lock: Lock | None) -> KeyRecord:
        """A record of this key at its present position."""
        state = key.export()
        if lock is None:
            return cls(start, Kind.SECRET, key.next_index, state)
        bound = start.head + _POSITION.pack(Kind.ENCRYPTED, key.next_index)
        locked = lock.salt + _passphrase.encrypt(lock.key, state[:SEED_BYTES], bound)
        return cls(start, Kind.ENCRYPTED, key.next_index, locked + state[SEED_BYTES:])

    @classmethod
    def receipt(
        cls, start: KeyStart, next_index: int, serial: bytes, ticket: bytes = b""
    ) -> KeyRecord:
        return cls(start, Kind.MOVING if ticket else Kind.MOVED, next_index, serial + ticket)

    def encode(self) -> tuple[bytes, bytes]:
        return self.start.sealed(_POSITION.pack(self.kind, self.next_index) + self.body)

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
            bound = self.start.head + _POSITION.pack(self.kind, self.next_index)
            opened = _passphrase.decrypt(lock.key, locked, bound)
            if opened is None:
                raise AccessError(f"the passphrase for {name} is wrong")
            seed, nodes = opened, self.body[_LOCKED_SEED_BYTES:]
        key = SoftKey(self.parameters, self.public_key._identifier, seed, self.next_index)
        if not key.import_nodes(self.start.shelf, nodes):
            key.close()
            raise FileError(f"{name} is damaged: its nodes do not fit its key")
        return key, lock
