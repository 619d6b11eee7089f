"""The pages that the server and the static site share."""

import os

ASSETS = os.path.join(os.path.dirname(os.path.dirname(__file__)), "assets")
CONTENT_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'self'"
)
