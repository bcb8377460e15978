"""The bytes of NAME.key: a secret with its position, or the receipt of a move to a token."""

from __future__ import annotations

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


class Lock:
    """A stretched passphrase, kept so that each signature need not stretch it again."""

    def __init__(self, passphrase: str, salt: bytes) -> None:
        self.salt = salt
        self.key = _passphrase.stretch(passphrase, salt, 32)


class KeyRecord:
    def __init__(
        self, parameters: Parameters, public_key: PublicKey, kind: Kind, next_index: int
    ) -> None:
        self.parameters = parameters
        self.public_key = public_key
        self.kind = kind
        self.next_index = next_index
        self.body = b""

    @classmethod
    def decode(cls, data: bytes, name: str) -> KeyRecord:
        parameters, public_key, rest = _container.unseal(data, KEY_MAGIC, name)
        next_index = int.from_bytes(rest[1 : 1 + _INDEX_BYTES], "big")
        body = bytes(rest[1 + _INDEX_BYTES :])
        shortest = {
            Kind.SECRET: SEED_BYTES,
            Kind.ENCRYPTED: _LOCKED_SEED_BYTES,
            Kind.MOVING: SERIAL_BYTES + TICKET_BYTES,
            Kind.MOVED: SERIAL_BYTES,
        }
        kind = next((kind for kind in Kind if body and kind == rest[0]), None)
        if kind is None or len(body) < shortest[kind] or next_index > parameters.signatures:
            raise FileError(f"{name} is damaged or from a later release")
        record = cls(parameters, public_key, kind, next_index)
        record.body = body
        return record

    @classmethod
    def of_secret(cls, key: SoftKey, public_key: PublicKey, lock: Lock | None) -> KeyRecord:
        kind = Kind.ENCRYPTED if lock else Kind.SECRET
        record = cls(key.parameters, public_key, kind, key.next_index)
        seed = key.seed
        if lock:
            seed = lock.salt + _passphrase.encrypt(lock.key, seed, record._head())
        record.body = seed + key.export_nodes()
        return record

    def receipt(self, serial: bytes, ticket: bytes = b"") -> KeyRecord:
        kind = Kind.MOVING if ticket else Kind.MOVED
        record = KeyRecord(self.parameters, self.public_key, kind, self.next_index)
        record.body = serial + ticket
        return record

    def _head(self) -> bytes:
        head = _container.head(KEY_MAGIC, self.parameters, self.public_key)
        return head + bytes([self.kind]) + self.next_index.to_bytes(_INDEX_BYTES, "big")

    def encode(self) -> bytes:
        return _container.sealed(self._head(), self.body)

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
            opened = _passphrase.decrypt(lock.key, locked, self._head())
            if opened is None:
                raise AccessError(f"the passphrase for {name} is wrong")
            seed, nodes = opened, self.body[_LOCKED_SEED_BYTES:]
        key = SoftKey(self.parameters, self.public_key._identifier, seed, self.next_index)
        if not key.import_nodes(nodes):
            key.close()
            raise FileError(f"{name} is damaged: its nodes do not fit its key")
        return key, lock
