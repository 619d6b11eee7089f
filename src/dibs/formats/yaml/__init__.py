"""YAML front matter, read and edited in place."""
