"""The one hash that dibs uses, for versions and for names."""

try:
    # hashlib gives this very function, but first loads OpenSSL, which is a twentieth of `show`.
    from _blake2 import blake2b
except ImportError:
    from hashlib import blake2b


def short_hash(data: bytes, size: int = 8) -> str:
    """Hexadecimal, of `size` bytes."""
    return blake2b(data, digest_size=size).hexdigest()
