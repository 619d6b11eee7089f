"""A site's register of serials."""
