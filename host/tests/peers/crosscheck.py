"""What the cross-checks with each other LMS share."""

from leafsign import Parameters, Token, generate_key

# The token hashes a short message itself, and the host a long one.
MESSAGES = (b"", b"abc", bytes(range(256)) * 20)


def token_signatures(folder, count, **shape):
    """A new LMS key on a simulated token: its file, and its first (message, signature) pairs."""
    parameters = Parameters("lms", **shape)
    messages = [MESSAGES[index % len(MESSAGES)] for index in range(count)]
    with Token(f"sim://{folder}/token") as token:
        generate_key(folder / "key", parameters, token=token, seed=bytes(range(parameters.n[0])))
        signed = [(message, token.sign(message)) for message in messages]
    return (folder / "key.pub").read_bytes(), signed


def check_both_verifiers(token, public_key, message, signature):
    flipped = signature[:-1] + bytes([signature[-1] ^ 1])
    for text, candidate, verdict in [
        (message, signature, True),
        (message + b"!", signature, False),
        (message, flipped, False),
        (message, signature + b"\0", False),
    ]:
        assert public_key.verify(text, candidate) == verdict
        assert token.verify(public_key, text, candidate) == verdict
