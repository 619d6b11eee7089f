"""The one hash that dibs uses, for versions and for names."""

from hashlib import blake2b


def short_hash(data: bytes, size: int = 8) -> str:
    """Hexadecimal, of `size` bytes."""
    return blake2b(data, digest_size=size).hexdigest()
