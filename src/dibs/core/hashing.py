"""The one hash that dibs uses, for versions and for names."""

from typing import TYPE_CHECKING

from dibs.core.later import Later

if TYPE_CHECKING:
    import hashlib
else:
    # hashlib loads OpenSSL, which is a fifth of the memory of a `list` that hashes nothing.
    hashlib = Later("hashlib")


def short_hash(data: bytes, size: int = 8) -> str:
    """Hexadecimal, of `size` bytes."""
    return hashlib.blake2b(data, digest_size=size).hexdigest()
