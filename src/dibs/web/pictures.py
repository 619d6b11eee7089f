"""Which files are pictures, and putting them into a page."""

import os
from base64 import b64encode

from dibs.core import files
from dibs.core.errors import DibsError
from dibs.core.paths import confined

SVG = "image/svg+xml"
_TYPES = {
    **{f".{name}": f"image/{name}" for name in ("png", "jpeg", "gif", "webp", "avif")},
    ".jpg": "image/jpeg",
    ".svg": SVG,
}


def picture_type(name: str) -> str | None:
    return _TYPES.get(os.path.splitext(name)[1].lower())


def embedded(root: str, path: str) -> str | None:
    """A picture below `root` as a `data:` address, where even an SVG can run no script."""
    kind = picture_type(path)
    if not kind:
        return None
    try:
        data = files.read(confined(os.path.join(root, path), root))
    except (DibsError, OSError, ValueError):
        return None
    return f"data:{kind};base64,{b64encode(data).decode()}"
