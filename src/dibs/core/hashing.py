"""The one hash that dibs uses, for versions and for names."""


def short_hash(data: bytes, size: int = 8) -> str:
    """Hexadecimal, of `size` bytes."""
    # hashlib loads OpenSSL, which is a fifth of the memory of a `list` that hashes nothing.
    from hashlib import blake2b

    return blake2b(data, digest_size=size).hexdigest()
