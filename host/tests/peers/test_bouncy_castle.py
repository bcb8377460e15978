"""Bouncy Castle and leafsign accept each other's signatures. Debian's release lacks n = 24."""

import pytest

from leafsign import PublicKey, Token
from peers.bouncy_castle import BouncyCastle, missing
from peers.crosscheck import MESSAGES, check_both_verifiers, token_signatures

pytestmark = [pytest.mark.slow, pytest.mark.skipif(bool(missing()), reason=missing() or "")]


@pytest.fixture(scope="module")
def peer():
    with BouncyCastle() as peer:
        yield peer


@pytest.mark.parametrize(
    "count, shape",
    [
        (3, {"height": 10, "w": 4}),
        (2, {"height": 10, "w": 8}),
        (66, {"height": (5, 5), "w": 4}),
    ],
    ids=["H10-W4", "H10-W8", "across-lower-trees"],
)
def test_bouncy_castle_accepts_the_tokens(peer, tmp_path, count, shape):
    public_key, signed = token_signatures(tmp_path, count, **shape)
    for message, signature in signed:
        assert peer.verify(public_key, message, signature)
        assert not peer.verify(public_key, message + b"!", signature)


@pytest.mark.parametrize(
    "levels",
    [[(10, 4)], [(10, 8)], [(10, 1), (5, 2)], [(5, 2), (5, 4)] * 4],
    ids=["H10-W4", "H10-W8", "two-levels", "eight-levels"],
)
def test_leafsign_accepts_bouncy_castles(peer, tmp_path, levels):
    public_key = PublicKey(peer.generate(levels))
    for _ in range(33):
        assert public_key.verify(b"abc", peer.sign(b"abc"))
    with Token(f"sim://{tmp_path}/token") as token:
        for message in MESSAGES[1:]:
            check_both_verifiers(token, public_key, message, peer.sign(message))
